"""What a faction can already see would stop one of its lines. Nothing here draws on another's secrets, or on dice."""

from collections.abc import Callable, Iterator
from copy import copy
from decimal import Decimal

from processor.campaign.open_week import OpenWeek
from processor.reports.filters import money as shown
from processor.rules.champions import HIRES, employers
from processor.rules.hires import wages_due
from processor.rules.inputs import Order
from processor.rules.money import ZERO, money
from processor.rules.names import fold
from processor.rules.offers import ANSWERS, asking
from processor.rules.pricing import diminishing_returns, discount_at, going_rate

_ANSWERS_TO_A_RIOT = ("Wait", "Negotiate riot", "Break strike")
_ONCE_FOR_EACH = ("Sell to", "Swindle", "Petition", "Trade war")
_AT_PRESENT = "You have {} at present, so this does nothing unless that changes."


def obstacles(week: OpenWeek, id: str, orders: list[Order]) -> Iterator[tuple[Order, str]]:
    """`orders` are the faction's own, as far as they have passed."""
    if orders and week.rules.commerce:
        view = _OwnView(week, id, orders)
        for order in orders:
            if obstacle := view.obstacle(order):
                yield order, obstacle


class _OwnView:
    def __init__(self, week: OpenWeek, id: str, orders: list[Order]) -> None:
        self.week, self.rules, self.orders, self.state = week, week.rules, orders, week.opening_state
        self.actions = {action.name: action for action in week.directory.catalogue.actions}
        self.faction = copy(self.state.factions[id])
        self.short_of_cash: dict[Order, Decimal] = {}
        self._settle_accounts()

    def _settle_accounts(self) -> None:
        """Steps 2 to 4, with every loan made and repaid in full, and no luck either way."""
        faction, number = self.faction, self.week.number
        self._gain(faction.investment_return + money(faction.in_force("Commerce", number), self.rules.income))
        self._gain(sum((order.amount for order in self._of("Borrow")), ZERO))
        self._pay_from_cash("Lend")
        due = [loan for loan in self.state.loans if loan.due <= number]
        self._gain(sum((loan.owed for loan in due if loan.lender == faction.id), ZERO))
        self._gain(-min(faction.exposure, sum((loan.owed for loan in due if loan.borrower == faction.id), ZERO)))
        self._pay_from_cash("Give")
        self._gain(-min(faction.credit, wages_due(faction, number)))

    def _gain(self, amount: Decimal) -> None:
        self.faction.balance += amount
        self.faction.test_debt_limit()

    def _pay_from_cash(self, kind: str) -> None:
        for order in self._of(kind):
            if order.amount > self.faction.cash:
                self.short_of_cash[order] = self.faction.cash
            else:
                self._gain(-order.amount)

    def _of(self, *kinds: str) -> list[Order]:
        return [order for order in self.orders if order.kind in kinds]

    def obstacle(self, order: Order) -> str:
        tests: tuple[Callable[[Order], str], ...] = (self._second_line, self._deal, self._target, self._price)
        return next((found for test in tests if (found := test(order))), "")

    def _second_line(self, order: Order) -> str:
        if (action := self.actions.get(order.kind)) and self._of(order.kind).index(order) >= action.limit:
            return f"This is past the Limit for {action.name}, which is {action.limit} a week."
        if order.kind in _ONCE_FOR_EACH and any(
            each.other == order.other and each.line < order.line for each in self._of(order.kind)
        ):
            return f"Only your first {order.kind} line for {self.week.names[order.other]} is considered."
        for kinds, what in ((_ANSWERS_TO_A_RIOT, "answer to a riot"), (("Fight mutineers",), "Fight mutineers line")):
            if order.kind in kinds and order is not self._of(*kinds)[0]:
                return f"Only your first {what} counts."
        return ""

    def _deal(self, order: Order) -> str:
        last = self.week.masthead.last_week
        if order.kind in (*ANSWERS, "Give") and self.state.at_war(order.faction, order.other):
            return f"You are at war with {self.week.names[order.other]}, which stops this."
        if order in self.short_of_cash:
            cash = shown(self.short_of_cash[order])
            return f"It is paid in full or not at all, and as things stand you will have {cash} in cash."
        if order.kind == "Lend" and last and self.week.number + order.weeks > last:
            return f"The game ends with week {last}, before this loan would be repaid."
        if order.kind == "Swindle" and all(each.other != order.other for each in self._of("Sell to", "Buy from")):
            return f"A swindle needs a trade with {self.week.names[order.other]} this week, and you have none."
        if order.kind == "Sell to":
            bought = sum(each.points for each in self._of("Buy", "Buy from") if each.item == order.item)
            if not self.faction.base[order.item] // self.rules.trades.stat_divisor + bought:
                return _AT_PRESENT.format(f"no {order.item} to spare")
        return ""

    def _target(self, order: Order) -> str:
        faction, number = self.faction, self.week.number
        disputes = [each for each in self.state.disputes if (each.by, each.against) == (order.faction, order.other)]
        lacking = {
            **dict.fromkeys(_ANSWERS_TO_A_RIOT, "" if faction.riot else "no riot to answer"),
            "Fight mutineers": "" if faction.mutineers else "no mutineers to fight",
            "Petition": "" if disputes else "no dispute against them",
        }.get(order.kind, "")
        if order.kind == "Dismiss" and not (faction.workers if order.item == "Production" else faction.mercenaries):
            lacking = "nobody of that kind to dismiss"
        if order.kind in ("Break strike", "Fight mutineers") and not faction.in_force("Strength", number):
            lacking = lacking or "no Strength to commit"
        if order.kind in HIRES and faction.champion(number + 1):
            return "You already have a hired champion for next week."
        if order.kind in HIRES and fold(order.item) in employers(self.state, number + 1):
            return f"{order.item} is already hired for next week."
        if _item(order) == "Military" and not self.week.outlook.pool and not self._of("Dismiss"):
            return "The mercenary pool is empty at present, so this does nothing unless that changes."
        return _AT_PRESENT.format(lacking) if lacking else ""

    def _price(self, order: Order) -> str:
        if (least := self._least_cost(order)) is None:
            return ""
        if self.faction.frozen:
            return "As things stand you will be frozen by debt, which stops this."
        if order.kind != "Buy from" and order.price is not None and order.price < least:
            return f"Even with your best roll it costs {shown(least)}, which is above your Price."
        if least > self.faction.credit:
            credit = shown(self.faction.credit)
            return f"It costs at least {shown(least)}, and as things stand your credit will be {credit}."
        return ""

    def _least_cost(self, order: Order) -> Decimal | None:
        """Of the first point or of the whole thing, after the best roll. None if the order buys nothing."""
        rules, champions = self.rules, self.rules.champions
        if item := _item(order):
            dismissed = sum(each.points for each in self._of("Dismiss") if each.item == item)
            level = self.faction.level(item, self.week.number + 1) - dismissed
            rate = going_rate(rules, self.state, self.week.number, item, order.faction)
            return money(rate, diminishing_returns(rules, level + 1), self._best_share(rules.market[item].difficulty))
        if order.kind in HIRES:
            cost = champions.matches_cost if HIRES[order.kind] == "matches" else champions.tournament_cost
            return money(cost, self._best_share(champions.hire_difficulty))
        if order.kind in self.actions:
            return self.actions[order.kind].cost or None
        if order.kind == "Bribe":
            return money(champions.bribe_cost, self._best_share(champions.bribe_difficulty))
        if order.kind == "Buy from":
            return money(asking(order), self._best_share(1))
        return rules.trade_war.cost if order.kind == "Trade war" else None

    def _best_share(self, difficulty: int) -> Decimal:
        """How much of a price is left after the best discount that the faction can roll."""
        margin = self.rules.check_die + self.faction.in_force("Commerce", self.week.number) - difficulty
        return 1 - discount_at(self.rules, margin)


def _item(order: Order) -> str:
    """What it buys on the market, or blank."""
    if order.kind == "Outbid":
        return "Military"
    return order.item if order.kind == "Buy" else ""
