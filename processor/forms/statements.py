"""What each piece of a reply may turn out to be."""

from typing import Literal

from msgspec import Struct

from processor.forms.typed import Typed


class _Statement(Struct, frozen=True, tag=True):
    """Those that await a confirm are stored, so a change to them is a change of storage format."""


class Ordered(_Statement, frozen=True):
    typed: Typed


class Chose(_Statement, frozen=True):
    typed: Typed


class Voted(_Statement, frozen=True):
    word: str  # yes, no or withdraw
    numbers: tuple[int, ...] | None  # None is all


class Declining(_Statement, frozen=True):
    offer: str  # its letter, or its faction


Meant = Ordered | Chose | Voted | Declining


class Asked(_Statement, frozen=True):
    """What some words probably mean. It counts only once it is confirmed."""

    words: str
    meant: Meant
    is_likely: bool  # False if they were negated, drafted or taken back


class Corrected(_Statement, frozen=True):
    """An order that they were asked about is not what they meant."""

    typed: Typed


RequestWord = Literal[
    "status",
    "help",
    "rules",
    "history",
    "workbook",
    "confirm",
    "discard",
    "ready",
    "not ready",
    "away",
    "back",
    "leave",
]
ABSENCES: tuple[RequestWord, ...] = ("away", "back", "leave")


class Requested(_Statement, frozen=True):
    word: RequestWord


class Misread(_Statement, frozen=True):
    line: str
    why: str


class Command(_Statement, frozen=True):
    """An entry or a command of the GM's."""

    kind: str
    cells: dict[str, str]  # for an entry, those of its row
    words: str = ""  # as they were written
    is_sure: bool = True  # if not, it counts only once it is confirmed


class Join(_Statement, frozen=True):
    """In a reply to an invitation."""

    name: str
    stats: dict[str, int] = {}


class Words(_Statement, frozen=True):
    """Anything else, which is passed on to the GM."""

    line: str


Statement = Meant | Asked | Corrected | Requested | Misread | Words
