"""Playing many arcs through the real rules, and boiling them down to medians, spreads and rates."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from random import Random

from msgspec import Struct

from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Inputs
from processor.rules.mutinies import Mutiny
from processor.rules.pricing import going_rate
from processor.rules.riots import RiotBrokeOut
from processor.rules.roster import admit
from processor.rules.state import Faction, State
from processor.rules.week import resolve
from processor.simulation.strategies import STRATEGIES, write_orders
from processor.workers import on_cores

MEASURES = ("Wealth", "Insight, Politics and Espionage above base", "Production above base", "Strength above base")
TROUBLES = ("riot", "mutiny", "freeze")
PRICES = "Prices"


class Tally(Struct):
    """Every value seen, by measure, by strategy or item, and by week."""

    values: dict[tuple[str, str, int], "array[float]"]
    troubles: Counter[tuple[str, str]]  # arcs in which a faction met a trouble, by strategy
    played: Counter[str]


class Spread(Struct):
    low: float
    median: float
    high: float


class Balance(Struct):
    """What a set of house rules led to. A spread holds the middle eight in ten."""

    curves: dict[str, dict[str, list[Spread]]]  # by measure, and by strategy or item
    troubles: dict[str, dict[str, float]]  # share of arcs, by strategy


@dataclass
class _Table:
    rules: HouseRules
    cast: Cast
    weeks: int
    seed: int

    def __call__(self, arcs: range) -> Tally:
        tally = Tally(defaultdict(lambda: array("d")), Counter(), Counter())
        for arc in arcs:
            self._play(arc, tally)
        tally.values = dict(tally.values)
        return tally

    def _play(self, arc: int, tally: Tally) -> None:
        """Strategies move round the factions from arc to arc, so that none owes its results to one set of stats."""
        luck, names, values = Random(f"{self.seed} {arc}"), list(STRATEGIES), tally.values
        players = {each.id: names[(place + arc) % len(names)] for place, each in enumerate(self.cast.factions)}
        secret, state, met = luck.randbytes(32), admit(self.rules, State(), self.cast), set()
        for week in range(1, self.weeks + 1):
            state, facts = resolve(self.rules, state, Inputs(self.cast, write_orders(state, players, luck)), secret)
            for fact in facts:
                if fact.public and isinstance(fact.event, RiotBrokeOut | Mutiny):
                    met.add((fact.event.faction, "mutiny" if isinstance(fact.event, Mutiny) else "riot"))
            for id, strategy in players.items():
                faction = state.factions[id]
                for measure, value in zip(MEASURES, _measure(faction, week + 1), strict=True):
                    values[measure, strategy, week].append(value)
                if faction.frozen:
                    met.add((id, "freeze"))
            for item in self.rules.market:
                values[PRICES, item, week].append(float(going_rate(self.rules, state, week + 1, item)))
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
    total = Tally(defaultdict(lambda: array("d")), Counter(), Counter())
    for tally in on_cores("Playing arcs", _Table(rules, cast, weeks, seed), batches, worth_it=4):
        for key, values in tally.values.items():
            total.values[key].extend(values)
        total.troubles.update(tally.troubles)
        total.played.update(tally.played)
    strategies = [name for name in STRATEGIES if total.played[name]]
    subjects = dict.fromkeys(MEASURES, strategies) | {PRICES: list(rules.market)}
    return Balance(
        {
            measure: {name: [_spread(total.values[measure, name, week + 1]) for week in range(weeks)] for name in names}
            for measure, names in subjects.items()
        },
        {name: {each: total.troubles[name, each] / total.played[name] for each in TROUBLES} for name in strategies},
    )


def _spread(values: "array[float]") -> Spread:
    ranked = sorted(values)
    return Spread(*(ranked[round(share * (len(ranked) - 1))] for share in (0.1, 0.5, 0.9)))
