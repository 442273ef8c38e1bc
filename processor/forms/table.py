"""Finding a tab's header and columns, however people have moved them, and reading its rows."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import TypeVar

from processor.forms import cells
from processor.forms.cells import Unclear
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Cell, Tab, reference, shown
from processor.forms.schema import ENTRIES, LISTS, LONGEST_NAME, LONGEST_NOTE, NUMBERS, ORDERS, Column
from processor.problems import Problem, shorten
from processor.rules.names import fold, tidy

T = TypeVar("T")

_WORDS: dict[str, Collection[str]] = {"Orders": ORDERS, "Entries": ENTRIES, **LISTS}


class Layout:
    """Which tab some rows are on, and where its columns are."""

    def __init__(self, name: str, schema: Sequence[Column], columns: dict[str, int]) -> None:
        self.name, self.columns = name, columns
        self.schema = {column.header: column for column in schema}


class Row:
    """The cells of one row that hold something, by header. Mistakes are collected, each with its cell."""

    def __init__(self, table: Layout, index: int, values: dict[str, Cell]) -> None:
        self.table, self.index, self.values = table, index, values
        self.problems: list[Problem] = []
        self.mendings: dict[str, dict[str, str]] = {}  # by a problem's id, the cells that would probably mend it

    def problem(self, header: str, text: str) -> Problem:
        column = self.table.columns.get(header)
        cell = f"{self.index + 1}:{self.index + 1}" if column is None else reference(self.index, column)
        return Problem(f"{header}: {text}", tab=self.table.name, cell=cell, about=shown(self.values.get(header))[:60])

    def complain(self, header: str, text: str, mending: dict[str, str] | None = None) -> None:
        self.problems.append(self.problem(header, text))
        self.mendings[self.problems[-1].id] = mending or {}

    def read(self, header: str, parse: Callable[[Cell], T], blank: T, needed: str = "") -> T:
        """A cell's value, or `blank`. `needed` is what to say if it must not be blank."""
        if header not in self.values:
            if needed:
                self.complain(
                    header,
                    f"{'this is blank' if header in self.table.columns else 'there is no such column'}. {needed}",
                )
            return blank
        try:
            return parse(self.values[header])
        except Unclear as mistake:
            self.complain(header, str(mistake), {header: mistake.likely} if mistake.likely else {})
            return blank

    def whole(self, header: str, blank: int = 0, needed: str = "") -> int:
        column = self.table.schema[header]
        return self.read(header, lambda cell: cells.whole(cell, column.low, column.high), blank, needed)

    def yes(self, header: str, blank: bool = False) -> bool:
        return self.read(header, cells.yes, blank)


def name(cell: Cell) -> str:
    return tidy(note(cell, LONGEST_NAME))


def note(cell: Cell, limit: int = LONGEST_NOTE) -> str:
    text = cells.text(cell)
    if len(text) > limit:
        raise Unclear(f"this is over the limit of {limit:,} characters.")
    return text


def _is_filled(cell: Cell) -> bool:
    return type(cell) is float or (type(cell) is str and cell[:1].isalnum()) or bool(fold(shown(cell)))


@lru_cache(maxsize=2000)
def _bare(title: str) -> str:
    """A header without its trimmings: "Amount (points):" is Amount."""
    return re.sub(r"\(.*|\[.*|[\W_]", "", fold(title.partition("\n")[0]))


def _kind(column: Column) -> str:
    """What is typed in one column would pass without a mistake in another of its kind."""
    if column.number or column.header in NUMBERS:
        return "number"
    return "text" if column.open else column.choices or "text"


