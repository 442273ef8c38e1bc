"""What lasts from one week to the next, and the stats that follow from it."""

from copy import copy
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from processor.rules.house_rules import HouseRules
from processor.rules.money import ZERO
from processor.rules.names import fold


class Boost(Struct, frozen=True):
    stat: str
    points: int
    first: int
    last: int


class Markup(Struct, frozen=True):
    """A price multiplier. A blank item or faction means all of them."""

    factor: Decimal
    first: int
    last: int
    item: str = ""
    faction: str = ""


class Hire(Struct, frozen=True):
    wage: Decimal
    covered: int  # the last week already paid for


class Engagement(Struct, frozen=True):
    champion: str
    event: str
    last: int


class Loan(Struct, frozen=True):
    lender: str
    borrower: str
    owed: Decimal
    due: int
    terms: str = ""
    disputed: bool = False


class Dispute(Struct, frozen=True):
    by: str
    against: str
    cause: str
    week: int
    public: bool = False


class Secret(Struct, frozen=True):
    """A bribe that was paid. The champion is missing up to week `last`."""

    faction: str
    champion: str
    week: int
    last: int
    public: bool = False


class Owed(Struct, frozen=True):
    """A twist or a capture that the GM has yet to tell."""

    merchant: str
    scene: str
    week: int
    capture: bool


class Coins(Struct, frozen=True):
    """A merchant's coins, lowest first."""

    purse: tuple[int, ...]
    vault: tuple[int, ...] = ()


class Faction(Struct):
    id: str
    name: str
    base: dict[str, int]
    balance: Decimal
    overdraft: Decimal = ZERO  # how far below 0 the debt limit lies
    active: bool = True
    frozen: bool = False
    investment_return: Decimal = ZERO
    boosts: tuple[Boost, ...] = ()
    workers: tuple[Hire, ...] = ()
    mercenaries: tuple[Hire, ...] = ()
    mutineers: int = 0
    riot: int = 0
    riot_broke_out: int = 0  # the week
    lost_production: int = 0
    casualties: int = 0
    engagement: Engagement | None = None
    tracks: dict[str, int] = {}  # by folded name; replaced, and never changed in place

    @property
    def cash(self) -> Decimal:
        return max(ZERO, self.balance)

    @property
    def credit(self) -> Decimal:
        return ZERO if self.frozen else self.exposure

    @property
    def exposure(self) -> Decimal:
        """The most that a forced loss can take."""
        return max(ZERO, self.balance + self.overdraft)

    def test_debt_limit(self) -> None:
        """A faction freezes on reaching its debt limit, and thaws only once its balance is above 0."""
        self.frozen = self.balance <= (0 if self.frozen else -self.overdraft)

    def boosted(self, stat: str, week: int) -> int:
        points = 0
        for boost in self.boosts:
            if boost.stat == stat and boost.first <= week <= boost.last:
                points += boost.points
        return points

    def regulars(self, week: int) -> int:
        return self.base["Military"] + self.boosted("Military", week) - self.casualties

    def level(self, item: str, week: int, riot: int = 0) -> int:
        """What points of an item add up to, before the total stops at 0. For Military that is Strength."""
        if item == "Military":
            return self.regulars(week) + len(self.mercenaries)
        if item == "Production":
            own = max(0, self.base[item] - self.lost_production - riot)
            return own + self.boosted(item, week) + len(self.workers)
        return self.base[item] + self.boosted(item, week)

    def in_force(self, stat: str, week: int) -> int:
        if stat == "Military":
            return self.base[stat]
        if stat == "Strength":
            points = self.level("Military", week)
        elif stat == "Production":
            points = self.level(stat, week, self.base[stat] if self.riot_broke_out == week else self.riot)
        else:
            points = self.base[stat] + self.boosted(stat, week) if self.boosts else self.base[stat]
        return points if points > 0 else 0

    def stats(self, week: int) -> dict[str, int]:
        return {stat: self.in_force(stat, week) for stat in (*self.base, "Strength")}

    def track(self, name: str) -> int:
        return self.tracks.get(fold(name), 0)

    def champion(self, week: int) -> str | None:
        return self.engagement.champion if self.engagement and self.engagement.last >= week else None


class State(Struct):
    """The game at the close of `week`. Only the factions are mutable, which keeps a copy cheap."""

    week: int = 0
    factions: dict[str, Faction] = {}
    coins: dict[str, Coins] = {}  # by folded name
    arc: tuple[str, ...] = ()  # factions that have been active in this arc
    dead: int = 0
    purchases: tuple[dict[str, int], ...] = ()  # points by item in recent weeks, oldest first
    markups: tuple[Markup, ...] = ()
    wars: tuple[tuple[str, str], ...] = ()
    loans: tuple[Loan, ...] = ()
    disputes: tuple[Dispute, ...] = ()
    secrets: tuple[Secret, ...] = ()
    owed: tuple[Owed, ...] = ()
    cards_played: dict[str, int] = {}  # the shuffle in which each last was; replaced, and never changed in place

    def copy(self) -> "State":
        return replace(self, factions={id: copy(each) for id, each in self.factions.items()}, coins=dict(self.coins))

    def pool(self, rules: HouseRules) -> int:
        taken = sum(len(faction.mercenaries) + faction.mutineers for faction in self.factions.values())
        return max(0, rules.mercenaries.pool * len(self.arc) - taken - self.dead)

    def at_war(self, one: str, other: str) -> bool:
        return (one, other) in self.wars or (other, one) in self.wars
