"""From a delegate's own words to the changes that they make in an order book."""

from functools import partial
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from processor import files
from processor.campaign.copies import shown_now
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Shown
from processor.campaign.store import Store
from processor.campaign.team import Team, vote_column
from processor.channels.mail.quotes import split
from processor.forms.english.reading import has_an_order, read_reply
from processor.forms.english.scanning import Scanner
from processor.forms.grid.contents import fingerprint
from processor.forms.statements import ABSENCES, Asked, Misread, Ordered, Requested, Statement, Words
from processor.intake.situations import in_view, situation_of
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Change, Confirmed, Discarded, Held, Question, Remark, Said, Update
from processor.orderbook.history import still_held, to_ask_about
from processor.orderbook.questions import as_sentence, replaced_questions, terms_accepted, without_idle_questions
from processor.orderbook.replies import InView, reply_changes
from processor.orderbook.speaker import Sender
from processor.problems import counted, shorten
from processor.rules.names import prose

_LONGEST_HELD = 20_000
_ABSENCES = tuple(map(Requested, ABSENCES))
_MOST_DOUBTFUL = 10
_DOUBTFUL = "It seems to be part of a quote or a signature, so it was not taken. If it is yours, send it by itself."


class Reply(Struct):
    team: Team
    delegate: Delegate
    update: Update  # with no changes yet
    shown: Shown | None  # None if only its address says that it is theirs
    text: str
    codes: set[str] = set()  # those in it that mark a quote
    sent: str = ""  # the mail that it may quote, as one run of words
    to_hold: Held | None = None  # if it came from another address
    may_confirm: bool = False  # that address is nobody else's


Confirmation = tuple[Held, float | None]  # with when it was written


def understand(week: OpenWeek, reply: Reply) -> tuple[list[Change], list[Confirmation]]:
    changes = _Changes(week, reply)
    is_an_order = partial(has_an_order, scanner=changes.scanner)
    return changes.made_by(
        *split(reply.text, reply.codes.__contains__, reply.sent, is_an_order, _written_before(week, reply))
    )


def _written_before(week: OpenWeek, reply: Reply) -> str:
    updates = (each for log in reply.team.logs(week.number - 1) for each in log if each.delegate == reply.delegate.id)
    changes = (change for update in updates for change in update.changes)
    return "\n".join(
        each.text for each in changes if isinstance(each, Said) or (isinstance(each, Held) and not each.sender)
    )


