"""Dealing scenes from the deck, so that every faction has one."""

import re
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from processor.rules.dice import Dice
from processor.rules.inputs import Cast, Merchant, Scene
from processor.rules.merchants.scenes import playable
from processor.rules.names import WORLD, fold, numbered
from processor.rules.state import State

T = TypeVar("T")

ANY = "any"  # in a cell, it leaves a week, a merchant or a faction to the deal
STRANGER = "a stranger"  # takes a rival's place when no faction is left to face
_NAMES = re.compile(r"(?i)\{(merchant|rival)\}")


def deal(deck: Sequence[Scene], cast: Cast, scenes: list[Scene], state: State, dice: Dice) -> list[Scene]:
    """Deal a scene to each active faction that has a merchant and is in none of `scenes`. `dice` are that week's."""
    if not deck:
        return []
    waiting, dealer = _merchants_waiting(cast, scenes), _Dealer(deck, scenes, state, dice)
    dealt = []
    while waiting:
        merchant = dealer.draw(dealer.draw(waiting))
        card = dealer.next_card()
        rival = dealer.draw(dealer.draw(waiting)) if card.rival and waiting else None
        dealt.append(dealer.lay(card, merchant, rival))
    return dealt


def _merchants_waiting(cast: Cast, scenes: list[Scene]) -> list[list[Merchant]]:
    """By faction. A stand-in is dealt nothing once its faction has a merchant of its own."""
    busy = {merchant.faction for _, merchants in playable(cast, scenes) for merchant in merchants}
    waiting: dict[str, list[Merchant]] = {each.id: [] for each in cast.factions if each.active and each.id not in busy}
    for merchant in sorted(cast.merchants, key=lambda each: (each.is_stand_in, each.name)):
        if merchant.faction in waiting and not (merchant.is_stand_in and waiting[merchant.faction]):
            waiting[merchant.faction].append(merchant)
    return [merchants for _, merchants in sorted(waiting.items()) if merchants]


class _Dealer:
    def __init__(self, deck: Sequence[Scene], scenes: list[Scene], state: State, dice: Dice) -> None:
        self.deck, self.dice, self.draws = sorted(deck, key=lambda card: card.title), dice, 0
        self.titles = {fold(scene.title) for scene in scenes}
        played = state.cards_played | {scene.card: scene.shuffle for scene in scenes if scene.card}
        self.shuffle = max(played.values(), default=0)
        self.left = [card for card in self.deck if played.get(card.title) != self.shuffle]

    def draw(self, choices: list[T]) -> T:
        """Takes one out of the list."""
        if len(choices) == 1:
            return choices.pop()
        self.draws += 1
        return choices.pop(self.dice.roll(WORLD, f"deal {self.draws}", 1, len(choices)).result - 1)

    def next_card(self) -> Scene:
        """A new shuffle leaves out the cards that are in play this week, unless that would leave none."""
        if not self.left:
            self.shuffle += 1
            self.left = [card for card in self.deck if fold(card.title) not in self.titles] or list(self.deck)
        return self.draw(self.left)

    def lay(self, card: Scene, merchant: Merchant, rival: Merchant | None) -> Scene:
        title = next(each for each in numbered(card.title) if fold(each) not in self.titles)
        self.titles.add(fold(title))
        character = STRANGER if card.rival and not rival else card.character
        names = {"merchant": merchant.name, "rival": rival.name if rival else character or "Fortune"}

        def with_names(text: str) -> str:
            if "{" not in text:
                return text
            text = _NAMES.sub(lambda found: names[found[1].lower()], text)
            return re.sub(rf"(^|[.!?] ){STRANGER}", rf"\1{STRANGER.capitalize()}", text) if character else text

        return replace(
            card,
            title=title,
            merchant=merchant.name,
            rival=rival.name if rival else "",
            character=character,
            story=with_names(card.story),
            if_won=with_names(card.if_won),
            if_lost=with_names(card.if_lost),
            if_tied=with_names(card.if_tied),
            card=card.title,
            shuffle=self.shuffle,
        )
