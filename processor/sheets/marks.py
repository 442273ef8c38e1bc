"""When two lines are the same line.

A *key* is what a line says now, and matches lines between copies of a workbook. A *mark* is what was typed, formulas
and votes included, and tells whether a line has been edited.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from processor.rules.names import fold
from processor.sheets import cells
from processor.sheets.cells import Unclear
from processor.sheets.contents import Cell, Formula, digest
from processor.sheets.schema import ORDERS_TAB

T = TypeVar("T")

TERMS = tuple(column.header for column in ORDERS_TAB.columns if not column.written)
SCENE = ("Scene", "Merchant")
CHOICES = ("Coin", "Up to", "Bounce", "Big spend")
NUMBERS = ("Amount", "Price", "Weeks", "Coin", "Up to", "Bounce")
_NOT_VOTES = frozenset(TERMS + SCENE + CHOICES)


def is_vote(header: str) -> bool:
    return header not in _NOT_VOTES


def plain(header: str, cell: Cell | None) -> str:
    """A cell with nothing left of how it was typed."""
    if cell is None or header == "Note":
        return cells.shown(cell)
    with suppress(Unclear):
        if header in NUMBERS:
            return f"{cells.number(cells.pence(cell)).normalize():f}"
        if header in ("Repeat", "Big spend"):
            return "yes" if cells.yes(cell) else ""
        if is_vote(header):
            return "yes" if cells.yes(cell) else "no"
    return fold(cells.shown(cell))


def key(values: Mapping[str, Cell], headers: Sequence[str] = TERMS) -> tuple[str, ...]:
    return tuple(plain(header, values.get(header)) for header in headers)


def mark(values: Mapping[str, Cell]) -> str:
    """Three digests: of whom and what the line is about, of its terms, and of its votes."""
    typed = ((at, fold(cell.text) if isinstance(cell, Formula) else plain(at, cell)) for at, cell in values.items())
    texts = sorted(item for item in typed if item[1])
    about = [item for item in texts if item[0] in ("Order", "Item", "With")]
    terms, votes = [item for item in texts if not is_vote(item[0])], [item for item in texts if is_vote(item[0])]
    return f"{digest(about)[:4]}.{digest(terms)[:12]}.{digest(votes)[:6]}"


def without_votes(mark: str) -> str:
    return mark.rpartition(".")[0]


def subject(mark: str) -> str:
    return mark.partition(".")[0]


def beyond(items: Iterable[T], known: Iterable[Hashable], name: Callable[[T], Hashable]) -> list[T]:
    """The items that the known names do not account for. Each name accounts for one."""
    left, extra = Counter(known), []
    for item in items:
        left[said := name(item)] -= 1
        if left[said] < 0:
            extra.append(item)
    return extra
