"""The kinds of cell that orders and entries take, and the names that they are checked against."""

from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from functools import partial
from typing import Any

from processor.forms import cells, table
from processor.forms.cells import Names, Unclear
from processor.forms.grid.contents import Cell, shown
from processor.forms.phrasebook import Phrasebook
from processor.forms.roster import Member
from processor.forms.schema import LISTS, MOST_MONEY, MOST_POINTS, Form
from processor.forms.table import Row
from processor.rules.catalogue import Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast
from processor.rules.market import HIRED
from processor.rules.money import PENNY, money
from processor.rules.names import GM, fold

_FIELDS = {"With": "other"}


def wealth(cell: Cell, low: Decimal | int = PENNY) -> Decimal:
    amount = cells.in_range(cells.number(cell), low, MOST_MONEY)
    if amount != money(amount):
        raise Unclear(f"{shown(cell)[:30]} has more than two decimals.")
    return money(amount) + 0  # adding 0 turns -0.00 into 0.00


def _points(cell: Cell, low: int) -> Decimal:
    return Decimal(cells.whole(cell, low, MOST_POINTS))


def _new_name(cell: Cell) -> str:
    name = table.name(cell)
    if ":" in name:
        raise Unclear("a name cannot have a colon in it.")
    if any(fold(trait) in fold(name.partition(",")[2]) for trait in LISTS["Traits"]):
        raise Unclear("only the name goes before the colon, and their traits after it.")
    return name


def _coin(cell: Cell) -> Decimal:
    return Decimal(cells.coin(cell))


def _factor(cell: Cell) -> Decimal:
    return cells.in_range(cells.number(cell, thousands=False), Decimal("0.000001"), 1000).normalize()


def faction_names(current: Iterable[str], members: Iterable[Member]) -> Names:
    """Any name that a faction has had finds its id, so that a rename drops no order."""
    return Names("a faction", current, {name: member.id for member in members for name in member.names})


def own_names(what: str, names: Collection[str], catalogue: Catalogue) -> Names:
    """Stats or tracks, which their old names find too."""
    return Names(what, names, {old: present for old, present in catalogue.formerly if present in names})


class Directory:
    """Reads the cells of orders and entries. Its messages draw only on what any player may see."""

    def __init__(self, rules: HouseRules, cast: Cast, members: Collection[Member], bribed: Iterable[str] = ()) -> None:
        self.rules, self.catalogue, self.phrasebook = rules, cast.catalogue, Phrasebook(cast.catalogue)
        self.orders = {kind: form for kind, form in self.phrasebook.forms.items() if form.is_on(rules)}
        self.charters = {charter.id: charter for charter in cast.factions}
        self.champions = {champion.name: champion for champion in cast.champions}
        self.former_names = {name: member.id for member in members for name in member.names}
        self.factions = faction_names((charter.name for charter in cast.factions if charter.active), members)
        self.champion_names = Names("a champion", self.champions)
        self.merchants: dict[str, list[str]] = {}
        for merchant in cast.merchants:
            self.merchants.setdefault(merchant.faction, []).append(merchant.name)
        self._kinds: dict[str, Callable[[Cell], Any]] = {
            "market item": own_names("sold on the market", rules.market, cast.catalogue).read,
            "stat": own_names("a stat", cast.catalogue.stats, cast.catalogue).read,
            "rolled": own_names("a stat or Strength", cast.catalogue.rolled, cast.catalogue).read,
            "track": own_names("a track on the Stats tab", cast.catalogue.track_names, cast.catalogue).read,
            "hire": Names("hired", HIRED).read,
            "faction": self.factions.read,
            "champion": Names("a champion", dict.fromkeys([*bribed, *self.champions])).read,
            "independent champion": self._independent,
            "merchant": Names("a merchant", (merchant.name for merchant in cast.merchants)).read,
            "anyone": table.name,
            "new name": _new_name,
            "note": table.note,
            "points": partial(_points, low=1),
            "bonus": partial(_points, low=0),
            "signed points": partial(_points, low=-MOST_POINTS),
            "wealth": wealth,
            "price": partial(wealth, low=0),
            "signed wealth": partial(wealth, low=-MOST_MONEY),
            "factor": _factor,
            "coin": _coin,
            "weeks ago": partial(cells.whole, low=1, high=max(2, rules.prices.demand_weeks)),
            "weeks": partial(cells.whole, low=1, high=100_000),
        }

    def terms(self, row: Row, kind: str, form: Form, writer: str = "") -> dict[str, Any]:
        """The cells that this order or entry uses, as fields of an Order or an Entry. Others are ignored."""
        personal: dict[str, Callable[[Cell], Any]] = {
            "rival": partial(self._rival, writer),
            "bribable champion": partial(self._bribable, writer),
            "own merchant": lambda cell: Names("one of your merchants", self.merchants.get(writer, ())).read(cell),
        }
        fields = {}
        for header, what in form.cells.items():
            parse = personal.get(what.rstrip("?")) or self._kinds[what.rstrip("?")]
            value = row.read(header, parse, None, "" if what.endswith("?") else f"{kind} needs it.")
            if value is not None:
                fields[_FIELDS.get(header, header.lower())] = value
        return fields

    def offered(self, writer: str = "") -> dict[str, Form]:
        """The orders, without those in which the writer, or with none any faction, would have nobody to name."""
        has = {
            "independent champion": self.for_hire(),
            "bribable champion": self.bribable(writer),
            "own merchant": self.merchants.get(writer) if writer else self.merchants,
        }
        return {kind: form for kind, form in self.orders.items() if has.get(form.cells.get("Item", ""), True)}

    def for_hire(self) -> list[str]:
        return [champion.name for champion in self.champions.values() if not champion.faction]

    def bribable(self, writer: str) -> list[str]:
        return [name for name in self.champions if not self._no_bribe(writer, name)]

    def _rival(self, writer: str, cell: Cell) -> str:
        if fold(cells.text(cell)) == fold(GM):
            raise Unclear("the GM is not a faction. To write to the GM, use Note to GM.")
        charter = self.charters[self.factions.read(cell)]
        if charter.id == writer:
            raise Unclear(f"{charter.name} is your own faction. Name another.")
        if not charter.active:
            raise Unclear(f"{charter.name} is inactive, and cannot be named in an order.")
        return charter.id

    def _independent(self, cell: Cell) -> str:
        champion = self.champions[self.champion_names.read(cell)]
        if champion.faction:
            owner = self.charters[champion.faction].name
            raise Unclear(f"{champion.name} belongs to {owner}. Only an independent champion can be hired.")
        return champion.name

    def _bribable(self, writer: str, cell: Cell) -> str:
        name = self.champion_names.read(cell)
        if reason := self._no_bribe(writer, name):
            raise Unclear(f"{name} {reason}. Only another active faction's Tertiary champion can be bribed.")
        return name

    def _no_bribe(self, writer: str, name: str) -> str:
        champion = self.champions[name]
        if champion.faction in ("", writer):
            return "is your own champion" if champion.faction else "is independent"
        if not self.charters[champion.faction].active:
            return "belongs to an inactive faction"
        return "" if champion.tier == "Tertiary" else f"is {champion.tier}"
