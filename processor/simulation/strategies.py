"""Plain ways to play, for the simulator and the demo."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from random import Random

from processor.rules.catalogue import Catalogue
from processor.rules.hires import wages_due
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Order
from processor.rules.market import HIRED
from processor.rules.state import Faction, State
from processor.simulation.judgement import Judge, Line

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


def _can_pay_more_wages(faction: Faction, week: int) -> bool:
    """It keeps half of its income for other things."""
    return 2 * wages_due(faction, week + 2) < faction.base["Commerce"] + faction.investment_return


def industrialist(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Hires workers until their wages take half of its income, and talks riots down."""
    if faction.riot:
        yield "Negotiate riot", {"amount": Decimal(min(10, int(faction.cash // 4)))}
    elif _can_pay_more_wages(faction, week):
        yield _buy("Production", 2)


def warlord(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Hires mercenaries likewise, outbids others for them, and answers all trouble with force."""
    if faction.riot:
        yield "Break strike", {}
    if faction.mutineers:
        yield "Fight mutineers", {}
    elif _can_pay_more_wages(faction, week):
        yield _buy("Military", 2)
        yield "Outbid", {"amount": Decimal(1), "price": Decimal("9.00")}


def trader(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
    """Sells a third of a stat to someone who is buying it, and now and then swindles them."""
    yield "Sell to", {}
    if luck.random() < 0.25:
        yield "Swindle", {}


def buyer_of(item: str) -> Strategy:
    def buyer(faction: Faction, week: int, luck: Random) -> Iterator[Line]:
        yield _buy(item, min(8, 2 + int(faction.cash // 25)))

    buyer.__doc__ = f"Buys a few points of {item} every week."
    return buyer


def strategies_for(rules: HouseRules, catalogue: Catalogue) -> dict[str, Strategy]:
    """Where actions roll stats that are for sale, a buyer of each takes the steady buyer's place."""
    rolled = [
        item for item in rules.market if item not in HIRED and any(each.stat == item for each in catalogue.actions)
    ]
    buyers = {f"{item} buyer": buyer_of(item) for item in rolled} or {"steady buyer": steady_buyer}
    return {"hoarder": hoarder, **buyers, "industrialist": industrialist, "warlord": warlord, "trader": trader}


def _find_a_customer(seller: Faction, lines: dict[str, list[Line]], luck: Random) -> None:
    """A trader's lines name nobody until it is known who is buying."""
    wants = [
        (id, terms["item"]) for id in lines for kind, terms in lines[id] if kind == "Buy" and terms["item"] not in HIRED
    ]
    swindles = ("Swindle", {}) in lines[seller.id]
    lines[seller.id] = []
    if wants:
        customer, item = luck.choice(wants)
        terms = {"item": item, "amount": Decimal(max(1, seller.base[item] // 3)), "price": _TRADE_PRICE}
        lines[customer].append(("Buy from", terms | {"other": seller.id}))
        lines[seller.id].append(("Sell to", terms | {"other": customer}))
        if swindles:
            lines[seller.id].append(("Swindle", {"other": customer}))


class Players:
    """All but a hoarder play the actions that are worth their cost."""

    def __init__(self, rules: HouseRules, catalogue: Catalogue) -> None:
        self.rules, self.strategies, self.judge = rules, strategies_for(rules, catalogue), Judge(rules, catalogue)

    def write_orders(self, state: State, playing: dict[str, str], luck: Random) -> list[Order]:
        """Everyone's lines for the coming week. `playing` has each faction's strategy."""
        lines = {
            id: list(self.strategies[name](state.factions[id], state.week + 1, luck)) for id, name in playing.items()
        }
        for id in playing:
            if ("Sell to", {}) in lines[id]:
                _find_a_customer(state.factions[id], lines, luck)
        for id, name in playing.items():
            if self.judge.actions and name != "hoarder":
                lines[id] += self._actions(state, state.factions[id], lines[id], playing, luck)
        return [Order(kind, id, place, **terms) for id in lines for place, (kind, terms) in enumerate(lines[id])]

    def _actions(
        self, state: State, faction: Faction, own: list[Line], playing: dict[str, str], luck: Random
    ) -> list[Line]:
        """It keeps back its wages, and half of the list price of what it is buying, since a purchase may fail."""
        week, market = state.week + 1, self.rules.market
        buying = sum(
            terms["amount"] * market[terms["item"]].base_cost for kind, terms in own if kind in ("Buy", "Buy from")
        )
        income = faction.in_force("Commerce", week) * self.rules.income + faction.investment_return
        means = faction.balance + income - wages_due(faction, week) - min(Decimal(buying) / 2, income / 2)
        rivals = [state.factions[id] for id in playing if id != faction.id]
        marks = [luck.choice(rivals), max(rivals, key=lambda each: each.balance)] if rivals else []
        return self.judge.choose(faction, marks, week, max(means, Decimal(0)))
