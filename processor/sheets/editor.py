"""Editing an input tab around what people have typed on it."""

from collections.abc import Mapping, Sequence

from processor.rules.house_rules import HouseRules
from processor.sheets.cells import shown
from processor.sheets.contents import Cell, Tab
from processor.sheets.plan import ColumnPlan, Styled, TabPlan
from processor.sheets.schema import Column
from processor.sheets.table import Row, Table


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
        self.plan.header_row = self.table.header_row
        self._appended = 0
        self._write_banner(banner)

    def _write_banner(self, banner: Sequence[str]) -> None:
        """A line above the header is Bourse's to rewrite only while it starts as Bourse's does."""
        for row in (row for row in self.table.tab.rows if row < self.table.header_row):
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

    def get(self, row: int, header: str) -> str:
        return shown(self.table.tab.get(row, self.table.columns.get(header, -1)))

    def set(self, row: int, header: str, value: Cell | None, style: str = "") -> None:
        if value is not None or self.get(row, header):
            self._set(row, self.column(header), (value, style or self._style(header)))

    def fill(self, row: Row, header: str, value: Cell | None) -> None:
        """Set a cell that people type in, so that the row reads back with it."""
        self.set(row.index, header, value)
        row.values.pop(header, None)
        if value is not None:
            row.values[header] = value

    def next_row(self, values: Mapping[str, Cell]) -> Row:
        """The row that these values will be, if they are appended now."""
        return Row(self.table, max(self.table.tab.rows) + 1 + self._appended, dict(values))

    def append(self, values: Mapping[str, Cell], styles: Mapping[str, str] | None = None) -> None:
        cells: dict[int, Styled] = {
            self.column(at): (value, (styles or {}).get(at) or self._style(at)) for at, value in values.items()
        }
        if self.new:
            row = self.next_row(values).index
            self.plan.cells |= {(row, column): styled for column, styled in cells.items()}
        else:
            self.plan.append.append(cells)
        self._appended += 1
        self.changed = True

    def finish(self, rules: HouseRules, ranges: Mapping[str, str] | None, colour: str = "") -> TabPlan:
        """With no `ranges` the tab is closed, and gets neither dropdowns nor hints."""
        self.plan.colour = colour
        used = {at for index, row in self.table.tab.rows.items() if index > self.table.header_row for at in row}
        self.plan.hidden = ranges is None and not used and not self.plan.append  # a closed tab with nothing on it
        for header, at in self.table.columns.items():
            column = self.table.schema[header]
            hint, dropdown = (
                (column.help, ranges.get(column.choices, "")) if ranges and not column.written else ("", "")
            )
            hidden = column.commerce and not rules.commerce and at not in used
            self.plan.columns[at] = ColumnPlan(
                column.width, self._style(header), hidden, header, hint, dropdown, not column.open
            )
        return self.plan

    def _style(self, header: str) -> str:
        column = self.table.schema[header]
        return "left" if column.number else "prose" if column.wrap else "text"
