"""The formulas that excelize can be trusted with. For many others it gives a wrong answer, and no error."""

import re
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries

from processor.channels.xlsx.package import Package
from processor.forms.grid.contents import Cell, Contents, Formula, Tab
from processor.forms.grid.formulas import RANGE

Where = tuple[str, int, int]

_OF_RANGES = {"SUM(", "MIN(", "MAX(", "AVERAGE("}
_SYMBOLS = {*_OF_RANGES, "ROUND(", "ABS(", *"+-*/%(),"}
_MOST_WORK, _WORK_OF_A_FORMULA = 300_000, 100  # in cells, counted once for each range that takes them in
_ARRAY, _SHARED = re.compile(rb""" t=["'](?:array|dataTable)"""), re.compile(rb""" t=["']shared""")


class _NotPlain(Exception):
    pass


class PlainFormulas:
    def __init__(self, contents: Contents, package: Package) -> None:
        self._tabs = {tab.name: tab for tab in contents.tabs}
        self._work = 0
        self._unknown = {tab.name for tab in contents.tabs if tab.unread}
        self._filled_down: set[tuple[str, str]] = set()  # each of these cells was read with the text of the first
        for tab in contents.tabs:
            part = package.read(package.tabs[tab.name])
            if _ARRAY.search(part):
                self._unknown.add(tab.name)
            if _SHARED.search(part):
                cells = (cell for row in tab.rows.values() for cell in row.values())
                texts = Counter(cell.text for cell in cells if isinstance(cell, Formula))
                self._filled_down |= {(tab.name, text) for text, count in texts.items() if count > 1}

    def steps(self, start: Where) -> list[Where]:
        """The formulas that it draws on, and last itself. There are none unless all are plain."""
        sources: dict[Where, list[Where]] = {}
        waiting = [start]
        try:
            while waiting:
                if (where := waiting.pop()) not in sources:
                    sources[where] = list(self._sources(*where))
                    waiting += sources[where]
            return list(TopologicalSorter(sources).static_order())
        except (_NotPlain, CycleError, TokenizerError, IndexError):
            return []

    def _sources(self, tab: str, row: int, column: int) -> Iterator[Where]:
        formula = self._tabs[tab].get(row, column)
        self._spend(_WORK_OF_A_FORMULA)
        if not isinstance(formula, Formula) or tab in self._unknown or (tab, formula.text) in self._filled_down:
            raise _NotPlain
        for text in _references(formula.text):
            name, _, cells = text.rpartition("!")
            name = name.strip("'").replace("''", "'") or tab
            if name not in self._tabs or name in self._unknown or not RANGE.fullmatch(cells):
                raise _NotPlain
            yield from self._formulas_in(self._tabs[name], cells)

    def _formulas_in(self, tab: Tab, cells: str) -> Iterator[Where]:
        left, top, right, bottom = range_boundaries(cells)
        rows = range((top or 1) - 1, bottom or max(tab.rows, default=0) + 1)
        columns = range((left or 1) - 1, right or 16_384)
        if not (rows and columns):
            raise _NotPlain
        self._spend(len(rows) * len(columns))
        for row in rows:
            for at in columns:
                if isinstance(cell := tab.get(row, at), Formula):
                    yield tab.name, row, at
                elif not _is_plain(cell):
                    raise _NotPlain

    def _spend(self, work: int) -> None:
        if self._work + work > _MOST_WORK:
            raise _NotPlain
        self._work += work


def _references(text: str) -> Iterator[str]:
    tokens = [token for token in Tokenizer(text).items if token.type != Token.WSPACE]
    inside = [""]
    for at, token in enumerate(tokens):
        if token.subtype == Token.RANGE:
            if ":" in token.value and not (
                inside[-1] in _OF_RANGES and tokens[at - 1].value[-1] in "(," and tokens[at + 1].value in ",)"
            ):
                raise _NotPlain  # arithmetic on a whole range
            yield token.value
        elif token.subtype != Token.NUMBER and token.value not in _SYMBOLS:
            raise _NotPlain
        elif token.subtype == Token.OPEN:
            inside.append(token.value)
        elif token.subtype == Token.CLOSE:
            inside.pop()


def _is_plain(cell: Cell | None) -> bool:
    """excelize adds up a text that looks like a number, and passes over an error."""
    if isinstance(cell, str):
        try:
            float(cell)
        except ValueError:
            return True
    return cell is None or type(cell) in (int, float)
