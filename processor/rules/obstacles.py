"""What a faction can already see would stop one of its lines. Nothing here draws on another's secrets, or on dice."""

from collections.abc import Iterator
from copy import copy
from decimal import Decimal
from typing import NamedTuple

from processor.rules.catalogue import Catalogue
from processor.rules.champions import HIRES, cost_of_a_hire, employers
from processor.rules.hires import payable
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Order
from processor.rules.money import ZERO, money
from processor.rules.names import fold
from processor.rules.offers import ANSWERS, asking
from processor.rules.pricing import diminishing_returns, discount_at, going_rate
from processor.rules.riots import ANSWERS_TO_A_RIOT
from processor.rules.state import State

_ONCE_FOR_EACH = ("Sell to", "Swindle", "Petition", "Trade war")
FOR_NEXT_WEEK = ("Buy", "Outbid", "Buy from", "Sell to", *HIRES)


class Obstacle(NamedTuple):
    kind: str
    figure: Decimal | int = 0  # the one that it turns on, if any
    credit: Decimal = ZERO


def obstacles(
    rules: HouseRules, catalogue: Catalogue, state: State, last_week: int | None, orders: list[Order]
) -> Iterator[tuple[Order, Obstacle]]:
    """`state` is as the week opens, and `orders` are one faction's, as far as they have passed."""
    if orders and rules.commerce:
        view = _OwnView(rules, catalogue, state, last_week, orders)
        for order in orders:
            if obstacle := view.obstacle(order):
                yield order, obstacle


def past_the_finale(kind: str, weeks: int, week: int, last_week: int | None) -> Obstacle | None:
    if last_week and kind in ("Lend", "Borrow") and week + weeks > last_week:
        return Obstacle("after_the_finale", last_week)
    if week == last_week and kind in FOR_NEXT_WEEK:
        return Obstacle("for_next_week", week)
    return None


