"""What both an entry and an action's effect can do to a faction. Each returns how much really changed."""

from decimal import Decimal

from processor.rules.battles import take_losses
from processor.rules.context import Week
from processor.rules.names import fold
from processor.rules.state import Boost, Faction


def change_wealth(week: Week, faction: Faction, amount: Decimal, what: str, detail: str = "") -> Decimal:
    if amount < 0:
        return -week.force_loss(faction, -amount, what, detail)
    week.gain(faction, amount, what, detail)
    return amount


def steal(week: Week, victim: Faction, amount: Decimal, thief: Faction | None) -> Decimal:
    """Neither ledger names the other side."""
    taken = week.seize(victim, max(amount, Decimal(0)), "theft")
    if thief:
        week.gain(thief, taken, "theft")
    return taken


def boost(faction: Faction, stat: str, points: int, first: int, weeks: int) -> int:
    faction.boosts += (Boost(stat, points, first, first + weeks - 1),)
    return points


def change_casualties(week: Week, faction: Faction, change: int) -> int:
    if change >= 0:
        return take_losses(week, faction, change)
    change = max(change, -faction.casualties)
    faction.casualties += change
    return change


def change_lost_production(faction: Faction, change: int) -> int:
    change = max(change, -faction.lost_production)
    faction.lost_production += change
    return change


def move_track(faction: Faction, track: str, change: int) -> int:
    key = fold(track)
    before = faction.tracks.get(key, 0)
    after = max(0, before + change)
    faction.tracks = {**faction.tracks, key: after}
    return after - before
