"""The sentences of sheets_schema/, as patterns that both read a line and print one."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from processor.forms.schema import ENGLISH
from processor.forms.words import Phrases, inflected, listed, spelt

FLAGS = ("Repeat", "Big spend", "All", "Anyway", "Next")  # these are said by their words alone
_PIECE = re.compile(r"\[(?:[^\][]|\[[^\]]*\])*\]|\([^)]*\)|\{[^}]*\}|<[^>]*>|:|[^\s\[({<:]+")


class Slot(NamedTuple):
    header: str


class Alternatives(NamedTuple):
    printed: str
    phrases: Phrases[None]


class Option(NamedTuple):
    pieces: tuple["PatternPiece", ...]


PatternPiece = Slot | Alternatives | Option


@cache
def pattern(sentence: str, action: str = "", starts_with_a_verb: bool = False) -> tuple[PatternPiece, ...]:
    """`action` is what <name> stands for. It is the GM's text, and so is never read as a pattern."""
    pieces: list[PatternPiece] = []
    for text in _PIECE.findall(sentence):
        is_a_verb = starts_with_a_verb and not pieces
        if text.startswith("["):
            pieces.append(Option(pattern(text[1:-1], action)))
        elif text.startswith("{"):
            pieces.append(Slot(text[1:-1]))
        elif text == "<name>":
            pieces.append(_choice((action,), is_a_verb=True))
        elif text == "<names>":
            pieces.append(_choice((f"{action}s", f"{action}es", f"{action[:-1]}ies"), is_a_verb=False))
        elif text.startswith("<"):
            pieces.append(_choice(listed(ENGLISH.lists[text[1:-1]]), is_a_verb))
        else:
            pieces.append(_choice(tuple(text.strip("()").split("|")), is_a_verb))
    return tuple(pieces)


@cache
def _choice(phrases: tuple[str, ...], is_a_verb: bool) -> Alternatives:
    ways = [spelt(phrase) for phrase in phrases]
    if is_a_verb:
        ways += [(verb, *rest) for first, *rest in ways for verb in inflected(first)]
    return Alternatives(phrases[0], Phrases((words, None) for words in ways))


def printed(pieces: Sequence[PatternPiece], cells: Mapping[str, str]) -> str:
    text = ""
    for piece in pieces:
        if isinstance(piece, Option):
            slots = [each.header for each in piece.pieces if isinstance(each, Slot)]
            more = printed(piece.pieces, cells) if slots and all(cells.get(slot) for slot in slots) else ""
        elif isinstance(piece, Alternatives):
            more = piece.printed
        else:
            more = "" if piece.header in FLAGS else cells.get(piece.header, piece.header.upper())
        is_colon = more.startswith(":") and not isinstance(piece, Slot)
        if text and more and not is_colon:
            text += " "
        text += more
    return text
