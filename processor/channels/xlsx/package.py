"""An xlsx file as the zip of parts that it is, and the limits on what may be in one."""

import posixpath
import re
import struct
import zlib
from collections.abc import Container, Mapping
from functools import lru_cache
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from processor.channels.wrong_files import SAVE_AS_XLSX
from processor.channels.xlsx.markup import LINK_ID, STANDARD, Element, parse, within_limit
from processor.forms.grid.book import BookError

LARGEST_FILE = 10 * 2**20
LARGEST_UNPACKED = 100 * 2**20
MOST_TABS = 256
MOST_CELLS = 300_000
MOST_CELLS_ON_A_TAB = 100_000
MOST_FORMULAS = 100_000
MOST_TEXT = 20_000_000
# What is raised for a part that makes no sense.
DAMAGE = (SyntaxError, LookupError, ValueError, RuntimeError, EOFError, BadZipFile, zlib.error)

TAB_LIST, STRINGS, STYLESHEET = "xl/workbook.xml", "xl/sharedStrings.xml", "xl/styles.xml"
TYPES, PROPERTIES = "[Content_Types].xml", "docProps/core.xml"
_READ_WITH_THE_TABS = (TAB_LIST, STRINGS, STYLESHEET, PROPERTIES, "xl/_rels/workbook.xml.rels", "_rels/.rels")
FORMULA = re.compile(rb"f(?<=[<:]f)[ >/]")
_SHARED_TEXT = re.compile(rb't="s"[^>]*><v>(\d{1,9})<')
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_MANY_BLANKS = 100_000


class Package:
    def __init__(self, file: bytes) -> None:
        """This unpacks only the list of tabs."""
        if len(file) > LARGEST_FILE:
            raise BookError("it is over the limit of 10 MB. Remove any pictures or unused tabs.")
        self._zip, self._is_strict = ZipFile(BytesIO(file)), False
        self.names = {part.filename: part for part in self._zip.infolist()}
        if sum(part.file_size for part in self.names.values()) > LARGEST_UNPACKED or len(self.names) > 5000:
            raise BookError("unpacked, it is over the limit of 100 MB or 5,000 parts. Remove any unused tabs.")
        if "content.xml" in self.names:
            raise BookError(f"it is an OpenDocument (.ods) file. {SAVE_AS_XLSX}")
        if TAB_LIST not in self.names:
            raise BookError(f"it is not an xlsx workbook. {SAVE_AS_XLSX}")
        self._is_strict = bool(_STRICT.search(tab_list := self.read(TAB_LIST)))
        self.workbook = parse(self.read(TAB_LIST) if self._is_strict else tab_list)
        parts = {link.get("Id"): part_at(TAB_LIST, link) for link in self.links(TAB_LIST)}
        self.tabs = {tab.get("name", ""): parts[tab.get(LINK_ID)] for tab in self.workbook.iterfind("{*}sheets/*")}
        if len(self.tabs) > MOST_TABS:
            raise BookError(f"it is over the limit of {MOST_TABS} tabs. Remove any that are unused.")

    def read(self, name: str) -> bytes:
        """No more than the size that it declares is unpacked, so one that lies fails here."""
        if name not in self.names:
            return b""
        with self._zip.open(name) as file:
            part = file.read(self.names[name].file_size + 1)
        if self._is_strict:  # Excel's "Strict" format has other names for the same things
            part = _STRICT.sub(STANDARD.encode() + rb"/\1/2006/", part).replace(b' conformance="strict"', b"")
            return re.sub(rb"/(extended|custom)Properties", rb"/\1-properties", part)
        return part

    def sheet(self, tab: str) -> bytes:
        """Formatting that runs down to the last row leaves a million empty cells, which are left out."""
        sheet = self.read(self.tabs[tab]).replace(b'"></c>', b'"/>')
        last_filled = max(sheet.rfind(b"</c>"), sheet.find(b"<sheetData>"))
        start, end = sheet.find(b"<row ", last_filled), sheet.rfind(b"</sheetData>")
        if 0 <= last_filled < start < end and sheet.count(b"<", start, end) > _MANY_BLANKS:
            return sheet[:start] + sheet[end:]
        return sheet

    def links(self, owner: str) -> list[Element]:
        return list(parse(self.read(links_part(owner)))) if links_part(owner) in self.names else []

    def linked(self, tab: str, kind: str) -> list[Element]:
        """The parts of one kind that hang from a tab, such as its tables."""
        links = [each for each in self.links(self.tabs[tab]) if each.get("Type", "").endswith(f"/{kind}")]
        return [parse(self.read(part_at(self.tabs[tab], each))) for each in links]

    @property
    def has_macros(self) -> bool:
        return b"macroEnabled" in self.read(TYPES)

    def to_read(self) -> dict[str, bytes]:
        """The parts that hold cells, once they are known to be within the limits."""
        sheets = {part: self.sheet(tab) for tab, part in self.tabs.items()}
        parts = sheets | {name: self.read(name) for name in _READ_WITH_THE_TABS if name in self.names}
        if (tags := sum(part.count(b"<") for part in parts.values())) > MOST_FORMULAS:
            filled = [sheet.count(b"</c>") + sheet.count(b":c>") for sheet in sheets.values()]
            if sum(filled) > MOST_CELLS or max(filled, default=0) > MOST_CELLS_ON_A_TAB:
                limits = f"{MOST_CELLS_ON_A_TAB:,} filled cells on a tab, or {MOST_CELLS:,} in all"
                raise BookError(f"it is over the limit of {limits}. Remove any unused tabs.")
            if sum(len(FORMULA.findall(sheet)) for sheet in sheets.values()) > MOST_FORMULAS:
                raise BookError(f"it is over the limit of {MOST_FORMULAS:,} formulas. Remove any unused tabs.")
            within_limit(tags)
        if len(strings := parts.get(STRINGS, b"")) * tags > MOST_TEXT:
            within_limit_on_text(_text_shown(strings, list(sheets.values())))
        return parts


