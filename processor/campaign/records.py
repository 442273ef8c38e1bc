"""What the database keeps. A change to these, or to anything in them, is a change of storage format."""

from typing import Literal

from msgspec import Struct

from processor.orderbook.changes import Log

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
