"""Offers between factions: a line, and the other side's line that answers it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from processor.rules.context import Week
from processor.rules.events import Event
from processor.rules.inputs import Order

ANSWERS = {"Lend": "Borrow", "Borrow": "Lend", "Sell to": "Buy from", "Buy from": "Sell to"}


class Offer(Event, frozen=True):
    """An offer as the faction that it names is shown it."""

    faction: str
    order: str
    answer: str
    item: str
    amount: Decimal
    price: Decimal
    weeks: int


def asking(order: Order) -> Decimal:
    """The Price of an offer. On a loan, blank means the Amount."""
    return order.amount if order.price is None else order.price


def as_offer(order: Order) -> Offer:
    return Offer(order.faction, order.kind, ANSWERS[order.kind], order.item, order.amount, asking(order), order.weeks)


def pair(offers: Iterable[Order], answers: Iterable[Order]) -> tuple[list[tuple[Order, Order]], list[Order]]:
    """Match each offer with the first unused answer that fits. Returns the pairs, and the lines left over."""
    waiting: dict[tuple[object, ...], list[Order]] = defaultdict(list)
    for line in answers:
        waiting[line.other, line.faction, line.item, line.amount, asking(line), line.weeks].append(line)
    pairs, alone = [], []
    for line in offers:
        if fits := waiting.get((line.faction, line.other, line.item, line.amount, asking(line), line.weeks)):
            pairs.append((line, fits.pop(0)))
        else:
            alone.append(line)
    return pairs, alone + [line for lines in waiting.values() for line in lines]


def first_to_each(orders: Iterable[Order]) -> tuple[list[Order], list[Order]]:
    """Split lines into each faction's first towards another, and the repeats."""
    firsts: dict[tuple[str, str], Order] = {}
    repeats = []
    for order in orders:
        if (order.faction, order.other) in firsts:
            repeats.append(order)
        else:
            firsts[order.faction, order.other] = order
    return list(firsts.values()), repeats


def once_each(week: Week, kind: str) -> list[Order]:
    """Lines of a kind that counts once for each other faction. Repeats are refused."""
    firsts, repeats = first_to_each(order for _, order in week.orders(kind))
    for order in repeats:
        week.refuse(order, "second line")
    return firsts


def agreed(week: Week, offers: list[Order], answered_by: str) -> Iterator[tuple[Order, Order]]:
    """The deals to be made. A match is a Wealth action for both sides, even if a war then stops it."""
    pairs, alone = pair(offers, (order for _, order in week.orders(answered_by)))
    for order in alone:
        week.refuse(order, "no match")
        week.tell(as_offer(order), order.other)
    for offer, answer in pairs:
        week.spenders.update((offer.faction, answer.faction))
        if week.state.at_war(offer.faction, answer.faction):
            week.refuse(offer, "war")
            week.refuse(answer, "war")
        else:
            yield offer, answer