class _OwnView:
    def __init__(
        self, rules: HouseRules, catalogue: Catalogue, state: State, last_week: int | None, orders: list[Order]
    ) -> None:
        self.rules, self.state, self.week, self.last_week, self.orders = rules, state, state.week + 1, last_week, orders
        self.actions = {action.name: action for action in catalogue.actions}
        self.faction = copy(state.factions[orders[0].faction])
        self.short_of_cash: dict[Order, Decimal] = {}
        self._settle_accounts()

    def _settle_accounts(self) -> None:
        """Steps 2 to 4, with every loan made and repaid in full, and no luck either way."""
        faction, number = self.faction, self.week
        self._gain(faction.investment_return + money(faction.in_force("Commerce", number), self.rules.income))
        self._gain(sum((order.amount for order in self._of("Borrow")), ZERO))
        self._pay_from_cash("Lend")
        due = [loan for loan in self.state.loans if loan.due <= number]
        self._gain(sum((loan.owed for loan in due if loan.lender == faction.id), ZERO))
        self._gain(-min(faction.exposure, sum((loan.owed for loan in due if loan.borrower == faction.id), ZERO)))
        self._pay_from_cash("Give")
        for hires in (faction.mercenaries, faction.workers):
            self._gain(-payable(hires, faction.credit, number)[0])

    def _gain(self, amount: Decimal) -> None:
        self.faction.balance += amount
        self.faction.test_debt_limit()

    def _pay_from_cash(self, kind: str) -> None:
        for order in (each for each in self._of(kind) if not self.state.at_war(each.faction, each.other)):
            if order.amount > self.faction.cash:
                self.short_of_cash[order] = self.faction.cash
            else:
                self._gain(-order.amount)

    def _of(self, *kinds: str) -> list[Order]:
        return [order for order in self.orders if order.kind in kinds]

    def obstacle(self, order: Order) -> Obstacle | None:
        found = self._second_line(order) or self._deal(order) or self._target(order) or self._price(order)
        return found or past_the_finale(order.kind, order.weeks, self.week, self.last_week)

    def _second_line(self, order: Order) -> Obstacle | None:
        if (action := self.actions.get(order.kind)) and self._of(order.kind).index(order) >= action.limit:
            return Obstacle("past_the_limit", action.limit)
        if order.kind in _ONCE_FOR_EACH and any(
            each.other == order.other and each.line < order.line for each in self._of(order.kind)
        ):
            return Obstacle("second_line")
        if order.kind in ANSWERS_TO_A_RIOT and order is not self._of(*ANSWERS_TO_A_RIOT)[0]:
            return Obstacle("second_answer")
        if order.kind == "Fight mutineers" and order is not self._of(order.kind)[0]:
            return Obstacle("second_fight")
        return None

    def _deal(self, order: Order) -> Obstacle | None:
        if order.kind in (*ANSWERS, "Give") and self.state.at_war(order.faction, order.other):
            return Obstacle("at_war")
        if order in self.short_of_cash:
            return Obstacle("short_of_cash", self.short_of_cash[order])
        if order.kind == "Swindle" and all(each.other != order.other for each in self._of("Sell to", "Buy from")):
            return Obstacle("no_trade")
        if order.kind == "Sell to":
            bought = sum(each.points for each in self._of("Buy", "Buy from") if each.item == order.item)
            if not self.faction.base[order.item] // self.rules.trades.stat_divisor + bought:
                return Obstacle("none_to_spare")
        return None

    def _target(self, order: Order) -> Obstacle | None:
        faction, kind = self.faction, order.kind
        if kind in ANSWERS_TO_A_RIOT and not faction.riot:
            return Obstacle("no_riot")
        if kind == "Fight mutineers" and not faction.mutineers:
            return Obstacle("no_mutineers")
        if kind in ("Break strike", "Fight mutineers") and not faction.in_force("Strength", self.week):
            return Obstacle("no_strength")
        if kind == "Petition" and all(
            (each.by, each.against) != (faction.id, order.other) for each in self.state.disputes
        ):
            return Obstacle("no_dispute")
        if kind == "Dismiss" and not (faction.workers if order.item == "Production" else faction.mercenaries):
            return Obstacle("nobody_to_dismiss")
        if kind in HIRES and faction.champion(self.week + 1):
            return Obstacle("has_champion")
        if kind in HIRES and fold(order.item) in employers(self.state, self.week + 1):
            return Obstacle("champion_taken")
        if _item(order) == "Military" and not self.state.pool(self.rules) and not self._of("Dismiss"):
            return Obstacle("empty_pool")
        return None

    def _price(self, order: Order) -> Obstacle | None:
        if (least := self._least_cost(order)) is None:
            return None
        if self.faction.frozen:
            return Obstacle("frozen")
        if order.kind != "Buy from" and order.price is not None and order.price < least:
            return Obstacle("above_the_price", least)
        return Obstacle("short_of_credit", least, self.faction.credit) if least > self.faction.credit else None

    def _least_cost(self, order: Order) -> Decimal | None:
        """Of the first point or of the whole thing, after the best roll. None if the order buys nothing."""
        rules, champions = self.rules, self.rules.champions
        if item := _item(order):
            dismissed = sum(each.points for each in self._of("Dismiss") if each.item == item)
            level = self.faction.level(item, self.week + 1) - dismissed
            rate = going_rate(rules, self.state, self.week, item, order.faction)
            return money(rate, diminishing_returns(rules, level + 1), self._best_share(rules.market[item].difficulty))
        if order.kind in HIRES:
            return money(cost_of_a_hire(rules, order), self._best_share(champions.hire_difficulty))
        if order.kind in self.actions:
            return self.actions[order.kind].cost or None
        if order.kind == "Bribe":
            return money(champions.bribe_cost, self._best_share(champions.bribe_difficulty))
        if order.kind == "Buy from":
            return money(asking(order), self._best_share(1))
        return rules.trade_war.cost if order.kind == "Trade war" else None

    def _best_share(self, difficulty: int) -> Decimal:
        """How much of a price is left after the best discount that the faction can roll."""
        margin = self.rules.check_die + self.faction.in_force("Commerce", self.week) - difficulty
        return 1 - discount_at(self.rules, margin)


def _item(order: Order) -> str:
    """What it buys on the market, or blank."""
    if order.kind == "Outbid":
        return "Military"
    return order.item if order.kind == "Buy" else ""
