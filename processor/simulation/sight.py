"""All that a strategy is given: its own faction, and what anyone may see of the others."""

from decimal import Decimal

from msgspec import Struct

from processor.rules.house_rules import HouseRules
from processor.rules.state import Faction, State


class Rival(Struct, frozen=True):
    id: str
    stats: dict[str, int]  # in force
    cash: Decimal | None  # None unless treasuries are public


class Sight(Struct):
    week: int
    faction: Faction
    rivals: list[Rival]


def sights(rules: HouseRules, state: State, ids: list[str]) -> list[Sight]:
    """As the week after `state` opens."""
    week = state.week + 1
    everyone = [
        Rival(each.id, each.stats(week), each.cash if rules.public_treasuries else None)
        for each in state.factions.values()
        if each.active
    ]
    return [Sight(week, state.factions[id], [each for each in everyone if each.id != id]) for id in ids]
