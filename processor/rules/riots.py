"""The labour check, and the three answers to a riot."""

from decimal import Decimal

from processor.rules.battles import Battle, fight
from processor.rules.context import Week
from processor.rules.dice import Check
from processor.rules.events import Event, Outcome
from processor.rules.inputs import Order
from processor.rules.money import money
from processor.rules.state import Faction

ANSWERS_TO_A_RIOT = ("Wait", "Negotiate riot", "Break strike")


class LabourCheck(Event, frozen=True):
    check: Check


class RiotBrokeOut(Event, frozen=True):
    faction: str
    size: int
    workers: int


class RiotWaited(Event, frozen=True):
    faction: str
    grew: int
    faded: int
    size: int


class BoughtOut(Event, frozen=True):
    check: Check
    bonus: int
    cost: Decimal


class RiotTalks(Event, frozen=True):
    faction: str
    calmed: int
    size: int

    @property
    def outcome(self) -> Outcome:
        if not self.calmed:
            return "failed"
        return "partly" if self.size else "done"


class StrikeFought(Event, frozen=True):
    faction: str
    battle: Battle

    @property
    def outcome(self) -> Outcome:
        return "done" if self.battle.won else "failed"


def face_workers(week: Week) -> None:
    for faction in week.factions:
        _answer_riot(week, faction)
        _check_labour(week, faction)


def _answer_riot(week: Week, faction: Faction) -> None:
    """The first answer counts. With none, the faction waits."""
    answers = week.lines(faction, *ANSWERS_TO_A_RIOT)
    for order in answers:
        if order.kind == "Negotiate riot" and order.amount:
            week.spenders.add(faction.id)
        if not faction.riot or order is not answers[0]:
            week.refuse(order, "second answer" if faction.riot else "no riot")
    if not faction.riot:
        return
    if not answers:
        week.tell(_wait(week, faction), faction.id)
    elif answers[0].kind == "Wait":
        week.answer(answers[0], _wait(week, faction))
    elif answers[0].kind == "Negotiate riot":
        _negotiate(week, faction, answers[0])
    else:
        _break_strike(week, faction, answers[0])


def _wait(week: Week, faction: Faction) -> RiotWaited:
    grows = week.roll(faction.id, "riot grows", week.rules.riots.grow_die)
    fades = week.roll(faction.id, "riot fades", week.rules.riots.fade_die)
    week.show(grows, fades)
    faction.riot = max(0, faction.riot + grows.result - fades.result)
    waited = RiotWaited(faction.id, grows.result, fades.result, faction.riot)
    week.announce(waited)
    return waited


def _negotiate(week: Week, faction: Faction, order: Order) -> None:
    rules = week.rules.riots
    bonus = min(order.points, int(faction.credit // rules.bonus_cost))
    cost = money(bonus, rules.bonus_cost)
    week.pay(faction, cost, "buy-out")
    check = week.check(faction, "riot talks", "Politics", rules.talks_difficulty + faction.riot, bonus)
    week.show(check.roll)
    calmed = min(max(0, check.margin), faction.riot)
    faction.riot -= calmed
    talks = RiotTalks(faction.id, calmed, faction.riot)
    week.answer(order, BoughtOut(check, bonus, cost))
    week.answer(order, talks)
    week.announce(talks)


def _break_strike(week: Week, faction: Faction, order: Order) -> None:
    rules = week.rules.riots
    rioters = (faction.riot + rules.size_per_unit - 1) // rules.size_per_unit  # in units, rounded up
    battle = fight(week, faction, "strike", order.points, rioters)
    if not battle:
        week.refuse(order, "no strength")
        week.answer(order, _wait(week, faction))
        return
    faction.lost_production += battle.killed * rules.production_per_unit
    if battle.won:
        faction.riot = 0
    week.answer(order, StrikeFought(faction.id, battle))
    week.announce(StrikeFought(faction.id, battle))


def _check_labour(week: Week, faction: Faction) -> None:
    """The more workers a faction hires, the likelier a riot among those they displace."""
    if not (workers := len(faction.workers)):
        return
    check = week.check(faction, "labour", "Commerce", week.rules.riots.labour_difficulty + workers)
    week.tell(LabourCheck(check), faction.id)
    if check.failed:
        faction.riot = max(faction.riot, week.rules.riots.size_per_worker * workers)
        faction.riot_broke_out = week.number
        week.show(check.roll)
        week.announce(RiotBrokeOut(faction.id, faction.riot, workers))
