"""Laying out the tabs that are Bourse's alone: pages, and the lists behind dropdowns."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from processor.forms.grid.contents import Cell, letters
from processor.forms.grid.plan import ColumnPlan, Styled, TabPlan

Given = Cell | Decimal | Styled | None
MOST_ROWS = 10_000  # so that what Bourse writes stays within the limits on what it reads


class Page:
    """A tab written from the top, a row at a time."""

    def __init__(self, name: str, title: str, *widths: int) -> None:
        self.plan = TabPlan(name, columns={at: ColumnPlan(width) for at, width in enumerate(widths)}, output=True)
        self._next, self._has_a_table = 0, False
        self.row((title, "title"))

    def row(self, *cells: Given) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, Decimal):
                self.plan.cells[self._next, column] = float(cell), "money"  # 15 digits hold any treasury exactly
            elif isinstance(cell, tuple):
                self.plan.cells[self._next, column] = cell
            elif cell is not None and cell != "":
                self.plan.cells[self._next, column] = cell, "prose" if isinstance(cell, str) else ""
        self._next += 1

    def hint(self, text: str) -> None:
        self.row((text, "hint"))

    def table(
        self, headers: Sequence[str], rows: Iterable[Sequence[Given]], empty: str = "", freeze: bool = False
    ) -> None:
        """With no rows there is no table, only the `empty` sentence."""
        if not (listed := list(rows)):
            if empty:
                self.hint(empty)
            return
        self._has_a_table = True
        self.row()
        if freeze:
            self.plan.header_row = self._next
        self.row(
            *((header, "number header" if _is_number(listed, at) else "header") for at, header in enumerate(headers))
        )
        for row in listed[:MOST_ROWS]:
            self.row(*row)
        if len(listed) > MOST_ROWS:
            self.hint(f"There are {len(listed) - MOST_ROWS:,} more rows, which are in the week's report.")

    def hidden_if_empty(self) -> TabPlan:
        self.plan.hidden = not self._has_a_table
        return self.plan


def _is_number(rows: list[Sequence[Given]], column: int) -> bool:
    cells = (row[column] for row in rows[:3] if column < len(row))
    return any(isinstance(cell, int | Decimal) or (isinstance(cell, tuple) and cell[1] == "percent") for cell in cells)


def lists_tab(title: str, lists: Mapping[str, Sequence[str]]) -> tuple[TabPlan, dict[str, str]]:
    """The hidden tab of choices, and the range that holds each list. A list in the rule itself could not be long."""
    tab, ranges = TabPlan(title, output=True, hidden=True), {}
    for column, (name, choices) in enumerate(item for item in lists.items() if item[1]):
        tab.columns[column] = ColumnPlan(24)
        tab.cells |= {(row, column): (choice, "") for row, choice in enumerate(choices)}
        ranges[name] = f"{title}!${letters(column)}$1:${letters(column)}${len(choices)}"
    return tab, ranges
