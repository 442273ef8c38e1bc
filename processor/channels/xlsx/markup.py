"""The XML in an xlsx file's parts."""

import re
from html import escape
from itertools import takewhile

from lxml import etree

from processor.forms.grid.book import BookError

Element = etree._Element

STANDARD = "http://schemas.openxmlformats.org"
MAIN, LINKS = f"{STANDARD}/spreadsheetml/2006/main", f"{STANDARD}/officeDocument/2006/relationships"
LINK_ID = f"{{{LINKS}}}id"
TRUE = ("1", "true")
MOST_TAGS = 2_000_000
_LONGEST_TEXT = 32_767
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
# What XML cannot hold is written as _x0007_, and so is the start of any text that only looks like that.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# Excel refuses a part whose elements are out of this order. Each list goes as far as the last that Bourse adds.
_ORDER = {
    "workbook": "fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets "
    "functionGroups externalReferences definedNames calcPr",
    "worksheet": "sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection "
    "protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr "
    "conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks "
    "colBreaks customProperties cellWatches ignoredErrors smartTags drawing legacyDrawing",
    "styleSheet": "numFmts fonts fills borders cellStyleXfs cellXfs",
}
etree.register_namespace("r", LINKS)


def within_limit(tags: int) -> None:
    if tags > MOST_TAGS:
        cure = "Clear the formatting of rows and columns that are not in use."
        raise BookError(f"its cells and their formats are over the limit of {MOST_TAGS:,} pieces. {cure}")


def parse(part: bytes) -> Element:
    within_limit(part.count(b"<"))
    if b"<!DOCTYPE" in part:  # no spreadsheet program writes one, and it could expand without end
        raise ValueError
    return etree.fromstring(part, _PARSER)


def as_part(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)


def as_text(text: str) -> str:
    return escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:_LONGEST_TEXT]))


def elements(xml: str) -> list[Element]:
    return list(etree.fromstring(f'<all xmlns="{MAIN}">{xml}</all>', _PARSER))


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def add(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, parent.tag.removesuffix(name_of(parent)) + tag, attributes)


def child(parent: Element, tag: str) -> Element:
    """If there is none yet, it is added in its proper place."""
    if (found := parent.find(f"{{*}}{tag}")) is None:
        earlier = set(takewhile(lambda name: name != tag, _ORDER.get(name_of(parent), "").split()))
        place = max((at + 1 for at, each in enumerate(parent) if name_of(each) in earlier), default=0)
        parent.insert(place, found := add(parent, tag))
    return found


def recount(root: Element, *lists: str) -> None:
    """No list may be empty, and most say how long they are."""
    for each in [each for each in root if name_of(each) in lists]:
        if len(each) == 0:
            root.remove(each)
        elif name_of(each) not in ("cols", "hyperlinks", "definedNames"):
            each.set("count", str(len(each)))
