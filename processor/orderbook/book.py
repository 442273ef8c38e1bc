"""A faction's week, as its changes add up."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from processor.forms.typed import SceneKey, Typed
from processor.orderbook.changes import Add, Change, Coin, Log, Mend, Move, Update, Vote, Withdraw


@dataclass(eq=False)
class Line:
    number: int
    typed: Typed
    origin: Update  # that which first added it
    authors: set[str] = field(default_factory=set)  # the delegates who wrote it
    shared: bool = False  # it is the whole faction's too
    votes: dict[str, str] = field(default_factory=dict)
    sent_votes: set[str] = field(default_factory=set)  # the voters who sent theirs themselves
    withdrawn: bool = False
    is_played: bool = False  # a strategy wrote it, and nobody has made it their own

    @property
    def standing(self) -> bool:
        return self.origin.channel == "standing"


class OrderBook:
    def __init__(self, updates: Iterable[Update] = ()) -> None:
        self.numbered: dict[int, Line] = {}  # withdrawn lines too
        # By scene and part, and then by the delegate who made each, the latest last.
        self.choices: dict[tuple[SceneKey, str], dict[str | None, Typed]] = {}
        self._order: list[int] = []  # withdrawn lines keep their places, since another may be put after one
        for update in updates:
            for change in update.changes:
                self.apply(change, update)

    @property
    def lines(self) -> list[Line]:
        """In the order that they are played."""
        return [self.numbered[number] for number in self._order if not self.numbered[number].withdrawn]

    @property
    def parts(self) -> dict[tuple[SceneKey, str], Typed]:
        return {key: list(choices.values())[-1] for key, choices in self.choices.items() if choices}

    @property
    def coins(self) -> dict[SceneKey, Typed]:
        """Each scene's row, with all its parts."""
        rows: dict[SceneKey, Typed] = {}
        for (scene, _), typed in sorted(self.parts.items(), key=lambda item: item[0][1]):
            rows[scene] = Typed(typed.cells | rows[scene].cells, rows[scene].place) if scene in rows else typed
        return rows

    @property
    def next_number(self) -> int:
        return max(self.numbered, default=0) + 1

    def apply(self, change: Change, update: Update) -> None:
        match change:
            case Add():
                self._add(change, update)
            case Coin(counts=True):
                self._choose(change, update.delegate)
            case Mend() | Withdraw() | Move() | Vote() if change.number in self.numbered:
                self._change_line(self.numbered[change.number], change)

    def _choose(self, change: Coin, delegate: str | None) -> None:
        """A delegate who takes a coin back uncovers any that a colleague chose. The home workbook replaces them all."""
        choices = self.choices.setdefault(change.key, {})
        if delegate is None:
            choices.clear()
        elif choices.pop(delegate, None) is None:
            choices.pop(None, None)
        if change.typed:
            choices[delegate] = change.typed

    def adopt(self, line: Line, book: "OrderBook") -> None:
        """Take in a line as another book has it, and in the same place."""
        above = [number for number in book._order[: book._order.index(line.number)] if number in self._order]
        self.numbered[line.number] = dataclasses.replace(line, withdrawn=False)
        self._put(line.number, above[-1] if above else 0)

    def _add(self, change: Add, update: Update) -> None:
        line = self.numbered.get(change.number)
        if not line or line.withdrawn:
            line = self.numbered[change.number] = Line(change.number, change.typed, update)
            self._put(change.number, change.after)
        line.is_played = update.channel == "played"
        line.authors.update(change.authors)
        line.shared = line.shared or not change.authors

    def _change_line(self, line: Line, change: Mend | Withdraw | Move | Vote) -> None:
        match change:
            case Mend():
                line.typed, line.is_played = change.typed, False
            case Withdraw(author=None):
                line.withdrawn = True
            case Withdraw(author=str(author)):
                line.authors.discard(author)
                line.withdrawn = line.withdrawn or not (line.authors or line.shared)
            case Move():
                self._put(line.number, change.after)
            case Vote(counts=True):
                line.votes.pop(change.voter, None)
                line.sent_votes.discard(change.voter)
                if change.text:
                    line.votes[change.voter] = change.text
                    if change.sent:
                        line.sent_votes.add(change.voter)

    def _put(self, number: int, after: int | None) -> None:
        if number in self._order:
            self._order.remove(number)
        if after == 0:
            self._order.insert(0, number)
        elif after in self._order:
            self._order.insert(self._order.index(after) + 1, number)
        else:
            self._order.append(number)


def as_last_seen(log: Log, shown: int, series: str | None) -> OrderBook:
    """What a workbook held when Bourse last saw it.

    That is the first `shown` updates, which it was issued with, and all that was done in its own series since.
    """
    book = OrderBook(log[:shown])
    for update in log[shown:]:
        if update.series and update.series == series:
            for change in update.changes:
                book.apply(_as_typed(change), replace(update, delegate=None))
    return book


def _as_typed(change: Change) -> Change:
    """A change as it looks in the workbook that made it, whatever came of it."""
    if isinstance(change, Withdraw):
        return Withdraw(change.number)
    if isinstance(change, Vote | Coin):
        return replace(change, counts=True)
    return change
