"""Battles against rioters and mutineers."""

from msgspec import Struct

from processor.rules.context import Week
from processor.rules.hires import let_go
from processor.rules.state import Faction


class Battle(Struct, frozen=True):
    units: int
    enemies: int
    rounds: list[tuple[int, int]]  # the faction's total, and the enemy's
    won: bool
    lost: int
    killed: int


def fight(week: Week, faction: Faction, name: str, commit: int, enemies: int) -> Battle | None:
    """Fight with `commit` Strength, or all of it if 0. With no Strength there is no battle."""
    rules = week.rules.battles
    strength = faction.in_force("Strength", week.number)
    units = min(commit or strength, strength)
    if not units:
        return None
    standing, killed, won, rounds = units, 0, False, []
    for number in range(1, rules.rounds + 1):
        own = week.roll(faction.id, f"{name} round {number} own", rules.die, standing)
        enemy = week.roll(faction.id, f"{name} round {number} enemy", rules.die, enemies)
        week.show(own, enemy)
        rounds.append((own.result, enemy.result))
        fallen = abs(own.result - enemy.result) // rules.gap_per_loss
        if won := own.result > enemy.result:
            killed = min(fallen, enemies)
            break
        standing -= min(fallen, standing)
        if not standing:
            break
    take_losses(week, faction, units - standing)
    return Battle(units, enemies, rounds, won, units - standing, killed)


def take_losses(week: Week, faction: Faction, losses: int) -> int:
    """Regulars fall first, then mercenaries. Returns how many fell."""
    regulars = min(losses, max(0, faction.regulars(week.number)))
    faction.casualties += regulars
    dead = len(let_go(faction, "Military", losses - regulars))
    week.state.dead += dead
    return regulars + dead
