"""Editing an input tab around what people have typed on it."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from processor.forms.grid.contents import Cell, Span, Tab, shown
from processor.forms.grid.plan import ColumnPlan, Styled, TabPlan
from processor.forms.schema import Column
from processor.forms.table import Row, Table
from processor.rules.house_rules import HouseRules


class Editor:
    """Plans the edits to one tab, and knows whether any of them changes it. A tab that is not there is made."""

    def __init__(self, name: str, held: Tab | None, columns: Sequence[Column], banner: Sequence[str]) -> None:
        self.plan = TabPlan(held.name if held else name)
        self.new = self.changed = held is None
        if held is None:
            rows: dict[int, dict[int, Cell]] = {row: {0: text} for row, text in enumerate(banner)}
            rows[len(banner)] = {at: column.header for at, column in enumerate(columns)}
            held = Tab(name, rows)
            self.plan.cells = {(len(banner), at): (column.header, "header") for at, column in enumerate(columns)}
        self.table = Table(held, columns)
        self.rows = self.table.rows()
        self.plan.header_row = self.table.header_row
        self._bottom, self._appended, self._retyped = max(held.rows), 0, False
        self.offered: dict[str, bool] = {}  # by header; a column that is False here is hidden while it is empty
        self._write_banner(banner)

    def _write_banner(self, banner: Sequence[str]) -> None:
        """A line above the header is Bourse's to rewrite only while it starts as Bourse's does."""
        for row in (row for row in self.table.tab.rows if row < self.table.header_row):
            if (row, 0) in self.table.tab.table_headers:  # if it changed, Excel would offer to repair the table
                continue
            for place, text in enumerate(banner):
                if shown(self.table.tab.get(row, 0)).startswith("".join(text.partition(" · ")[:2])):
                    self._set(row, 0, (text, "hint" if place else "title"))

    def _set(self, row: int, column: int, styled: Styled) -> None:
        self.plan.cells[row, column] = styled
        self.changed = self.changed or shown(self.table.tab.get(row, column)) != shown(styled[0])

    def column(self, header: str) -> int:
        """Where a column is. One that is missing is added to the right of everything."""
        if header not in self.table.columns:
            used = [*self.table.columns.values(), *(max(row) for row in self.table.tab.rows.values())]
            self.table.columns[header] = max(used) + 1
            self._set(self.table.header_row, max(used) + 1, (header, "header"))
        return self.table.columns[header]

    def add_new_columns(self) -> None:
        for header, column in self.table.schema.items():
            if column.added:
                self.column(header)

    def get(self, row: int, header: str) -> str:
        return shown(self.table.tab.get(row, self.table.columns.get(header, -1)))

    def set(self, row: int, header: str, value: Cell | None, style: str = "") -> None:
        if value is not None or self.get(row, header):
            self._set(row, self.column(header), (value, style or self._style(header)))
        elif header in self.table.columns:  # it was blank, unless an earlier edit filled it
            self.plan.cells.pop((row, self.table.columns[header]), None)

    def fill(self, row: Row, header: str, value: Cell | None) -> None:
        """Set a cell that people type in, so that the row reads back with it."""
        self.set(row.index, header, value)
        self._retyped = self._retyped or (row.index <= self._bottom and row.values.get(header) != value)
        row.values.pop(header, None)
        if value is not None:
            row.values[header] = value

    def append(self, values: Mapping[str, Cell]) -> Row:
        """Add a row under everything. It can be edited further, like any other."""
        row = Row(self.table, self._bottom + 1 + self._appended, {})
        self._appended += 1
        self.rows.append(row)
        for header, value in values.items():
            self.fill(row, header, value)
        return row

    def unmerge_if_changed(self) -> None:
        """A cell merged down several lines counts on each. If one of them changes, each gets a cell of its own."""
        if not self._retyped:
            return
        for merge in self.table.tab.merges:
            if self._counts_under(merge):
                self._unmerge(merge)

    def _counts_under(self, merge: Span) -> str | None:
        """The header of the column, if this is a cell that people type in, merged down."""
        top, left, bottom, _ = merge
        typed = {at: header for header, at in self.table.columns.items() if not self.table.schema[header].written}
        return typed.get(left) if self.table.header_row < top < bottom else None

    def _unmerge(self, merge: Span) -> None:
        """Split a merged cell, and give its value to each of its rows, so that every line reads back as it did."""
        top, _, bottom, _ = merge
        self.plan.unmerge.append(merge)
        if header := self._counts_under(merge):
            for row in (row for row in self.rows if top <= row.index <= bottom):
                self.set(row.index, header, row.values.get(header))

    def _unmerge_what_is_in_the_way(self) -> None:
        """Split merges that cover a cell about to be written, or that would lend their value to a new row."""
        tab, new_rows = self.table.tab, range(self._bottom + 1, self._bottom + 1 + self._appended)
        written = [place for place, (cell, _) in self.plan.cells.items() if cell != tab.get(*place)]
        written += [(row, at) for row in new_rows for at in self.table.columns.values()]
        for merge in tab.merges_over(written):
            if merge not in self.plan.unmerge:
                self._unmerge(merge)

    def as_edited(self) -> Tab:
        self._unmerge_what_is_in_the_way()
        tab = self.table.tab
        rows = {index: dict(cells) for index, cells in tab.rows.items()}
        for (index, at), (cell, _) in self.plan.cells.items():
            rows.setdefault(index, {}).pop(at, None)
            if cell is not None:
                rows[index][at] = cell
        merges = [merge for merge in tab.merges if merge not in self.plan.unmerge]
        return replace(tab, rows={index: rows[index] for index in sorted(rows) if rows[index]}, merges=merges)

    def finish(self, rules: HouseRules, ranges: Mapping[str, str] | None, colour: str, unhide: bool = False) -> TabPlan:
        """With no `ranges` the tab is closed. With `unhide`, Commerce has been turned on since it was last written."""
        self.plan.colour = colour
        self._unmerge_what_is_in_the_way()
        if not self.new:  # the back end puts new rows under any that have been typed meanwhile
            self.plan.append = [{} for _ in range(self._appended)]
            for row, at in [place for place in self.plan.cells if place[0] > self._bottom]:
                self.plan.append[row - self._bottom - 1][at] = self.plan.cells.pop((row, at))
        used = {at for index, row in self.table.tab.rows.items() if index > self.table.header_row for at in row}
        if self.changed:  # a closed tab with nothing on it is hidden
            self.plan.hidden = ranges is None and not used and not self._appended
        for header, at in self.table.columns.items():
            column = self.table.schema[header]
            hint = dropdown = ""
            if ranges and not column.written:
                hint, dropdown = column.help, ranges.get(column.choices, "")
            hidden = None
            if column.commerce and (unhide or not rules.commerce):
                hidden = not rules.commerce and at not in used
            if header in self.offered:
                hidden = not self.offered[header] and all(header not in row.values for row in self.rows)
            self.plan.columns[at] = ColumnPlan(
                column.width, self._style(header), hidden, header, hint, dropdown, not column.open
            )
        return self.plan

    def _style(self, header: str) -> str:
        column = self.table.schema[header]
        if column.number:
            return "left"
        return "prose" if column.wrap else "text"
