"""What the database keeps. A change to these, or to anything in them, is a change of storage format."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from processor.campaign.settings import Masthead
from processor.problems import Problem
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Inputs, Scene
from processor.rules.state import State
from processor.sheets.lines import Line
from processor.sheets.roster import Roster

Why = Literal["late", "late vote", "removed", "older copy", "skipped"]
Status = Literal["waiting", "sent", "filed", "refused"]  # filed: there was no server to send it with


class Seat(Struct, frozen=True):
    """A faction's place in a week, fixed when the week opens."""

    voters: tuple[str, ...]
    carried: list[dict[str, str]]  # repeating lines with their votes, by header


class Stray(Struct, frozen=True):
    """Something typed that had no effect."""

    week: int
    why: Why
    text: str


class Submission(Struct, omit_defaults=True):
    """What a faction sent for a week."""

    lines: list[Line] = []
    coins: list[Line] = []
    fresh: bool = False  # it wrote something; carried lines do not count
    skipped: bool = False
    strays: list[Stray] = []
    seen: dict[int, list[str]] = {}  # by week, the marks of lines that were read in time
    told: dict[int, list[str]] = {}  # and of late ones that have been reported
    home: str = ""  # the fingerprint of its own workbook, as read
    copies: list[str] = []  # fingerprints of this week's copies; the first gave the lines
    round: int = 0  # the highest that one of them was stamped with
    returned: dict[str, str] = {}  # files to clear away once archived, with their fingerprints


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

    @property
    def finale(self) -> bool:
        return self.masthead.last_week is not None and self.week >= self.masthead.last_week


class Summary(Struct, frozen=True):
    """A week's point on the charts."""

    week: int
    prices: dict[str, Decimal]  # for the week after
    wealth: dict[str, Decimal]


class Envelope(Struct, frozen=True):
    """One mail in the outbox."""

    path: str
    week: int  # 0: a welcome
    address: str
    status: Status
