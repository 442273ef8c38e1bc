"""Working out afresh the formulas that people type in, since the pages that they may draw on are rewritten."""

from processor.forms.formulas.staleness import Staleness
from processor.forms.grid.contents import Contents, Formula, Tab, Unreadable, shown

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
    from processor.forms.formulas.plain import PlainFormulas

    staleness, plain = Staleness(contents), PlainFormulas(contents)
    for tab, row, at, formula in cells:
        is_stale = staleness.may_be_stale(tab.name, formula)
        # If nobody has saved it since Bourse wrote it, a line that a formula uses may have changed too.
        fresh = plain.value((tab.name, row, at)) if is_stale or not contents.saved else None
        if fresh is None and is_stale:
            tab.rows[row][at] = Unreadable(formula.text, _STALE)
        elif fresh is not None and shown(fresh) != shown(formula.value):
            tab.rows[row][at] = Formula(formula.text, fresh)
