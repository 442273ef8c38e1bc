"""Playing many arcs through the real rules, and boiling them down to medians, spreads and rates."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from random import Random

from msgspec import Struct, field

from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Inputs
from processor.rules.mutinies import Mutiny
from processor.rules.pricing import going_rate
from processor.rules.ranking import standing
from processor.rules.riots import RiotBrokeOut
from processor.rules.roster import admit
from processor.rules.state import Faction, State
from processor.rules.week import resolve
from processor.simulation.strategies import Players, strategies_for
from processor.workers import on_cores

MEASURES = ("Wealth", "Insight, Politics and Espionage above base", "Production above base", "Strength above base")
TROUBLES = ("riot", "mutiny", "freeze")
PRICES = "Prices"


def _no_values() -> "array[float]":
    return array("d")


class Tally(Struct):
    """Every value seen, by measure, by strategy or item, and by week."""

    values: dict[tuple[str, str, int], "array[float]"] = field(default_factory=lambda: defaultdict(_no_values))
    troubles: Counter[tuple[str, str]] = field(default_factory=Counter)  # arcs in which a faction met one, by strategy
    played: Counter[str] = field(default_factory=Counter)
    wins: Counter[str] = field(default_factory=Counter)


class Spread(Struct):
    low: float
    median: float
    high: float


class Balance(Struct):
    """What a set of house rules led to. A spread holds the middle eight in ten."""

    curves: dict[str, dict[str, list[Spread]]]  # by measure, and by strategy or item
    troubles: dict[str, dict[str, float]]  # share of arcs, by strategy
    wins: dict[str, float]


@dataclass
class _Table:
    rules: HouseRules
    cast: Cast
    weeks: int
    seed: int

    def __call__(self, arcs: range) -> Tally:
        tally = Tally()
        for arc in arcs:
            self._play(arc, tally)
        return tally

    @cached_property
    def players(self) -> Players:
        return Players(self.rules, self.cast.catalogue)

    def _seats(self, arc: int) -> dict[str, str]:
        """Strategies move round the factions, so that none owes its results to one set of stats or of rivals."""
        first, *others = self.players.strategies
        Random(f"{self.seed} round {arc // (len(others) + 1)}").shuffle(others)
        names = [first, *others]
        return {each.id: names[(place + arc) % len(names)] for place, each in enumerate(self.cast.factions)}

    def _play(self, arc: int, tally: Tally) -> None:
        luck, players, values = Random(f"{self.seed} {arc}"), self._seats(arc), tally.values
        secret, state, met = luck.randbytes(32), admit(self.rules, State(), self.cast), set()
        for week in range(1, self.weeks + 1):
            orders = self.players.write_orders(state, players, luck)
            state, facts = resolve(self.rules, state, Inputs(self.cast, orders), secret)
            for fact in facts:
                if fact.public and isinstance(fact.event, RiotBrokeOut | Mutiny):
                    met.add((fact.event.faction, "mutiny" if isinstance(fact.event, Mutiny) else "riot"))
            for id, strategy in players.items():
                faction = state.factions[id]
                for measure, value in zip(MEASURES, _measure(faction, week + 1), strict=True):
                    values[measure, strategy, week].append(value)
                if self.rules.score:
                    values[self.rules.score, strategy, week].append(faction.track(self.rules.score))
                if faction.frozen:
                    met.add((id, "freeze"))
            for item in self.rules.market:
                values[PRICES, item, week].append(float(going_rate(self.rules, state, week + 1, item)))
        winner = max(players, key=lambda id: standing(self.rules, state.factions[id], final=True))
        tally.wins[players[winner]] += 1
        tally.played.update(players.values())
        tally.troubles.update((players[id], trouble) for id, trouble in met)


def _measure(faction: Faction, week: int) -> tuple[float, ...]:
    """Stats are counted from the base, since the bases differ more than the strategies do."""

    def gained(stat: str, base: str = "") -> int:
        return faction.in_force(stat, week) - faction.base[base or stat]

    boosts = gained("Insight") + gained("Politics") + gained("Espionage")
    return float(faction.balance), boosts, gained("Production"), gained("Strength", "Military")


def play_arcs(rules: HouseRules, cast: Cast, arcs: int, weeks: int, seed: int) -> Balance:
    """The result depends on the seed, and not on how the arcs are shared among cores."""
    batches = [range(start, min(start + 20, arcs)) for start in range(0, arcs, 20)]
    total = Tally()
    for tally in on_cores("Playing arcs", _Table(rules, cast, weeks, seed), batches, worth_it=2):
        for key, values in tally.values.items():
            total.values[key].extend(values)
        total.troubles.update(tally.troubles)
        total.played.update(tally.played)
        total.wins.update(tally.wins)
    strategies = [name for name in strategies_for(rules, cast.catalogue) if total.played[name]]
    measures = (rules.score, *MEASURES) if rules.score else MEASURES
    subjects = dict.fromkeys(measures, strategies) | {PRICES: list(rules.market)}
    return Balance(
        {
            measure: {name: [_spread(total.values[measure, name, week + 1]) for week in range(weeks)] for name in names}
            for measure, names in subjects.items()
        },
        {name: {each: total.troubles[name, each] / total.played[name] for each in TROUBLES} for name in strategies},
        {name: total.wins[name] / arcs for name in strategies},
    )


def _spread(values: "array[float]") -> Spread:
    ranked = sorted(values)
    return Spread(*(ranked[round(share * (len(ranked) - 1))] for share in (0.1, 0.5, 0.9)))
