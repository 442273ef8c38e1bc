"""What people decide in a week. Every `faction` and `other` holds a permanent id: the name it joined with."""

from decimal import Decimal

from msgspec import Struct

from processor.rules.catalogue import Catalogue
from processor.rules.dice import SetRoll
from processor.rules.money import ZERO


class Charter(Struct, frozen=True):
    """A faction as the GM's Factions tab describes it."""

    id: str
    name: str
    base: dict[str, int]
    starting_wealth: Decimal = ZERO
    active: bool = True
    tracks: dict[str, int] = {}  # where each starts


class Champion(Struct, frozen=True):
    name: str
    faction: str = ""  # blank: independent
    tier: str = ""


class Merchant(Struct, frozen=True):
    name: str
    faction: str
    advantage: str = ""
    traits: tuple[str, ...] = ()
    persona: str = ""
    quirk: str = ""
    is_stand_in: bool = False  # lent to a faction that has no merchant of its own


class Cast(Struct, frozen=True):
    """Who and what is in the game."""

    factions: list[Charter]
    champions: list[Champion] = []
    merchants: list[Merchant] = []
    catalogue: Catalogue = Catalogue()


class Order(Struct, frozen=True, omit_defaults=True):
    """A line that could be read and passed its vote."""

    kind: str
    faction: str
    line: int  # its place among the faction's lines
    item: str = ""
    amount: Decimal = ZERO  # 0: blank
    other: str = ""
    price: Decimal | None = None
    weeks: int = 1
    note: str = ""

    @property
    def points(self) -> int:
        return int(self.amount)


class Entry(Struct, frozen=True, omit_defaults=True):
    """A row of the GM's Entries tab."""

    kind: str
    faction: str = ""
    item: str = ""
    amount: Decimal = ZERO
    other: str = ""
    weeks: int = 1
    note: str = ""
    reason: str = ""


class Scene(Struct, frozen=True, omit_defaults=True):
    title: str
    merchant: str
    story: str = ""
    rival: str = ""  # another merchant
    character: str = ""  # one of the GM's; with no rival either, the environment
    gm_coin: int = 0
    open: bool = False
    risking: bool = False
    easy: bool = False
    ties: bool | None = None
    traits: tuple[str, ...] = ()
    flair: str = ""
    flips: int = 1
    stake: Decimal = ZERO
    private: bool = False
    if_won: str = ""  # by the first-named merchant
    if_lost: str = ""
    if_tied: str = ""
    prize: int = 0
    card: str = ""  # its title in the deck, if it was dealt
    shuffle: int = 0  # how often the deck had run out by then

    @property
    def merchants(self) -> tuple[str, ...]:
        return (self.merchant, self.rival) if self.rival else (self.merchant,)

    def has_flair(self, merchant: str) -> bool:
        return self.flair in ("Both", "Merchant" if merchant == self.merchant else "Opponent")

    def flair_with(self, merchant: str) -> str:
        """What its Flair must be for this merchant to have it too."""
        side = "Merchant" if merchant == self.merchant else "Opponent"
        return side if self.flair in ("", side) else "Both"

    @property
    def environmental(self) -> bool:
        return not (self.rival or self.character)

    @property
    def ties_stand(self) -> bool:
        if self.easy:
            return False
        return not self.environmental if self.ties is None else self.ties


class Pick(Struct, frozen=True, omit_defaults=True):
    """A player's choices for one merchant in one scene. A coin of 0 was not named."""

    scene: str
    merchant: str
    coin: int = 0
    up_to: int = 0
    bounce: int = 0
    big_spend: bool = False
    does: str = ""  # in the player's own words
    leans_on: tuple[str, ...] = ()  # traits, "Persona" and "Quirk", which count only if the GM has granted them
    later_coins: tuple[int, ...] = ()  # for the second flip and on

    def coin_for(self, flip: int) -> int:
        """The coin named for a flip, counting from 1. The last coin named serves for all later flips."""
        return (self.coin, *self.later_coins)[:flip][-1]


class Inputs(Struct, frozen=True):
    cast: Cast
    orders: list[Order] = []
    entries: list[Entry] = []
    scenes: list[Scene] = []
    picks: list[Pick] = []
    rolls: list[SetRoll] = []
    is_finale: bool = False
