"""Resolving the collected week, and recording it in one transaction."""

from collections import Counter
from dataclasses import dataclass
from email.utils import formatdate
from pathlib import Path

from processor.campaign.records import Record, Seat, Submission
from processor.campaign.store import Store
from processor.reports.documents import FactionReport, Newsletter, Printer, save_gm_report
from processor.reports.views import CHARTED_WEEKS, Press, summarise
from processor.rules.events import Fact
from processor.rules.week import resolve
from processor.sheets.contents import Contents
from processor.sheets.lines import Line, describe
from processor.sheets.marks import key
from processor.turn.archive import archive_week
from processor.turn.collect import Collection
from processor.turn.faction_book import FactionBook
from processor.turn.letters import Clerk, News
from processor.turn.publish import THE_GM
from processor.turn.sitting import Sitting
from processor.turn.standing import next_seat


@dataclass
class Resolution:
    collection: Collection
    record: Record
    facts: list[Fact]

    @classmethod
    def of(cls, collection: Collection, undone: Record | None) -> "Resolution":
        sitting, framing, inputs = collection.sitting, collection.frame.framing, collection.inputs()
        state, facts = resolve(sitting.rules, sitting.state, inputs, sitting.secret)
        record = Record(
            week=sitting.week,
            run=undone.run + 1 if undone else 1,
            recorded=formatdate(localtime=True),
            masthead=sitting.masthead,
            rules=sitting.rules,
            roster=sitting.roster,
            inputs=inputs,
            next_scenes=framing.next_scenes,
            submissions={id: reading.submission for id, reading in collection.readings.items()},
            warnings=framing.warnings,
            state=state,
        )
        return cls(collection, record, facts)

    def press(self, store: Store, preview: bool = False) -> Press:
        record, sitting = self.record, self.collection.sitting
        history = [*store.history(record.week - CHARTED_WEEKS + 1), summarise(record.rules, record.state)]
        return Press(record, self.facts, history, sitting.secret, sitting.wording, preview)

    def preview(self, store: Store, folder: Path) -> None:
        press, printer = self.press(store, preview=True), Printer(self.collection.sitting.wording)
        newsletter = Newsletter(press.public(), printer)
        newsletter.save(folder)
        save_gm_report(press.gm(), newsletter.paper, printer, folder)
        for id in self.record.submissions:
            FactionReport(press.faction(id), printer).save(folder, self.record.roster.members[id].slug)

    def rehearse(self, store: Store) -> None:
        """Render all that delivery will, and keep none of it, so that a broken template stops the run in time."""
        record, before = self.record, self.collection.sitting
        sitting = Sitting.open(before.folder, store, before.settings, record, record, record.roster, record.next_scenes)
        press, printer = self.press(store), Printer(sitting.wording)
        newsletter = Newsletter(press.public(), printer)
        news = News.of(newsletter)
        save_gm_report(press.gm(), newsletter.paper, printer, None)
        for id in record.submissions:
            FactionBook(sitting, press, id, Contents()).plan()
            clerk = Clerk(sitting, id, record.recorded)
            clerk.weekly(news, FactionReport(press.faction(id), printer))
            clerk.welcome(set())

    def commit(self, store: Store) -> None:
        record, sitting = self.record, self.collection.sitting
        archive_week(self.collection)
        with store.transaction():
            store.enrol(record.roster.members.values())
            store.seat(record.week, sitting.seats[record.week])
            store.seat(record.week + 1, self._following_seats())
            store.add_week(
                record, self.facts, summarise(record.rules, record.state), self.collection.frame.framing.marks
            )
            store.set_chores("run", [THE_GM, *record.submissions])

    def _following_seats(self) -> dict[str, Seat]:
        """After an undo the following week has been open. It keeps its voters, but what is carried there may change."""
        sitting, record = self.collection.sitting, self.record
        seats, opened = sitting.seats[record.week], sitting.seats[record.week + 1]
        voters = {id: sitting.voters_now(id) for id in record.submissions if not record.finale}
        voters |= {id: seat.voters for id, seat in opened.items() if id in seats}
        return {id: next_seat(voters[id], seats[id], record.submissions.get(id)) for id in voters}


def changes_since(undone: Record, collection: Collection) -> list[str]:
    """How the players' lines differ from those of the run that was undone."""
    changes = []
    for id, reading in collection.readings.items():
        before = undone.submissions.get(id, Submission())
        was, now, name = _said(before), _said(reading.submission), collection.sitting.names[id]
        texts = {
            _says(line): _described(line) for sent in (before, reading.submission) for line in sent.lines + sent.coins
        }
        changes += [f"{name} no longer has: {texts[says]}" for says in (Counter(was) - Counter(now)).elements()]
        changes += [f"{name} now has: {texts[says]}" for says in (Counter(now) - Counter(was)).elements()]
        if Counter(was) == Counter(now) and was != now:
            changes.append(f"{name} has put its lines in another order.")
    return changes


def _says(line: Line) -> str:
    values = line.cells | line.votes
    return repr([pair for pair in zip(sorted(values), key(values, sorted(values)), strict=True) if pair[1]])


def _said(sent: Submission) -> list[str]:
    return [*map(_says, sent.lines), *sorted(map(_says, sent.coins))]


def _described(line: Line) -> str:
    votes = ", ".join(f"{voter} {vote}" for voter, vote in line.votes.items())
    return describe(line.cells) + (" (repeats)" if line.repeat else "") + (f" ({votes})" if votes else "")
