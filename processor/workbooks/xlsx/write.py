"""Writing an xlsx file afresh, from what it held and a plan.

XlsxWriter is three times faster than openpyxl and, unlike it, saves a formula together with its last value.
"""

import re
import warnings
from contextlib import suppress
from datetime import date, time, timedelta
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.exceptions import XlsxWriterException

from processor.workbooks.book import BookError
from processor.workbooks.contents import Cell, Contents, ErrorValue, Formula, Look, Place, Tab, Unreadable
from processor.workbooks.plan import ROWS_WITH_DROPDOWNS, STYLES, ColumnPlan, Plan, TabPlan
from processor.workbooks.xlsx.read import NEVER_SAVED, with_looks

Format = tuple[tuple[str, object], ...]
_OPTIONS = {
    "in_memory": True,
    "nan_inf_to_errors": True,
    "remove_timezone": True,
    "default_format_properties": {"font_name": "Arial", "font_size": 10},  # every system has a font of its widths
}
_DATED = date | time | timedelta


def _as_format(name: str) -> Format:
    style = STYLES[name]
    look = {
        "bold": style.bold,
        "italic": style.italic,
        "font_size": style.size,
        "font_color": style.colour,
        "bg_color": style.fill,
        "text_wrap": style.wrap,
        "num_format": style.number_format,
        "align": "left" if style.left else "right" if style.right else "",
        "valign": "top",
    }
    return tuple(item for item in look.items() if item[1])


_FORMATS = {name: _as_format(name) for name in STYLES}


def build(contents: Contents, plan: Plan) -> bytes:
    named = {tab.name for tab in plan.tabs}.union(plan.remove)
    own = [tab.name for tab in contents.tabs if tab.name not in named]
    if own or any(not tab.columns for tab in plan.tabs):
        contents = with_looks(contents)
    held = {tab.name: tab for tab in contents.tabs}
    plans = [*plan.tabs, *(TabPlan(name, hidden=held[name].hidden) for name in own)]
    file = BytesIO()
    # XlsxWriter warns of, and leaves out, what Excel would refuse: a link that is too long, or a bad defined name.
    with warnings.catch_warnings(action="ignore"):
        try:
            writer = _Writer(Workbook(file, _OPTIONS))
            for tab in sorted(plans, key=lambda tab: tab.hidden):
                writer.add(tab, None if tab.output else tab.source or held.get(tab.name))
            writer.close(contents.names | plan.names)
        except (XlsxWriterException, ValueError, TypeError) as error:
            raise BookError(f"it cannot be saved as xlsx: {error}") from error
    return file.getvalue()


def with_text_replaced(file: bytes, old: str, new: str) -> bytes:
    """The same workbook with another text in one cell, which is quicker than building it again."""
    copy = BytesIO()
    with ZipFile(BytesIO(file)) as source, ZipFile(copy, "w") as target:
        for part in source.infolist():
            target.writestr(part, source.read(part).replace(old.encode(), new.encode()), ZIP_DEFLATED)
    return copy.getvalue()


