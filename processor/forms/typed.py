"""A line or a choice of coin as it was typed, before anything is made of it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from msgspec import Struct

from processor.forms import cells
from processor.forms.cells import Unclear
from processor.forms.grid.contents import Cell, Unreadable, shown
from processor.forms.phrasebook import BUILT_IN
from processor.forms.schema import NUMBERS, ORDERS, ORDERS_TAB, Form
from processor.problems import shorten
from processor.rules.names import fold

TERMS = tuple(column.header for column in ORDERS_TAB.columns if not column.written)
SCENE = ("Scene", "Merchant")
# A scene's row has parts that are chosen apart, so that one delegate's words leave another's coin alone.
PARTS = {"Coin": ("Coin", "Up to", "Bounce", "Big spend"), "I do": ("I do",), "Leans on": ("Leans on",)}
CHOICES = tuple(header for headers in PARTS.values() for header in headers)

TypedCell = str | float | Unreadable
SceneKey = tuple[str, str]  # a scene's title and one of its merchants, folded


class RowPlace(Struct, frozen=True, omit_defaults=True):
    """Where a row stands in a workbook, so that a mistake can name its cell."""

    row: int
    columns: dict[str, int]
    hidden: bool = False


class Typed(Struct, frozen=True, omit_defaults=True):
    cells: dict[str, TypedCell]  # by header
    place: RowPlace | None = None

    @property
    def kind(self) -> str:
        """The order that it names. Blank for none, and for an action, which only its campaign knows."""
        return _kind_of(self.cells.get("Order"))

    @property
    def form(self) -> Form | None:
        return ORDERS.get(self.kind)

    @property
    def needs_vote(self) -> bool:
        return not self.form or self.form.vote

    @property
    def subject(self) -> tuple[str, ...]:
        """What it is about, whatever its terms."""
        return tuple(plain(header, self.cells.get(header)) for header in ("Order", "Item", "With"))

    @property
    def repeats(self) -> bool:
        return plain("Repeat", self.cells.get("Repeat")) == "yes"

    @property
    def has_unreadable_cell(self) -> bool:
        return any(isinstance(cell, Unreadable) for cell in self.cells.values())

    def differs_in(self, other: "Typed") -> set[str]:
        """The headers of the cells that say something else."""
        headers = self.cells.keys() | other.cells.keys()
        return {at for at in headers if plain(at, self.cells.get(at)) != plain(at, other.cells.get(at))}


@lru_cache(maxsize=2000)
def _kind_of(order: TypedCell | None) -> str:
    return BUILT_IN.names.find(shown(order)) or ""


@lru_cache(maxsize=20_000)
def plain(header: str, cell: TypedCell | None) -> str:
    """A cell in a normal form for comparing, so that 5, "5.0" and "5p" are equal."""
    if isinstance(cell, Unreadable):
        return "#N/A"
    if cell is None or header in ("Note", "I do"):
        return shown(cell)
    with suppress(Unclear):
        if header in NUMBERS:
            numbers = cells.one_after_another(cell) if header == "Coin" else [cell]
            return " then ".join(f"{cells.number(cells.pence(each)).normalize():f}" for each in numbers)
        if header in ("Repeat", "Big spend"):
            return "yes" if cells.yes(cell) else ""
    return fold(shown(cell))


@lru_cache(maxsize=2000)
def plain_vote(text: str | None) -> str:
    """ "yes", "no", blank, or whatever else was typed."""
    with suppress(Unclear):
        return "yes" if cells.yes(text) else "no"
    return fold(text or "")


def plain_votes(votes: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset((voter, plain_vote(text)) for voter, text in votes.items())


def scene_of(values: Mapping[str, Cell]) -> SceneKey:
    return fold(shown(values.get("Scene"))), fold(shown(values.get("Merchant")))


def parts_of(typed: Typed) -> dict[str, Typed]:
    """Each part of a scene's row that has a choice in it."""
    return {
        part: Typed({at: cell for at, cell in typed.cells.items() if at in SCENE + headers}, typed.place)
        for part, headers in PARTS.items()
        if any(plain(header, typed.cells.get(header)) for header in headers)
    }


def describe(values: Mapping[str, Cell]) -> str:
    """A line in a few words, as it was typed."""
    texts = {header: shorten(shown(cell)) for header, cell in values.items() if header != "Repeat"}
    form = ORDERS.get(_kind_of(texts.get("Order")))
    if form:
        reads = form.reads
    elif "Scene" in texts:
        reads = "{Scene}: {Merchant}"
    elif texts.keys() - {"Note"} == {"Order", "With"}:  # one of the GM's actions
        reads = "{Order} against {With}"
    else:
        reads = ""
    headers = re.findall(r"{(\w+)}", reads)
    if not reads or not texts.keys() >= set(headers):
        reads, headers = texts.get("Order", "A line").replace("{", "{{").replace("}", "}}"), []
    rest = [header for header in TERMS[1:] + SCENE + CHOICES if header in texts and header not in headers]
    parts = [f"“{texts[header]}”" if header in ("Note", "I do") else f"{header} {texts[header]}" for header in rest]
    return " · ".join([reads.format_map(texts), *parts])
