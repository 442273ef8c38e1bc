"""Reading an xlsx file's cells."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from processor.channels.wrong_files import what_it_is
from processor.channels.xlsx.markings import add_markings, add_tables, struck_styles
from processor.channels.xlsx.package import FORMULA, STYLESHEET, Package, packed
from processor.forms.grid import stamp
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, ErrorValue, Tab, place_of, reference

NEVER_SAVED = datetime(2000, 1, 1, tzinfo=UTC)  # the date in a file that Bourse wrote last
MOST_AREA = 2_000_000  # calamine lays a tab out as a full rectangle, which one far-off cell makes enormous

_FAR = re.compile(rb"""[ ]r=["'](?:[A-Z]{2,}\d|[A-Z]?\d{4})""")
_FILLED_CELL = re.compile(rb"""[<:]c (?:[^>]*? )?r=["']([A-Z]{1,3})(\d{1,7})["'][^>]*(?<!/)>\s*<(?!/)""")
_UNPLACED_CELL = re.compile(rb"[<:]c(?![^>]* r=)(?: [^>]*)?(?<!/)><[^/]*?(?:v|is|f)[ >]")


def read_file(file: bytes, is_wanted: Callable[[str], bool] | None = None) -> Contents:
    """Bourse's own pages are read only if a formula might draw on them, or they are no longer protected.

    `is_wanted` is asked about its token. If it says no, only the names of the other tabs are read.
    """
    try:
        contents = _read(Package(file), is_wanted)
    except (BookError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine's panics are not Exceptions
        raise BookError(what_it_is(file)) from error
    contents.file = file
    return contents


def _read(package: Package, is_wanted: Callable[[str], bool] | None) -> Contents:
    contents = Contents([Tab(name) for name in package.tabs])
    stamped, pages = contents.tab(stamp.NAME), list[str]()
    if is_wanted and not stamped:
        return contents
    parts = package.to_read()
    workbook = CalamineWorkbook.from_filelike(BytesIO(packed(parts, stored=parts)))
    struck, room = struck_styles(parts.get(STYLESHEET, b"")), MOST_AREA
    sheets = {about.name: about for about in workbook.sheets_metadata}
    for tab in sorted(contents.tabs, key=lambda tab: tab is not stamped):
        tab.hidden = sheets[tab.name].visible != SheetVisibleEnum.Visible
        if b"sheetProtection" in (part := parts[package.tabs[tab.name]]) and tab.name in pages:
            continue
        bottom, right = _corner(part)
        if (bottom + 1) * (right + 1) > room:
            limit = f"the limit of {MOST_AREA:,} cells from A1. Delete what is far off."
            tab.unread = f"its cells reach as far as {reference(bottom, right)}, which is over {limit}"
        elif sheets[tab.name].typ != SheetTypeEnum.WorkSheet:
            tab.unread = "it is a chart, and has no cells. Rename it."
        else:
            room -= (bottom + 1) * (right + 1)
            read_cells(workbook, tab)
            add_markings(tab, part, struck)
            add_tables(tab, package)
        if tab is stamped:
            if is_wanted and not is_wanted(stamp.read_stamp(contents).token):
                return contents
            if not any(FORMULA.search(parts[name]) for name in package.tabs.values()):
                pages = stamp.read_stamp(contents).pages
    saved = workbook.workbook_properties.modified
    saved = saved.replace(tzinfo=saved.tzinfo or UTC) if saved else NEVER_SAVED
    contents.saved = saved.timestamp() if saved > NEVER_SAVED else None
    contents.names = [(each.get("name", ""), each.text or "") for each in package.workbook.iter("{*}definedName")]
    return contents


def _corner(part: bytes) -> tuple[int, int]:
    """The last row and column with something in them, if they are far enough off to matter."""
    if not _FAR.search(part) and part.count(b"<c ") <= part.count(b"<c r="):
        return 0, 0
    if _UNPLACED_CELL.search(part):  # each follows the one before, so only the rows say how far they go
        rows = re.split(rb"[<:]row\b", part)
        numbers = [int(found[1]) for row in rows if (found := re.match(rb"""[^>]* r=["'](\d{1,7})""", row))]
        return max([len(rows), *numbers]), max(row.count(b"c>") for row in rows)
    cells = _FILLED_CELL.findall(part) or [(b"A", b"1")]
    column = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
    return place_of(f"{column.decode()}{max(int(number) for _, number in cells)}")


def read_cells(workbook: CalamineWorkbook, tab: Tab, with_merges: bool = True) -> None:
    sheet = workbook.get_sheet_by_name(tab.name, load_merged_cells=with_merges)
    grid: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for index, row in enumerate(grid):
        if row.count("") < len(row):
            filled = ((at, cell) for at, cell in enumerate(row) if cell != "")
            tab.rows[index] = {at: ErrorValue(cell.value) if type(cell) is CellError else cell for at, cell in filled}
    if with_merges:
        tab.merges = [(*start, *end) for start, end in sheet.merged_cell_ranges or ()]
