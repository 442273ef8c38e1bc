"""All that a strategy is given: its own faction, and what anyone may see of the others."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from random import Random

from msgspec import Struct

from processor.rules.actions import Attempted
from processor.rules.catalogue import Catalogue
from processor.rules.events import Fact
from processor.rules.house_rules import HouseRules
from processor.rules.market import Shopped
from processor.rules.state import Faction, State


class Rival(Struct, frozen=True):
    id: str
    stats: dict[str, int]  # in force
    cash: Decimal | None  # None unless treasuries are public
    score: int  # 0 if that is secret
    was_idle: bool  # it was seen to spend nothing last week


class Sight(Struct):
    week: int
    weeks_left: int | None  # after this one
    faction: Faction
    own: Rival  # as the others see it
    rivals: list[Rival]
    attempts: list[Attempted]  # last week's, against it
    friend: str = ""  # its partner in a sharp play

    def shuffled_rivals(self, luck: Random) -> list[Rival]:
        """So that luck, and not their order, chooses among equals."""
        return luck.sample(self.rivals, len(self.rivals))


def sights(
    rules: HouseRules,
    catalogue: Catalogue,
    state: State,
    facts: Iterable[Fact],
    ids: Iterable[str],
    last_week: int | None,
) -> list[Sight]:
    """As the week after `state` opens. `facts` are last week's."""
    week, busy, attempts = state.week + 1, set[str](), defaultdict[str, list[Attempted]](list)
    for event in [fact.event for fact in facts if fact.public]:
        if isinstance(event, Attempted):
            busy.add(event.faction)
            attempts[event.other].append(event)
        elif isinstance(event, Shopped):
            busy.add(event.faction)
    score = catalogue.public_score(rules)
    everyone = {
        each.id: Rival(
            each.id,
            each.stats(week),
            each.cash if rules.public_treasuries else None,
            each.track(score),
            was_idle=bool(busy) and each.id not in busy,
        )
        for each in state.factions.values()
        if each.active
    }
    left = last_week - week if last_week else None
    return [
        Sight(
            week,
            left,
            state.factions[id],
            everyone[id],
            [each for each in everyone.values() if each.id != id],
            attempts[id],
        )
        for id in ids
    ]
