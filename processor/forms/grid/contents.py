"""What a back end reads: a workbook's tabs and their cells. Rows and columns count from 0."""

import hashlib
import math
from bisect import bisect
from collections.abc import Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache

from msgspec import Struct

from processor.rules.names import fold, prose

LONGEST_CELL = 50_000  # no spreadsheet program allows more


class ErrorValue(Struct, frozen=True):
    """A cell that shows an error, such as #N/A."""

    code: str


Value = str | int | float | bool | date | time | timedelta | ErrorValue


class Formula(Struct, frozen=True):
    text: str
    value: Value | None  # its last known value


class Unreadable(Struct, frozen=True):
    """What is kept of a cell that could not be read. In another workbook it shows as an error."""

    text: str
    why: str


Cell = Value | Formula | Unreadable
Place = tuple[int, int]
Span = tuple[int, int, int, int]  # top, left, bottom, right


class Tab(Struct):
    name: str
    rows: dict[int, dict[int, Cell]] = {}  # only cells that hold something, from the top
    hidden: bool = False
    comments: dict[Place, str] = {}
    merges: list[Span] = []
    struck: set[Place] = set()  # filled cells that are struck through
    filled_down: set[Place] = set()  # formulas that share the text of the first of them
    arrays: set[Place] = set()  # array formulas, which may fill other cells too
    tables: list[str] = []  # their names
    table_headers: set[Place] = set()  # which must go on matching the names that their table has for its columns
    hidden_rows: set[int] = set()
    unread: str = ""  # why its cells were not read
    origin: tuple[bytes, str] | None = None  # of a tab that is to be copied: its file, and its name there
    handle: tuple[int, ...] = ()  # whatever the back end needs to find it again

    def get(self, row: int, column: int) -> Cell | None:
        return self.rows.get(row, {}).get(column)

    def merges_over(self, places: Iterable[Place]) -> list[Span]:
        """Those that hide any of these cells. Only a merge's top-left cell shows."""
        in_order = sorted(places) if self.merges else []
        found = []
        for top, left, bottom, right in self.merges:
            on_its_rows = in_order[bisect(in_order, (top, left)) : bisect(in_order, (bottom, right))]
            if any(left <= column <= right for _, column in on_its_rows):
                found.append((top, left, bottom, right))
        return found

    def fingerprint(self) -> str:
        """Of what was typed, so that a formula which recalculates does not change it."""
        cells = ((row, at, cell) for row in self.rows for at, cell in self.rows[row].items())
        typed = [(row, at, cell.text if isinstance(cell, Formula) else shown(cell)) for row, at, cell in cells]
        return digest(typed)


class Contents(Struct):
    tabs: list[Tab] = []
    file: bytes | None = None  # the xlsx file that was read
    kept: list[int] = []  # the hidden tabs that a Sheet keeps from its last write
    saved: float | None = None  # when the file says that a person saved it
    names: list[tuple[str, str]] = []  # those that the file defines, each with its formula

    @property
    def blank(self) -> bool:
        return not any(tab.rows or tab.unread for tab in self.tabs)

    def tab(self, name: str) -> Tab | None:
        alike = [tab for tab in self.tabs if fold(tab.name) == fold(name)]
        return min(alike, key=lambda tab: tab.name != name) if alike else None

    def fingerprint(self) -> str:
        """Equal for two reads of a workbook that nobody changed in between."""
        if self.file is not None:
            return fingerprint(self.file)
        return digest((tab.name, tab.fingerprint(), sorted(tab.struck)) for tab in self.tabs)


def shown(cell: Cell | None) -> str:
    """What a cell shows, as text. It never fails, so it serves for quoting and comparing."""
    if isinstance(cell, str):
        return prose(cell[:LONGEST_CELL])
    if isinstance(cell, Formula):
        return prose(cell.text) if cell.value is None else shown(cell.value)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float) and math.isfinite(cell):
        if cell == int(cell) and abs(cell) < 1e15:
            return str(int(cell))
        # Spreadsheets keep 15 digits, and what lies beyond the ninth place is arithmetic's dust.
        return f"{Decimal(format(round(cell, 9) + 0, '.15g')):f}"
    if isinstance(cell, Unreadable):
        return cell.text
    if isinstance(cell, ErrorValue):
        return cell.code
    return "" if cell is None else str(cell)


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def digest(parts: Iterable[object]) -> str:
    """Of plain values. A record is given field by field, so that adding a field changes no digest."""
    return fingerprint(ascii(list(parts)).encode())


@cache
def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def reference(row: int, column: int) -> str:
    return f"{letters(column)}{row + 1}"


def place_of(reference: str) -> Place:
    name = reference.rstrip("0123456789")
    return int(reference[len(name) :]) - 1, _column(name)


@cache
def _column(name: str) -> int:
    return (_column(name[:-1]) + 1) * 26 + ord(name[-1]) - ord("A") if name else -1
