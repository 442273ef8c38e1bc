"""Playing many arcs through the real rules, and boiling them down to medians, spreads and rates."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from random import Random

from msgspec import Struct, field

from processor.rules.context import Week
from processor.rules.merchants.scenes import ScenePlayed
from processor.rules.mutinies import Mutiny
from processor.rules.pricing import going_rate
from processor.rules.riots import RiotBrokeOut
from processor.rules.state import Faction
from processor.simulation.strategies import strategies_for, strategy_named
from processor.simulation.table import GameTable
from processor.workers import on_cores

MEASURES = ("Wealth", "Insight, Politics and Espionage above base", "Production above base", "Strength above base")
TROUBLES = ("riot", "mutiny", "freeze")
PRICES = "Prices"


def _no_values() -> "array[float]":
    return array("d")


class Totals(Struct):
    """Every value seen, by measure, by strategy or item, and by week."""

    values: dict[tuple[str, str, int], "array[float]"] = field(default_factory=lambda: defaultdict(_no_values))
    troubles: Counter[tuple[str, str]] = field(default_factory=Counter)  # arcs in which a faction met one, by strategy
    played: Counter[str] = field(default_factory=Counter)
    wins: Counter[str] = field(default_factory=Counter)
    leads_held: int = 0  # arcs that the leader at halfway won
    winners_scores: int = 0
    winners_prizes: int = 0

    def add(self, other: "Totals") -> None:
        for key, values in other.values.items():
            self.values[key].extend(values)
        self.troubles.update(other.troubles)
        self.played.update(other.played)
        self.wins.update(other.wins)
        self.leads_held += other.leads_held
        self.winners_scores += other.winners_scores
        self.winners_prizes += other.winners_prizes


class Spread(Struct):
    low: float
    median: float
    high: float


class Balance(Struct):
    """What a set of house rules led to. A spread holds the middle eight in ten."""

    curves: dict[str, dict[str, list[Spread]]]  # by measure, and by strategy or item
    troubles: dict[str, dict[str, float]]  # share of arcs, by strategy
    wins: dict[str, float]  # share of the arcs that a strategy played in
    leads_held: float  # share of arcs
    from_scenes: float  # share of the winners' scores


@dataclass
class _Arcs:
    table: GameTable
    seed: int

    def __call__(self, arcs: range) -> Totals:
        totals = Totals()
        for arc in arcs:
            self._play(arc, totals)
        return totals

    def _seats(self, arc: int) -> dict[str, str]:
        """Strategies move round the factions, so that none owes its results to one set of stats or of rivals."""
        first, *others = strategies_for(self.table.rules, self.table.cast.catalogue)
        Random(f"{self.seed} round {arc // (len(others) + 1)}").shuffle(others)
        names = [first, *others]
        return {each.id: names[(place + arc) % len(names)] for place, each in enumerate(self.table.cast.factions)}

    def _play(self, arc: int, totals: Totals) -> None:
        table, seats, met, prizes = self.table, self._seats(arc), set(), Counter[str]()
        playing, halfway_leader = {id: strategy_named(name) for id, name in seats.items()}, ""
        for week in table.play(table.cast, playing, Random(f"{self.seed} {arc}")):
            for event in [fact.event for fact in week.facts if fact.public]:
                if isinstance(event, RiotBrokeOut | Mutiny):
                    met.add((event.faction, "mutiny" if isinstance(event, Mutiny) else "riot"))
                elif isinstance(event, ScenePlayed):
                    prizes[event.faction if event.verdict == "first" else event.other] += event.prize
            met.update((each.id, "freeze") for each in week.factions if each.frozen)
            _note_values(week, seats, totals)
            if week.number == table.weeks // 2:
                halfway_leader = table.leader(week.state)
        winner = table.leader(week.state)
        totals.wins[seats[winner]] += 1
        totals.played.update(seats.values())
        totals.troubles.update((seats[id], trouble) for id, trouble in met)
        totals.leads_held += winner == halfway_leader
        totals.winners_scores += week[winner].track(table.rules.score)
        totals.winners_prizes += prizes[winner]


def _note_values(week: Week, seats: dict[str, str], totals: Totals) -> None:
    rules, number, values = week.rules, week.number, totals.values
    for faction in week.factions:
        strategy = seats[faction.id]
        for measure, value in zip(MEASURES, _measure(faction, week.next), strict=True):
            values[measure, strategy, number].append(value)
        if rules.score:
            values[rules.score, strategy, number].append(faction.track(rules.score))
    for item in rules.market:
        values[PRICES, item, number].append(float(going_rate(rules, week.state, week.next, item)))


def _measure(faction: Faction, week: int) -> tuple[float, ...]:
    """Stats are counted from the base, since the bases differ more than the strategies do."""

    def gained(stat: str, base: str = "") -> int:
        return faction.in_force(stat, week) - faction.base[base or stat]

    boosts = gained("Insight") + gained("Politics") + gained("Espionage")
    return float(faction.balance), boosts, gained("Production"), gained("Strength", "Military")


def batches(arcs: int) -> list[range]:
    return [range(start, min(start + 20, arcs)) for start in range(0, arcs, 20)]


def play_arcs(table: GameTable, arcs: int, seed: int) -> Balance:
    """The result depends on the seed, and not on how the arcs are shared among cores."""
    rules, weeks, overall = table.rules, table.weeks, Totals()
    for totals in on_cores("Playing arcs", _Arcs(table, seed), batches(arcs), worth_it=2):
        overall.add(totals)
    strategies = [name for name in strategies_for(rules, table.cast.catalogue) if overall.played[name]]
    measures = (rules.score, *MEASURES) if rules.score else MEASURES
    subjects = dict.fromkeys(measures, strategies) | {PRICES: list(rules.market)}
    return Balance(
        {
            measure: {
                name: [_spread(overall.values[measure, name, week + 1]) for week in range(weeks)] for name in names
            }
            for measure, names in subjects.items()
        },
        {name: {each: overall.troubles[name, each] / overall.played[name] for each in TROUBLES} for name in strategies},
        {name: overall.wins[name] / overall.played[name] for name in strategies},
        overall.leads_held / arcs,
        overall.winners_prizes / max(1, overall.winners_scores),
    )


def _spread(values: "array[float]") -> Spread:
    ranked = sorted(values)
    return Spread(*(ranked[round(share * (len(ranked) - 1))] for share in (0.1, 0.5, 0.9)))
