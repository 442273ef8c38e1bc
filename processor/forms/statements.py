"""What each line of a reply may turn out to be."""

from typing import Literal, NamedTuple

from processor.forms.typed import Typed


class Ordered(NamedTuple):
    typed: Typed


class Chose(NamedTuple):
    typed: Typed


class Voted(NamedTuple):
    word: str  # yes, no or withdraw
    numbers: tuple[int, ...] | None  # None is all


class Asked(NamedTuple):
    word: Literal["status", "help", "history", "confirm", "discard"]


class Misread(NamedTuple):
    line: str
    why: str


class Words(NamedTuple):
    """Anything else, which is for the GM."""

    line: str


Statement = Ordered | Chose | Voted | Asked | Misread | Words
