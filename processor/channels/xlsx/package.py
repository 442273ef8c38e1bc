"""An xlsx file as the zip of parts that it is, and the limits on what may be in one."""

import posixpath
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from processor.forms.grid.book import BookError
from processor.forms.grid.contents import place_of

LARGEST_FILE = 10 * 2**20
LARGEST_UNPACKED = 100 * 2**20
MOST_TABS = 256
MOST_CELLS = 300_000
MOST_CELLS_ON_A_TAB = 100_000
MOST_FORMULAS = 100_000
MOST_TAGS = 2_000_000
MOST_TEXT = 20_000_000
MOST_LAID_OUT = 250_000
SAVE_AS_XLSX = "Open it, choose Save As, and pick Excel Workbook (.xlsx)."

Parts = dict[str, bytes]
TAB_LIST, TAB_PARTS, STRINGS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/sharedStrings.xml"
_READ_WITH_THE_TABS = (TAB_LIST, STRINGS, "xl/styles.xml", TAB_PARTS, "_rels/.rels", "docProps/core.xml")
_SHARED_TEXT = re.compile(rb't="s"[^>]*><v>(\d{1,9})<')
FORMULA = re.compile(rb"[<:]f[ >/]")
_MANY_BLANKS = 100_000
_PLACE = re.compile(rb""" r=["']([A-Z]{0,3})(\d{1,7})["']""")
_BLANK = re.compile(rb"<c [^>]*(?:/>|></c>)")
_FAR_BLANK = re.compile(rb"""<c (?=[^>]*\br=["'][A-Z]{2})[^>]*(?:/>|></c>)""")


class Package:
    def __init__(self, file: bytes) -> None:
        """This unpacks only the list of tabs."""
        if len(file) > LARGEST_FILE:
            raise BookError("it is over the limit of 10 MB. Remove any pictures or unused tabs.")
        self._zip = ZipFile(BytesIO(file))
        self.names = list(dict.fromkeys(self._zip.namelist()))
        if sum(part.file_size for part in self._zip.infolist()) > LARGEST_UNPACKED or len(self.names) > 5000:
            raise BookError("unpacked, it is over the limit of 100 MB or 5,000 parts. Remove any unused tabs.")
        if "content.xml" in self.names:
            raise BookError(f"it is an OpenDocument (.ods) file. {SAVE_AS_XLSX}")
        if TAB_LIST not in self.names:
            raise BookError(f"it is not an xlsx workbook. {SAVE_AS_XLSX}")
        self.tabs = self._tabs()
        if len(self.tabs) > MOST_TABS:
            raise BookError(f"it is over the limit of {MOST_TABS} tabs. Remove any that are unused.")

    def read(self, name: str) -> bytes:
        """No more than the size that it declares is unpacked, so one that lies fails here."""
        if name not in self.names:
            return b""
        with self._zip.open(name) as part:
            return part.read(self._zip.getinfo(name).file_size + 1)

    def _tabs(self) -> dict[str, str]:
        """Each tab's part, by its name."""
        targets = {each.get("Id"): each.get("Target", "") for each in parse(self.read(TAB_PARTS))}
        tabs = {}
        for sheet in parse(self.read(TAB_LIST)).iterfind("{*}sheets/{*}sheet"):
            target = next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
            tabs[sheet.get("name", "")] = _part_at("xl", target)
        return tabs

    @property
    def has_macros(self) -> bool:
        return b"macroEnabled" in self.read("[Content_Types].xml")

    def tables(self, tab: str) -> list[Element]:
        folder, name = posixpath.split(self.tabs[tab])
        with suppress(ParseError, ValueError, BadZipFile, zlib.error):  # with a damaged table, its cells can be read
            links = parse(self.read(f"{folder}/_rels/{name}.rels") or b"<none/>")
            targets = [each.get("Target", "") for each in links if each.get("Type", "").endswith("/table")]
            return [parse(self.read(_part_at(folder, target))) for target in targets]
        return []

    def trimmed(self) -> bytes:
        """The file without the formatted empty cells that would be too many for excelize."""
        parts = {name: self.read(name) for name in self.names}
        return packed(parts | {name: trimmed(parts[name], tab) for tab, name in self.tabs.items()}, compressed=False)

    def to_read(self) -> Parts:
        """The parts that hold cells, once they are known to be within the limits."""
        sheets = {name: without_trailing_blanks(self.read(name)) for name in self.tabs.values()}
        filled = [sheet.count(b"</c>") + sheet.count(b":c>") for sheet in sheets.values()]
        if sum(filled) > MOST_CELLS or max(filled, default=0) > MOST_CELLS_ON_A_TAB:
            limits = f"{MOST_CELLS_ON_A_TAB:,} filled cells on a tab, or {MOST_CELLS:,} in all"
            raise BookError(f"it is over the limit of {limits}. Remove any unused tabs.")
        if sum(len(FORMULA.findall(sheet)) for sheet in sheets.values()) > MOST_FORMULAS:
            raise BookError(f"it is over the limit of {MOST_FORMULAS:,} formulas. Remove any unused tabs.")
        parts = sheets | {name: self.read(name) for name in _READ_WITH_THE_TABS if name in self.names}
        _within_limit(sum(part.count(b"<") for part in parts.values()))
        if _text_shown(parts.get(STRINGS, b""), list(sheets.values())) > MOST_TEXT:
            raise BookError(f"its cells are over the limit of {MOST_TEXT:,} characters in all. Remove some long texts.")
        return parts


