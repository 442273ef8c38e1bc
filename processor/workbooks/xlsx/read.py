"""Reading an xlsx file: its limits, what it is if it is not one, and its cells."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from processor.workbooks.book import BookError
from processor.workbooks.contents import Cell, Contents, ErrorValue, Tab

LARGEST_FILE = 10 * 2**20
LARGEST_UNPACKED = 100 * 2**20
MOST_CELLS = 300_000
MOST_CELLS_ON_A_TAB = 100_000
SAVE_AS_XLSX = "Open it, choose Save As, and pick Excel Workbook (.xlsx)."

# calamine is ten times faster than openpyxl, but it gives no formulas or comments, and it lays a tab out
# as a full rectangle, which one far-off cell would make enormous.
_FORMULA = re.compile(rb"""[<:](?:f|hyperlink)[ >/]|<row [^>]*hidden=["'][1t]""")
_STRIKE = re.compile(rb"""<strike(?! val=["'][0f])""")
_SAVED = re.compile(rb"<dcterms:modified[^>]*>([^<]{10,40})<")
NEVER_SAVED = datetime(2000, 1, 1, tzinfo=UTC)  # the date in a file that Bourse wrote
_FAR_CELL = re.compile(rb"""c r=["'](?:(?:[A-Z]{3}|[B-Z][A-Z])\d+|[A-Z]+\d{5,})["'][^>]*(?<!/)>""")


def read_file(file: bytes, looks: bool = False) -> Contents:
    """`looks` asks for the formatting too."""
    if len(file) > LARGEST_FILE:
        raise BookError("it is over the limit of 10 MB. Remove any pictures or unused tabs.")
    try:
        with ZipFile(BytesIO(file)) as archive:
            contents = _read_archive(archive, file, looks)
            contents.saved = _saved(archive)
    except BookError:
        raise
    except BaseException as error:  # calamine's panics are not Exceptions
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise BookError(_what_it_is(file)) from error
    contents.file = file
    return contents


def with_looks(contents: Contents) -> Contents:
    """The same contents with their formatting, which is only read when a tab of someone's own needs it."""
    if contents.file is None or any(tab.look for tab in contents.tabs):
        return contents
    try:
        return read_file(contents.file, looks=True)
    except BookError:  # openpyxl fails on some styles that calamine never looks at; the cells matter more
        return contents


def _read_archive(archive: ZipFile, file: bytes, looks: bool) -> Contents:
    parts = archive.namelist()
    if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
        raise BookError("unpacked, it is over the limit of 100 MB. Copy the orders into a fresh workbook.")
    if "content.xml" in parts:
        raise BookError(f"it is an OpenDocument (.ods) file. {SAVE_AS_XLSX}")
    if "xl/workbook.xml" not in parts:
        raise BookError(f"it is not an xlsx workbook. {SAVE_AS_XLSX}")
    if _holds_only_values(archive) and not looks:
        return _read_values(file)
    from processor.workbooks.xlsx.full import read_fully

    return read_fully(file)


def _saved(archive: ZipFile) -> float | None:
    with suppress(KeyError, ValueError):
        if found := _SAVED.search(archive.read("docProps/core.xml")):
            saved = datetime.fromisoformat(found[1].decode())
            saved = saved if saved.tzinfo else saved.replace(tzinfo=UTC)
            return saved.timestamp() if saved > NEVER_SAVED else None
    return None


def _holds_only_values(archive: ZipFile) -> bool:
    simple, filled = True, Counter[str]()
    for part in archive.infolist():
        if re.search(r"(?i)comments?\d*\.xml$", part.filename):
            simple = False
        if part.filename == "xl/styles.xml" and _STRIKE.search(archive.read(part)):
            simple = False
        with archive.open(
            part
        ) as stream:  # in pieces, and every part, so that one which lies about its size fails here
            tail = b""
            while piece := stream.read(2**20):
                if part.filename.endswith(".xml") and "sheets/" in part.filename:
                    filled[part.filename] += piece.count(b"</c>")
                    simple = simple and not (_FORMULA.search(tail + piece) or _FAR_CELL.search(tail + piece))
                    tail = piece[-200:]
    if filled.total() > MOST_CELLS or max(filled.values(), default=0) > MOST_CELLS_ON_A_TAB:
        limits = f"{MOST_CELLS_ON_A_TAB:,} filled cells on a tab, or {MOST_CELLS:,} in all"
        raise BookError(f"it is over the limit of {limits}. Remove any unused tabs.")
    return simple


def _read_values(file: bytes) -> Contents:
    workbook = CalamineWorkbook.from_filelike(BytesIO(file))
    contents = Contents()
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            grid: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = {index: cells for index, row in enumerate(grid) if (cells := _cells(row))}
            merges = [(*start, *end) for start, end in sheet.merged_cell_ranges]
            contents.tabs.append(Tab(about.name, rows, about.visible != SheetVisibleEnum.Visible, merges=merges))
    return contents


def _cells(row: list[Any]) -> dict[int, Cell]:
    return {
        at: ErrorValue(cell.value) if type(cell) is CellError else cell for at, cell in enumerate(row) if cell != ""
    }


def _what_it_is(file: bytes) -> str:
    if not file:
        return "it is empty. Ask for it to be sent again."
    if file.startswith(b"PK"):
        return "it is damaged or truncated. Ask for it to be saved and sent again."
    if file.startswith(b"\xd0\xcf\x11\xe0"):
        return f"it is encrypted with a password, or is an old Excel (.xls) file. Remove any password. {SAVE_AS_XLSX}"
    return "it is not an xlsx workbook. A CSV or text file holds only one tab: send the whole workbook, as .xlsx."
