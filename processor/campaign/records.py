"""What the database keeps. A change to these, or to anything in them, is a change of storage format."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from processor.campaign.settings import Masthead
from processor.forms.roster import Roster
from processor.orderbook.changes import Log
from processor.orderbook.history import LateEdit
from processor.orderbook.verdicts import Verdict
from processor.problems import Problem
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Inputs, Scene
from processor.rules.state import State

DISCORD = "Discord"

# filed: there was no server to send it with. withdrawn: its reader left the faction before it could go.
Status = Literal["waiting", "sent", "filed", "refused", "withdrawn"]


class Delegate(Struct, frozen=True, omit_defaults=True):
    id: str  # unique within the faction, and kept through a change of name or address
    faction: str
    names: tuple[str, ...]  # the latest last
    email: str
    left: bool = False
    workbook: str = ""  # the archived file that has their own tabs

    @property
    def name(self) -> str:
        return self.names[-1]


class FactionWeek(Struct):
    """One faction's order book for one week."""

    voters: tuple[str, ...]  # as the week opened
    cutoff: int | None = None  # once the week is played, how many updates were in time
    log: Log = []


class Issued(Struct, frozen=True, omit_defaults=True):
    """Whom a workbook was issued to, and what it held."""

    faction: str
    weeks: dict[int, int]  # how many of each week's updates it showed
    delegate: str | None = None  # None for the home workbook
    delegates: tuple[str, ...] = ()  # of a home workbook: those who could have taken a copy
    scenes: bool = False  # it had a Scenes tab for its latest week


class Shown(Struct, frozen=True, omit_defaults=True):
    """Whom a mail went to, and what it put before them. The code in its subject stands for this."""

    faction: str
    delegate: str
    week: int
    lines: tuple[int, ...] = ()
    offers: tuple[str, ...] = ()
    held: tuple[str, ...] = ()


class Submission(Struct, omit_defaults=True):
    """A faction's order book, as it was played."""

    lines: list[Verdict] = []
    coins: list[Verdict] = []
    fresh: bool = False  # it wrote something; standing orders do not count
    skipped: bool = False  # something of its that could not be read was set aside
    remarks: list[str] = []
    words: list[str] = []  # whatever else its delegates wrote, for the GM
    late_edits: list[LateEdit] = []  # to earlier weeks
    reported: dict[int, int] = {}  # how many of each recent week's updates the reports have covered
    put_off: list[int] = []  # the lines that open bidding carries to next week
    home: str = ""  # the fingerprint of its home workbook, as archived


class Record(Struct):
    """A resolved week. Its facts are stored beside it."""

    week: int
    run: int  # above 1, a re-run
    recorded: str  # the date of its mail; no report shows it
    masthead: Masthead
    rules: HouseRules
    roster: Roster
    inputs: Inputs
    next_scenes: list[Scene]
    submissions: dict[str, Submission]
    warnings: list[Problem]
    state: State
    had_deadline: bool = False  # so it may have run with nobody watching, and the GM is mailed their report

    @property
    def finale(self) -> bool:
        return self.masthead.ends_with(self.week)


class Summary(Struct, frozen=True):
    """A week's point on the charts."""

    week: int
    prices: dict[str, Decimal]  # for the week after
    wealth: dict[str, Decimal]


class Envelope(Struct, frozen=True):
    """One mail or post in the outbox."""

    path: str
    week: int  # 0: a welcome
    address: str  # DISCORD for a post
    status: Status
    faction: str | None = None  # whose secrets it holds

    @property
    def is_post(self) -> bool:
        return self.address == DISCORD
