"""Each action's exact chance next week. It rests on stats in force alone, which everyone may see."""

from collections import defaultdict
from decimal import Decimal

from msgspec import Struct

from processor.rules.catalogue import Action, Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.state import State

_MOST_NAMED = 4


class Odds(Struct, frozen=True):
    action: str
    cost: Decimal
    targets: list[str]  # the first few of those who would resist it equally well
    other_targets: int
    chance: Decimal  # percent


class Bookmaker:
    def __init__(self, rules: HouseRules, state: State, catalogue: Catalogue) -> None:
        self._rules, self._state, self._actions = rules, state, catalogue.actions
        self._names: dict[str, dict[int, list[str]]] = {}  # by stat and its value
        for stat in {action.resisted_by for action in self._actions} - {""}:
            self._names[stat] = defaultdict(list)
            for faction in (each for each in state.factions.values() if each.active):
                self._names[stat][faction.in_force(stat, state.week + 1)].append(faction.name)

    def odds(self, id: str) -> list[Odds]:
        faction, found = self._state.factions[id], []
        for action in self._actions:
            own = faction.in_force(action.stat, self._state.week + 1) if action.stat else 0
            if not action.resisted_by:
                found.append(Odds(action.name, action.cost, [], 0, self._chance(action, own, 0)))
            for theirs, names in sorted(self._names.get(action.resisted_by, {}).items()):
                if rivals := [name for name in names if name != faction.name]:
                    others, chance = len(rivals[_MOST_NAMED:]), self._chance(action, own, theirs)
                    found.append(Odds(action.name, action.cost, rivals[:_MOST_NAMED], others, chance))
        return found

    def _chance(self, action: Action, own: int, theirs: int) -> Decimal:
        margins = action.margins(self._rules, own, theirs)
        return Decimal(100 * sum(ways for margin, ways in margins if margin >= 0)) / sum(ways for _, ways in margins)
