"""From what a delegate wrote in plain words to the changes that they may make."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from processor.forms.lines import LineReader
from processor.forms.schema import LONGEST_NOTE, MOST_LINES
from processor.forms.sentences import as_quoted, sentence
from processor.forms.statements import Chose, Declining, Misread, Ordered, Requested, Statement, Voted, Words
from processor.forms.typed import Typed, describe, parts_of, scene_of
from processor.orderbook.book import Line
from processor.orderbook.changes import Add, Change, Log, Remark, Request, Said, Withdraw
from processor.orderbook.offers import accepted, offer_named, unaccepted_offers
from processor.orderbook.speaker import Sender, Speaker
from processor.problems import shorten


@dataclass
class InView:
    """What the mail that is being answered showed."""

    lines: Sequence[int] | None  # None if it was of another week, since votes by number never cross weeks
    offers: Sequence[str] = ()


def reply_changes(
    log: Log, sender: Sender, said: Sequence[Statement], view: InView, reader: LineReader
) -> list[Change]:
    reply = _ReplySpeaker(log, sender, view, reader)
    reply.take(said)
    return reply.changes


def kept_whole(text: str, limit: int) -> str:
    """The text as it is or, if it is over the limit, cut short with a note that says so."""
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n(This was cut at {limit:,} characters. The GM has all of it.)"


class _ReplySpeaker(Speaker):
    def __init__(self, log: Log, sender: Sender, view: InView, reader: LineReader) -> None:
        super().__init__(log, sender)
        self.view, self.reader = view, reader
        self.speaks_alone &= bool(self.column or not sender.voters)  # in words, only a spokesperson does
        self.earlier = self.book.lines  # those that nothing in this mail has yet repeated or replaced
        self.offers_log = log if view.lines is not None else []
        self.accepted: list[Typed] = []

    def take(self, said: Sequence[Statement]) -> None:
        statements = [found for each in _general_votes_first(said) if (found := self._accept(each))]
        repeats = {at: self._twin(each.typed) for at, each in enumerate(statements) if isinstance(each, Ordered)}
        for at, statement in enumerate(statements):
            match statement:
                case Ordered(typed):
                    self._order(typed, repeats[at])
                case Chose(typed) if self.view.lines is None:
                    self._not_taken(describe(typed.cells), "It answers another week’s mail, so choose again.", False)
                case Chose(typed):
                    for part, chosen in parts_of(typed).items():
                        self.choose(scene_of(typed.cells), part, chosen)
                case Voted():
                    self._votes(statement)
                case Declining(offer):
                    self._decline(offer)
                case Requested("ready") if self.view.lines is None:
                    self._not_taken("ready", "It answers no mail of this week, so say it again.", False)
                case Requested("ready") if any(isinstance(each, Misread) for each in statements):
                    self._not_taken("ready", "Not all of that mail was taken, so say it again.", False)
                case Requested(word) if word != "confirm" and word != "discard":
                    self.make(Request(word))
                case Misread(line, why):
                    self._not_taken(line, why)
        if words := "\n".join(each.line for each in statements if isinstance(each, Words)):
            self.make(Said(kept_whole(words, LONGEST_NOTE)))

    def _not_taken(self, words: str, why: str, wants_correction: bool = True) -> None:
        self.make(Remark(f"{self.sender.name} wrote {as_quoted(words)}. {why}", wants_correction))

    def _accept(self, statement: Statement) -> Statement | None:
        """An Accept becomes the other half of its offer. None if this mail has accepted that already."""
        if not (isinstance(statement, Ordered) and statement.typed.kind == "Accept"):
            return statement
        answer = accepted(statement.typed, self.offers_log, self.view.offers, self.reader)
        if isinstance(answer, str):
            self._not_taken(sentence(statement.typed.cells), answer, bool(unaccepted_offers(self.log, self.reader)))
        elif answer not in self.accepted:
            self.accepted.append(answer)
            return Ordered(answer)
        return None

    def _decline(self, name: str) -> None:
        offer = offer_named(Typed({"With": name}), self.offers_log, self.view.offers, self.reader)
        if isinstance(offer, str):
            self._not_taken(f"decline {name}", offer, bool(unaccepted_offers(self.log, self.reader)))
        elif line := self._twin(offer.answer):
            self._withdraw(line)
            if line.withdrawn:
                self.make(replace(offer, declined=True))
        elif offer.lapsed:
            self._not_taken(f"decline {name}", "That offer has gone already.", wants_correction=False)
        else:
            self.make(replace(offer, declined=True))

    def _twin(self, typed: Typed) -> Line | None:
        """The same line, if it is in the book already. Their own is taken first."""
        twins = [line for line in self.earlier if self.reader.meaning(line.typed) == self.reader.meaning(typed)]
        twin = min(twins, key=lambda line: self.delegate not in line.authors, default=None)
        if twin:
            self.earlier.remove(twin)
        return twin

    def _order(self, typed: Typed, twin: Line | None) -> None:
        twin = twin if twin and not twin.withdrawn else None
        replaced = None if twin and self.delegate in twin.authors else self._on_other_terms(typed)
        if replaced and any(isinstance(each, Add) and each.number == replaced.number for each in self.later()):
            self.remark(replaced.number, f"It stands, as it was written later than {as_quoted(sentence(typed.cells))}.")
            return
        if not twin and (gone := self._withdrawn_since(typed)):
            self.remark(gone.number, "It was withdrawn after this mail was written, and stays so.")
            return
        if not (twin or replaced) and len(self.book.lines) >= MOST_LINES:
            self.make(Remark(f"{as_quoted(sentence(typed.cells))} is over the limit of {MOST_LINES} lines a week."))
            return
        number = twin.number if twin else self.book.next_number
        self.make(Add(number, typed, self.authors, replaced.number if replaced else None))
        if replaced:
            self.earlier.remove(replaced)
            self._withdraw(replaced)
        if self.has_vote and self.column and typed.needs_vote:
            self.vote(number, self.column, "Yes")

    def _withdraw(self, line: Line) -> None:
        if line.standing and self.delegate in line.authors:
            # They wrote a standing order again. This call only removes them as an author, and the next one
            # then stops the order as it would for any other delegate.
            self.take_back(line)
        self.take_back(line)

    def _withdrawn_since(self, typed: Typed) -> Line | None:
        lines = (self.book.numbered[each.number] for each in self.later() if isinstance(each, Withdraw))
        meaning = self.reader.meaning
        return next((line for line in lines if line.withdrawn and meaning(line.typed) == meaning(typed)), None)

    def _on_other_terms(self, typed: Typed) -> Line | None:
        """Their own earlier line with the same Order, Item and With. No letter or Accept replaces another.

        A standing order has no author, and gives way only to another.
        """
        if ("Note" in typed.cells and not typed.needs_vote) or typed in self.accepted:
            return None
        for line in self.earlier:
            is_theirs = self.delegate in line.authors or (line.standing and typed.repeats)
            if is_theirs and not line.withdrawn and self._about(line.typed) == self._about(typed):
                return line
        return None

    def _about(self, typed: Typed) -> tuple[str, ...]:
        order = self.reader.read(typed).order
        return (order.kind, order.item, order.other) if order else typed.subject

    def _votes(self, voted: Voted) -> None:
        words = " ".join([voted.word, *map(str, voted.numbers or ["all"])])
        if self.view.lines is None:
            self._not_taken(words, "Those were another week’s numbers, so it was not counted.", wants_correction=False)
            return
        if voted.numbers is None and not self.view.lines:
            self._not_taken(words, "The mail that they answered showed no lines.", bool(self.book.lines))
        numbers = self.view.lines if voted.numbers is None else voted.numbers
        if missing := [str(number) for number in numbers if number not in self.book.numbered]:
            self._not_taken(words, f"There is no line {shorten(', '.join(missing))}.")
        for line in filter(None, map(self.book.numbered.get, numbers)):
            if voted.numbers or self._is_among_all(line, voted.word):
                self._vote_on(line, voted.word)

    def _is_among_all(self, line: Line, word: str) -> bool:
        """Whether "yes all", "no all" or "withdraw all" takes in this line."""
        if word == "withdraw":
            return self.delegate in line.authors or self.speaks_alone
        return line.typed.needs_vote

    def _vote_on(self, line: Line, word: str) -> None:
        if line.withdrawn:
            self.remark(line.number, f"It had been withdrawn or changed before {self.sender.name}’s answer came.")
        elif word == "withdraw":
            self._withdraw(line)
        elif self.speaks_alone and word == "no":
            self.take_back(line)  # a spokesperson's No is the faction's
        elif not (self.has_vote and self.column and line.typed.needs_vote):
            self.remark(line.number, f"It needs no vote from {self.sender.name}.")
        else:
            self.vote(line.number, self.column, word.title())


def _general_votes_first(said: Sequence[Statement]) -> list[Statement]:
    """So "no 2" holds, wherever it stands in a mail with "yes all"."""
    return sorted(said, key=lambda each: not (isinstance(each, Voted) and each.numbers is None))
