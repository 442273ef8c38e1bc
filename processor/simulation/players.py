"""Turning strategies into a week's orders and coins."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from random import Random

from processor.rules.catalogue import Catalogue
from processor.rules.hires import wages_due
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Order
from processor.rules.market import HIRED
from processor.rules.merchants.briefs import Terms
from processor.rules.obstacles import FOR_NEXT_WEEK
from processor.simulation.judgement import Intent, Judge, affordable
from processor.simulation.sight import Sight
from processor.simulation.strategies import TRADE_PRICE, Strategy

_MOST_ACCEPTED = 5  # points


class Players:
    def __init__(self, rules: HouseRules, catalogue: Catalogue) -> None:
        self.rules, self.judge = rules, Judge(rules, catalogue)

    def orders_of(self, sight: Sight, strategy: Strategy, luck: Random) -> list[Order]:
        lines = list(strategy.dealings(sight, luck))
        if sight.weeks_left == 0:
            lines = [line for line in lines if line[0] not in (*FOR_NEXT_WEEK, "Swindle")]
        if self.judge.actions:
            lines += affordable(strategy.aim(self.judge, sight, luck), self._means(sight, lines))
        return [Order(kind, sight.faction.id, place, **terms) for place, (kind, terms) in enumerate(lines)]

    def write_orders(self, sights: list[Sight], playing: Mapping[str, Strategy], luck: Random) -> list[Order]:
        """Everyone's lines for the coming week, with their answers to offers."""
        orders = {each.faction.id: self.orders_of(each, playing[each.faction.id], luck) for each in sights}
        sales = [order for own in orders.values() for order in own if order.kind == "Sell to"]
        for id in {each.other for each in sales} & orders.keys():
            answers = offers_taken(orders[id], (each for each in sales if each.other == id))
            orders[id] += [Order(kind, id, len(orders[id]), **terms) for kind, terms in answers]
        return [order for own in orders.values() for order in own]

    def _means(self, sight: Sight, own: list[Intent]) -> Decimal:
        """It keeps back its wages, and half of the list price of what it is buying, since a purchase may fail."""
        faction, market = sight.faction, self.rules.market
        buying = sum(terms["amount"] * market[terms["item"]].base_cost for kind, terms in own if kind == "Buy")
        income = sight.own.stats["Commerce"] * self.rules.income + faction.investment_return
        last_credit = faction.overdraft if sight.weeks_left == 0 else 0
        return (
            faction.balance + income + last_credit - wages_due(faction, sight.week) - min(Decimal(buying), income) / 2
        )


def offers_taken(own: Sequence[Order], offers: Iterable[Order]) -> list[Intent]:
    """A faction takes one offer a week, of a stat that it is buying anyway, at no more than a trader's price."""
    wanted = {order.item for order in own if order.kind == "Buy"} - set(HIRED)
    fair = (each for each in offers if each.item in wanted and each.price is not None and each.price <= TRADE_PRICE)
    offer = next((each for each in fair if each.amount <= _MOST_ACCEPTED), None)
    if not offer or any(order.kind == "Buy from" for order in own):
        return []
    return [("Buy from", {"item": offer.item, "amount": offer.amount, "price": offer.price, "other": offer.faction})]


def coin_for(rules: HouseRules, terms: Terms, purse: tuple[int, ...]) -> int:
    """Its best, unless that could be lost. Then it risks little for a small Prize, and no more than it needs."""
    if not terms.risking:
        return purse[-1]
    spare = [coin for coin in purse if coin <= 2 * terms.prize] or [purse[0]]
    if not terms.their_coin:
        return spare[-1]
    bonus = rules.merchants.trait_bonus if terms.trait else 0
    ahead = [coin for coin in spare if coin + bonus > terms.their_coin]
    level = [coin for coin in spare if coin + bonus == terms.their_coin]
    return (ahead or level or spare)[0]
