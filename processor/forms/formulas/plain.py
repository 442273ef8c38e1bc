"""Working out plain formulas: those of arithmetic and a few functions, on which every spreadsheet program agrees."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from graphlib import TopologicalSorter
from statistics import fmean

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries

from processor.forms.formulas.text import RANGE
from processor.forms.grid.contents import Contents, Formula

CellAddress = tuple[str, int, int]
Result = float | str
Cells = list[Result]  # those of a reference that are filled

_MOST_WORK, _WORK_OF_A_FORMULA = 300_000, 100  # in cells, counted once for each range that takes them in
_OF_RANGES: dict[str, Callable[[list[float]], float]] = {
    "SUM(": math.fsum,
    "AVERAGE(": fmean,
    "MIN(": lambda numbers: min(numbers, default=0),
    "MAX(": lambda numbers: max(numbers, default=0),
}


class _NotPlain(ValueError):
    pass


class PlainFormulas:
    def __init__(self, contents: Contents) -> None:
        self._tabs = {tab.name.lower(): tab for tab in contents.tabs if not (tab.unread or tab.arrays)}
        self._values: dict[CellAddress, Result] = {}
        self._work = 0

    def value(self, start: CellAddress) -> Result | None:
        """None unless it and every formula that it draws on are plain, and none gives an error."""
        tokens, sources, waiting = {}, {}, [start]
        with suppress(ValueError, LookupError, ArithmeticError, RecursionError, TokenizerError):
            while waiting:
                if (where := waiting.pop()) not in sources and where not in self._values:
                    tokens[where] = self._tokens(*where)
                    ranges = (token.value for token in tokens[where] if token.subtype == Token.RANGE)
                    cells = (cell for text in ranges for cell in self._filled(where[0], text))
                    sources[where] = [cell for cell in cells if isinstance(self._get(*cell), Formula)]
                    waiting += sources[where]
            for where in TopologicalSorter(sources).static_order():
                if where in tokens:
                    self._values[where] = _Reckoning(tokens[where], partial(self._cells, where[0])).result()
        return self._values.get(start)

    def _get(self, tab: str, row: int, column: int) -> object:
        return self._tabs[tab.lower()].get(row, column)

    def _tokens(self, tab: str, row: int, column: int) -> list[Token]:
        formula = self._get(tab, row, column)
        if not isinstance(formula, Formula) or (row, column) in self._tabs[tab.lower()].filled_down:
            raise _NotPlain
        self._spend(_WORK_OF_A_FORMULA + len(formula.text) // 10)
        return [token for token in Tokenizer(formula.text).items if token.type != Token.WSPACE]

    def _filled(self, own_tab: str, reference: str) -> Iterator[CellAddress]:
        name, _, cells = reference.rpartition("!")
        tab = self._tabs[(name.strip("'").replace("''", "'") or own_tab).lower()]
        if not RANGE.fullmatch(cells):
            raise _NotPlain
        left, top, right, bottom = range_boundaries(cells)
        rows = range((top or 1) - 1, bottom or max(tab.rows, default=0) + 1)
        columns = range((left or 1) - 1, right or 16_384)
        if not (rows and columns):
            raise _NotPlain
        self._spend(len(rows) * len(columns) / 2)  # each range is gone through twice
        return ((tab.name, row, at) for row in rows if row in tab.rows for at in columns if at in tab.rows[row])

    def _cells(self, own_tab: str, reference: str) -> Cells:
        return [_plain(self._values.get(where, self._get(*where))) for where in self._filled(own_tab, reference)]

    def _spend(self, work: float) -> None:
        if self._work + work > _MOST_WORK:
            raise _NotPlain
        self._work += math.ceil(work)


def _plain(cell: object) -> Result:
    """Programs differ over a number that is stored as text."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return cell
    if isinstance(cell, str):
        try:
            float(cell)
        except ValueError:
            return cell
    raise _NotPlain


class _Reckoning:
    """One formula, read from left to right. Each method takes one piece of it, and returns that piece's value."""

    def __init__(self, tokens: list[Token], cells: Callable[[str], Cells]) -> None:
        self._tokens, self._cells = [*reversed(tokens)], cells

    def result(self) -> Result:
        result = self._sum()
        if self._tokens or not (isinstance(result, str) or math.isfinite(result)):
            raise _NotPlain
        return result

    def _takes(self, *symbols: str) -> str:
        is_next = self._tokens and self._tokens[-1].value.upper() in symbols
        return self._tokens.pop().value.upper() if is_next else ""

    def _sum(self) -> Result:
        total = self._product()
        while sign := self._takes("+", "-"):
            total = float(total) + float(self._product()) * (1 if sign == "+" else -1)
        return total

    def _product(self) -> Result:
        total = self._factor()
        while sign := self._takes("*", "/"):
            total = float(total) * float(self._factor()) if sign == "*" else float(total) / float(self._factor())
        return total

    def _factor(self) -> Result:
        if sign := self._takes("+", "-"):
            return self._factor() if sign == "+" else -float(self._factor())
        value = self._operand()
        while self._takes("%"):
            value = float(value) / 100
        return value

    def _operand(self) -> Result:
        if function := self._takes("(", "ROUND(", "ABS(", *_OF_RANGES):
            argument = self._numbers if function in _OF_RANGES else lambda: [self._sum()]
            values = argument()
            while self._takes(","):
                values += argument()
            if not self._takes(")"):
                raise _NotPlain
            return _apply(function, values)
        token = self._tokens.pop()
        if token.subtype == Token.NUMBER:
            return float(token.value)
        if token.subtype != Token.RANGE or ":" in token.value:
            raise _NotPlain
        return next(iter(self._cells(token.value)), 0.0)

    def _numbers(self) -> Cells:
        """A reference that stands alone may be a range, and its blanks and texts do not count."""
        if self._tokens[-1].subtype == Token.RANGE and self._tokens[-2].value in (",", ")"):
            return [cell for cell in self._cells(self._tokens.pop().value) if not isinstance(cell, str)]
        return [float(self._sum())]


def _apply(function: str, values: list[Result]) -> Result:
    match function, values:
        case "(", [value]:
            return value
        case "ABS(", [value]:
            return abs(float(value))
        case "ROUND(", [value, places]:  # a spreadsheet keeps 15 digits, and rounds a half away from zero
            return float(Decimal(f"{float(value):.15g}").quantize(Decimal(1).scaleb(-int(places)), ROUND_HALF_UP))
    if function not in _OF_RANGES:  # it has too many arguments, or too few
        raise _NotPlain
    return _OF_RANGES[function]([float(value) for value in values])