def _part_at(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")


def _within_limit(tags: int) -> None:
    if tags > MOST_TAGS:
        raise BookError(
            f"its cells and their formats are over the limit of {MOST_TAGS:,} pieces. "
            "Clear the formatting of rows and columns that are not in use."
        )


def parse(part: bytes) -> Element:
    _within_limit(part.count(b"<"))
    if b"<!DOCTYPE" in part:  # no spreadsheet program writes one, and it could expand without end
        raise ValueError
    return fromstring(part)


def without_trailing_blanks(sheet: bytes, allowed: int = _MANY_BLANKS) -> bytes:
    """Formatting that runs down to the last row leaves a million empty cells under the last one that is filled."""
    last_filled = max(sheet.rfind(b"</c>"), sheet.find(b"<sheetData>"))
    start, end = sheet.find(b"<row ", last_filled), sheet.rfind(b"</sheetData>")
    if 0 <= last_filled < start < end and sheet.count(b"<", start, end) > allowed:
        return sheet[:start] + sheet[end:]
    return sheet


def trimmed(sheet: bytes, tab: str) -> bytes:
    """Without as many of its formatted empty cells as must go for excelize to open it, the furthest first."""
    sheet = without_trailing_blanks(sheet)
    if _laid_out(sheet) > MOST_LAID_OUT:
        sheet = _FAR_BLANK.sub(b"", without_trailing_blanks(sheet, allowed=0))
    if _laid_out(sheet) > MOST_LAID_OUT:
        sheet = without_trailing_blanks(_BLANK.sub(b"", sheet), allowed=0)
    if _laid_out(sheet) > MOST_LAID_OUT:
        limit = f"{MOST_LAID_OUT:,} cells, counting the empty ones to the left of those that are filled"
        raise BookError(f"its rows are over the limit of {limit}. Delete what is far off.", tab)
    return sheet


def _laid_out(sheet: bytes) -> int:
    """excelize makes every row down to the last, and every cell of a row as far as its last."""
    rows = cells = 0
    for row in sheet.split(b"<row ")[1:]:
        if last := _PLACE.search(b" " + row[max(row.rfind(b"<c "), 0) :]):
            number, column = place_of((last[1] + last[2]).decode())
            rows, cells = max(rows, number + 1), cells + column + 1
    return rows + cells


def _text_shown(strings: bytes, sheets: list[bytes]) -> int:
    """A text is stored once, however many cells show it. This is at least the length of them all."""
    lengths = [len(each) for each in re.split(rb"[/:]si>", strings)]
    longest, uses = max(lengths), sum(sheet.count(b'"s"') + sheet.count(b"'s'") for sheet in sheets)
    if longest * uses <= MOST_TEXT:
        return longest * uses
    found = [int(index) for sheet in sheets for index in _SHARED_TEXT.findall(sheet)]
    return sum(lengths[index] for index in found if index < len(lengths)) + longest * (uses - len(found))


def unpacked(file: bytes) -> Parts:
    with ZipFile(BytesIO(file)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts: Mapping[str, bytes], compressed: bool = True, after: bytes = b"") -> bytes:
    """With no dates, so that the same week gives the same file. They are added to the file `after`, if given."""
    file = BytesIO(after)
    with ZipFile(file, "a" if after else "w") as archive:
        for name in sorted(parts):  # which puts the list of content types first
            archive.writestr(ZipInfo(name), parts[name], ZIP_DEFLATED if compressed else ZIP_STORED, compresslevel=3)
    return file.getvalue()


def with_text_replaced(file: bytes, old: str, texts: list[str]) -> list[bytes]:
    """The same workbook with each of these texts in one cell, which is quicker than editing it for each."""
    parts = unpacked(file)
    changing = {name: parts.pop(name) for name in list(parts) if old.encode() in parts[name]}
    rest = packed(parts)
    return [
        packed({name: part.replace(old.encode(), new.encode()) for name, part in changing.items()}, after=rest)
        for new in texts
    ]
