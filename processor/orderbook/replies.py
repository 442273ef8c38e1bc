"""From what a delegate wrote in plain words to the changes that they may make."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from processor.forms.grid.contents import shown
from processor.forms.lines import LineReader
from processor.forms.schema import LONGEST_NOTE, MOST_LINES
from processor.forms.sentences import as_quoted, sentence
from processor.forms.statements import Asked, Chose, Misread, Ordered, Statement, Voted, Words
from processor.forms.typed import Typed, parts_of, scene_of
from processor.orderbook.book import Line
from processor.orderbook.changes import Add, Change, Log, Remark, Request, Said, Withdraw
from processor.orderbook.offers import accepted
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
    reply = _Reply(log, sender, view, reader)
    reply.take(said)
    return reply.changes


def kept_whole(text: str, limit: int) -> str:
    """The text as it is or, if it is over the limit, cut short with a note that says so."""
    return (
        text if len(text) <= limit else f"{text[:limit]}\n(This was cut at {limit:,} characters. The GM has all of it.)"
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


class _Reply(Speaker):
    def __init__(self, log: Log, sender: Sender, view: InView, reader: LineReader) -> None:
        super().__init__(log, sender)
        self.view, self.reader = view, reader
        self.earlier = self.book.lines  # those that nothing in this mail has yet repeated or replaced

    def take(self, said: Sequence[Statement]) -> None:
        statements = [self._unsigned(self._accept(each)) for each in said]
        repeats = {at: self._twin(each.typed) for at, each in enumerate(statements) if isinstance(each, Ordered)}
        for at, statement in enumerate(statements):
            match statement:
                case Ordered(typed):
                    self._order(typed, repeats[at])
                case Chose(typed):
                    for part, chosen in parts_of(typed).items():
                        self.choose(scene_of(typed.cells), part, chosen)
                case Voted():
                    self._votes(statement)
                case Asked("status" | "help" | "history" as word):
                    self.make(Request(word))
                case Misread(line, why):
                    self.make(Remark(f"{self.sender.name} wrote {as_quoted(line)}. {why}"))
        if words := "\n".join(each.line for each in statements if isinstance(each, Words)):
            self.make(Said(kept_whole(words, LONGEST_NOTE)))

    def _accept(self, statement: Statement) -> Statement:
        if not (isinstance(statement, Ordered) and statement.typed.kind == "Accept"):
            return statement
        answer = accepted(
            statement.typed, self.log if self.view.lines is not None else [], self.view.offers, self.reader
        )
        return Misread(sentence(statement.typed.cells), answer) if isinstance(answer, str) else Ordered(answer)

    def _unsigned(self, statement: Statement) -> Statement:
        """A sign-off that is right under a Rumour would be printed with it."""
        if isinstance(statement, Ordered) and statement.typed.kind == "Rumour":
            first, _, rest = shown(statement.typed.cells["Note"]).partition("\n")
            if set(_words(self.sender.name)[:1]) & set(_words(rest)):
                return Misread(f"rumour: {first}", "It runs on to your name. Leave a blank line after it.")
        return statement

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
        """Their own earlier line with the same Order, Item and With. One letter never replaces another.

        A standing order has no author, and gives way only to another.
        """
        if "Note" in typed.cells and not typed.needs_vote:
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
        written = f"{self.sender.name} wrote {as_quoted(words)}."
        if self.view.lines is None:
            self.make(Remark(f"{written} Those were another week’s numbers, so it was not counted."))
            return
        if voted.numbers is None and not self.view.lines:
            self.make(Remark(f"{written} The mail that they answered showed no lines."))
        numbers = self.view.lines if voted.numbers is None else voted.numbers
        if missing := [str(number) for number in numbers if number not in self.book.numbered]:
            self.make(Remark(f"{written} There is no line {shorten(', '.join(missing))}."))
        for line in filter(None, map(self.book.numbered.get, numbers)):
            if voted.numbers or self._is_among_all(line, voted.word):
                self._vote_on(line, voted.word)

    def _is_among_all(self, line: Line, word: str) -> bool:
        """Whether "yes all", "no all" or "withdraw all" takes in this line."""
        if word == "withdraw":
            return self.delegate in line.authors or not self.has_vote
        return line.typed.needs_vote

    def _vote_on(self, line: Line, word: str) -> None:
        if line.withdrawn:
            self.remark(line.number, f"It had been withdrawn or changed before {self.sender.name}’s answer came.")
        elif word == "withdraw":
            self._withdraw(line)
        elif not self.has_vote and word == "no" and (self.column or not self.sender.voters):
            self.take_back(line)  # a spokesperson's No is the faction's
        elif not (self.has_vote and self.column and line.typed.needs_vote):
            self.remark(line.number, f"It needs no vote from {self.sender.name}.")
        else:
            self.vote(line.number, self.column, word.title())
