"""Next week's prices and chances for one faction: the real pricing code, over every face of the die."""

from copy import copy
from decimal import Decimal

from msgspec import Struct

from processor.rules.context import Week
from processor.rules.dice import Check, Dice, Roll
from processor.rules.finance import earn
from processor.rules.hires import run_payroll, wages_due
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Inputs
from processor.rules.money import ZERO, money
from processor.rules.mutinies import suffer_looting
from processor.rules.pricing import Haggle, diminishing_returns, going_rate, is_fruitless
from processor.rules.state import Faction, State

QUOTED = (1, 3, 5)


class Quote(Struct, frozen=True):
    item: str
    difficulty: int
    prices: list[Decimal]  # of the next points, before any discount
    chances: dict[int, Decimal]  # percent, by points wanted


class Forecast(Struct, frozen=True):
    """How next week's market finds a faction that orders nothing else, and has no luck either way."""

    repayments: Decimal
    unpaid_loans: Decimal
    wages: Decimal
    unpaid_hires: int
    credit: Decimal
    frozen: bool
    quotes: list[Quote]


def forecast(rules: HouseRules, state: State, id: str, pool: int) -> Forecast:
    """Loans owed to the faction are left out: whether they will be paid is the borrower's secret."""
    before = state.factions[id]
    faction = copy(before)
    week = Week(rules, State(state.week + 1, {id: faction}), Inputs(Cast([])), Dice(b"", 0))
    faction.test_debt_limit()
    earn(week)
    loans = [loan for loan in state.loans if loan.borrower == id and state.factions[loan.lender].active]
    due = sum((loan.owed for loan in loans if loan.due <= week.number), ZERO)
    repaid = week.force_loss(faction, due, "repayment")
    run_payroll(week)
    deserters = len(before.mercenaries) - len(faction.mercenaries)
    unpaid = deserters + len(before.workers) - len(faction.workers)
    suffer_looting(week, faction)
    quotes = [_quote(rules, state, faction, item, pool + deserters) for item in rules.market]
    return Forecast(due, due - repaid, wages_due(before, week.number), unpaid, faction.credit, faction.frozen, quotes)


def _quote(rules: HouseRules, state: State, faction: Faction, item: str, pool: int) -> Quote:
    week, difficulty, faces = state.week + 1, rules.market[item].difficulty, rules.check_die
    rate, level = going_rate(rules, state, week, item, faction.id), faction.level(item, week + 1)
    most = 0 if faction.frozen else QUOTED[-1]
    if item == "Military":
        most = min(most, pool)
    commerce, outcomes = faction.in_force("Commerce", week), []
    for face in range(1, faces + 1):
        check = Check(Roll(faction.id, "", 1, faces, face), commerce, difficulty)
        if is_fruitless(check):
            continue
        haggle = Haggle.open(rules, check, rate, level)
        credit, points = faction.credit, 0
        while points < most and not haggle.obstacle(None, credit):
            credit -= haggle.price
            haggle.count_point(haggle.price)
            points += 1
        if points == most:  # and a higher face can do no worse
            outcomes += [most] * (faces - face + 1)
            break
        outcomes.append(points)
    prices = [money(rate, diminishing_returns(rules, level + point + 1)) for point in range(QUOTED[-1])]
    chances = {wanted: Decimal(100 * sum(got >= wanted for got in outcomes)) / faces for wanted in QUOTED}
    return Quote(item, difficulty, prices, chances)