class _Writer:
    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook
        self.formats: dict[Format, Any] = {}
        workbook.set_properties({"created": NEVER_SAVED})  # no clock, so the same week gives the same file

    def close(self, names: dict[str, str]) -> None:
        for name, formula in names.items():
            self.workbook.define_name(name, f"={formula}")
        self.workbook.close()

    def format(self, look: Format) -> Any:
        if look not in self.formats:
            self.formats[look] = self.workbook.add_format(dict(look))
        return self.formats[look]

    def add(self, plan: TabPlan, held: Tab | None) -> None:
        name = re.sub(r"[\[\]:*?/\\]|^'|'$", "_", plan.name[:31])  # other programs allow names that Excel does not
        taken = [sheet.name.lower() for sheet in self.workbook.worksheets()]
        sheet = self.workbook.add_worksheet(f"{name[:26]} {len(taken)}" if name.lower() in taken else name)
        held = held or Tab(plan.name)
        cells: dict[Place, tuple[Cell | None, Format]] = {}
        if plan.columns:
            self.dress(sheet, plan)
            cells = _typed(plan, held)
        else:
            look = held.look or Look()
            for first, last, width in look.widths:
                sheet.set_column(first, last, width)
            cells = {place: (None, format) for place, format in look.formats.items()}
            for row, values in held.rows.items():
                cells |= {(row, at): (cell, look.formats.get((row, at), ())) for at, cell in values.items()}
        cells |= {place: (cell, _FORMATS[style]) for place, (cell, style) in plan.cells.items()}
        below = max((row for (row, _), (cell, _) in cells.items() if cell is not None), default=-1) + 1
        for row, added in enumerate(plan.append, start=below):
            cells |= {(row, at): (cell, _FORMATS[style]) for at, (cell, style) in added.items()}
        _furnish(sheet, held, plan)
        for place, (cell, format) in cells.items():
            self.write(sheet, place, cell, format)
        for place, comment in held.comments.items():
            sheet.write_comment(*place, comment)
        for row, height in _heights(plan, cells).items():
            sheet.set_row(row, height)
        for row in held.hidden_rows:
            sheet.set_row(row, options={"hidden": True})
        if plan.hidden:
            sheet.hide()

    def dress(self, sheet: Any, plan: TabPlan) -> None:
        for at, column in plan.columns.items():
            style = self.format(_FORMATS[column.style]) if column.style else None
            sheet.set_column(at, at, column.width, style, {"hidden": column.hidden})
            if plan.header_row is not None and (column.hint or column.dropdown):
                sheet.data_validation(
                    plan.header_row + 1, at, plan.header_row + ROWS_WITH_DROPDOWNS, at, _validation(column)
                )
        if plan.header_row is not None and plan.header_row < 8:
            sheet.freeze_panes(plan.header_row + 1, 0)
        if plan.colour:
            sheet.set_tab_color(plan.colour)
        if plan.output:
            sheet.hide_gridlines(2)
            sheet.protect("", {"format_columns": True, "format_rows": True})  # what is typed here would be lost
        else:
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def write(self, sheet: Any, place: Place, cell: Cell | None, look: Format) -> None:
        cell = ErrorValue("#N/A") if isinstance(cell, Unreadable) else cell
        value = cell.value if isinstance(cell, Formula) else cell
        if type(cell) is not str and cell is not None:
            # In a cell formatted as text, Excel would turn an edited formula into text, and a date into its number.
            look = tuple(item for item in look if item != ("num_format", "@"))
            if isinstance(value, _DATED) and dict(look).get("num_format", "General") == "General":
                look += (("num_format", "yyyy-mm-dd" if isinstance(value, date) else "[h]:mm"),)
        format = self.format(look)
        if isinstance(cell, str):
            if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take this for its own markup
                sheet.write_rich_string(*place, cell[:1], self.format(()), cell[1:], format)
            else:
                sheet.write_string(*place, cell, format)
        elif isinstance(cell, Formula) and cell.span:
            sheet.write_array_formula(cell.span, f"{{{cell.text}}}", format, _result(value))
        elif isinstance(cell, Formula):
            sheet.write_formula(*place, cell.text, format, _result(value))
        elif isinstance(cell, ErrorValue):
            sheet.write_formula(*place, f"={cell.code}", format, cell.code)
        else:
            sheet.write(*place, cell, format)


def _furnish(sheet: Any, held: Tab, plan: TabPlan) -> None:
    """Merges, tables and links. One that XlsxWriter cannot write is left out, and its cells stay."""
    # merge_range() would visit every cell of a whole-column merge.
    sheet.merge += [list(merge) for merge in held.merges if merge not in plan.unmerge]
    for span, options in held.tables:
        with suppress(XlsxWriterException):
            sheet.add_table(span, options)
    for place, link in held.links.items():
        address = f"internal:{link[1:]}" if link.startswith("#") else link if ":" in link[2:] else f"external:{link}"
        with suppress(ValueError):
            sheet.write_url(*place, address, string="")


def _typed(plan: TabPlan, held: Tab) -> dict[Place, tuple[Cell | None, Format]]:
    """What people typed on one of Bourse's tabs, in the style of its column."""
    cells: dict[Place, tuple[Cell | None, Format]] = {}
    header = -1 if plan.header_row is None else plan.header_row
    for row, values in held.rows.items():
        for at, cell in values.items():
            style = "header" if row == header else plan.columns[at].style if row > header and at in plan.columns else ""
            strike: Format = (("font_strikeout", True),) if (row, at) in held.struck else ()
            cells[row, at] = cell, _FORMATS[style] + strike
    return cells


def _heights(plan: TabPlan, cells: dict[Place, tuple[Cell | None, Format]]) -> dict[int, int]:
    """Of rows whose text wraps. LibreOffice and phones do not work these out on opening a file."""
    heights: dict[int, int] = {0: 20} if plan.columns else {}
    for (row, at), (cell, look) in cells.items():
        if isinstance(cell, str) and at in plan.columns and ("text_wrap", True) in look:
            lines = sum(len(line) // (plan.columns[at].width + 1) + 1 for line in cell.split("\n"))
            if lines > 1:
                heights[row] = max(heights.get(row, 0), min(13 * lines + 3, 400))
    return heights


def _result(value: Cell | None) -> object:
    """A formula's last value, as XlsxWriter takes it. To it "" means unknown, so a known blank becomes a space."""
    if isinstance(value, _DATED):
        from openpyxl.utils.datetime import to_excel

        return to_excel(value)
    if isinstance(value, ErrorValue):
        return value.code
    return "" if value is None else " " if value == "" else value


def _validation(column: ColumnPlan) -> dict[str, object]:
    hint = {"input_title": column.title[:32], "input_message": column.hint[:255]}
    if not column.dropdown:
        return {"validate": "any", **hint}
    warning = {"error_type": "warning", "error_message": "That is not on the list.", "show_error": column.strict}
    return {"validate": "list", "source": f"={column.dropdown}", **hint, **warning}
