"""Each action's exact chance next week, and its worth. They rest only on what everyone may see."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from processor.rules.catalogue import POINT_LOST, Action, Catalogue, Effect
from processor.rules.house_rules import HouseRules
from processor.rules.money import ZERO
from processor.rules.state import Faction, State

_MOST_NAMED = 4


class Odds(Struct, frozen=True):
    action: str
    cost: Decimal
    targets: list[str]  # the first few of those who would resist it equally well, the best target first
    other_targets: int
    chance: Decimal  # percent
    worth: Decimal  # on average, against the first of them
    unit: str  # of its worth: the score, or else Wealth


class Average(NamedTuple):
    """What one effect comes to, over every way that the dice can fall."""

    effect: Effect
    size: float
    extra: float  # for each thing that it counts


def averages(rules: HouseRules, action: Action, edge: int) -> list[Average]:
    """`edge` is the actor's stat, less any of the target's that resists."""
    margins, found = action.margins(rules, edge, 0), []
    all_ways = sum(ways for _, ways in margins)
    for at, effect in enumerate(action.effects):
        applying = [(margin, ways) for margin, ways in margins if effect.applies(margin)]
        above = action.effects[:at] if effect.for_each == POINT_LOST else ()
        size = sum(ways * float(effect.size(margin, _lost(rules, above, margin))) for margin, ways in applying)
        extra = sum(ways for _, ways in applying) * float(effect.extra)
        found.append(Average(effect, size / all_ways, extra / all_ways))
    return found


def _lost(rules: HouseRules, effects: Iterable[Effect], margin: int) -> Decimal:
    """What these take from the actor's score, if it has that much."""
    own = (each for each in effects if (each.kind, each.item, each.on_target) == ("Track", rules.score, False))
    return max(ZERO, -sum((each.size(margin) for each in own if each.applies(margin)), ZERO))


class _Prospect(NamedTuple):
    chance: Decimal
    unit: str
    worth: float
    by_lead: float  # what each point of it adds
    by_petition: float


class Bookmaker:
    def __init__(self, rules: HouseRules, state: State, catalogue: Catalogue) -> None:
        self._rules, self._week, self._actions = rules, state.week + 1, {each.name: each for each in catalogue.actions}
        self._factions, self._score = state.factions, catalogue.public_score(rules)
        self._scoring = catalogue.scoring(rules)
        self._petitions = {(each.by, each.against) for each in state.disputes if each.public}
        self._terms = cache(self._work_out)
        self._rivals: dict[str, dict[int, list[Faction]]] = {}  # by stat and its value
        ranked = sorted(
            (each for each in state.factions.values() if each.active), key=lambda it: -it.track(self._score)
        )
        for stat in {action.resisted_by for action in catalogue.actions} - {""}:
            self._rivals[stat] = defaultdict(list)
            for faction in ranked:
                self._rivals[stat][faction.in_force(stat, self._week)].append(faction)

    def odds(self, id: str) -> list[Odds]:
        faction, found = self._factions[id], []
        for action in self._actions.values():
            own = faction.in_force(action.stat, self._week) if action.stat else 0
            if not action.resisted_by:
                found.append(self._odds(action, own, faction, []))
            for theirs, alike in sorted(self._rivals.get(action.resisted_by, {}).items()):
                if rivals := [each for each in alike if each is not faction]:
                    found.append(self._odds(action, own - theirs, faction, rivals))
        return found

    def _odds(self, action: Action, edge: int, faction: Faction, rivals: list[Faction]) -> Odds:
        terms = self._terms(action.name, edge)

        def worth_against(rival: Faction) -> float:
            lead = max(0, rival.track(self._score) - faction.track(self._score))
            return terms.worth + lead * terms.by_lead + terms.by_petition * ((faction.id, rival.id) in self._petitions)

        if self._petitions and terms.by_petition:
            rivals = sorted(rivals, key=worth_against, reverse=True)
        worth = Decimal(f"{worth_against(rivals[0]) if rivals else terms.worth:.1f}")
        names, others = [each.name for each in rivals[:_MOST_NAMED]], len(rivals[_MOST_NAMED:])
        return Odds(action.name, action.cost, names, others, terms.chance, worth, terms.unit)

    def _work_out(self, name: str, edge: int) -> _Prospect:
        action = self._actions[name]
        margins = action.margins(self._rules, edge, 0)
        chance = Decimal(100 * sum(ways for margin, ways in margins if margin >= 0)) / sum(ways for _, ways in margins)
        every = averages(self._rules, action, edge)
        own = [each for each in every if not each.effect.on_target]
        scored = [each for each in own if each.effect.kind == "Track" and each.effect.item in self._scoring]
        earned = [each for each in own if each.effect.kind == "Wealth"]
        earned += [each for each in every if each.effect.kind == "Theft" and each.effect.on_target]
        gains = scored or earned
        by_lead, by_petition = (
            sum(each.extra for each in gains if each.effect.for_each == counted)
            for counted in ("Point of lead", "Petition")
        )
        unit = self._rules.score if scored else "Wealth"
        return _Prospect(chance, unit, sum(each.size for each in gains), by_lead, by_petition)
