"""A week as it was played, from which its reports are made. A change to these is a change of storage format."""

from decimal import Decimal
from email.utils import parsedate_to_datetime

from msgspec import Struct

from processor.forms.roster import Roster
from processor.orderbook.history import LateEdit
from processor.orderbook.verdicts import Verdict
from processor.problems import Problem
from processor.reports.rulings import Ruling
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Inputs, Scene
from processor.rules.state import State


class Masthead(Struct, frozen=True, omit_defaults=True):
    name: str
    deadline: str
    last_week: int | None
    first_week: int = 1
    site: str = ""  # where the chronicle is on the web

    def ends_with(self, week: int) -> bool:
        """Whether the game is over once that week is played."""
        return self.last_week is not None and week >= self.last_week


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
    away: list[str] = []  # the delegates who have said so
    silences: dict[str, int] = {}  # by delegate: the weeks in which their vote was wanted since they last wrote
    gone_quiet: list[str] = []  # those who became away by this week's silence
    silent_weeks: int = 0  # in a row, in which nobody wrote for it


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
    rulings: list[Ruling] = []  # all that waited for the GM once it was played
    opening_prices: dict[str, Decimal] = {}  # in the first week of a game that was under way
    previewed: bool = False  # by a GM who also plays
    undone_because: str = ""

    @property
    def played_at(self) -> float:
        return parsedate_to_datetime(self.recorded).timestamp()

    @property
    def finale(self) -> bool:
        return self.masthead.ends_with(self.week)


class Summary(Struct, frozen=True):
    """A week's point on the charts."""

    week: int
    prices: dict[str, Decimal]  # for the week after
    wealth: dict[str, Decimal]
