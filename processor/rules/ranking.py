"""Who is ahead."""

from decimal import Decimal

from processor.rules.house_rules import HouseRules
from processor.rules.state import Faction


def standing(rules: HouseRules, faction: Faction, final: bool) -> tuple[int, Decimal]:
    """Higher is better. Wealth counts only at the end, or where nothing else does."""
    score = faction.track(rules.score) if rules.score else 0
    return score, faction.balance if final or not rules.score else Decimal(0)
