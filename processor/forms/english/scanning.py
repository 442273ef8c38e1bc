"""Accounting for every word of a line: as part of a sentence that Bourse knows, as a word around one, or not at all."""

import re
from collections.abc import Iterator
from copy import copy
from unicodedata import category

from processor.forms.english.fitting import STOPS, Fit, Fitter, figure
from processor.forms.english.pieces import BREAKS, LEFT_OVER, Found, LinePart, Piece, pieces_of
from processor.forms.english.situation import Situation
from processor.forms.english.vocabulary import (
    A_NUMBER,
    FIGURES,
    ROLES,
    NameList,
    Sentence,
    vocabulary_of,
)
from processor.forms.lines import LineReader
from processor.forms.schema import ENGLISH, ORDERS
from processor.forms.words import Phrases, listed, spelt

_MARK = r"(?:[-–—+](?!\d)|[*•·・◦▪‣→①-⑳])+>?\s*"
# A number is no bullet if it is that of a line, as in "2. no".
_NUMBER = r"\(?(?:\d{1,3}|[a-z])(?:\.\)|[.)])(?:\s+|(?<=\))|(?=[a-z]{3}))(?!(?:yes|no)\W*$)"
_NUMERO = r"no(?:\. ?\d+[:.)]?| \d+[:)])\s+(?=[a-z]{3})"
BULLET = re.compile(f"(?i)(?:{_NUMERO}|{_MARK}|{_NUMBER})+")
_WEEKS = listed(ENGLISH.numbers["weeks"])
_TIMES_WORDS = listed(ENGLISH.numbers["times"])
_LONGEST_SENTENCE = 60  # words, up to its Note
_MOST_LINES_READ = 10_000
_MOST_TRIES = 8_000  # at fitting a sentence, in one mail. That is far more than its most orders need


class TooLong(Exception):
    pass


