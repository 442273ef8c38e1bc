"""Working out afresh the formulas that people type in, since the pages that they may draw on are rewritten."""

from contextlib import suppress
from typing import Any

from processor.channels.xlsx.engine import opened, safely
from processor.channels.xlsx.package import Package
from processor.channels.xlsx.staleness import Staleness
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, Formula, Tab, Unreadable, reference, shown

_Where = tuple[str, int, int]
_SECONDS = 10
_STALE = "its formula may draw on a tab that Bourse has rewritten, and cannot be worked out here. Type the value."


def recalculate(contents: Contents, tabs: list[Tab]) -> None:
    """Update the formulas on these tabs in place. A saved value stands if it cannot depend on one of Bourse's pages."""
    cells = [
        (tab, row, at, cell)
        for tab in tabs
        for row in tab.rows
        for at, cell in tab.rows[row].items()
        if isinstance(cell, Formula) and isinstance(cell.value, str | int | float)  # any other is a mistake already
    ]
    if not (cells and contents.file):
        return
    package = Package(contents.file)
    staleness = Staleness(contents, package)
    stale = [(tab.name, row, at) for tab, row, at, formula in cells if staleness.may_be_stale(tab.name, formula)]
    # If nobody has saved it since Bourse wrote it, a line that a formula uses may have changed too.
    wanted = stale if contents.saved else [(tab.name, row, at) for tab, row, at, _ in cells]
    fresh = _afresh(contents, package, wanted) if wanted else {}
    must_be_fresh = set(stale)
    for tab, row, at, formula in cells:
        if text := fresh.get((tab.name, row, at)):
            tab.rows[row][at] = _with_value(formula, text)
        elif (tab.name, row, at) in must_be_fresh:
            tab.rows[row][at] = Unreadable(formula.text, _STALE)


def _afresh(contents: Contents, package: Package, cells: list[_Where]) -> dict[_Where, str]:
    from processor.channels.xlsx.plain_formulas import PlainFormulas

    plain = PlainFormulas(contents, package)
    if chains := [steps for cell in cells if (steps := plain.steps(cell))]:
        with suppress(BookError):
            return safely(_worked_out, package.trimmed(), chains, seconds=_SECONDS)
    return {}


def _worked_out(file: bytes, chains: list[list[_Where]]) -> dict[_Where, str]:
    """Each step is asked for, since excelize takes an error in another cell for a blank."""
    fresh = {}
    with opened(file) as workbook:
        for steps in chains:
            with suppress(RuntimeError):
                values = [_value(workbook, *step) for step in steps]
                fresh[steps[-1]] = values[-1]
    return fresh


def _value(workbook: Any, tab: str, row: int, column: int) -> str:
    from excelize import Options

    return str(workbook.calc_cell_value(tab, reference(row, column), Options(raw_cell_value=True)))


def _with_value(formula: Formula, text: str) -> Formula:
    if text == shown(formula.value):
        return formula
    try:
        return Formula(formula.text, float(text))
    except ValueError:
        return Formula(formula.text, text)
