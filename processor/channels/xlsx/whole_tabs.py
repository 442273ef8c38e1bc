"""Writing cells, and whole tabs, as XML."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import date, time, timedelta
from functools import lru_cache

from processor.channels.xlsx.markup import MAIN, as_text
from processor.channels.xlsx.styles import DATE, DURATION
from processor.forms.grid.contents import Cell, ErrorValue, Formula, Place, Unreadable, Value, letters, reference
from processor.forms.grid.plan import STYLES, Styled, TabPlan

PADDING = 0.7  # that a column needs beside its text
_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!")
_PROTECTED = '<sheetProtection sheet="1" objects="1" scenarios="1" formatColumns="0" formatRows="0"/>'
_NO_WARNINGS = '<ignoredErrors><ignoredError sqref="A1:Z1000" numberStoredAsText="1"/></ignoredErrors>'


def whole_tab(plan: TabPlan, numbers: Mapping[str, int]) -> bytes:
    """A page with its cells, or any other tab still empty. `numbers` are those of Bourse's styles."""
    pane = size = columns = rows = ""
    if plan.header_row is not None and plan.header_row < 8:
        top = plan.header_row + 1
        pane = f'<pane ySplit="{top}" topLeftCell="A{top + 1}" activePane="bottomLeft" state="frozen"/>'
    if plan.output:
        bottom, right = (max((place[side] for place in plan.cells), default=0) for side in (0, 1))
        size = f'<dimension ref="A1:{reference(bottom, right)}"/>'
        for at, column in sorted(plan.columns.items()):
            columns += f'<col min="{at + 1}" max="{at + 1}" width="{column.width + PADDING}" customWidth="1"/>'
        rows = as_rows(as_cells(plan.cells, numbers), plan.heights(plan.cells))
    ending = _PROTECTED if plan.output else _NO_WARNINGS if plan.columns else ""
    return (
        f'<worksheet xmlns="{MAIN}">{size}<sheetViews><sheetView showGridLines="{not plan.output:d}" '
        f'workbookViewId="0">{pane}</sheetView></sheetViews><sheetFormatPr defaultRowHeight="15"/>'
        f"{columns and f'<cols>{columns}</cols>'}<sheetData>{rows}</sheetData>{ending}</worksheet>"
    ).encode()


def as_rows(cells: Mapping[Place, str], heights: Mapping[int, int]) -> str:
    rows = defaultdict[int, str](str)
    for place in sorted(cells):
        rows[place[0]] += cells[place]
    tall = {row: f' ht="{height}" customHeight="1"' for row, height in heights.items()}
    return "".join([f'<row r="{row + 1}"{tall.get(row, "")}>{xml}</row>' for row, xml in rows.items()])


def as_cells(cells: Mapping[Place, Styled], numbers: Mapping[str, int]) -> dict[Place, str]:
    written = {}
    for (row, at), (cell, style) in cells.items():
        number = numbers[style if isinstance(cell, str) else style_for(cell, style)]
        written[row, at] = f'<c r="{letters(at)}{row + 1}" s="{number}"{content(cell)}</c>'
    return written


def style_for(cell: Cell | None, style: str) -> str:
    """For a cell that is no text. Were it formatted as text, Excel would make it text when it is edited."""
    value = cell.value if isinstance(cell, Formula) else cell
    if isinstance(value, date | time | timedelta):
        return DATE if isinstance(value, date) else DURATION
    if cell is not None and STYLES[style].number_format == "@":
        return "left" if STYLES[style].left else ""
    return style


@lru_cache(maxsize=4000, typed=True)
def content(cell: Cell | None) -> str:
    """All of a cell's XML that comes after its style, and before its closing tag."""
    if cell is None or cell == "":
        return ">"
    if isinstance(cell, str):  # which is kept in its cell, so that the file's own table of texts need not change
        spaced = ' xml:space="preserve"' if cell != cell.strip() else ""
        return f' t="inlineStr"><is><t{spaced}>{as_text(cell)}</t></is>'
    if isinstance(cell, Formula):
        return _with_value(cell.value, f"<f>{as_text(cell.text.removeprefix('='))}</f>")
    if isinstance(cell, Unreadable | ErrorValue):
        return f"><f>{cell.code if isinstance(cell, ErrorValue) and cell.code in _ERRORS else '#N/A'}</f>"
    return _with_value(cell, "")


def _with_value(value: Value | None, formula: str) -> str:
    if isinstance(value, date | time | timedelta):
        from openpyxl.utils.datetime import to_excel

        value = to_excel(value)
    if isinstance(value, bool):
        return f' t="b">{formula}<v>{value:d}</v>'
    if isinstance(value, str):
        return f' t="str">{formula}<v>{as_text(value)}</v>'
    if isinstance(value, int | float) and math.isfinite(value):
        return f">{formula}<v>{repr(value).removesuffix('.0')}</v>"
    return f">{formula or '<f>#NUM!</f>'}"
