"""What a player may know of a scene before it is played."""

from decimal import Decimal

from msgspec import Struct

from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Merchant, Pick, Scene
from processor.rules.merchants import flip
from processor.rules.merchants.scenes import playable
from processor.rules.money import ZERO
from processor.rules.names import fold
from processor.rules.state import State


class Terms(Struct, frozen=True):
    """All that a choice of coin rests on. A scene whose terms change must be posted again."""

    title: str
    merchant: str
    opponent: str
    their_coin: int  # 0: unknown
    open: bool
    risking: bool
    easy: bool
    ties_stand: bool
    trait: bool
    flair: bool
    flips: int
    stake: Decimal
    private: bool
    prize: int = 0
    score: str = ""  # what the Prize is in


class Brief(Struct, frozen=True):
    terms: Terms
    story: str
    advantage: str
    purse: tuple[int, ...]
    chances: dict[int, Decimal]  # percent to win a flip, by coin; empty unless the opposing coin is known
    big_spend_chances: dict[int, Decimal]
    traits: tuple[str, ...] = ()
    persona: str = ""
    quirk: str = ""

    @property
    def choices(self) -> list[str]:
        """The columns that this merchant can use in this scene."""
        terms = self.terms
        has = {
            "Coin": True,
            "Up to": terms.open,
            "Bounce": self.advantage == "Dead Cat Bounce" and terms.risking,
            "Big spend": self.advantage == "Big Spender" and not terms.risking,
            "I do": True,
            "Leans on": bool(self.traits or self.persona or self.quirk),
        }
        return [header for header, can in has.items() if can]


def briefs(rules: HouseRules, state: State, cast: Cast, scenes: list[Scene]) -> dict[str, list[Brief]]:
    """Each faction's briefs, one for each of its merchants in each scene."""
    found: dict[str, list[Brief]] = {}
    for scene, merchants in playable(cast, scenes):
        for merchant in merchants:
            purse = state.coins[fold(merchant.name)].purse
            found.setdefault(merchant.faction, []).append(_brief(rules, scene, merchant, purse))
    return found


def terms_of(rules: HouseRules, scene: Scene, merchant: Merchant) -> Terms:
    return Terms(
        title=scene.title,
        merchant=merchant.name,
        opponent=(scene.rival or scene.character) if merchant.name == scene.merchant else scene.merchant,
        their_coin=flip.gm_hand(rules, scene).coin if not scene.rival and (scene.open or scene.easy) else 0,
        open=scene.open,
        risking=scene.risking,
        easy=scene.easy,
        ties_stand=scene.ties_stand,
        trait=bool(flip.trait_bonus(rules, scene, merchant)),
        flair=scene.has_flair(merchant.name),
        flips=scene.flips,
        stake=scene.stake if rules.commerce else ZERO,
        private=scene.private,
        prize=scene.prize if rules.score else 0,
        score=rules.score if scene.prize else "",
    )


def _brief(rules: HouseRules, scene: Scene, merchant: Merchant, purse: tuple[int, ...]) -> Brief:
    def hand(coin: int, big_spend: bool) -> flip.Hand:
        return flip.merchant_hand(rules, scene, merchant, purse, Pick("", "", coin, big_spend=big_spend))

    def chances(big_spend: bool) -> dict[int, Decimal]:
        if not terms.their_coin:
            return {}
        hands = [hand(coin, big_spend) for coin in sorted(set(purse)) or [0]]
        odds = {each.coin: flip.chance(rules, scene, each, flip.gm_hand(rules, scene)) for each in hands}
        return {coin: Decimal(100 * odd.numerator) / odd.denominator for coin, odd in odds.items()}

    terms = terms_of(rules, scene, merchant)
    return Brief(
        terms,
        scene.story,
        merchant.advantage,
        purse,
        chances=chances(big_spend=False),
        big_spend_chances=chances(big_spend=True) if hand(0, big_spend=True).big_spend else {},
        traits=merchant.traits,
        persona=merchant.persona,
        quirk=merchant.quirk,
    )
