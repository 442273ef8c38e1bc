"""One flip: the coins that each side throws, who wins, and the exact odds."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Literal

from msgspec import Struct

from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Merchant, Pick, Scene
from processor.rules.merchants.purse import choose
from processor.rules.names import GM

Decision = Literal["first", "second", "tie", "again"]


class FallenCoin(Struct, frozen=True, order=True):
    """A coin as it fell. Heads beats tails, and then the higher value wins."""

    heads: bool
    value: int


class Hand(Struct):
    """What one side brings to a flip."""

    name: str
    coin: int
    bonus: int = 0
    flair: bool = False
    advantage: str = ""
    risking: bool = False
    big_spend: bool = False
    empty: bool = False
    raises: tuple[int, ...] = ()  # coins that it would change to in an Open scene

    @property
    def value(self) -> int:
        return self.coin + self.bonus

    def coins(self, rules: HouseRules) -> dict[str, int]:
        """The value of each coin thrown, by its part of the dice label."""
        coins = {"coin": self.value}
        if self.big_spend:
            coins["again"] = self.value
        if self.flair:
            coins["flair"] = rules.merchants.flair_coin
        if self.advantage == "High Stakes Gambler" and self.risking and self.coin == rules.merchants.gambler_risks:
            coins["gambler"] = rules.merchants.gambler_coin
        return coins


def merchant_hand(
    rules: HouseRules, scene: Scene, merchant: Merchant, purse: tuple[int, ...], pick: Pick, flip: int = 1
) -> Hand:
    """An empty Purse flips a coin that cannot be lost, and has no advantage."""
    advantage = merchant.advantage if purse else ""
    big_spend = advantage == "Big Spender" and pick.big_spend and not scene.risking
    return Hand(
        merchant.name,
        coin=choose(purse, pick.coin_for(flip)) if purse else rules.merchants.empty_coin,
        bonus=trait_bonus(rules, scene, merchant),
        flair=scene.has_flair(merchant.name),
        advantage=advantage,
        risking=scene.risking or big_spend,
        big_spend=big_spend,
        empty=not purse,
        raises=tuple(coin for coin in purse if coin <= pick.up_to) if scene.open and pick.up_to else (),
    )


def trait_bonus(rules: HouseRules, scene: Scene, merchant: Merchant) -> int:
    return 0 if set(scene.traits).isdisjoint(merchant.traits) else rules.merchants.trait_bonus


def gm_hand(rules: HouseRules, scene: Scene) -> Hand:
    return Hand(GM, rules.merchants.easy_coin if scene.easy else scene.gm_coin)


def change_minds(first: Hand, second: Hand) -> list[tuple[int, int]]:
    """By turns, a side that is not ahead takes its smallest coin that gets ahead, or else draws level.

    Returns each change: the side, and its new coin.
    """
    changes: list[tuple[int, int]] = []
    while True:
        before = len(changes)
        for side, (hand, other) in enumerate(((first, second), (second, first))):
            if hand.value <= other.value:
                ahead = [coin for coin in hand.raises if coin + hand.bonus > other.value]
                level = [coin for coin in hand.raises if coin + hand.bonus == other.value]
                if (coin := min(ahead or level or [hand.coin])) != hand.coin:
                    hand.coin = coin
                    changes.append((side, coin))
        if len(changes) == before:
            return changes


def walkover(scene: Scene, first: Hand, second: Hand) -> Decision | None:
    """The verdict, where an empty Purse settles it without a flip."""
    if first.empty and second.empty:
        return "tie"
    if scene.environmental or scene.ties_stand:
        return None
    if first.empty:
        return "second"
    return "first" if second.empty else None


def judge(rules: HouseRules, scene: Scene, hands: tuple[Hand, Hand], first: FallenCoin, second: FallenCoin) -> Decision:
    """Compare each side's best coin."""
    if first == second:
        if scene.easy:
            return "first" if first.heads or rules.easy_ties == "player" else "again"
        return "tie" if scene.ties_stand else "again"
    winner = hands[0] if first > second else hands[1]
    if winner.empty and not scene.environmental:
        return "tie"
    return "first" if first > second else "second"


def turned_by(
    rules: HouseRules, scene: Scene, hands: tuple[Hand, Hand], fallen: Sequence[dict[str, FallenCoin]]
) -> str:
    """What the winner would not have won without: one of their extra coins, "trait", or else nothing."""
    best = [max(coins.values()) for coins in fallen]
    verdict = judge(rules, scene, hands, *best)
    if verdict not in ("first", "second"):
        return ""
    side = ("first", "second").index(verdict)
    coins, bonus = fallen[side], hands[side].bonus
    if len(coins) == 1 and not bonus:
        return ""
    without = {part: max(coin for other, coin in coins.items() if other != part) for part in coins if part != "coin"}
    without["trait"] = max(
        FallenCoin(coin.heads, coin.value - bonus) if part in ("coin", "again") else coin
        for part, coin in coins.items()
    )
    for part, shown in without.items():
        best[side] = shown
        if judge(rules, scene, hands, *best) != verdict:
            return part
    return ""


def chance(rules: HouseRules, scene: Scene, first: Hand, second: Hand) -> Fraction:
    """The first side's chance of winning one flip, from every way that the coins can fall."""
    if verdict := walkover(scene, first, second):
        return Fraction(verdict == "first")

    def falls(hand: Hand) -> list[FallenCoin]:
        values = list(hand.coins(rules).values())
        return [max(map(FallenCoin, faces, values)) for faces in product((False, True), repeat=len(values))]

    verdicts = [judge(rules, scene, (first, second), *shown) for shown in product(falls(first), falls(second))]
    return Fraction(verdicts.count("first"), len(verdicts) - verdicts.count("again"))
