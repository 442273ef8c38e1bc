"""Events are typed facts with one audience each. Each rule defines its own beside it; the shared ones are here.

A field named `faction` or `other` holds a faction's id, and reports show that faction's current name.
"""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from processor.rules.dice import Roll

Outcome = Literal["done", "partly", "nothing", "failed"]


class Event(Struct, frozen=True, tag=True, tag_field="kind"):
    @property
    def kind(self) -> str:
        return type(self).__name__

    @property
    def outcome(self) -> Outcome:
        """How a line fared, if this is the last that it is told."""
        return "done"


class Fact(Struct, frozen=True, omit_defaults=True):
    """An event and who may know it. With no audience it is for the GM alone."""

    event: Event
    public: bool = False
    factions: tuple[str, ...] = ()
    line: int | None = None  # the line that it answers


class Refused(Event, frozen=True):
    """A line that came to nothing. The templates word each `reason`."""

    reason: str
    other: str = ""
    needed: Decimal | None = None
    had: Decimal | None = None

    @property
    def outcome(self) -> Outcome:
        return "nothing"


class Posting(Struct, frozen=True):
    """One line of a ledger."""

    what: str
    amount: Decimal
    balance: Decimal
    detail: str = ""
    other: str = ""


class Ledger(Event, frozen=True):
    opening: Decimal
    postings: list[Posting]
    closing: Decimal


class Rolled(Event, frozen=True):
    """All that one owner rolled this week."""

    rolls: list[Roll]


class SetByHand(Event, frozen=True):
    faction: str
    roll: Roll


class UnusedRoll(Event, frozen=True):
    faction: str
    label: str
    result: int
