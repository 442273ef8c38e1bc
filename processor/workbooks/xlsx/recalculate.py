"""Working out afresh the formulas that people type in, since the pages that they may draw on are rewritten."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from processor.workbooks.contents import Cell, Contents, Formula, Tab, Unreadable, place_of, reference, shown
from processor.workbooks.formulas import mentions
from processor.workbooks.stamp import read_stamp
from processor.workbooks.xlsx.engine import Uneditable, opened, safely
from processor.workbooks.xlsx.package import Package, packed, without_trailing_blanks

_Where = tuple[str, int, int]
_MOST_WORK = 300_000  # cells, counted once for each range that takes them in
_RANGE = re.compile(r"\$?([A-Z]{1,3})?\$?(\d+)?:\$?([A-Z]{1,3})?\$?(\d+)?")
_STALE = "its formula may draw on a tab that Bourse has rewritten, and cannot be worked out here. Type the value."


def recalculate(contents: Contents, tabs: list[Tab]) -> None:
    """Of these tabs. In a workbook where no formula draws on a page, the saved values stand."""
    cells = [each for tab in tabs for each in _formulas(tab) if each[3].value is not None and _has_a_name(each[3])]
    if not (cells and contents.file):
        return
    package, texts = Package(contents.file), [formula.text for tab in contents.tabs for *_, formula in _formulas(tab)]
    names = package.read("xl/workbook.xml").decode(errors="replace").replace("&apos;", "'")
    everything = "\n".join([*texts, names])
    unread = any(tab.unread for tab in contents.tabs)
    if not (
        unread or "INDIRECT(" in everything or any(mentions(everything, page) for page in read_stamp(contents).pages)
    ):
        return
    fresh: dict[_Where, Cell] = {}
    if not unread and _work(texts, contents) <= _MOST_WORK:
        parts = {name: without_trailing_blanks(package.read(name)) for name in package.names}
        wanted = {(tab.name, row, at): formula for tab, row, at, formula in cells}
        with suppress(Uneditable):
            fresh = safely(_worked_out, packed(parts, compressed=False), wanted)
    for tab, row, at, formula in cells:
        tab.rows[row][at] = fresh.get((tab.name, row, at), Unreadable(formula.text, _STALE))


def _formulas(tab: Tab) -> Iterator[tuple[Tab, int, int, Formula]]:
    for row, cells in tab.rows.items():
        for at, cell in cells.items():
            if isinstance(cell, Formula):
                yield tab, row, at, cell


def _has_a_name(formula: Formula) -> bool:
    """Plain arithmetic cannot go stale."""
    return any(character.isalpha() for character in formula.text)


def _work(texts: list[str], contents: Contents) -> int:
    tallest = max(max(tab.rows, default=0) for tab in contents.tabs) + 1
    work = len(texts)
    for left, top, right, bottom in (found for text in texts for found in _RANGE.findall(text)):
        if (left and right) or (top and bottom):
            width = abs(place_of(f"{right}1")[1] - place_of(f"{left}1")[1]) + 1 if left and right else 16_384
            work += width * (abs(int(bottom) - int(top)) + 1 if top and bottom else tallest)
    return work


def _worked_out(file: bytes, formulas: dict[_Where, Formula]) -> dict[_Where, Cell]:
    fresh: dict[_Where, Cell] = {}
    with opened(file) as workbook:
        for (tab, row, at), formula in formulas.items():
            with suppress(RuntimeError):
                fresh[tab, row, at] = _fresh(workbook, tab, reference(row, at), formula)
    return fresh


def _fresh(workbook: Any, tab: str, cell: str, formula: Formula) -> Formula:
    from excelize import Options

    text: str = workbook.calc_cell_value(tab, cell, Options(raw_cell_value=True))
    if text == shown(formula.value) or not isinstance(formula.value, str | int | float):
        return formula  # a date or an error is a mistake, whatever it would be now
    with suppress(ValueError):
        if not isinstance(formula.value, str):
            return Formula(formula.text, float(text))
    return Formula(formula.text, text)
