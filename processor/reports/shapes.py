"""What a template is given. Factions appear under their current names.

GMs keep copies of the templates, so renaming or removing a field breaks theirs.
"""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from processor.orderbook.history import LateEdit
from processor.reports.record import Masthead
from processor.reports.rulings import Ruling
from processor.rules.actions import Befell
from processor.rules.dice import Roll
from processor.rules.events import Event
from processor.rules.inputs import Merchant
from processor.rules.merchants.briefs import Brief
from processor.rules.merchants.scenes import ScenePlayed
from processor.rules.odds import Odds
from processor.rules.quotes import Forecast
from processor.rules.state import Dispute, Loan, Owed, Secret

# How a line fared: the word for it, and its colour.
STATUSES = {
    "done": ("Done", "good"),
    "partly": ("Partly done", "doubt"),
    "nothing": ("No effect", "doubt"),
    "failed": ("Failed", "bad"),
    "mistake": ("Skipped", "bad"),
    "outvoted": ("Not passed", "bad"),
    "put off": ("Put off", "doubt"),
    "withdrawn": ("Withdrawn", "doubt"),
}


class Edition(Struct):
    masthead: Masthead
    week: int
    commerce: bool
    rerun: bool
    preview: bool
    finale: bool
    previewed: bool = False  # by a GM who also plays
    undone_because: str = ""


class Told(Struct):
    text: str
    event: Event

    @property
    def is_a_rivals_deed(self) -> bool:
        """A track that a rival's public action moved. A leader has many, so they go at the end of the report."""
        return isinstance(self.event, Befell) and bool(self.event.action) and self.event.landed.effect == "Track"


class DiceView(Struct):
    owner: str
    key: str | None
    seal: str
    next_seal: str
    rolls: list[Roll]


class MerchantView(Struct):
    merchant: Merchant
    purse: tuple[int, ...]
    vault: tuple[int, ...]


class Move(Struct):
    sentence: str
    odds: Odds


class Standpoint(Struct):
    """A faction's place in the race, for the top of its report."""

    rank: int
    factions: int
    score: str
    points: int
    rival: str  # the leader or, for the leader, the next
    gap: int


class Result(Struct):
    """Of a line, a scene, all that one rival did, or a theft."""

    subject: str
    went_well: bool
    points: int
    track: str = ""  # of the points, where that may not be the score
    kind: Literal["own", "rival", "theft"] = "own"


class Position(Struct):
    """All that a faction knows of itself as the next week opens."""

    faction: str
    wealth: Decimal
    debt_limit: Decimal
    frozen: bool
    investment_return: Decimal
    next_week: dict[str, int]  # its stats
    workers: int
    mercenaries: int
    mutineers: int
    riot: int
    lost_production: int
    casualties: int
    champion: str | None
    enemies: list[str]
    loans: list[Loan]
    disputes: list[Dispute]
    secrets: list[Secret]
    merchants: list[MerchantView]
    scenes: list[Brief]
    forecast: Forecast | None
    tracks: dict[str, int]
    odds: list[Odds]
    moves: list[Move]


class LineView(Struct):
    number: int
    row: int
    order: str
    status: str
    why: str
    carried: bool
    votes: dict[str, str]
    events: list[Event]
    gist: str  # why, without the dice

    @property
    def verdict(self) -> str:
        return STATUSES[self.status][0]

    @property
    def tone(self) -> str:
        return STATUSES[self.status][1]


class Account(Struct):
    """What happened to a faction in one week."""

    faction: str
    lines: list[LineView]
    coins: list[LineView]
    news: list[Told]
    late_edits: list[LateEdit]
    remarks: list[str]  # on what was sent and had no effect
    skipped: bool
    wrote: bool
    opening: Decimal
    ledger: list[tuple[str, Decimal, Decimal]]  # what for, the amount, and the balance after it
    closing: Decimal

    @property
    def strays(self) -> list[LateEdit]:
        """The name that GMs' own templates from 0.1.0 use."""
        return self.late_edits


class FactionView(Struct):
    edition: Edition
    position: Position
    account: Account
    history: dict[int, Decimal]
    dice: DiceView
    world_dice: DiceView
    standpoint: Standpoint | None
    results: list[Result]


class Name(Struct):
    id: str
    name: str
    slug: str  # of its files


class Character(Struct):
    """A merchant, as anyone who met them would see them."""

    name: str
    faction: str
    persona: str
    quirk: str


class Standing(Struct):
    """A faction's row in the public standings."""

    id: str
    faction: str
    stats: dict[str, int]
    riot: int
    mutineers: int
    wealth: Decimal | None
    tracks: dict[str, int]  # the public ones
    rank: int | None  # None while there is nothing public to rank by


class ChampionView(Struct):
    name: str
    faction: str
    tier: str
    hired_by: str
    missing: bool


class PublicView(Struct):
    edition: Edition
    events: list[Event]
    commerce_order: list[str]
    factions: list[Name]  # inactive ones too
    merchants: list[Character]
    standings: list[Standing]
    prices: dict[int, dict[str, Decimal]]  # by week, ending with next week
    price_history: dict[str, dict[int, Decimal]]  # by item, only in the weeks in which it was for sale
    difficulties: dict[str, int]
    score: str  # the track that the standings go by, if any
    pool: int
    champions: list[ChampionView]
    wars: list[list[str]]
    played_by_bourse: list[str]
    dice: DiceView

    @property
    def slugs(self) -> dict[str, str]:
        """By the factions' names."""
        return {each.name: each.slug for each in self.factions}


class Affairs(Struct):
    loans: list[Loan]
    disputes: list[Dispute]
    secrets: list[Secret]


class GMView(Struct):
    edition: Edition
    public: PublicView
    private_scenes: list[ScenePlayed]
    rulings: list[Ruling]
    notes: list[Told]
    words: list[tuple[str, str]]  # what delegates wrote that was no order, each with its faction
    warnings: list[str]
    positions: list[Position]
    accounts: list[Account]
    dice: list[DiceView]
    merchants: list[MerchantView]
    missing: list[str]  # champions
    owed: list[Owed]  # twists; only GMs' own templates from 0.2.0 read them here
    hoarders: list[Position]  # whose investments dwarf their income, in a game that Wealth wins
    affairs: Affairs

    @property
    def slugs(self) -> dict[str, str]:
        return self.public.slugs
