"""The words of a typed line: its trimmings, its numbers and its quotes, and fitting them to a sentence."""

import re
from collections.abc import Iterator, Sequence

from processor.forms import patterns
from processor.forms.schema import NUMBERS
from processor.forms.typed import TypedCell

_MOST_WORDS = 130  # before any Note; two names of the greatest length fit
_BULLET = re.compile(r"(?:[-–—*•·◦▪‣+→]+>?\s*|[Pp]lease,? |\(?(?:\d{1,3}|[a-zA-Z])[.)]\s+)+")
QUOTES = "\"'“”‘’„«»*_"
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
)
IN_FIGURES = {word: str(number) for number, word in enumerate(_SMALL_NUMBERS.split())} | {"a": "1"}


def bare(line: str) -> str:
    """Without a bullet, a number, or quotes around it all."""
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    return line.removesuffix(".").strip(QUOTES + " ") if line[:1] in QUOTES else line


def first_word(line: str) -> str:
    return next((word.text.rstrip(".!?") for word in patterns.words_of(bare(line), 1)), "")


def fits(pieces: Sequence[patterns.Piece], line: str) -> Iterator[dict[str, TypedCell]]:
    """A closing full stop is part of a Note, and perhaps of a name, but of nothing else."""
    for text in dict.fromkeys((line.rstrip(".! "), line)):
        words = patterns.words_of(text, _MOST_WORDS)
        for cells in patterns.readings(pieces, text, words):
            # A Note must keep its last stop. Without one, no word may have been cut off by the limit.
            is_whole = (text == line) if "Note" in cells else (len(words) < _MOST_WORDS)
            if is_whole:
                yield {header: _cell(header, cell) for header, cell in cells.items()}


def _cell(header: str, text: str) -> TypedCell:
    if header not in NUMBERS:
        return text[1:-1] if len(text) > 2 and text[0] in QUOTES and text[-1] in QUOTES and header != "Note" else text
    text = IN_FIGURES.get(text.casefold(), text)
    return float(text.replace(",", ".")) if re.fullmatch(r"[0-9]{1,13}([.,][0-9]{1,2})?", text) else text


def quoted(name: str) -> str:
    """A name, in quotes if any of it could be taken for part of the sentence."""
    is_plain = re.fullmatch(r"\w[\w '’-]*\w", name) and not re.search(
        r"(?i)\b(for|at|against|in|every|each|weekly)\b", name
    )
    return name if is_plain else f"“{name}”"
