"""What a back end writes: edits to a workbook, in terms that xlsx and Google Sheets share."""

import re
from collections.abc import Mapping

from msgspec import Struct

from processor.forms.grid.contents import Cell, Contents, Place, Span, Tab
from processor.rules.names import tidy

Styled = tuple[Cell | None, str]  # a value (None clears the cell), and a key of STYLES


class Style(Struct, frozen=True):
    bold: bool = False
    italic: bool = False
    size: int = 10
    colour: str = "#1f1b16"
    fill: str = ""
    wrap: bool = False
    left: bool = False
    right: bool = False
    number_format: str = ""


STYLES = {
    "": Style(),
    "text": Style(left=True, number_format="@"),
    "prose": Style(wrap=True, number_format="@"),
    "money": Style(number_format="#,##0.00"),
    "percent": Style(number_format="0%"),
    "left": Style(left=True),
    "left money": Style(left=True, number_format="#,##0.00"),
    "left percent": Style(left=True, number_format="0.00%"),
    "title": Style(bold=True, size=13, colour="#7a1f1f"),
    "hint": Style(italic=True, colour="#6b6257"),
    "header": Style(bold=True, colour="#ffffff", fill="#27384a"),
    "number header": Style(bold=True, colour="#ffffff", fill="#27384a", right=True),
    "label": Style(bold=True, wrap=True),
    "given": Style(wrap=True, fill="#f4efe4"),
    "good": Style(wrap=True, colour="#17501f", fill="#e2f1df"),
    "doubt": Style(wrap=True, colour="#664700", fill="#fff2cc"),
    "bad": Style(wrap=True, colour="#8a1414", fill="#fbe0dd"),
}


class ColumnPlan(Struct, frozen=True):
    width: int
    style: str = ""
    hidden: bool | None = None  # None leaves it as it is
    title: str = ""
    hint: str = ""
    dropdown: str = ""  # the range that holds its choices
    strict: bool = False


class TabPlan(Struct):
    name: str
    cells: dict[Place, Styled] = {}  # set over whatever the tab holds
    append: list[dict[int, Styled]] = []  # new rows, under the last one that holds anything
    columns: dict[int, ColumnPlan] = {}
    unmerge: list[Span] = []
    header_row: int | None = None  # styled and frozen; dropdowns start under it
    output: bool = False  # Bourse's alone: it is replaced whole
    source: Tab | None = None  # a tab from another copy, which replaces this workbook's
    hidden: bool | None = None  # None leaves it as it is
    colour: str = ""

    def cells_to_write(self, held: Tab) -> dict[Place, Styled]:
        """Those that differ from what a tab holds or are struck through there, and the new rows in their places."""
        cells = {
            place: (cell, style)
            for place, (cell, style) in self.cells.items()
            if held.get(*place) != (None if cell == "" else cell) or place in held.struck
        }
        below = max([*held.rows, *(row for (row, _), (cell, _) in cells.items() if cell is not None)], default=-1) + 1
        return cells | {(row, at): new for row, added in enumerate(self.append, below) for at, new in added.items()}

    def may_change(self, held: Tab | None) -> bool:
        has_choices = any(column.dropdown or column.hidden is not None for column in self.columns.values())
        return not held or bool(self.output or self.source or self.unmerge or has_choices or self.cells_to_write(held))

    def heights(self, cells: Mapping[Place, Styled]) -> dict[int, int]:
        """In points, of the rows that need more than one line. LibreOffice and phones do not work this out."""
        found: dict[int, int] = {}
        for (row, at), (cell, style) in cells.items():
            if style == "title":
                found[row] = 20
            elif isinstance(cell, str) and at in self.columns and STYLES[style].wrap:
                width = self.columns[at].width + 1
                if len(cell) >= width or "\n" in cell:
                    lines = sum(len(line) // width + 1 for line in cell.split("\n"))
                    found[row] = max(found.get(row, 0), min(13 * lines + 3, 400))
        return found


class Plan(Struct):
    """Tabs that it does not name stay as they are."""

    tabs: list[TabPlan]
    remove: list[str] = []  # one that someone's formula draws on stays
    arrange: bool = True  # put the tabs in this order, and open at the first
    token: str = ""  # that its stamp will have
    instead: Contents | None = None  # a later version of the same file, which the plan was made from


def with_the_tabs_of(contents: Contents) -> Plan:
    """For a new workbook with the same tabs. Google allows names for them that Excel does not."""
    tabs: dict[str, TabPlan] = {}
    for tab in contents.tabs:
        name = re.sub(r"[\[\]:*?/\\]|^'|'$", "_", tidy(tab.name)[:31]) or "Sheet"
        name = f"{name[:26]} {len(tabs)}" if name.lower() in tabs else name
        tabs[name.lower()] = TabPlan(name, hidden=tab.hidden, source=tab)
    return Plan(list(tabs.values()))


def arranged(held: list[str], plan: Plan) -> list[str]:
    """The planned tabs share out the places that they have, so that people's own tabs stay where they were put."""
    planned = [tab.name for tab in plan.tabs]
    first = next((at for at, name in enumerate(held) if name in planned), 0)
    places = [*held[:first], *(name for name in planned if name not in held), *held[first:]]
    in_order = iter(sorted(plan.tabs, key=lambda tab: bool(tab.hidden and not tab.output)))  # a page may show later
    return [next(in_order).name if name in planned else name for name in places]


ROWS_WITH_DROPDOWNS = 600
OPEN, CLOSED = "#2e7d46", "#b9b2a5"  # tabs that people type on
TAB_COLOURS = (OPEN[1:], CLOSED[1:])
