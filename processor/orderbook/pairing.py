"""Telling which row of a workbook is which line of the order book. People sort, so it goes by what they say."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from processor.forms.lines import LineReader
from processor.forms.typed import Typed, plain_votes
from processor.forms.weekly_tabs import Written
from processor.orderbook.book import Line
from processor.orderbook.changes import Move


class Pair(NamedTuple):
    line: Line
    how: Literal["same", "mended", "replaced"]


def same_lines(lines: Sequence[Line], rows: Sequence[Written], reader: LineReader, closed: bool) -> dict[int, Line]:
    """By the row's position. In a `closed` week, a formula that has since been recalculated has not changed."""
    pairing = _Pairing(lines, rows)
    pairing.find_the_same(reader, closed)
    return {at: pair.line for at, pair in pairing.pairs.items()}


def pair_up(lines: Sequence[Line], rows: Sequence[Written], reader: LineReader, closed: bool) -> dict[int, Pair]:
    """By the row's position. A row with no pair is new, and a line with none was deleted."""
    pairing = _Pairing(lines, rows)
    pairing.find_the_same(reader, closed)
    pairing.by_test("mended", lambda line, at: reader.mends(line.typed, rows[at].typed))
    pairing.by_test("replaced", lambda line, at: line.typed.subject == rows[at].typed.subject)
    pairing.by_test("replaced", pairing.typed_over)
    return pairing.pairs


class _Pairing:
    def __init__(self, lines: Sequence[Line], rows: Sequence[Written]) -> None:
        self.lines, self.rows = lines, rows
        self.pairs: dict[int, Pair] = {}
        self.unpaired = list(lines)

    def find_the_same(self, reader: LineReader, closed: bool) -> None:
        """Of identical lines, those with the same votes go together first."""
        self._by_key(lambda typed, votes: (frozenset(typed.cells.items()), plain_votes(votes)))
        self._by_key(lambda typed, votes: (reader.meaning(typed), plain_votes(votes)))
        self._by_key(lambda typed, _: reader.meaning(typed))
        if closed:
            self.by_test("same", lambda line, at: line.typed.differs_in(self.rows[at].typed) <= self.rows[at].formulas)

    def _by_key(self, key: Callable[[Typed, dict[str, str]], Hashable]) -> None:
        waiting = defaultdict(list)
        for line in self.unpaired:
            waiting[key(line.typed, line.votes)].append(line)
        for at, row in enumerate(self.rows):
            if self.unpaired and at not in self.pairs and (alike := waiting[key(row.typed, row.votes)]):
                self._pair(at, Pair(alike.pop(0), "same"))

    def by_test(self, how: Literal["same", "mended", "replaced"], test: Callable[[Line, int], bool]) -> None:
        for at in range(len(self.rows)):
            if at not in self.pairs and (line := next((line for line in self.unpaired if test(line, at)), None)):
                self._pair(at, Pair(line, how))

    def _pair(self, at: int, pair: Pair) -> None:
        self.pairs[at] = pair
        self.unpaired.remove(pair.line)

    def typed_over(self, line: Line, at: int) -> bool:
        """Whether a row stands where the line stood, and still has its Order or its votes."""
        row, place = self.rows[at], self.lines.index(line)
        line_above = self.lines[place - 1] if place else None
        row_above = self.pairs[at - 1].line if at - 1 in self.pairs else None
        same_votes = bool(line.votes) and plain_votes(line.votes) == plain_votes(row.votes)
        return line_above is row_above and (line.typed.subject[0] == row.typed.subject[0] or same_votes)


def moves(before: Sequence[int], after: Sequence[int]) -> list[Move]:
    """The fewest moves that put lines in their new order. Those at the end that are not in `before` need none."""
    known = [number for number in after if number in before]
    blocks = SequenceMatcher(None, before, known, autojunk=False).get_matching_blocks()
    still = {number for block in blocks for number in known[block.b : block.b + block.size]}
    end = after.index(known[-1]) + 1 if known else 0
    return [Move(number, after[at - 1] if at else 0) for at, number in enumerate(after[:end]) if number not in still]
