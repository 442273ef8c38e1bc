"""Workers and mercenaries: wages, payroll and dismissal."""

from decimal import Decimal

from processor.rules.context import Week
from processor.rules.events import Event
from processor.rules.money import ZERO, money
from processor.rules.state import Faction, Hire


class Unpaid(Event, frozen=True):
    item: str
    count: int


class Dismissed(Event, frozen=True):
    item: str
    count: int
    wages: Decimal


def take_on(week: Week, faction: Faction, item: str, price: Decimal, extra_weeks: int) -> None:
    """A worker's price is its wage and covers next week. A mercenary's wage is a share of its price."""
    if item == "Production":
        faction.workers += (Hire(price, week.next + extra_weeks),)
    else:
        wage = money(price / week.rules.mercenaries.wage_divisor)
        faction.mercenaries += (Hire(wage, week.number + extra_weeks),)


def wages_due(faction: Faction, week: int) -> Decimal:
    return sum((hire.wage for hire in faction.mercenaries + faction.workers if hire.covered < week), ZERO)


def run_payroll(week: Week) -> None:
    """Mercenaries, then workers, cheapest first. Whoever cannot be paid in full leaves."""
    for faction in week.factions:
        if faction.mercenaries:
            faction.mercenaries = _pay(week, faction, "Military", faction.mercenaries)
        if faction.workers:
            faction.workers = _pay(week, faction, "Production", faction.workers)


def payable(hires: tuple[Hire, ...], credit: Decimal, week: int) -> tuple[Decimal, list[Hire]]:
    """The wage bill that can be met, and the hires who therefore stay."""
    bill, staying = ZERO, []
    for hire in sorted(hires, key=lambda hire: hire.wage):
        if hire.covered >= week:
            staying.append(hire)
        elif bill + hire.wage <= credit:
            bill += hire.wage
            staying.append(hire)
    return bill, staying


def _pay(week: Week, faction: Faction, item: str, hires: tuple[Hire, ...]) -> tuple[Hire, ...]:
    bill, staying = payable(hires, faction.credit, week.number)
    week.pay(faction, bill, "wages", item)
    if len(staying) < len(hires):
        week.tell(Unpaid(item, len(hires) - len(staying)), faction.id)
    return tuple(staying)


def let_go(faction: Faction, item: str, count: int) -> tuple[Hire, ...]:
    """Remove and return the dearest hires and, among equal wages, those covered for the shortest time."""
    hires = faction.workers if item == "Production" else faction.mercenaries
    ranked = tuple(sorted(hires, key=lambda hire: (-hire.wage, hire.covered)))
    if item == "Production":
        faction.workers = ranked[count:]
    else:
        faction.mercenaries = ranked[count:]
    return ranked[:count]


def dismiss(week: Week) -> None:
    for faction, order in week.orders("Dismiss"):
        if gone := let_go(faction, order.item, order.points):
            week.answer(order, Dismissed(order.item, len(gone), sum((hire.wage for hire in gone), ZERO)))
        else:
            week.refuse(order, "nobody to dismiss")
