"""Plain ways to play, for the simulator, the demo and the factions that Bourse plays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from random import Random

from processor.rules.catalogue import Catalogue
from processor.rules.hires import wages_due
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Order
from processor.rules.market import HIRED
from processor.rules.merchants.briefs import Brief
from processor.rules.state import State
from processor.simulation.judgement import Judge, Line
from processor.simulation.sight import Sight, sights

Strategy = Callable[[Sight, Random], Iterator[Line]]
_BOOSTS = ("Insight", "Politics", "Espionage")
_TRADE_PRICE = Decimal("2.50")
_MOST_ACCEPTED = 5  # points


def _buy(item: str, points: int) -> Line:
    return "Buy", {"item": item, "amount": Decimal(points)}


def hoarder(sight: Sight, luck: Random) -> Iterator[Line]:
    """Spends nothing, so that it always rolls for a better return."""
    yield "Pass", {}


def steady_buyer(sight: Sight, luck: Random) -> Iterator[Line]:
    """Buys a few points of Insight, Politics or Espionage every week."""
    yield _buy(luck.choice(_BOOSTS), min(8, 2 + int(sight.faction.cash // 25)))


def _can_pay_more_wages(sight: Sight) -> bool:
    """It keeps half of its income for other things."""
    faction = sight.faction
    return 2 * wages_due(faction, sight.week + 2) < faction.base["Commerce"] + faction.investment_return


def industrialist(sight: Sight, luck: Random) -> Iterator[Line]:
    """Hires workers until their wages take half of its income, and talks riots down."""
    if sight.faction.riot:
        yield "Negotiate riot", {"amount": Decimal(min(10, int(sight.faction.cash // 4)))}
    elif _can_pay_more_wages(sight):
        yield _buy("Production", 2)


def warlord(sight: Sight, luck: Random) -> Iterator[Line]:
    """Hires mercenaries likewise, one at a time, outbids others for them, and answers all trouble with force."""
    if sight.faction.riot:
        yield "Break strike", {}
    if sight.faction.mutineers:
        yield "Fight mutineers", {}
    elif _can_pay_more_wages(sight):
        yield _buy("Military", 1)
        yield "Outbid", {"amount": Decimal(1), "price": Decimal("9.00")}


def trader(sight: Sight, luck: Random) -> Iterator[Line]:
    """Offers a third of a stat to one of those who have the most of it, and now and then swindles them."""
    if not sight.rivals:
        return
    item = luck.choice(_BOOSTS)
    customer = max(luck.sample(sight.rivals, len(sight.rivals)), key=lambda each: each.stats[item]).id
    amount = Decimal(max(1, sight.faction.base[item] // 3))
    yield "Sell to", {"item": item, "amount": amount, "price": _TRADE_PRICE, "other": customer}
    if luck.random() < 0.25:
        yield "Swindle", {"other": customer}


def buyer_of(item: str) -> Strategy:
    def buyer(sight: Sight, luck: Random) -> Iterator[Line]:
        yield _buy(item, min(8, 2 + int(sight.faction.cash // 25)))

    buyer.__doc__ = f"Buys a few points of {item} every week."
    return buyer


def strategy_named(name: str) -> Strategy:
    """One of those that forms/roster.py lists."""
    plain = {
        "hoarder": hoarder,
        "steady buyer": steady_buyer,
        "industrialist": industrialist,
        "warlord": warlord,
        "trader": trader,
    }
    return plain.get(name) or buyer_of(name.removesuffix(" buyer"))


def strategies_for(rules: HouseRules, catalogue: Catalogue) -> dict[str, Strategy]:
    """Those that the simulator compares. Where actions roll stats that are for sale, it has a buyer of each."""
    rolled = [
        item for item in rules.market if item not in HIRED and any(each.stat == item for each in catalogue.actions)
    ]
    buyers = [f"{item} buyer" for item in rolled] or ["steady buyer"]
    return {name: strategy_named(name) for name in ("hoarder", *buyers, "industrialist", "warlord", "trader")}


def offers_taken(own: Sequence[Order], offers: Iterable[Order]) -> list[Line]:
    """A faction takes one offer a week, of a stat that it is buying anyway, at no more than a trader's price."""
    wanted = {order.item for order in own if order.kind == "Buy"} - set(HIRED)
    fair = (each for each in offers if each.item in wanted and each.price is not None and each.price <= _TRADE_PRICE)
    offer = next((each for each in fair if each.amount <= _MOST_ACCEPTED), None)
    if not offer or any(order.kind == "Buy from" for order in own):
        return []
    return [("Buy from", {"item": offer.item, "amount": offer.amount, "price": offer.price, "other": offer.faction})]


def coin_for(brief: Brief) -> int:
    """Its best, unless it could be lost."""
    return min(brief.purse) if brief.terms.risking else max(brief.purse)


class Players:
    """All but a hoarder play the actions that are worth their cost."""

    def __init__(self, rules: HouseRules, catalogue: Catalogue) -> None:
        self.rules, self.strategies, self.judge = rules, strategies_for(rules, catalogue), Judge(rules, catalogue)

    def orders_of(self, sight: Sight, name: str, luck: Random) -> list[Order]:
        lines = list((self.strategies.get(name) or strategy_named(name))(sight, luck))
        if self.judge.actions and name != "hoarder":
            lines += self._actions(sight, lines, luck)
        return [Order(kind, sight.faction.id, place, **terms) for place, (kind, terms) in enumerate(lines)]

    def write_orders(self, state: State, playing: dict[str, str], luck: Random) -> list[Order]:
        """Everyone's lines for the coming week, with their answers to offers. `playing` has each one's strategy."""
        seen = sights(self.rules, state, list(playing))
        orders = {each.faction.id: self.orders_of(each, playing[each.faction.id], luck) for each in seen}
        sales = [order for own in orders.values() for order in own if order.kind == "Sell to"]
        for id, own in orders.items() if sales else ():
            answers = offers_taken(own, (each for each in sales if each.other == id))
            own += [Order(kind, id, len(own), **terms) for kind, terms in answers]
        return [order for own in orders.values() for order in own]

    def _actions(self, sight: Sight, own: list[Line], luck: Random) -> list[Line]:
        """It keeps back its wages, and half of the list price of what it is buying, since a purchase may fail."""
        faction, week, market = sight.faction, sight.week, self.rules.market
        buying = sum(terms["amount"] * market[terms["item"]].base_cost for kind, terms in own if kind == "Buy")
        income = faction.in_force("Commerce", week) * self.rules.income + faction.investment_return
        means = faction.balance + income - wages_due(faction, week) - min(Decimal(buying) / 2, income / 2)
        marks = luck.sample(sight.rivals, min(2, len(sight.rivals)))
        return self.judge.choose(faction, marks, week, max(means, Decimal(0)))
