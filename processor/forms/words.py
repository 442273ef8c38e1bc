"""The words of a typed line, and finding phrases among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from processor.rules.names import fold

T = TypeVar("T")

_WORD = re.compile(
    r"""
      \w[\w.+-]{0,63}@[a-zA-Z][\w-]*(?:\.[\w-]+)+     # an address, whose dots end no sentence
    | (?<![\w)])-\d+                                  # a negative number
    | (?:(?<![\w.])\.)?\d+(?:[.,]\d+)*                # any other
    | ['’ʼ][sS]\b                                     # the end of a possessive
    | [^\W\d_]+(?:['’ʼ](?![sS]\b)[^\W\d_]+)*          # a word
    | \S
    """,
    re.VERBOSE,
)


class Word(NamedTuple):
    text: str  # folded
    start: int
    end: int


def words_of(line: str) -> list[Word]:
    return [Word(text, *found.span()) for found in _WORD.finditer(line) if (text := fold(found[0][:200]))]


def spelt(phrase: str) -> tuple[str, ...]:
    return tuple(word.text for word in words_of(phrase))


@cache
def listed(phrases: str) -> tuple[str, ...]:
    """The phrases of a list in english.toml."""
    return tuple(phrase.strip() for phrase in phrases.split(","))


def inflected(verb: str) -> set[str]:
    """With -s and -ing. Some of these are no English, and so are never met."""
    stems = {verb, verb.removesuffix("e"), verb + verb[-1]}
    return {verb, f"{verb}s", f"{verb}es", f"{verb[:-1]}ies", *(f"{stem}ing" for stem in stems)}


class Phrases(Generic[T]):
    """Runs of words, each with what it means."""

    def __init__(self, meanings: Iterable[tuple[tuple[str, ...], T]]) -> None:
        self.meanings = dict(meanings)
        self.first_words = {phrase[0] for phrase in self.meanings if phrase}
        self._beginnings = {phrase[:end] for phrase in self.meanings for end in range(1, len(phrase) + 1)}

    def at(self, words: Sequence[str], start: int) -> Iterator[tuple[int, T]]:
        """Each that starts there, the shortest first, with where it ends."""
        end = start + 1
        while end <= len(words) and (phrase := tuple(words[start:end])) in self._beginnings:
            if phrase in self.meanings:
                yield end, self.meanings[phrase]
            end += 1