class Scanner:
    """For one reply. The GM's reader is that of no faction."""

    def __init__(self, reader: LineReader, situation: Situation) -> None:
        self.reader, self.situation = reader, situation
        self.vocabulary = vocabulary_of(reader.directory, not reader.faction)
        own = reader.directory.charters[reader.faction].name if reader.faction else ""
        everyone = self.vocabulary.factions.phrases.meanings
        fillers = [words for words, meant in everyone.items() if meant == {own}]
        fillers += [*situation.merchants.phrases.meanings, *NameList({situation.writer: ""}).phrases.meanings]
        fillers += [spelt(f"{word} {situation.week}") for word in _WEEKS]
        self._own_words = Phrases((words, "filler") for words in fillers)
        self._names = self.vocabulary.factions.phrases.first_words | self.vocabulary.stats.phrases.first_words
        self._known = self._names | self._own_words.first_words | ROLES.first_words
        self._known |= {*self.vocabulary.by_first_word, *_WEEKS, *_TIMES_WORDS, *FIGURES, "but"}
        self._pieces: dict[str, list[Piece]] = {}
        self._tries = 0

    def pieces(self, line: str) -> list[Piece]:
        if line not in self._pieces:
            if self._tries > _MOST_TRIES or len(self._pieces) > _MOST_LINES_READ:
                raise TooLong
            bullet = BULLET.match(line)
            fitter = Fitter(line[bullet.end() :] if bullet else line, self.vocabulary, self.situation)
            self._pieces[line] = pieces_of(self._parts(fitter), fitter)
            for first in self._pieces[line][:1]:
                first.is_an_item = bool(bullet)
        return [copy(piece) for piece in self._pieces[line]]  # a line that is typed twice is two lines

    def _parts(self, fitter: Fitter) -> Iterator[LinePart]:
        at, found_end, last_order, is_fresh = 0, 0, None, True
        while at < len(fitter.words):
            if not is_fresh and fitter.words[at] not in self._known and fitter.words[at].isalpha():  # as most are
                yield LinePart("left", at, at + 1)
                at += 1
                continue
            part = self._other_word(fitter, at)
            if fitter.words[at] == "'s" and at == found_end:  # "we accept Cedar's apology"
                part.role = "left"
            if part.role == "reason" and fitter.words[at] == "to" and not last_order:  # "we want to make a raid"
                part = LinePart("filler", at, at + 1)
            found = self._sentence(fitter, at, last_order if is_fresh else None, is_fresh and part.role == "left")
            if found and part.role == "hedge" and not found.sentence.is_sure:  # "pick one" picks no coin
                found = None
            if found and found.fit.end >= part.end and not self._is_a_lead_in(fitter, part, found):
                part = LinePart("found", at, found.fit.end, found, part.role)
                found_end = part.end
                last_order = found.sentence.kind if found.sentence.form else last_order
            elif part.role == "stop":
                last_order = None
            is_fresh = part.role in BREAKS or (is_fresh and part.role not in (*LEFT_OVER, "found"))
            at = part.end
            yield part

    def _is_a_lead_in(self, fitter: Fitter, part: LinePart, found: Found) -> bool:
        """As "try" is in "try to raid Birch", though it may also be an order's verb."""
        if part.role != "filler" or not found.fit.skipped:
            return False
        later = (self._sentence(fitter, at, None, False) for at in range(part.end, min(found.fit.end, part.end + 4)))
        return any(each and each.fit.is_exact and each.fit.end >= found.fit.end for each in later)

    def _other_word(self, fitter: Fitter, at: int) -> LinePart:
        word, names = fitter.words[at], (self.vocabulary.factions, self.vocabulary.stats)
        known = [(end, "name") for each in names for end, _ in each.phrases.at(fitter.words, at)]
        if word in _WEEKS and fitter.word(at + 1).isdigit():
            known.append((at + 2, "doubt"))  # unless it is this week, which is among their own words
        known += [*self._own_words.at(fitter.words, at), *ROLES.at(fitter.words, at)]
        if known:
            end, role = max(reversed(known), key=lambda each: each[0])
            return LinePart(role, at, end)
        if word in STOPS:
            return LinePart("stop", at, at + 1)
        is_an_emoji = category(word[0]) in ("So", "Sk")
        roles = {",": "joiner", "but": "but"}
        return LinePart(roles.get(word, "number" if figure(word) else "filler" if is_an_emoji else "left"), at, at + 1)

    def _sentence(self, fitter: Fitter, at: int, last_order: str | None, may_be_a_slip: bool) -> Found | None:
        """The one that fits best from this word on."""
        vocabulary, word = self.vocabulary, fitter.words[at]
        sentences = vocabulary.by_first_word.get(word, [])
        is_a_name = word in self._names
        if figure(word) or word in _TIMES_WORDS or (is_a_name and word not in self._own_words.first_words):
            sentences = sentences + vocabulary.without_a_verb
        if sentences:
            near = fitter.words[at : at + _LONGEST_SENTENCE]
            words = {*near, A_NUMBER} if any(map(figure, near)) else set(near)
            sentences = [each for each in sentences if not any(map(words.isdisjoint, vocabulary.needs(each)))]
        self._tries += len(sentences) + len(vocabulary.by_kind.get(last_order, ()))
        if self._tries > _MOST_TRIES:
            raise TooLong
        elided = [
            (each, fit) for each in vocabulary.by_kind.get(last_order, ()) for fit in fitter.fits(each, at, False)
        ]
        elided = [(each, fit) for each, fit in elided if not (fit.skipped or fit.is_unknown) and "Amount" in fit.cells]
        fits = elided + [(each, fit) for each in sentences for fit in fitter.fits(each, at)]
        if not fits and may_be_a_slip:
            fits = list(self._with_verb_mended(fitter, at))
        if not fits:
            return None
        sentence, fit = max(fits, key=lambda each: (each[1].rank, each[0].is_sure, _filled(each[1])))
        is_ambiguous = any(
            other is sentence and its.rank == fit.rank and its.is_exact and _differ(its, fit, sentence)
            for other, its in fits
        )
        return Found(sentence, fit, fitter.words[at : fit.end], is_ambiguous, (sentence, fit) in elided)

    def _with_verb_mended(self, fitter: Fitter, at: int) -> Iterator[tuple[Sentence, Fit]]:
        """It may be misspelt, or typed as two words."""
        word, following = fitter.words[at], fitter.word(at + 1)
        start = at + 1 if following and word + following in self.vocabulary.verbs else at
        if not (verb := word + following if start > at else self.vocabulary.nearest_verb(word)):
            return
        typed, fitter.words[start] = fitter.words[start], verb
        fits = [(each, fit) for each in self.vocabulary.by_first_word[verb] for fit in fitter.fits(each, start)]
        fitter.words[start] = typed
        for each, fit in fits:
            if each.form and each.is_sure and not (fit.skipped or fit.is_unknown) and (fit.cells or len(verb) > 4):
                yield each, fit._replace(misspelt=fit.misspelt + 1)


def _filled(fit: Fit) -> tuple[bool, int, int]:
    """What follows a colon is a Note, even if it is "every week". But no Note starts in the middle of a name."""
    return "Note" in fit.cells, len(fit.cells), -len(fit.cells.get("Note", ""))


def _differ(one: Fit, other: Fit, sentence: Sentence) -> bool:
    """Whether two fits name different factions, as one called "Birch for 12" would make them."""
    is_a_faction = bool(sentence.form) and sentence.form is not ORDERS["Venture"]
    return is_a_faction and sentence.is_sure and one.cells.get("With") != other.cells.get("With")
