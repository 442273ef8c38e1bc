"""Making an order of a typed line, and a pick of a typed coin. A mistake spoils its own line and no other."""

from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from processor.forms import cells, table
from processor.forms.cells import Names, Unclear
from processor.forms.grid.contents import Cell, reference, shown
from processor.forms.merchants import read_claims
from processor.forms.schema import ORDERS_TAB, SCENES_TAB, Form
from processor.forms.table import Layout, Row
from processor.forms.terms import Directory
from processor.forms.typed import TERMS, RowPlace, Typed, plain
from processor.problems import counted
from processor.rules.inputs import Order, Pick
from processor.rules.merchants.briefs import Brief
from processor.rules.offers import asking

_ORDERS, _SCENES = (
    Layout("", tab.columns, {column.header: at for at, column in enumerate(tab.columns)})
    for tab in (ORDERS_TAB, SCENES_TAB)
)


class Parsed(Struct):
    """What a line says: an order or, by header, why not."""

    order: Order | None
    mistakes: dict[str, str]
    meaning: tuple[object, ...]  # equal for two lines with the same terms, however each was typed


class LineReader:
    """Reads one faction's lines."""

    def __init__(self, directory: Directory, faction: str) -> None:
        self.directory, self.faction = directory, faction
        self._known: dict[frozenset[Any], Parsed] = {}

    def read(self, typed: Typed) -> Parsed:
        key = frozenset(typed.cells.items())
        if key not in self._known:
            self._known[key] = self._read(typed)
        return self._known[key]

    def meaning(self, typed: Typed) -> tuple[object, ...]:
        return self.read(typed).meaning

    def _kind(self, typed: Typed) -> str:
        return self.directory.phrasebook.names.find(shown(typed.cells.get("Order"))) or ""

    def _read(self, typed: Typed) -> Parsed:
        row, kind, forms = Row(_ORDERS, 0, dict(typed.cells)), self._kind(typed), self.directory.orders
        repeats, terms = row.yes("Repeat"), {}
        if not kind:
            row.read("Order", Names("an order", forms).read, "", "Choose one from the list.")
        elif kind not in forms:
            row.complain("Order", f"{kind} is turned off in this game.")
        elif kind == "Accept":  # one that names an offer has become the other half of it
            row.complain("With", "this names no one offer that you have been shown. Give its letter under Item.")
        else:
            terms = self.directory.terms(row, kind, forms[kind], self.faction)
        if row.problems:
            return Parsed(None, _mistakes(row), tuple(plain(header, typed.cells.get(header)) for header in TERMS))
        order = Order(kind, self.faction, 0, **terms)
        if kind in ("Lend", "Borrow"):
            terms["price"] = asking(order)
        return Parsed(order, {}, (*astuple(Order(kind, self.faction, 0, **terms)), repeats))

    def mends(self, old: Typed, new: Typed) -> bool:
        """Whether the only cells that changed are ones that could not be read."""
        unreadable = set(self.read(old).mistakes)
        if "Order" in unreadable and self._kind(new):  # until now, nobody could tell which other cells were unreadable
            with_order = Typed(old.cells | {"Order": self._kind(new)})
            unreadable |= self.read(with_order).mistakes.keys() & old.cells.keys()
        return bool(unreadable) and old.differs_in(new) <= unreadable


def read_pick(typed: Typed, briefs: list[Brief]) -> tuple[Pick | None, dict[str, str]]:
    """Choices that this merchant cannot make in this scene are ignored, whatever they hold."""
    row = Row(_SCENES, 0, dict(typed.cells))
    titles = Names("one of your scenes this week", dict.fromkeys(brief.terms.title for brief in briefs))
    title = row.read("Scene", titles.read, "", "Put the scene's title back.")
    cast = {brief.terms.merchant: brief for brief in briefs if brief.terms.title == title}
    merchant = title and row.read("Merchant", Names("your merchant in this scene", cast).read, "", "Put the name back.")
    if not merchant:
        return None, _mistakes(row)
    brief = cast[merchant]
    row.values = {header: cell for header, cell in row.values.items() if header in brief.choices}
    up_to = row.read("Up to", lambda cell: cells.whole(cells.pence(cell), 0, 1000), 0)
    first, *later = row.read("Coin", partial(_coin_for_each_flip, brief.terms.flips), [0])
    bounce = row.read("Bounce", cells.coin, 0)
    pick = Pick(title, merchant, first, up_to, bounce, row.yes("Big spend"), later_coins=tuple(later))
    if row.problems:  # the words are still told
        pick = Pick(title, merchant)
    claims = row.read("Leans on", partial(read_claims, brief), pick.leans_on)
    return replace(pick, does=row.read("I do", table.note, ""), leans_on=claims), _mistakes(row)


def _coin_for_each_flip(flips: int, cell: Cell) -> list[int]:
    coins = [cells.coin(each) for each in cells.one_after_another(cell)]
    if len(coins) > flips:
        raise Unclear(f"that is {len(coins)} coins, and this scene has {counted(flips, 'flip')}.")
    return coins


def in_cell(place: RowPlace | None, header: str, mistake: str) -> str:
    if not place:
        return f"{header}: {mistake}"
    if header not in place.columns:
        return f"Row {place.row + 1}, {header}: {mistake}"
    return f"Cell {reference(place.row, place.columns[header])}, {header}: {mistake}"


def _mistakes(row: Row) -> dict[str, str]:
    return {header: why for header, _, why in (problem.text.partition(": ") for problem in row.problems)}


def as_row(order: Order, form: Form) -> dict[str, Any]:
    cells = {"Item": order.item, "Amount": order.amount, "With": order.other, "Price": order.price, "Note": order.note}
    return {"Order": order.kind} | {at: value for at, value in cells.items() if value and at in form.cells}