def links_part(owner: str) -> str:
    folder, _, name = owner.rpartition("/")
    return f"{folder}/_rels/{name}.rels"


def part_at(owner: str, link: Element) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(owner), link.get("Target", ""))).lstrip("/")


def within_limit_on_text(length: int) -> None:
    if length > MOST_TEXT:
        raise BookError(f"its cells are over the limit of {MOST_TEXT:,} characters in all. Remove some long texts.")


def _text_shown(strings: bytes, sheets: list[bytes]) -> int:
    """A text is stored once, however many cells show it. This is at least the length of them all."""
    lengths = [len(each) for each in strings.replace(b":si>", b"/si>").split(b"/si>")]
    longest, uses = max(lengths), sum(sheet.count(b'"s"') + sheet.count(b"'s'") for sheet in sheets)
    if longest * uses <= MOST_TEXT:
        return longest * uses
    found = [int(index) for sheet in sheets for index in _SHARED_TEXT.findall(sheet)]
    return sum(lengths[index] for index in found if index < len(lengths)) + longest * (uses - len(found))


def packed(parts: Mapping[str, bytes], stored: Container[str] = ()) -> bytes:
    """With no dates, so that the same week gives the same file. The `stored` parts are not compressed."""
    with ZipFile(file := BytesIO(), "w") as archive:
        for name in sorted(parts):  # which puts the list of content types first
            archive.writestr(ZipInfo(name), parts[name], ZIP_STORED if name in stored else ZIP_DEFLATED, 3)
    return file.getvalue()


@lru_cache(maxsize=1)
def stored_stamp(file: bytes, token: str) -> bytes:
    """Bourse does not compress the stamp's part, so that its token can be changed. Blank if a person saved it since."""
    with ZipFile(BytesIO(file)) as archive:
        stored = (archive.read(part) for part in archive.infolist() if part.compress_type == ZIP_STORED)
        return next((part for part in stored if token.encode() in part), b"")


def with_token(file: bytes, old: str, new: str) -> bytes:
    changed = (stamp := stored_stamp(file, old)).replace(old.encode(), new.encode())
    assert changed, "or the file would keep the old token"
    before, after = (struct.pack("<3I", zlib.crc32(part), len(part), len(part)) for part in (stamp, changed))
    return file.replace(stamp, changed).replace(before, after)  # the zip lists each part's checksum and sizes
