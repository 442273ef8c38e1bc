"""Trying sharp plays, each at a table of opportunists."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from processor.forms.roster import PlainStrategy
from processor.rules.inputs import Cast
from processor.simulation.arcs import batches
from processor.simulation.sharp_plays import SHARP_PLAYS
from processor.simulation.strategies import strategy_named
from processor.simulation.table import GameTable
from processor.workers import on_cores


@dataclass
class _Trials:
    table: GameTable
    seed: int

    def __call__(self, batch: tuple[str, range]) -> Counter[str]:
        name, arcs = batch
        return Counter({name: sum(self._is_won(name, arc) for arc in arcs)})

    def _is_won(self, name: str, arc: int) -> bool:
        table, play, luck = self.table, SHARP_PLAYS[name], Random(f"{self.seed} {name} {arc}")
        ids = [each.id for each in table.cast.factions]
        sharp = luck.sample(ids, len(play.strategies))
        playing = dict.fromkeys(ids, strategy_named(PlainStrategy.OPPORTUNIST)) | dict(
            zip(sharp, play.strategies, strict=True)
        )
        friends = dict(zip(sharp, reversed(sharp), strict=True))
        *_, finale = table.play(with_stats(table.cast, sharp[0], play.stats), playing, luck, friends)
        return table.leader(finale.state) in sharp


def with_stats(cast: Cast, id: str, added: Mapping[str, int]) -> Cast:
    factions = [
        replace(each, base={stat: max(0, base + added.get(stat, 0)) for stat, base in each.base.items()})
        if each.id == id
        else each
        for each in cast.factions
    ]
    return replace(cast, factions=factions)


def plays_for(cast: Cast) -> list[str]:
    """A sharp play needs actions to use, and someone else to beat."""
    return [
        name
        for name, play in SHARP_PLAYS.items()
        if cast.catalogue.actions and len(play.strategies) < len(cast.factions)
    ]


def try_plays(table: GameTable, names: list[str], arcs: int, seed: int) -> dict[str, float]:
    """The share of its `arcs` that each named play wins."""
    wins, work = Counter[str](), [(name, batch) for name in names for batch in batches(arcs)]
    for won in on_cores("Trying sharp plays", _Trials(table, seed), work, worth_it=2):
        wins.update(won)
    return {name: wins[name] / arcs for name in names}
