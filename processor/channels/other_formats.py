"""Reading a workbook that came back as .ods or .xls. Bourse never writes either."""

from io import BytesIO, StringIO
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from processor.channels.wrong_files import what_it_is
from processor.channels.xlsx.markup import Element, parse
from processor.channels.xlsx.package import LARGEST_FILE, MOST_CELLS, MOST_TEXT
from processor.channels.xlsx.read import MOST_AREA, read_cells
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Cell, Contents, ErrorValue, Tab

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TOO_MUCH = "it is over the limits on a workbook's cells. Remove any unused tabs, and any cells that are far off."


def read_other_format(file: bytes) -> Contents | None:
    """None if it is neither."""
    is_xls, is_ods = file.startswith(b"\xd0\xcf\x11\xe0"), b"opendocument.spreadsheet" in file[:200]
    if len(file) > LARGEST_FILE or not (is_xls or is_ods):
        return None
    try:
        return _read_xls(file) if is_xls else _read_ods(file)
    except (BookError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine's panics are not Exceptions
        raise BookError(what_it_is(file)) from error


def _read_xls(file: bytes) -> Contents:
    import xlrd

    contents = Contents()
    workbook = xlrd.open_workbook(file_contents=file, formatting_info=True, ragged_rows=True, logfile=StringIO())
    if sum(sheet.nrows * sheet.ncols for sheet in workbook.sheets()) > MOST_AREA:
        raise BookError(_TOO_MUCH)
    for sheet in workbook.sheets():
        tab = Tab(sheet.name, hidden=bool(sheet.visibility))
        tab.hidden_rows = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
        tab.merges = [(top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells]
        for row in range(sheet.nrows):
            for at, cell in enumerate(sheet.row(row)):
                value: Cell = cell.value
                if cell.ctype == xlrd.XL_CELL_DATE:
                    value = xlrd.xldate_as_datetime(float(cell.value), workbook.datemode)
                elif cell.ctype in (xlrd.XL_CELL_ERROR, xlrd.XL_CELL_BOOLEAN):
                    value = bool(value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else ErrorValue("#N/A")
                if value != "":
                    tab.rows.setdefault(row, {})[at] = value
                    if workbook.font_list[workbook.xf_list[cell.xf_index or 0].font_index].struck_out:
                        tab.struck.add((row, at))
        contents.tabs.append(tab)
    return contents


def _read_ods(file: bytes) -> Contents:
    with ZipFile(BytesIO(file)) as archive, archive.open("content.xml") as part:
        if archive.getinfo("content.xml").file_size > 3 * LARGEST_FILE:
            raise BookError(_TOO_MUCH)
        root = parse(part.read(3 * LARGEST_FILE))
    struck = {
        style.get(f"{_STYLE}name")
        for style in root.iter(f"{_STYLE}style")
        if any(each.get(f"{_STYLE}text-line-through-style", "none") != "none" for each in style)
    }
    budget = _Budget()
    tabs = [_marked(table, struck, budget) for table in root.iter(f"{_TABLE}table")]
    workbook = CalamineWorkbook.from_filelike(BytesIO(file))
    for tab, about in zip(tabs, workbook.sheets_metadata, strict=True):
        tab.hidden = about.visible != type(about.visible).Visible
        read_cells(workbook, tab, with_merges=False)
    return Contents(tabs)


class _Budget:
    """A cell may say that it is repeated a million times, so the limits are checked before any is read."""

    def __init__(self) -> None:
        self.cells = self.text = self.area = 0

    def spend(self, cells: int, text: int, area: int) -> None:
        self.cells, self.text = self.cells + cells, self.text + cells * text
        if self.cells > MOST_CELLS or self.text > MOST_TEXT or self.area + area > MOST_AREA:
            raise BookError(_TOO_MUCH)


def _marked(table: Element, struck: set[str | None], budget: _Budget) -> Tab:
    """A tab with no cells yet, but with those that are struck through, hidden or merged."""
    tab, top, widest, area = Tab(table.get(f"{_TABLE}name", "")), 0, 0, 0
    for row in table.iter(f"{_TABLE}table-row"):
        rows, left = range(top, top + int(row.get(f"{_TABLE}number-rows-repeated", 1))), 0
        for cell in row:
            columns = range(left, left + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
            if len(cell) or any(str(key).endswith("value-type") for key in cell.attrib):
                widest = max(widest, columns.stop)
                budget.spend(len(rows) * len(columns), sum(map(len, cell.itertext())), area := rows.stop * widest)
                if row.get(f"{_TABLE}visibility", "visible") != "visible":
                    tab.hidden_rows.update(rows)
                if cell.get(f"{_TABLE}style-name") in struck:
                    tab.struck.update((at, column) for at in rows for column in columns)
                if (down := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    tab.merges.append((top, left, top + down - 1, left))
            left = columns.stop
        top = rows.stop
    budget.area += area
    return tab
