"""Laying out the tabs that are Bourse's alone: written-back pages, Help, and the lists behind dropdowns."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from processor.rules.house_rules import HouseRules
from processor.sheets.contents import Cell, letters
from processor.sheets.plan import ColumnPlan, Styled, TabPlan
from processor.sheets.schema import ENTRIES, GM_TABS, LISTS, ORDERS, ORDERS_TAB, SCENES_TAB, Column, Form

Given = Cell | Decimal | Styled | None
MOST_ROWS = 10_000  # so that what Bourse writes stays within the limits on what it reads


class Page:
    """A tab written from the top, a row at a time."""

    def __init__(self, name: str, title: str, *widths: int) -> None:
        self.plan = TabPlan(name, columns={at: ColumnPlan(width) for at, width in enumerate(widths)}, output=True)
        self._next = 0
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


def fixed_lists(*names: str) -> dict[str, list[str]]:
    return {name: LISTS[name] for name in names or LISTS}


def shown_columns(columns: Iterable[Column], rules: HouseRules) -> list[Column]:
    return [column for column in columns if rules.commerce or not column.commerce]


def _forms(page: Page, first: str, forms: Mapping[str, Form], columns: Sequence[Column], rules: HouseRules) -> None:
    headers = [column.header for column in shown_columns(columns, rules)]
    headers = [header for header in headers if any(header in form.cells for form in forms.values())]

    def example(form: Form, header: str) -> Given:
        if header not in form.cells:
            return None
        optional = form.cells[header].endswith("?")
        return (form.example.get(header, "optional"), "given" if optional else "good")

    rows = [
        [(name, "label"), form.words(rules), *(example(form, header) for header in headers)]
        for name, form in forms.items()
        if form.is_on(rules)
    ]
    page.table([first, "What it does", *headers], rows)


def faction_help(rules: HouseRules, has_merchants: bool) -> TabPlan:
    page = Page("Help", "How to write orders", 20, 64, *[14] * 5, 30)
    page.hint("Each row is an example. Green cells must be filled in; beige ones are optional.")
    _forms(page, "Order", ORDERS, ORDERS_TAB.columns, rules)
    tips = [
        ("Repeat", "Yes copies the line, with its votes, to next week's tab. Delete it there to stop."),
        ("Votes", "If your tab has a column for each delegate, put Yes or No under your name on each line."),
        ("Mistakes", "A line that cannot be read is skipped, and its Result says why. Other lines still run."),
        ("Your own tabs", "Add any that you like. Their cells and formulas are kept; charts and pictures are not."),
    ]
    if has_merchants:
        tips += [(column.header, column.help) for column in SCENES_TAB.columns[2:] if not column.written]
    page.table(["Also", "Good to know"], [[(label, "label"), tip] for label, tip in tips])
    return page.plan


def gm_help(rules: HouseRules) -> TabPlan:
    page = Page("Help", "How to fill in this workbook", 20, 76, *[14] * 5, 30)
    page.hint("Fill in Factions and People, save, and run: bourse start. Then, each week: bourse run.")
    for name, schema in GM_TABS.items():
        if rules.commerce or not schema.commerce:
            columns = shown_columns(schema.columns, rules)
            page.table(
                [f"{name} tab", "What goes in it"], ([(column.header, "label"), column.help] for column in columns)
            )
    _forms(page, "Entry", ENTRIES, GM_TABS["Entries"].columns, rules)
    return page.plan
