"""What a point costs, and what a Negotiation allows."""

from decimal import Decimal

from msgspec import Struct

from processor.rules.dice import Check
from processor.rules.house_rules import HouseRules
from processor.rules.money import ONE, ZERO, money, product
from processor.rules.state import State

UNLIMITED = Decimal("Infinity")


def discount(rules: HouseRules, check: Check) -> Decimal:
    return discount_at(rules, check.margin)


def discount_at(rules: HouseRules, margin: int) -> Decimal:
    terms = rules.negotiation
    return min(max(0, margin) // terms.margin_step * terms.discount, terms.best_discount)


def extra_weeks(rules: HouseRules, check: Check) -> int:
    return rules.negotiation.critical_weeks if check.critical_success else 0


def going_rate(rules: HouseRules, state: State, week: int, item: str, faction: str = "") -> Decimal:
    """Base cost, demand and multipliers, not yet rounded. With no faction, what everyone pays."""
    weeks = rules.prices.demand_weeks
    lately = sum(points.get(item, 0) for points in state.purchases[-weeks:]) if weeks else 0
    markups = [
        markup.factor
        for markup in state.markups
        if markup.faction in ("", faction) and markup.item in ("", item) and markup.first <= week <= markup.last
    ]
    return product(rules.market[item].base_cost, 1 + rules.prices.demand * lately, *markups)


def diminishing_returns(rules: HouseRules, level: int) -> Decimal:
    passed, factor = -1, ONE
    for above, multiplier in rules.prices.diminishing_returns:
        if passed < above < level:
            passed, factor = above, multiplier
    return factor


def is_fruitless(check: Check) -> bool:
    return check.critical_failure or not (check.critical_success or check.margin > 0)


class Haggle(Struct):
    """One faction's dealings in one item this week, over all its lines."""

    rules: HouseRules
    check: Check
    rate: Decimal
    level: int  # where the stat would now stand next week
    discount: Decimal
    allowance: Decimal  # what is left of it
    price: Decimal = ZERO  # the list price of the next point
    tier: Decimal | None = None

    @classmethod
    def open(cls, rules: HouseRules, check: Check, rate: Decimal, level: int) -> "Haggle":
        allowance = UNLIMITED if check.critical_success else rules.negotiation.allowance * max(0, check.margin)
        haggle = cls(rules, check, rate, level, discount(rules, check), allowance)
        haggle._reprice()
        return haggle

    def obstacle(self, limit: Decimal | None, credit: Decimal) -> str:
        """Why the next point cannot be bought, or blank if it can."""
        if is_fruitless(self.check):
            return "margin"
        if limit is not None and self.price > limit:
            return "price"
        if self.price > self.allowance:
            return "allowance"
        return "credit" if self.price > credit else ""

    def count_point(self, paid: Decimal) -> None:
        self.allowance -= paid
        self.level += 1
        self._reprice()

    def _reprice(self) -> None:
        tier = diminishing_returns(self.rules, self.level + 1)
        if tier != self.tier:
            self.tier, self.price = tier, money(self.rate, tier, 1 - self.discount)
