"""The sentences of sheets_schema/, as patterns that both read a line and print one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from processor.forms.schema import NUMBERS
from processor.rules.names import fold

FLAGS = ("Repeat", "Big spend")  # these are said by their words alone
_WORD = re.compile(r"[:@,]|(?:[^\s:@,]|(?<=\d),(?=\d))+")
_PIECE = re.compile(r"\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|:|[^\s\[({:]+")


class Word(NamedTuple):
    text: str  # folded
    start: int
    end: int


class Slot(NamedTuple):
    header: str


class Choice(NamedTuple):
    phrases: tuple[tuple[str, ...], ...]  # the first is printed


class Option(NamedTuple):
    pieces: tuple["Piece", ...]


Piece = Slot | Choice | Option


def words_of(line: str, most: int) -> list[Word]:
    found = zip(range(most), _WORD.finditer(line), strict=False)
    return [Word(fold(word[0][:200]), word.start(), word.end()) for _, word in found]


@cache
def pattern(sentence: str) -> tuple[Piece, ...]:
    pieces: list[Piece] = []
    for text in _PIECE.findall(sentence):
        if text.startswith("["):
            pieces.append(Option(pattern(text[1:-1])))
        elif text.startswith("{"):
            pieces.append(Slot(text[1:-1]))
        else:
            pieces.append(Choice(tuple(tuple(phrase.split()) for phrase in text.strip("()").split("|"))))
    return tuple(pieces)


def first_words(pieces: Sequence[Piece]) -> list[str]:
    return [fold(phrase[0]) for phrase in pieces[0].phrases] if isinstance(pieces[0], Choice) else []


def readings(pieces: Sequence[Piece], line: str, words: Sequence[Word], at: int = 0) -> Iterator[dict[str, str]]:
    """Every way in which the whole line fits. A name may have any words in it, so there can be several."""
    while at < len(words) and words[at].text == ",":
        at += 1
    if not pieces:
        if at == len(words):
            yield {}
        return
    piece, rest = pieces[0], pieces[1:]
    if isinstance(piece, Option):
        yield from readings((*piece.pieces, *rest), line, words, at)
        yield from readings(rest, line, words, at)
    elif isinstance(piece, Choice):
        for phrase in piece.phrases:
            if [word.text for word in words[at : at + len(phrase)]] == [fold(each) for each in phrase]:
                yield from readings(rest, line, words, at + len(phrase))
    elif piece.header in FLAGS:
        yield from ({piece.header: "Yes"} | cells for cells in readings(rest, line, words, at))
    elif piece.header == "Note":
        yield {"Note": line[words[at - 1].end :].strip()}
    else:
        last = min(at + 1, len(words)) if piece.header in NUMBERS else len(words)
        for end in range(at + 1, last + 1):
            text = line[words[at].start : words[end - 1].end]
            yield from ({piece.header: text} | cells for cells in readings(rest, line, words, end))


def printed(pieces: Sequence[Piece], cells: Mapping[str, str]) -> str:
    text = ""
    for piece in pieces:
        if isinstance(piece, Option):
            slots = [each.header for each in piece.pieces if isinstance(each, Slot)]
            more = printed(piece.pieces, cells) if slots and all(cells.get(slot) for slot in slots) else ""
        elif isinstance(piece, Choice):
            more = " ".join(piece.phrases[0])
        else:
            more = "" if piece.header in FLAGS else cells.get(piece.header, piece.header.upper())
        is_colon = more.startswith(":") and not isinstance(piece, Slot)
        if text and more and not is_colon:
            text += " "
        text += more
    return text
