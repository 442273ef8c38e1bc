"""The loyalty check, looting, and fighting mutineers."""

from decimal import Decimal

from processor.rules.battles import Battle, fight
from processor.rules.context import Week
from processor.rules.dice import Check
from processor.rules.events import Event, Outcome
from processor.rules.money import money
from processor.rules.state import Faction


class LoyaltyCheck(Event, frozen=True):
    check: Check


class Mutiny(Event, frozen=True):
    faction: str
    size: int


class MutineersFought(Event, frozen=True):
    faction: str
    battle: Battle

    @property
    def outcome(self) -> Outcome:
        return "done" if self.battle.won else "failed"


class Looted(Event, frozen=True):
    faction: str
    mutineers: int
    called_for: Decimal


def face_mercenaries(week: Week) -> None:
    for faction in week.factions:
        _fight_mutineers(week, faction)
        _check_loyalty(week, faction)
        suffer_looting(week, faction)


def _fight_mutineers(week: Week, faction: Faction) -> None:
    """Those killed are dead for the arc. If the faction wins, the rest rejoin the pool."""
    for place, order in enumerate(week.lines(faction, "Fight mutineers")):
        if place or not faction.mutineers:
            week.refuse(order, "second answer" if place else "no mutineers")
        elif battle := fight(week, faction, "mutiny", order.points, faction.mutineers):
            week.state.dead += battle.killed
            if battle.won:
                faction.mutineers = 0
            week.answer(order, MutineersFought(faction.id, battle))
            week.announce(MutineersFought(faction.id, battle))
        else:
            week.refuse(order, "no strength")


def _check_loyalty(week: Week, faction: Faction) -> None:
    """A contingent that outnumbers the army's grip on it turns to looting."""
    if not (size := len(faction.mercenaries)):
        return
    check = week.check(faction, "loyalty", "Military", difficulty=size)
    week.tell(LoyaltyCheck(check), faction.id)
    if check.failed:
        faction.mutineers += size
        faction.mercenaries = ()
        week.show(check.roll)
        week.announce(Mutiny(faction.id, size))


def suffer_looting(week: Week, faction: Faction) -> None:
    if faction.mutineers:
        loot = money(faction.mutineers, week.rules.mercenaries.loot)
        week.seize(faction, loot, "loot")
        week.announce(Looted(faction.id, faction.mutineers, loot))
