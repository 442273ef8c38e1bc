"""The auction that settles a contested mercenary or champion."""

from decimal import Decimal

from msgspec import Struct

from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Order


class Bid(Struct, frozen=True):
    order: Order
    list_price: Decimal
    ceiling: Decimal

    @classmethod
    def of(cls, order: Order, list_price: Decimal, *means: Decimal) -> "Bid":
        """The ceiling is the least of the line's Price and its faction's means. No Price means the list price."""
        return cls(order, list_price, min(list_price if order.price is None else order.price, *means))

    @property
    def stands(self) -> bool:
        return self.ceiling >= self.list_price


def auction(rules: HouseRules, bids: list[Bid]) -> tuple[Order, Decimal]:
    """The winning line and what it pays. Ties go to the earlier bid."""
    winner, *losers = sorted(bids, key=lambda bid: -bid.ceiling)
    if not losers:
        return winner.order, winner.list_price
    over_the_next = losers[0].ceiling + rules.mercenaries.auction_step
    return winner.order, min(max(over_the_next, winner.list_price), winner.ceiling)
