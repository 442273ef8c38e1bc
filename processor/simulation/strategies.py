"""Plain ways to play, for the simulator and the demo. Each looks only at what its own player could see."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from random import Random
from typing import Any

from processor.rules.hires import wages_due
from processor.rules.inputs import Order
from processor.rules.state import Faction, State

Line = tuple[str, dict[str, Any]]
Strategy = Callable[[Faction, int, Random], Iterator[Line]]
_BOOSTS = ("Insight", "Politics", "Espionage")
_TRADE_PRICE = Decimal("2.50")


def _buy(item: str, points: int) -> Line:
    return "Buy", {"item": item, "amount": Decimal(points)}


def hoarder(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Spends nothing, so that it always rolls for a better return."""
    yield "Pass", {}


def steady_buyer(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Buys a few points of Insight, Politics or Espionage every week."""
    yield _buy(luck.choice(_BOOSTS), min(8, 2 + int(faction.cash // 25)))


def industrialist(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Hires workers while its income covers their wages, and talks riots down."""
    if faction.riot:
        yield "Negotiate riot", {"amount": Decimal(min(10, int(faction.cash // 4)))}
    elif wages_due(faction, week + 2) < faction.base["Commerce"] + faction.investment_return:
        yield _buy("Production", 3)


def warlord(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Hires mercenaries, outbids others for them, and answers all trouble with force."""
    if faction.riot:
        yield "Break strike", {}
    if faction.mutineers:
        yield "Fight mutineers", {}
    elif wages_due(faction, week + 2) < faction.base["Commerce"] + faction.investment_return:
        yield _buy("Military", 3)
        yield "Outbid", {"amount": Decimal(1), "price": Decimal("9.00")}


def trader(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Sells a third of a stat to whoever will take it, and now and then swindles them."""
    item = max(_BOOSTS, key=faction.base.__getitem__)
    yield "Sell to", {"item": item, "amount": Decimal(max(1, faction.base[item] // 3)), "price": _TRADE_PRICE}
    if luck.random() < 0.25:
        yield "Swindle", {}


STRATEGIES: dict[str, Strategy] = {
    "hoarder": hoarder,
    "steady buyer": steady_buyer,
    "industrialist": industrialist,
    "warlord": warlord,
    "trader": trader,
}


def write_orders(state: State, players: dict[str, str], luck: Random) -> list[Order]:
    """Everyone's lines for the coming week. Any player but a hoarder takes a trader's offer, if it has the cash."""
    lines: dict[str, list[Line]] = {id: [] for id in players}
    for id, strategy in players.items():
        partner = ""
        for kind, terms in STRATEGIES[strategy](state.factions[id], state.week + 1, luck):
            if kind == "Sell to":
                takers = [
                    each for each in players if each != id and players[each] != "hoarder" and state.factions[each].cash
                ]
                if partner := luck.choice(takers) if takers else "":
                    lines[partner].append(("Buy from", terms | {"other": id}))
            if kind not in ("Sell to", "Swindle"):
                lines[id].append((kind, terms))
            elif partner:
                lines[id].append((kind, terms | {"other": partner}))
    return [Order(kind, id, place, **terms) for id in lines for place, (kind, terms) in enumerate(lines[id])]
