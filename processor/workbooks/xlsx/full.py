"""Reading all that people can add to an xlsx file: formulas with their values, comments, links and formatting.

openpyxl's loader gives a formula or its value but never both, and visits every cell of a merge. Its parser does
neither, so this builds on the parser.
"""

import re
import warnings
from io import BytesIO
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.comments.comment_sheet import CommentSheet
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.table import Table
from openpyxl.xml.functions import fromstring

from processor.workbooks.book import BookError
from processor.workbooks.contents import Cell, Contents, ErrorValue, Formula, Look, Place, Tab
from processor.workbooks.xlsx.read import SAVE_AS_XLSX

# Formatting that runs down to the last row leaves a million of these.
_FAR_BLANKS = re.compile(rb'<row r="\d{4,}"[^>]*(?:/>|>(?:<c [^>]*/>)*+</row>)')
_ESCAPE = re.compile("_x(00[01][0-9A-Fa-f])_")


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        parsed: Any = super().parse_cell(element)
        value = parsed["value"]
        if parsed["data_type"] == "e" and value:
            value = ErrorValue(value)
        elif isinstance(value, str):
            value = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
        if element.find(FORMULA_TAG) is not None:
            formula: Any = self.parse_formula(element)  # type: ignore[no-untyped-call]
            if value is None and element.get("t") == "str":
                value = ""
            if isinstance(formula, str):
                value = Formula(formula, value)
            elif hasattr(formula, "text"):
                value = Formula(formula.text, value, formula.ref)
        return parsed | {"value": value}


def read_fully(file: bytes) -> Contents:
    with warnings.catch_warnings(action="ignore"):
        reader: Any = ExcelReader(BytesIO(file), read_only=True, data_only=True, keep_links=False)
        reader.read()
        workbook = reader.wb
        if not workbook.worksheets:
            raise BookError(f"it is in the Strict Open XML format. {SAVE_AS_XLSX}")
        names = {name: defined.value for name, defined in workbook.defined_names.items()}
        for sheet in workbook.worksheets:
            quoted = sheet.title.replace("'", "''")
            names |= {f"'{quoted}'!{name}": defined.value for name, defined in sheet.defined_names.items()}
        return Contents([_read_tab(reader, sheet) for sheet in workbook.worksheets], names)


def _read_tab(reader: Any, sheet: Any) -> Tab:
    workbook = reader.wb
    source = BytesIO(_FAR_BLANKS.sub(b"", reader.archive.read(sheet._worksheet_path)))
    parser: Any = _Parser(
        source, reader.shared_strings, True, workbook.epoch, workbook._date_formats, workbook._timedelta_formats
    )
    look = Look()
    tab = Tab(sheet.title, hidden=sheet.sheet_state != "visible", look=look)
    formats: dict[int, tuple[tuple[str, object], ...]] = {}
    for _, row in parser.parse():
        for cell in row:
            place, style = (cell["row"] - 1, cell["column"] - 1), cell["style_id"]
            value: Cell | None = cell["value"]
            if value is not None and value != "":
                tab.rows.setdefault(place[0], {})[place[1]] = value
            if style and (value is not None or place[1] < 50):
                if style not in formats:
                    formats[style] = _format(ReadOnlyCell(sheet, 1, 1, None, style_id=style))
                look.formats[place] = formats[style]
                if value is not None and ("font_strikeout", True) in formats[style]:
                    tab.struck.add(place)
    tab.rows = dict(sorted(tab.rows.items()))
    tab.hidden_rows = {int(at) - 1 for at, row in parser.row_dimensions.items() if row.get("hidden") in ("1", "true")}
    for column in parser.column_dimensions.values():
        if "width" in column:  # the file counts a cell's padding, and XlsxWriter adds it again
            look.widths.append((int(column["min"]) - 1, int(column["max"]) - 1, max(0, float(column["width"]) - 5 / 7)))
    merges = parser.merged_cells.mergeCell if parser.merged_cells else ()
    tab.merges = [(each.min_row - 1, each.min_col - 1, each.max_row - 1, each.max_col - 1) for each in merges]
    path = get_rels_path(sheet._worksheet_path)
    related = {each.Id: each for each in get_dependents(reader.archive, path)} if path in reader.valid_files else {}
    for link in parser.hyperlinks.hyperlink:
        tab.links[_place(link.ref)] = related[link.id].Target if link.id in related else f"#{link.location}"
    for part in related.values():
        if part.Type.endswith("/comments"):
            comments: Any = CommentSheet.from_tree(fromstring(reader.archive.read(part.target)))
            tab.comments |= {_place(ref): comment.text for ref, comment in comments.comments}
        elif part.Type.endswith("/table"):
            tab.tables.append(_table(Table.from_tree(fromstring(reader.archive.read(part.target)))))
    return tab


def _table(table: Any) -> tuple[str, dict[str, object]]:
    columns = [{"header": column.name} for column in table.tableColumns]
    rows = {"header_row": table.headerRowCount != 0, "total_row": bool(table.totalsRowCount)}
    return table.ref, {"name": table.displayName, "columns": columns, **rows}


def _place(ref: str) -> Place:
    row, column = coordinate_to_tuple(ref.partition(":")[0])
    return row - 1, column - 1


def _colour(colour: Any) -> str | None:
    return f"#{colour.rgb[-6:]}" if colour is not None and colour.type == "rgb" else None


def _format(cell: Any) -> tuple[tuple[str, object], ...]:
    font, align = cell.font, cell.alignment
    look = {
        "num_format": cell.number_format,
        "font_name": font.name,
        "font_size": font.size,
        "font_color": _colour(font.color),
        "bold": font.bold,
        "italic": font.italic,
        "underline": bool(font.underline),
        "font_strikeout": font.strike,
        "bg_color": getattr(cell.fill, "patternType", None) == "solid" and _colour(cell.fill.fgColor),
        "align": align.horizontal in ("left", "center", "right") and align.horizontal,
        "valign": {"top": "top", "center": "vcenter"}.get(align.vertical),
        "text_wrap": align.wrap_text,
    }
    look |= {
        side: int(bool(getattr(getattr(cell.border, side), "style", None)))
        for side in ("left", "right", "top", "bottom")
    }
    return tuple(item for item in look.items() if item[1])