class Table(Layout):
    def __init__(self, tab: Tab, schema: Sequence[Column]) -> None:
        super().__init__(tab.name, schema, {})
        if tab.unread:
            raise BookError(tab.unread, tab.name)
        self.tab = tab
        self._headers = {fold(header): header for header in self.schema}
        self.header_row = self._find_header_row()
        titles = {column: shown(cell) for column, cell in sorted(tab.rows[self.header_row].items())}
        self._titles = {column: title for column, title in titles.items() if fold(title)}
        self._match(fold)
        self._match_renamed()
        if len(self.columns) < len(self.schema):
            self._match(_bare)
            self._match_retitled()
            self._check_missing()

    def rows(self) -> list[Row]:
        """Rows with something typed under a header. Notes in the margin are left alone."""
        typed = {column: header for header, column in self.columns.items() if not self.schema[header].written}
        merges = [merge for merge in self.tab.merges if self.header_row < merge[0] < merge[2] and merge[1] in typed]
        found = []
        for index, row in self.tab.rows.items():
            values = {typed[at]: cell for at, cell in row.items() if at in typed and _is_filled(cell)}
            if values and index > self.header_row:
                for top, left, bottom, _ in merges:  # a cell merged down the rows shows its value on each of them
                    if top < index <= bottom and (cell := self.tab.get(top, left)) is not None:
                        values[typed[left]] = cell
                found.append(Row(self, index, values))
            elif index < self.header_row and self._looks_like_data(values):
                text = "this row is above the header, perhaps after sorting. Move the header back above it."
                raise BookError(text, self.tab.name, reference(index, min(row)))
        return found

    def struck(self, row: Row) -> set[str]:
        """The headers of a row's cells that are struck through."""
        return {header for header in row.values if (row.index, self.columns[header]) in self.tab.struck}

    def _looks_like_data(self, values: dict[str, Cell]) -> bool:
        """Whether a row above the header looks like data, such as an order's name or an address, and not a banner."""
        for header, cell in values.items():
            column, text = self.schema[header], shown(cell)
            words = _WORDS.get(column.choices, ())
            if not isinstance(cell, str) and column.number and len(values) > 2:
                return True
            if (header == "Email" and "@" in text) or (
                fold(text) in map(fold, words) and (column.needed or len(values) > 2)
            ):
                return True
        return False

    def _find_header_row(self) -> int:
        best, most = 0, 0
        for index, row in islice(self.tab.rows.items(), 200):
            titles = [cell[:200] for cell in row.values() if isinstance(cell, str)]
            found = len(
                {fold(title) if fold(title) in self._headers else _bare(title) for title in titles}
                & self._headers.keys()
            )
            if found > most:
                best, most = index, found
            if 2 * most > len(self.schema):
                break
        if most < 2:
            wanted = ", ".join(header for header, column in self.schema.items() if not column.written)
            raise BookError(f"the header row is missing. Put it back: {wanted}.", self.tab.name)
        return best

    def _match(self, key: Callable[[str], str]) -> None:
        wanted = {key(header): header for header in self.schema if header not in self.columns}
        for column, title in self._unknown().items():
            header = wanted.get(key(title))
            if not header:
                continue
            if key is _bare and (self.schema[header].written or self.schema[header].added):
                continue  # these need their exact title, lest someone's own column be taken for one
            if header in self.columns:
                first = reference(self.header_row, self.columns[header])
                text = f"two columns are headed {header}: this one and {first}. Rename or delete one."
                raise BookError(text, self.tab.name, reference(self.header_row, column))
            self.columns[header] = column

    def _match_renamed(self) -> None:
        """A column may keep its old header. Bourse may have added one under the new name, which is then empty."""
        for header, column in self.schema.items():
            for old in column.formerly:
                found = [at for at, title in self._unknown().items() if fold(title) == fold(old)]
                if found and not self._is_used(self.columns.get(header, -1)):
                    self.columns[header] = found[0]

    def _is_used(self, column: int) -> bool:
        return any(column in row for index, row in self.tab.rows.items() if index > self.header_row)

    def _match_retitled(self) -> None:
        """A column with a new title is known by its place, unless it could be another that is missing too."""
        headers = [header for header, column in self.schema.items() if not column.added]
        known = [(place, self.columns[header]) for place, header in enumerate(headers) if header in self.columns]
        if sorted(known, key=lambda pair: pair[1]) != known:
            return
        unknown = self._unknown()
        sought = [column for column in self.schema.values() if column.header not in self.columns and not column.added]
        kinds = Counter(_kind(column) for column in sought if not (column.written or column.vote))
        for (before, left), (after, right) in pairwise([(-1, -1), *known, (len(headers), max(self._titles) + 1)]):
            missing, between = headers[before + 1 : after], [column for column in unknown if left < column < right]
            for header, at in zip(missing, between, strict=True) if len(missing) == len(between) else ():
                if kinds[_kind(self.schema[header])] == 1 and self._may_head(self.schema[header], at):
                    self.columns[header] = at

    def _may_head(self, column: Column, at: int) -> bool:
        """Whether the title there is no line typed over the header, nor short for another header.

        A new title for a Yes or No may turn its sense round, as "Retired" does for Active.
        """
        title = fold(self._titles[at])
        if column.written or column.vote or column.choices == "Yes or No" or (column.needed and not self._is_used(at)):
            return False
        others = (fold(header) for header in self.schema if header != column.header)
        is_a_value = re.search(r"[\d@]", title) or title in map(fold, _WORDS.get(column.choices, ()))
        return not (is_a_value or any(header.startswith(title) for header in others))

    def _check_missing(self) -> None:
        """A deleted column reads as blank, unless something may have been typed for it under another title."""
        typed = (column for column in self.schema.values() if not (column.written or column.added))
        missing = [column for column in typed if column.header not in self.columns]
        if not missing:
            return
        strangers = [at for at in self._unknown() if self._is_used(at)]
        names = " or ".join(column.header for column in missing)
        if strangers:
            title = shorten(self._titles[strangers[0]])
            text = f'there is no column headed {names}, and "{title}" is not a known header. Put the header back.'
            raise BookError(text, self.tab.name, reference(self.header_row, strangers[0]))
        for at in self._untitled_gaps():
            if self._is_used(at):
                text = f"this column has lost its header, and there is none headed {names}. Put the header back."
                raise BookError(text, self.tab.name, reference(self.header_row, at))
        if needed := [column.header for column in missing if column.needed]:
            text = f"there is no column headed {' or '.join(needed)}. Put it back."
            raise BookError(text, self.tab.name, reference(self.header_row, 0))

    def _unknown(self) -> dict[int, str]:
        taken = set(self.columns.values())
        return {column: title for column, title in self._titles.items() if column not in taken}

    def _untitled_gaps(self) -> list[int]:
        return [column for column in range(max(self._titles)) if column not in self._titles]
