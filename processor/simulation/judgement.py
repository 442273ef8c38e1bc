"""How a scripted player chooses among the GM's actions: by what each is worth on average, for what it costs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct

from processor.rules.catalogue import Action, Catalogue, Effect
from processor.rules.house_rules import HouseRules
from processor.rules.odds import averages
from processor.simulation.sight import Rival, Sight

Intent = tuple[str, dict[str, Any]]

SCORE_IN_WEALTH = 4.0  # what a point of the score is taken to be worth
_SPITE = 0.15  # how much of a rival's loss counts as one's own gain
_SPITE_BY_LEAD = 0.01  # and how much more, for each point by which the leader is ahead of the next
_GUESSED_CASH = 20.0
_SAVED_IN_A_WEEK = 15.0  # by a rival who is seen to spend nothing


class Worth(NamedTuple):
    """Of one try, on average, in Wealth."""

    gain: float
    harm: float  # to the target
    gain_by_lead: float  # for each point of it
    harm_by_lead: float
    gain_by_cash: float  # for each 1 that the target holds


class Choice(Struct):
    worth: float
    action: Action
    target: str


class Judge:
    def __init__(self, rules: HouseRules, catalogue: Catalogue) -> None:
        self.rules, self.actions = rules, {action.name: action for action in catalogue.actions}
        self.guards = [action for action in catalogue.actions if action.guards]
        self.aimed = [action for action in catalogue.actions if action.has_target and not action.guards]
        self.unaimed = [action for action in catalogue.actions if not action.has_target]
        self._scoring = catalogue.scoring(rules)
        self._worth = cache(self._average_worth)

    def choices(self, sight: Sight, marks: Sequence[Rival]) -> list[Choice]:
        """Each action that is worth its cost, against the best of these targets."""
        stats, worth_of = sight.own.stats, self._worth
        score = sight.own.score
        second = sorted([0, 0, score] + [each.score for each in marks])[-2]
        targets = [
            (
                each.id,
                each.stats,
                max(0.0, each.score - score),
                _cash_of(each, sight.week),
                _SPITE + _SPITE_BY_LEAD * max(0, each.score - second),
            )
            for each in marks
        ]
        choices = []
        for action in self.unaimed:
            if (worth := worth_of(action.name, stats.get(action.stat, 0)).gain) > float(action.cost):
                choices.append(Choice(worth, action, ""))
        for action in self.aimed:
            name, own, resisted_by = action.name, stats.get(action.stat, 0), action.resisted_by
            best, best_target = float(action.cost), ""
            for id, theirs, lead, cash, spite in targets:
                gain, harm, gain_by_lead, harm_by_lead, gain_by_cash = worth_of(name, own - theirs.get(resisted_by, 0))
                worth = gain + lead * gain_by_lead + cash * gain_by_cash + spite * (harm + lead * harm_by_lead)
                if worth > best:
                    best, best_target = worth, id
            if best_target:
                choices.append(Choice(best, action, best_target))
        return choices

    def guard(self, sight: Sight) -> list[Choice]:
        """Against whoever would do it the most harm by trying last week's actions again."""
        harms = defaultdict[str, float](float)
        rivals = {each.id: each for each in sight.rivals} if self.guards and sight.attempts else {}
        for attempt in sight.attempts:
            action, rival = self.actions.get(attempt.action), rivals.get(attempt.faction)
            if action and action.resisted_by and rival:
                worth = self._worth(action.name, rival.stats[action.stat] - sight.own.stats[action.resisted_by])
                harms[rival.id] += worth.harm + max(0, sight.own.score - rival.score) * worth.harm_by_lead
        if not harms:
            return []
        worst = max(harms, key=harms.__getitem__)
        # They may turn elsewhere, and a guard may fail.
        return [Choice(harms[worst] / 2, each, worst) for each in self.guards[:1] if harms[worst] / 2 > each.cost]

    def _average_worth(self, name: str, edge: int) -> Worth:
        sums = defaultdict[tuple[str, bool], float](float)
        for effect, size, extra in averages(self.rules, self.actions[name], edge):
            is_harm = effect.on_target and effect.kind != "Theft"
            sums["", is_harm] += self._worth_of_a_point(effect) * size
            sums[effect.for_each, is_harm] += self._worth_of_a_point(effect) * extra
        lead = sums["Point of lead", False], -sums["Point of lead", True]
        return Worth(sums["", False], -sums["", True], *lead, sums["Wealth held", False])

    def _worth_of_a_point(self, effect: Effect) -> float:
        item = {"Casualties": "Military", "Lost Production": "Production"}.get(effect.kind, effect.item)
        price = float(self.rules.market[item].base_cost) if item in self.rules.market else 1.0
        return {
            "Wealth": 1.0,
            "Theft": 1.0 if effect.on_target else -1.0,
            "Track": SCORE_IN_WEALTH if effect.item in self._scoring else 0.0,
            "Boost": price * effect.weeks,
            "Casualties": -price,
            "Lost Production": -price,
        }.get(effect.kind, 0.0)


def _cash_of(rival: Rival, week: int) -> float:
    if rival.cash is not None:
        return float(rival.cash)
    return _GUESSED_CASH + _SAVED_IN_A_WEEK * week if rival.was_idle else _GUESSED_CASH


def affordable(choices: Iterable[Choice], means: Decimal) -> list[Intent]:
    """The best for their cost, each as often as it may be tried, as far as the means go."""
    lines: list[Intent] = []
    for choice in sorted(choices, key=lambda each: -each.worth / (float(each.action.cost) or 0.01)):
        for _ in range(choice.action.limit):
            if choice.action.cost <= means or not choice.action.cost:
                lines.append((choice.action.name, {"other": choice.target}))
                means -= choice.action.cost
    return lines
