"""What the database keeps. A change to these, or to anything in them, is a change of storage format."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from processor.campaign.settings import Settings
from processor.channels.google.files import Permission
from processor.forms.roster import Roster
from processor.forms.statements import Join
from processor.orderbook.changes import Log
from processor.problems import Problem
from processor.reports.record import Record
from processor.rules.inputs import Entry, Scene


class Setup(Struct, frozen=True):
    """The GM's side of the open week. The last that could be read is kept, to answer players by."""

    settings: Settings
    roster: Roster
    scenes: list[Scene]
    standing: list[Entry] = []  # how things stood, in the first week of a game that is under way

    @classmethod
    def after(cls, record: Record, settings: Settings) -> "Setup":
        return cls(settings, record.roster, record.next_scenes)


class Delegate(Struct, frozen=True, omit_defaults=True):
    id: str  # unique within the faction, and kept through a change of name or address
    faction: str
    names: tuple[str, ...]  # the latest last
    email: str
    left: bool = False
    asked_to_leave: bool = False  # and their row is still on the People tab
    workbook: str = ""  # the archived file that has their own tabs
    other_addresses: tuple[str, ...] = ()  # those that they have confirmed. No mail goes to these
    uses_workbooks: bool = False  # they have returned one, so their notices come with one too

    @property
    def name(self) -> str:
        return self.names[-1]


class FactionWeek(Struct):
    """One faction's order book for one week."""

    voters: tuple[str, ...]  # as the week opened, and then any newcomers
    cutoff: int | None = None  # once the week is played, how many updates were in time
    newcomers: int = 0
    log: Log = []


class Shown(Struct, frozen=True, omit_defaults=True):
    """Whom a mail or a workbook went to, and what it put before them. A code or a token stands for this."""

    faction: str  # blank for the GM
    delegate: str | None  # None for the home workbook, and GM for the GM's mail
    week: int
    updates: dict[int, int] = {}  # how many of each week's it showed
    holders: tuple[str, ...] = ()  # of a home workbook: the delegates who could have taken a copy
    scenes: bool = False  # it had a Scenes tab for its latest week
    to_confirm: tuple[str, ...] = ()  # of the GM's mail: the ids of what a bare confirm covers
    writer: tuple[str, str] | None = None  # the faction and the delegate whose question it brought
    invitee: str = ""  # of an invitation, their address
    offer: Join | None = None  # and what a confirm of theirs stands for


class SetAside(Struct, frozen=True, omit_defaults=True):
    """Something that was sent, and archived without being taken in."""

    problem: Problem
    kept_as: str
    faction: str = ""  # these three are given only if it may hold a delegate's orders
    delegate: str = ""
    update: int = 0  # the one that tells them of it

    @property
    def as_told(self) -> Problem:
        """To the GM."""
        where = f" It is kept as {self.kept_as}" if self.kept_as else ""
        return replace(self.problem, text=self.problem.text + where)


class Outstanding(Struct, frozen=True):
    """A problem that passes have found for the GM, for as long as it lasts."""

    problem: Problem
    stops: bool  # it is more than a warning
    since: float


class ForNow(Struct, frozen=True):
    """One of the GM's entries whose Week is now, for as long as its row is there."""

    id: str  # a row that is deleted and written again gets another
    week: int  # in which it was written
    ran: int = 0  # the week whose reports had it, if it did not go by itself


class FolderSheet(Struct, frozen=True, omit_defaults=True):
    """A Sheet in the Drive folder. It stays its faction's even if that moves, since its old secrets are still there."""

    key: str
    faction: str  # blank for the GM's
    name: str = ""  # the last that Bourse gave it
    permissions: list[Permission] = []  # when Bourse last looked
    as_listed: list[str] = []  # their ids then, in the folder's listing
    the_gms: list[str] = []  # the ids of those that are the GM's, or Bourse's own
    is_unlistable: bool = False  # Drive would not list them, the last time that it was asked


def latest_sheets(sheets: Mapping[str, FolderSheet]) -> dict[str, FolderSheet]:
    """Each faction's present Sheet, which is the last of its Sheets in `sheets`."""
    return {sheet.faction: sheet for sheet in sheets.values()}


class Kind(StrEnum):
    """What the outbox has items for. These are stored, so none may be renamed."""

    WELCOME = auto()
    REPORT = auto()
    NEWSLETTER = auto()
    POST = auto()  # on Discord
    WORKBOOK = auto()
    SHARE = auto()  # of a Sheet with a delegate. Its envelope's address is the permission's id
    PREVIEW = auto()
    ALERT = auto()
    OUTAGE = auto()
    RULING = auto()  # that cannot wait for the GM's report
    NOTICE = auto()  # a mail to a delegate, made of the kinds below
    RECEIPT = auto()
    RETURNED = auto()  # a workbook has arrived
    VOTE = auto()
    IN_THEIR_NAME = auto()
    PROBLEM = auto()
    REMARK = auto()  # on how a line or a coin stands, with nothing to put right
    LETTER = auto()  # or an offer
    SCENE = auto()
    BID = auto()
    UNDONE = auto()
    MOVED = auto()
    PAUSED = auto()
    RESUMED = auto()
    FROM_THE_GM = auto()
    REMINDER = auto()
    GRACE = auto()
    WAITING = auto()
    ABSENT = auto()  # they are taken to be away
    COLLEAGUE = auto()  # is away, or has left
    NOT_PLAYING = auto()  # their faction is retired, or the game is over
    INVITATION = auto()  # or the answer to a reply to one
    SHEET = auto()  # whether they can use their faction's


class Key(NamedTuple):
    """What an item is, in ids and never in words, so that it is the same item however it is worded."""

    kind: Kind
    week: int  # 0 if it belongs to none
    faction: str  # whose secrets it holds, if anyone's
    reader: str  # a delegate's id, the GM, or a reader's address. Blank for a file
    subject: str = ""


# filed: there was no server to send it with. written: it is a file, and goes no further.
Status = Literal["waiting", "turned away", "sent", "filed", "refused", "written"]
UNSENT = ("waiting", "turned away")


class Envelope(Struct, frozen=True):
    """What became of an item. Those that went in one mail have the same path."""

    key: Key
    status: Status
    at: float  # when it was sent or, until then, made
    address: str = ""
    path: str = ""

    @property
    def is_unsent(self) -> bool:
        return self.status in UNSENT
