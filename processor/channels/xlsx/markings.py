"""What calamine leaves out of a tab: which cells are formulas or struck through, hidden rows, and tables."""

import re
from collections.abc import Iterator
from contextlib import suppress

from processor.channels.xlsx.markup import TRUE, Element, parse
from processor.channels.xlsx.package import DAMAGE, FORMULA, Package, within_limit_on_text
from processor.forms.formulas.text import moved
from processor.forms.grid.contents import Formula, Place, Tab, place_of, reference

_HIDDEN_ROW = re.compile(rb"""[<:]row [^>]*hidden=["'][1t]""")
_STRIKE = re.compile(rb"""strike(?<=[<:]strike)(?! val=["'][0f])""")
_CORNERS = re.compile(r"([A-Z]{1,3}\d{1,7}):([A-Z]{1,3}\d{1,7})")


def rows_of(sheet: Element) -> dict[int, Element]:
    """A row or a cell that does not say where it is follows the one before. It is made to say so."""
    rows, index = {}, -1
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        rows[index := int(row.get("r", index + 2)) - 1] = row
        row.set("r", str(index + 1))
    return rows


def cells_of(row: Element) -> dict[int, Element]:
    cells, column = {}, -1
    for cell in row.iterchildren("{*}c"):
        if "r" not in cell.attrib:
            cell.set("r", reference(int(row.attrib["r"]) - 1, column + 1))
        cells[column := place_of(cell.get("r", ""))[1]] = cell
    return cells


def all_cells(sheet: Element) -> Iterator[tuple[Place, Element]]:
    return (((index, at), cell) for index, row in rows_of(sheet).items() for at, cell in cells_of(row).items())


def struck_styles(styles: bytes) -> set[str]:
    """The numbers of the cell styles whose font is struck through."""
    if not _STRIKE.search(styles):
        return set()
    root = parse(styles)
    strikes = (font.find("{*}strike") for font in root.iterfind("{*}fonts/{*}font"))
    fonts = {str(at) for at, strike in enumerate(strikes) if strike is not None and strike.get("val", "1") in TRUE}
    return {str(at) for at, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")) if style.get("fontId") in fonts}


def add_markings(tab: Tab, part: bytes, struck: set[str]) -> None:
    """A formula that was filled down is given the text of the first, which is all that the file has."""
    is_struck = bool(struck) and not struck.isdisjoint(map(bytes.decode, set(re.findall(rb""" s=["'](\d+)""", part))))
    if not (is_struck or FORMULA.search(part) or (b"hidden" in part and _HIDDEN_ROW.search(part))):
        return
    sheet, shared, length = parse(part), dict[str | None, str](), 0
    tab.hidden_rows = {index for index, row in rows_of(sheet).items() if row.get("hidden") in TRUE}
    for (row, at), cell in all_cells(sheet):
        if (formula := next(cell.iterchildren("{*}f"), None)) is not None:
            text, value = f"={formula.text or ''}", tab.get(row, at)
            if formula.get("t") == "shared":
                text = shared.setdefault(formula.get("si"), text)
                tab.filled_down.add((row, at))
            elif formula.get("t") in ("array", "dataTable"):
                tab.arrays.add((row, at))
            if value is None and cell.get("t") == "str" and cell.find("{*}v") is not None:
                value = ""
            tab.rows.setdefault(row, {})[at] = Formula(text, value)  # type: ignore[arg-type]
            within_limit_on_text(length := length + len(text))
        if cell.get("s") in struck and tab.get(row, at) is not None:
            tab.struck.add((row, at))
    tab.rows = {index: dict(sorted(cells.items())) for index, cells in sorted(tab.rows.items())}


def give_formulas_their_own_text(sheet: Element, only: str | None = None) -> dict[Place, str]:
    """Those that were filled down, or `only` one run of them, so that none depends on the first. Returns the texts."""
    first, texts = {}, {}
    for place, cell in all_cells(sheet):
        for formula in (each for each in cell.findall("{*}f[@t='shared']") if only in (None, each.get("si"))):
            if formula.text:
                first[formula.get("si")] = f"={formula.text}", place
            text, origin = first.get(formula.get("si"), ("=#REF!", place))
            texts[place] = moved(text, rows=place[0] - origin[0], columns=place[1] - origin[1])
            formula.attrib.clear()
            formula.text = texts[place][1:]
    return texts


def add_tables(tab: Tab, package: Package) -> None:
    with suppress(*DAMAGE):  # with a damaged table, its cells can still be read
        for table in package.linked(tab.name, "table"):
            tab.tables.append(table.get("displayName", ""))
            if (corners := _CORNERS.fullmatch(table.get("ref", ""))) and table.get("headerRowCount") != "0":
                (top, left), (_, right) = map(place_of, corners.groups())
                tab.table_headers |= {(top, at) for at in range(left, right + 1)}
