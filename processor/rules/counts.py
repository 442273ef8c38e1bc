"""What an effect's For each can count, as the roll is made."""

from decimal import Decimal

from processor.rules.context import Week
from processor.rules.names import fold
from processor.rules.state import Dispute, Faction

_WORTH_OF_A_HIRE = {"matches": 1, "tournament": 3}  # in proportion to their default base costs


def count(week: Week, what: str, actor: Faction, target: Faction | None) -> Decimal | int:
    if not target or what == "Champion":
        return _champions(week, actor)
    if what == "Point of lead":
        return max(0, target.track(week.public_score) - actor.track(week.public_score))
    if what == "Wealth held":
        return target.cash
    return min(1, len(petitions(week, actor, target)))  # friends can make any number of disputes


def _champions(week: Week, faction: Faction) -> int:
    """How many champions serve a faction this week. A hired one counts by the event that it was hired for."""
    missing = {fold(secret.champion) for secret in week.state.secrets if secret.week < week.number <= secret.last}
    own = sum(each.faction == faction.id and fold(each.name) not in missing for each in week.inputs.cast.champions)
    hired = faction.engagement if faction.champion(week.number) else None
    return own + (_WORTH_OF_A_HIRE[hired.event] if hired else 0)


def petitions(week: Week, actor: Faction, target: Faction) -> list[Dispute]:
    return [each for each in week.state.disputes if each.public and (each.by, each.against) == (actor.id, target.id)]
