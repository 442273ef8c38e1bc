"""What calamine leaves out of a tab: which cells are formulas or struck through, and which rows are hidden."""

import re
from xml.etree.ElementTree import Element

from processor.channels.xlsx.package import FORMULA, Package, parse
from processor.forms.grid.contents import Formula, Tab, Unreadable, place_of

_HIDDEN_ROW = re.compile(rb"""[<:]row [^>]*hidden=["'][1t]""")
_STRIKE = re.compile(rb"""[<:]strike(?! val=["'][0f])""")
_CORNERS = re.compile(r"([A-Z]{1,3}\d{1,7}):([A-Z]{1,3}\d{1,7})")
_TRUE = ("1", "true")


def struck_styles(styles: bytes) -> set[str]:
    """The numbers of the cell styles whose font is struck through."""
    if not _STRIKE.search(styles):
        return set()
    root = parse(styles)
    strikes = (font.find("{*}strike") for font in root.iterfind("{*}fonts/{*}font"))
    fonts = {str(at) for at, strike in enumerate(strikes) if strike is not None and strike.get("val", "1") in _TRUE}
    return {str(at) for at, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")) if style.get("fontId") in fonts}


def add_markings(tab: Tab, part: bytes, struck: set[str]) -> None:
    is_struck = bool(struck) and not struck.isdisjoint(map(bytes.decode, set(re.findall(rb""" s=["'](\d+)""", part))))
    if not (is_struck or FORMULA.search(part) or _HIDDEN_ROW.search(part)):
        return
    root, index = parse(part), -1
    prefix, shared = root.tag.removesuffix("worksheet"), {}
    for row in root.iter(f"{prefix}row"):
        index, column = int(row.get("r", index + 2)) - 1, -1
        if row.get("hidden") in _TRUE:
            tab.hidden_rows.add(index)
        for cell in row:
            column = place_of(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            if (formula := cell.find(f"{prefix}f")) is not None:
                if formula.text:
                    shared[formula.get("si")] = f"={formula.text}"
                _add_formula(tab, index, column, shared.get(formula.get("si"), "="), cell, prefix)
            if cell.get("s") in struck and tab.get(index, column) is not None:
                tab.struck.add((index, column))
    tab.rows = {index: dict(sorted(cells.items())) for index, cells in sorted(tab.rows.items())}


def add_table_headers(tab: Tab, package: Package) -> None:
    for table in package.tables(tab.name):
        corners = _CORNERS.fullmatch(table.get("ref", ""))
        if corners and table.get("headerRowCount") != "0":
            (top, left), (_, right) = map(place_of, corners.groups())
            tab.table_headers |= {(top, at) for at in range(left, right + 1)}


def _add_formula(tab: Tab, row: int, column: int, text: str, cell: Element, prefix: str) -> None:
    """A formula that was filled down is given the text of the first, which is all that the file has."""
    value = tab.get(row, column)
    if value is None and cell.get("t") == "str" and cell.find(f"{prefix}v") is not None:
        value = ""
    if not isinstance(value, Formula | Unreadable):
        tab.rows.setdefault(row, {})[column] = Formula(text, value)