def enter(store: Store, week: OpenWeek, team: Team, delegate: Delegate, text: str) -> None:
    """Take in words that the GM typed for a delegate, as a reply to a mail that showed every line and offer."""
    source = week.folder.returned(week.number, f"entered-{fingerprint(prose(text).encode())}.txt")
    now = week.now.timestamp()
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
        self.held = still_held(self.team.logs(week.number - 1), self.delegate.id, week.number)
        logs = [book.log[: shown.updates.get(number, 0)] for number, book in self.team.books.items()] if shown else []
        self.was_asked = to_ask_about(logs, self.delegate.id, shown.week) if shown else []
        self.asked_about = [each for each in self.was_asked if each in self.held]
        self.view = in_view(week, self.team, self.seen)
        self.scanner = self._scanner(self.view, self.was_asked)

    def made_by(self, text: str, doubtful: list[str]) -> tuple[list[Change], list[Confirmation]]:
        said = read_reply(text, self.scanner)
        if held := self._to_hold(said):
            return _holding(held, prose(text)), []
        # What is written beside a confirm corrects it, so it is taken afterwards.
        confirmed = self._settle({each.word for each in said if isinstance(each, Requested)}, said)
        self._take([*said, *_not_taken(doubtful)], self.view, self.reply.update.written)
        if self.reply.to_hold and self.reply.to_hold.workbooks:
            confirmed.append((self.reply.to_hold, self.reply.update.written))
        return self.changes, confirmed

    def _to_hold(self, said: list[Statement]) -> Held | None:
        """The whole mail, if it may not be theirs or may not be for this week."""
        to_hold, shown, source = self.reply.to_hold, self.reply.shown, self.reply.update.source
        if to_hold and not self._confirms_its_own_address(said, to_hold):
            return replace(to_hold, shown=self.seen)
        meant = [each.meant if isinstance(each, Asked) and each.is_likely else each for each in said]
        if not shown:
            is_harmless = all(isinstance(each, Requested | Words | Asked) and each not in _ABSENCES for each in meant)
            return None if is_harmless else Held(source, "", "no code")
        if self.seen is None and any(map(_may_cross_weeks, meant)):
            return Held(source, "", "later week" if shown.week > self.week.number else "closed week")
        return None

    def _confirms_its_own_address(self, said: list[Statement], to_hold: Held) -> bool:
        """The question went to their own address, so whoever has its code can read their mail."""
        is_about_it = self.reply.may_confirm and any(each.sender == to_hold.sender for each in self.asked_about)
        return is_about_it and Requested("confirm") in said

    def _settle(self, requests: set[str], said: list[Statement]) -> list[Confirmation]:
        """Confirm or discard what was held, as they say or as their new words imply."""
        name, words = self.delegate.name, sorted(requests & {"confirm", "discard"})
        replaced = replaced_questions(self.held, said)
        replaced += [] if words else [held for held in self.held if self._is_sent_again(held, said)]
        self.changes += [Discarded(held.id) for held in replaced]
        to_settle = [held for held in self.asked_about if held not in replaced]
        if words and not self.asked_about:
            why = (
                "that has been settled, or has lapsed" if self.was_asked else "the mail that they answered held nothing"
            )
            self.changes.append(Remark(f"{name} wrote “{words[0]}”, but {why}."))
        elif words == ["confirm"]:
            return self._confirm(to_settle)
        elif words == ["discard"]:
            self.changes += [Discarded(held.id) for held in to_settle]
        elif words:
            self.changes.append(Remark(f"{name} wrote both “confirm” and “discard”, so it is still held.", True))
        return []

    def _is_sent_again(self, held: Held, said: list[Statement]) -> bool:
        if held.asked or held.workbooks:
            return False
        orders = [each for each in read_reply(held.text, self._scanner(self.view)) if not isinstance(each, Words)]
        return bool(orders) and all(each in said for each in orders)

    def _confirm(self, all_held: list[Held]) -> list[Confirmation]:
        """The questions that one mail raised are entered together, as that mail would have been."""
        confirmed = list[Confirmation]()
        for update, group in groupby(all_held, self._update_with):
            held, written = list(group), update.written if update else None
            view = in_view(self.week, self.team, held[0].shown if update else None)
            if update and held[0].why == "no code":
                view = InView((), self.view.offers)
            self.changes += [Confirmed(each.id) for each in held]
            self._take([each.asked.meant for each in held if each.asked], view, written)
            for mail in (each for each in held if not each.asked):
                self._take(read_reply(mail.text, self._scanner(view)), view, written)
                confirmed.append((mail, written if update else self.reply.update.written))
        return confirmed

    def _update_with(self, held: Held) -> Update | None:
        """None if it was held in the week before."""
        return next((update for update in self.book.log if held in update.changes), None)

    def _scanner(self, view: InView, asked: list[Held] | None = None) -> Scanner:
        return Scanner(self.reader, situation_of(self.week, self.team, self.delegate, view, asked or []))

    def _take(self, said: list[Statement], view: InView, written: float | None) -> None:
        update, voters = self.reply.update, self.book.voters
        log = [*self.book.log, replace(update, changes=list(self.changes), written=None)]
        book, said = OrderBook(log), list(without_idle_questions(said, log, view, self.reader))
        column = vote_column(self.delegate, voters)
        sender = Sender(replace(update, written=written), 0, voters, column, self.delegate.name)
        self.changes += reply_changes(log, sender, said, view, self.reader)
        for asked in (each for each in said if isinstance(each, Asked)):
            meant = as_sentence(asked.meant, book, self.week.briefs(self.team.id), self.delegate.id)
            self.changes.append(self._question(asked, meant + terms_accepted(asked.meant, log, view, self.reader)))

    def _question(self, asked: Asked, meant: str) -> Held:
        return Held(
            f"{len(self.book.log)} {len(self.changes)} {self.reply.update.source}",
            shorten(asked.words, 300),
            "asked",
            shown=self.seen or 0,
            lines=(meant,),
            asked=Question(self.week.number, asked.meant, asked.is_likely),
        )


def _may_cross_weeks(statement: Statement) -> bool:
    """Whether it could count in another week than it was meant for. A vote, a coin or an Accept never can."""
    return isinstance(statement, Ordered) and statement.typed.kind != "Accept"


def _holding(held: Held, text: str) -> list[Change]:
    """A long mail is cut between paragraphs or lines, since half of one might say something else."""
    if len(text) <= _LONGEST_HELD:
        return [replace(held, text=text)]
    start = text[:_LONGEST_HELD]
    kept = start.rpartition("\n\n")[0] or start.rpartition("\n")[0]
    why = f"A mail was cut at {len(kept):,} characters, since no more can be held. The GM has all of it."
    return [replace(held, text=kept), Remark(why, wants_correction=True)]


def _not_taken(doubtful: list[str]) -> list[Misread]:
    told = [Misread(line.strip(), _DOUBTFUL) for line in doubtful[:_MOST_DOUBTFUL]]
    if rest := doubtful[_MOST_DOUBTFUL:]:
        told.append(Misread(rest[0].strip(), f"The same goes for {counted(len(rest), 'line')} from there on."))
    return told
