"""What one source leaves on record, apart from its workbooks: one update for each delegate, which gets one receipt."""

from itertools import count

from msgspec.structs import replace

from processor.campaign.records import Delegate, SetAside
from processor.intake.arrivals import Arrival
from processor.intake.reading import Reading
from processor.intake.taken import archived_at
from processor.orderbook.changes import Change, Remark, Update
from processor.problems import Problem, shorten
from processor.reports.wording import PROBLEMS
from processor.rules.names import tidy


class Answering:
    def __init__(self, reading: Reading, source: Arrival, id: str) -> None:
        self.store, self.week, self.teams, self.id = reading.store, reading.week, reading.teams, id
        now, self.kept_as = self.week.now.timestamp(), archived_at(self.week, source)
        self.update = Update(
            "reply", now, written=source.written_by(now), file=source.label, source=self.kept_as, mail=source.mail
        )
        self._changes: dict[tuple[str, str], list[Change]] = {}
        self._set_aside: list[SetAside] = []
        self._numbers = count()

    def add(self, delegate: Delegate, *changes: Change) -> None:
        self._changes.setdefault((delegate.faction, delegate.id), []).extend(changes)

    def remark(self, delegate: Delegate, macro: str, *args: object) -> None:
        self.add(delegate, Remark(self.week.wording.say(macro, *args, template=PROBLEMS), wants_correction=True))

    def tell_the_gm(self, problem: Problem) -> None:
        self._set_aside.append(SetAside(problem, self.kept_as))

    def cannot_read(self, delegate: Delegate, what: Arrival, problem: Problem, may_hold_orders: bool = True) -> None:
        self.remark(delegate, "cannot_read", delegate.name, shorten(tidy(what.name)), str(replace(problem, file="")))
        aside = SetAside(replace(problem, file=what.label, about=what.fingerprint), self.kept_as)
        if may_hold_orders:
            aside = replace(aside, faction=delegate.faction, delegate=delegate.id)
        self._set_aside.append(aside)

    def record(self) -> None:
        week, positions = self.week, {}
        for (faction, delegate), changes in self._changes.items():
            if book := self.teams[faction].books.get(week.number):  # there is none once the game is over
                positions[faction, delegate] = len(book.log)
                its = replace(self.update, delegate=delegate, changes=changes)
                self.store.add_update(week.number, faction, book, its)
        for aside in self._set_aside:
            update = positions.get((aside.faction, aside.delegate), 0)
            self.store.add_source(f"{self.id} {week.number} {next(self._numbers)}", replace(aside, update=update))
        self._changes, self._set_aside = {}, []
