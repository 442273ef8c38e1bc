"""How a scripted player chooses among the GM's actions: by what each is worth on average, for what it costs."""

from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from processor.rules.catalogue import Action, Catalogue, Effect
from processor.rules.house_rules import HouseRules
from processor.rules.names import fold
from processor.rules.state import Faction
from processor.simulation.sight import Rival

Line = tuple[str, dict[str, Any]]

SCORE_IN_WEALTH = 4.0  # what a point of the score is taken to be worth
_SPITE = 0.25  # how much of a rival's loss counts as one's own gain


class Choice(NamedTuple):
    worth: float
    action: Action
    target: str


class Judge:
    """A treasury that cannot be seen is taken to be as full as one's own."""

    def __init__(self, rules: HouseRules, catalogue: Catalogue) -> None:
        self.rules, self.actions = rules, catalogue.actions
        self._steals = [
            any(effect.kind == "Theft" and effect.on_target for effect in each.effects) for each in self.actions
        ]
        self._has_target = [action.has_target for action in self.actions]
        self._worth = cache(self._average_worth)

    def choose(self, faction: Faction, marks: list[Rival], week: int, means: Decimal) -> list[Line]:
        """The best lines that its means cover, against the best of these targets."""
        choices = [each for at in range(len(self.actions)) if (each := self._best(at, faction, marks, week))]
        lines: list[Line] = []
        for _, action, target in sorted(
            choices, key=lambda each: -each.worth / float(each.action.cost or Decimal("0.01"))
        ):
            times = min(action.limit, int(means // action.cost)) if action.cost else action.limit
            lines += [(action.name, {"other": target})] * times
            means -= times * action.cost
        return lines

    def _best(self, at: int, faction: Faction, marks: list[Rival], week: int) -> Choice | None:
        action, best = self.actions[at], None
        own = faction.in_force(action.stat, week) if action.stat else 0
        for target in marks if self._has_target[at] else [None]:
            theirs = target.stats[action.resisted_by] if target and action.resisted_by else 0
            cash = 0
            if target and self._steals[at]:
                guess = faction.cash if target.cash is None else target.cash
                cash = min(int(guess) // 5 * 5, 200)  # coarse, so that the cache is hit
            worth = self._worth(at, own, theirs, cash)
            if worth > (best.worth if best else action.cost):
                best = Choice(worth, action, target.id if target else "")
        return best

    def _average_worth(self, at: int, own: int, theirs: int, cash: int) -> float:
        action = self.actions[at]
        margins = action.margins(self.rules, own, theirs)
        total = sum(
            ways * self._effect_worth(effect, margin, cash)
            for margin, ways in margins
            for effect in action.effects
            if effect.applies(margin)
        )
        return total / sum(ways for _, ways in margins)

    def _effect_worth(self, effect: Effect, margin: int, cash: int) -> float:
        size = float(effect.size(margin))
        if effect.kind == "Theft":
            return min(max(size, 0), cash) if effect.on_target else -max(size, 0)
        item = {"Casualties": "Military", "Lost Production": "Production"}.get(effect.kind, effect.item)
        price = float(self.rules.market[item].base_cost) if item in self.rules.market else 1.0
        each = {
            "Wealth": 1.0,
            "Track": SCORE_IN_WEALTH if fold(effect.item) == fold(self.rules.score) else 0.0,
            "Boost": price * effect.weeks,
            "Casualties": -price,
            "Lost Production": -price,
        }.get(effect.kind, 0.0)
        return size * each * (-_SPITE if effect.on_target else 1)
