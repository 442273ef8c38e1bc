"""Playing one arc through the real rules, with dice of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random

from msgspec.structs import replace

from processor.rules.context import Week
from processor.rules.dice import Dice, Roll
from processor.rules.events import Event, Fact
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Inputs, Order, Pick, Scene
from processor.rules.merchants.briefs import terms_of
from processor.rules.merchants.deck import deal
from processor.rules.merchants.scenes import playable
from processor.rules.names import fold
from processor.rules.ranking import standing
from processor.rules.roster import admit
from processor.rules.state import State
from processor.rules.week import play
from processor.simulation.players import Players, coin_for
from processor.simulation.sight import sights
from processor.simulation.strategies import Strategy


class _LooseDice(Dice):
    """Nobody will verify these, so they need no keys, which would take a fifth of the time."""

    def __init__(self, luck: Random) -> None:
        super().__init__(b"", 0)
        self._random = luck.random

    def roll(self, owner: str, label: str, count: int, sides: int) -> Roll:
        """No strategy makes a roll twice, so none is remembered."""
        total = count
        for _ in range(count):
            total += int(self._random() * sides)
        return Roll(owner, label, count, sides, total)


class _PublicWeek(Week):
    """Strategies read only the news, so nothing private is kept."""

    def tell(self, event: Event, *factions: str) -> None:
        pass

    def answer(self, order: Order, event: Event) -> None:
        pass


@dataclass
class GameTable:
    rules: HouseRules
    cast: Cast
    deck: list[Scene]
    weeks: int

    @cached_property
    def players(self) -> Players:
        return Players(self.rules, self.cast.catalogue)

    @cached_property
    def _cards(self) -> list[Scene]:
        """The deck without its prose, which nobody will read and which is slow to fill in."""
        return [replace(card, story="", if_won="", if_lost="", if_tied="") for card in self.deck]

    def play(
        self, cast: Cast, playing: Mapping[str, Strategy], luck: Random, friends: Mapping[str, str] = {}
    ) -> Iterator[Week]:
        """Each week, once it is played."""
        rules, state, facts = self.rules, admit(self.rules, State(), cast), list[Fact]()
        for number in range(1, self.weeks + 1):
            dice, seen = _LooseDice(luck), sights(rules, cast.catalogue, state, facts, playing, self.weeks)
            for sight in seen:
                sight.friend = friends.get(sight.faction.id, "")
            scenes = deal(self._cards, cast, [], state, dice)
            orders, picks = self.players.write_orders(seen, playing, luck), list(self._picks(state, scenes))
            inputs = Inputs(cast, orders, scenes=scenes, picks=picks, is_finale=number == self.weeks)
            week = play(rules, state, inputs, dice, _PublicWeek)
            state, facts = week.state, week.facts
            yield week

    def _picks(self, state: State, scenes: list[Scene]) -> Iterator[Pick]:
        for scene, merchants in playable(self.cast, scenes):
            for merchant in merchants:
                if purse := state.coins[fold(merchant.name)].purse:
                    yield Pick(
                        scene.title, merchant.name, coin_for(self.rules, terms_of(self.rules, scene, merchant), purse)
                    )

    def leader(self, state: State) -> str:
        return max(state.factions.values(), key=lambda each: standing(self.rules, each, final=True)).id
