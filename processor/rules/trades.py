"""Trades between factions, swindles and petitions."""

from collections import Counter
from decimal import Decimal

from msgspec.structs import replace

from processor.rules.context import Week
from processor.rules.dice import Check
from processor.rules.events import Event, Outcome
from processor.rules.inputs import Order
from processor.rules.money import money
from processor.rules.offers import agreed, asking, once_each
from processor.rules.pricing import discount
from processor.rules.state import Boost, Dispute


class TradeMade(Event, frozen=True):
    faction: str  # the seller
    other: str
    item: str
    check: Check
    discount: Decimal
    points: int
    price: Decimal
    stop: str  # as this side may know it

    @property
    def outcome(self) -> Outcome:
        if not self.points:
            return "nothing"
        return "partly" if self.stop else "done"


class Traded(Event, frozen=True):
    faction: str
    other: str
    item: str
    points: int


class Swindled(Event, frozen=True):
    faction: str
    other: str
    check: Check
    lost: Decimal
    gained: Decimal

    @property
    def outcome(self) -> Outcome:
        return "done" if self.check.margin > 0 else "failed"


class Petitioned(Event, frozen=True):
    faction: str
    other: str
    causes: list[str]


def trade_and_swindle(week: Week) -> None:
    received: Counter[tuple[str, str]] = Counter()  # points gained by trade, less those sold
    partners = set()
    for sale, purchase in agreed(week, once_each(week, "Sell to"), "Buy from"):
        if week[purchase.faction].frozen:
            week.refuse(purchase, "frozen")
            week.refuse(sale, "other side")
        elif _trade(week, sale, purchase, received):
            partners.add(frozenset((sale.faction, sale.other)))
    for order in once_each(week, "Swindle"):
        if frozenset((order.faction, order.other)) in partners:
            _swindle(week, order)
        else:
            week.refuse(order, "no trade")


def _trade(week: Week, sale: Order, purchase: Order, received: Counter[tuple[str, str]]) -> int:
    """As many points change hands as the Amount, the seller's limit and the buyer's credit allow."""
    seller, buyer, item = week[sale.faction], week[purchase.faction], sale.item
    check = week.contest(seller, f"sell to {buyer.id}", buyer, f"buy from {seller.id}")
    off = discount(week.rules, check)
    price = money(asking(sale), 1 - off)
    spare = seller.base[item] // week.rules.trades.stat_divisor
    spare += week.bought[seller.id, item] + received[seller.id, item]
    spare = max(0, min(spare, seller.in_force("Strength" if item == "Military" else item, week.next)))
    affordable = int(buyer.credit // price) if price else sale.points
    points = min(sale.points, spare, affordable)
    for order, own_limit, why in ((sale, spare, "spare"), (purchase, affordable, "credit")):
        stop = ""
        if points != sale.points:  # neither side learns the other's limit
            stop = why if points == own_limit else "other side"
        week.answer(order, TradeMade(seller.id, buyer.id, item, check, off, points, price, stop))
    if points:
        week.transfer(buyer, seller, price * points, "trade", item)
        for faction, change in ((seller, -points), (buyer, points)):
            faction.boosts += (Boost(item, change, week.next, week.next),)
            received[faction.id, item] += change
        week.announce(Traded(seller.id, buyer.id, item, points))
    return points


def _swindle(week: Week, order: Order) -> None:
    """Win or lose, the target gains a dispute."""
    swindler, target, rules = week[order.faction], week[order.other], week.rules.trades
    check = week.contest(target, f"guard against {swindler.id}", swindler, f"swindle {target.id}")
    lost = week.seize(target, money(max(0, check.margin), rules.swindle_loss), "swindle", other=swindler.id)
    gained = money(lost, rules.swindle_share)
    week.gain(swindler, gained, "swindle", other=target.id)
    week.state.disputes += (Dispute(target.id, swindler.id, "swindle", week.number),)
    swindled = Swindled(swindler.id, target.id, check, lost, gained)
    week.answer(order, swindled)
    week.tell(swindled, target.id)


def petition(week: Week) -> None:
    """All the disputes that a faction holds against another become public, for the GM to judge."""
    for order in once_each(week, "Petition"):
        disputes = week.state.disputes
        held = [each for each in disputes if (each.by, each.against) == (order.faction, order.other)]
        if not held:
            week.refuse(order, "no dispute")
            continue
        week.state.disputes = tuple(replace(each, public=True) if each in held else each for each in disputes)
        petitioned = Petitioned(order.faction, order.other, [each.cause for each in held])
        week.answer(order, petitioned)
        week.announce(petitioned)
