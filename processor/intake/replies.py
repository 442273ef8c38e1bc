"""From a delegate's own words to the changes that they make in an order book."""

from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from processor import files
from processor.campaign.copies import shown_now
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Shown
from processor.campaign.store import Store
from processor.campaign.team import Team, vote_column
from processor.channels.mail.quotes import split
from processor.channels.mail.unpack import sent_text
from processor.forms.sentences import read_sentences, starts_like_an_order
from processor.forms.statements import Asked, Misread, Statement, Words
from processor.intake.arrivals import fingerprint
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Change, Confirmed, Discarded, Held, Remark, Update
from processor.orderbook.history import still_held, to_ask_about
from processor.orderbook.offers import unaccepted_offers
from processor.orderbook.replies import InView, kept_whole, reply_changes
from processor.orderbook.speaker import Sender
from processor.rules.names import prose

_LONGEST_HELD = 20_000
_DOUBTFUL = "It seems to be part of a quote or a signature, so it was not taken. If it is yours, send it by itself."


class Reply(Struct):
    team: Team
    delegate: Delegate
    update: Update  # with no changes yet
    shown: Shown | None  # None if only its address says that it is theirs
    text: str
    codes: set[str] = set()  # those in it that mark a quote
    sent: list[str] = []  # the paths of the mail that it may quote
    to_hold: Held | None = None  # if it came from another address
    may_confirm: bool = False  # that address is nobody else's


Confirmation = tuple[Held, float | None]  # with when it was written


def understand(week: OpenWeek, reply: Reply) -> tuple[list[Change], list[Confirmation]]:
    is_an_order = partial(starts_like_an_order, phrasebook=week.directory.phrasebook)
    sent = partial(_sent, tuple(map(week.folder.path, reply.sent)))
    return _Changes(week, reply).made_by(*split(reply.text, reply.codes.__contains__, sent, is_an_order))


@lru_cache(maxsize=8)
def _sent(paths: tuple[Path, ...]) -> str:
    texts = []
    for path in paths:
        with suppress(OSError, ValueError):  # the GM may have emptied the outbox, or edited a mail
            texts.append(sent_text(path.read_bytes()))
    return "\n".join(texts)


def enter(store: Store, week: OpenWeek, team: Team, delegate: Delegate, text: str) -> None:
    """Take in words that the GM typed for a delegate, as a reply to a mail that showed every line and offer."""
    source, now = (
        week.folder.returned(week.number, f"entered-{fingerprint(prose(text).encode())}.txt"),
        week.now.timestamp(),
    )
    update = Update("entered", now, [], delegate.id, now, source=week.folder.relative(source))
    changes, _ = _Changes(week, Reply(team, delegate, update, shown_now(week, team, delegate), text)).made_by(text, [])
    store.add_update(week.number, team.id, team.books[week.number], replace(update, changes=changes))
    files.save(source, prose(text))


class _Changes:
    def __init__(self, week: OpenWeek, reply: Reply) -> None:
        self.week, self.reply, self.team, self.delegate = week, reply, reply.team, reply.delegate
        self.book, self.reader = reply.team.books[week.number], week.reader(reply.team.id)
        self.changes: list[Change] = []
        shown = reply.shown
        self.seen = shown.updates.get(week.number, 0) if shown and shown.week == week.number else None
        self.held = still_held(self.team.logs(week.number - 1), self.delegate.id)
        logs = [book.log[: shown.updates.get(number, 0)] for number, book in self.team.books.items()] if shown else []
        self.asked_about = [each for each in to_ask_about(logs, self.delegate.id) if each in self.held]

    def made_by(self, text: str, doubtful: list[str]) -> tuple[list[Change], list[Confirmation]]:
        said, whole, confirmed = self._read(text), kept_whole(prose(text), _LONGEST_HELD), list[Confirmation]()
        if (to_hold := self.reply.to_hold) and not self._confirms_its_own_address(said, to_hold):
            return [replace(to_hold, text=whole, shown=self.seen)], []
        if self.seen is None and not all(isinstance(each, Asked | Words) for each in said):
            held, shown = Held(self.reply.update.source, whole, "no code"), self.reply.shown
            if shown:
                held = replace(held, why="later week" if shown.week > self.week.number else "closed week")
            return [held], []
        words = sorted({each.word for each in said if isinstance(each, Asked)} & {"confirm", "discard"})
        if words and not self.asked_about:
            self.changes.append(
                Remark(f"{self.delegate.name} wrote “{words[0]}”, but the mail that they answered held nothing.")
            )
        elif words == ["confirm"]:
            confirmed = [self._confirm(held) for held in self.asked_about]
        elif words == ["discard"]:
            self.changes += [Discarded(each.id) for each in self.asked_about]
        elif words:
            self.changes.append(
                Remark(f"{self.delegate.name} wrote both “confirm” and “discard”, so it is still held.")
            )
        else:
            self.changes += [Discarded(held.id) for held in self.held if self._is_sent_again(held, said)]
        misread = (Misread(line.strip(), _DOUBTFUL) for line in doubtful[:10])
        self._take([*said, *misread], self._view(self.seen), self.reply.update.written)
        if to_hold and to_hold.workbooks:
            confirmed.append((to_hold, self.reply.update.written))
        return self.changes, confirmed

    def _confirms_its_own_address(self, said: list[Statement], to_hold: Held) -> bool:
        """The question went to their own address, so whoever has its code can read their mail."""
        is_about_it = self.reply.may_confirm and any(each.sender == to_hold.sender for each in self.asked_about)
        return is_about_it and any(isinstance(each, Asked) and each.word == "confirm" for each in said)

    def _is_sent_again(self, held: Held, said: list[Statement]) -> bool:
        orders = [each for each in self._read(held.text) if not isinstance(each, Words)]
        return bool(orders) and not held.workbooks and all(each in said for each in orders)

    def _confirm(self, held: Held) -> Confirmation:
        self.changes.append(Confirmed(held.id))
        update = next((each for each in self.book.log if held in each.changes), None)
        view = self._view(held.shown if update else None)
        if update and held.why == "no code":
            view = InView((), self._view(self.seen).offers)
        self._take(self._read(held.text), view, update.written if update else None)
        return held, update.written if update else self.reply.update.written

    def _view(self, seen: int | None) -> InView:
        if seen is None:
            return InView(None)
        log = self.book.log[:seen]
        offers = [offer.letter for offer in unaccepted_offers(log, self.reader)]
        return InView([line.number for line in OrderBook(log).lines], offers)

    def _read(self, text: str) -> list[Statement]:
        return read_sentences(text, self.reader, self.week.briefs(self.team.id))

    def _take(self, said: list[Statement], view: InView, written: float | None) -> None:
        update, voters = self.reply.update, self.book.voters
        so_far = replace(update, changes=list(self.changes), written=None)
        sender = Sender(
            replace(update, written=written), 0, voters, vote_column(self.delegate, voters), self.delegate.name
        )
        self.changes += reply_changes([*self.book.log, so_far], sender, said, view, self.reader)
