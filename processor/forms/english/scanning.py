"""Accounting for every word of a line: as part of a sentence that Bourse knows, as a word around one, or not at all."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile
from unicodedata import category

from processor.forms.english.fitting import STOPS, Fit, Fitter, figure
from processor.forms.english.situation import Situation
from processor.forms.english.vocabulary import (
    A_NUMBER,
    DOUBTS,
    FIGURES,
    ROLES,
    NameList,
    Sentence,
    has_any_sign,
    has_sign,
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
COURTESIES = {"greeting", "apology", "sign_off"}
LEFT_OVER = {"left", "number", "name", "heading", "reason", "signature", "but", "standing"}
_BREAKS = ("joiner", "but", "stop")
_CLOSING_MARKS = (")", "]", '"', "'", "»", "*", ":")
_WEEKS = listed(ENGLISH.numbers["weeks"])
_TIMES_WORDS = listed(ENGLISH.numbers["times"])
_LONGEST_SENTENCE = 60  # words, up to its Note
_MOST_LINES_READ = 10_000
_MOST_TRIES = 8_000  # at fitting a sentence, in one mail. That is far more than its most orders need


class TooLong(Exception):
    pass


@dataclass
class Found:
    """A sentence that Bourse knows, among the words of a line."""

    sentence: Sentence
    fit: Fit
    words: list[str]
    is_ambiguous: bool = False
    is_elided: bool = False  # its verb is that of the order before it
    is_negated: bool = False

    @property
    def is_slight(self) -> bool:
        """Chat is full of such: one word alone, or a guess that no verb or name bears out."""
        is_one_word = len(self.words) == 1 and (not self.sentence.is_an_action or bool(self.fit.misspelt))
        has_no_verb = self.sentence.is_an_action and not (self.sentence.has_verb or self.sentence.is_sure)
        return is_one_word or has_no_verb or self.fit.is_unknown or self.sentence.kind == "change"


@dataclass(slots=True)
class Part:
    role: str  # one of english.toml's [words], or: found, stop, but, number, name, left, aside
    start: int
    end: int
    found: Found | None = None
    otherwise: str = "left"  # the role of the first word that was found, if the sentence proves to be chat


@dataclass
class Piece:
    """One sentence of what was written."""

    text: str
    words: list[str]
    found: list[Found] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)  # of its other words
    strays: list[tuple[str, str]] = field(default_factory=list)  # numbers after all that was found, with the next word
    is_a_question: bool = False
    is_a_heading: bool = False
    is_open: bool = False  # it ends its line, with no stop
    is_an_item: bool = False  # it starts a line of a list
    may_run_on: bool = False  # it is a letter, and what comes next may be more of it

    @property
    def is_plain(self) -> bool:
        """Every word is accounted for."""
        return not self.roles & (LEFT_OVER | DOUBTS)


class Scanner:
    """For one reply."""

    def __init__(self, reader: LineReader, situation: Situation) -> None:
        self.reader, self.situation, self.vocabulary = reader, situation, vocabulary_of(reader.directory)
        own, everyone = reader.directory.charters[reader.faction].name, self.vocabulary.factions.phrases.meanings
        fillers = [words for words, meant in everyone.items() if meant == {own}]
        fillers += [*situation.merchants.phrases.meanings, *NameList({situation.writer: ""}).phrases.meanings]
        fillers += [spelt(f"{word} {situation.week}") for word in _WEEKS]
        self._own_words = Phrases((words, "filler") for words in fillers)
        self._names = self.vocabulary.factions.phrases.first_words | self.vocabulary.stats.phrases.first_words
        self._known = (
            self._names | self._own_words.first_words | ROLES.first_words | {*_WEEKS, *_TIMES_WORDS, *FIGURES, "but"}
        )
        self._known |= self.vocabulary.by_first_word.keys()
        self._pieces: dict[str, list[Piece]] = {}
        self._tries = 0

    def pieces(self, line: str) -> list[Piece]:
        if line not in self._pieces:
            if self._tries > _MOST_TRIES or len(self._pieces) > _MOST_LINES_READ:
                raise TooLong
            bullet = BULLET.match(line)
            fitter = Fitter(line[bullet.end() :] if bullet else line, self.vocabulary, self.situation)
            self._pieces[line] = [_piece(fitter, parts) for parts in _sentences(self._parts(fitter), fitter)]
            for first in self._pieces[line][:1]:
                first.is_an_item = bool(bullet)
        return [copy(piece) for piece in self._pieces[line]]  # a line that is typed twice is two lines

    def _parts(self, fitter: Fitter) -> Iterator[Part]:
        at, found_end, last_order, is_fresh = 0, 0, None, True
        while at < len(fitter.words):
            if not is_fresh and fitter.words[at] not in self._known and fitter.words[at].isalpha():  # as most are
                yield Part("left", at, at + 1)
                at += 1
                continue
            part = self._other_word(fitter, at)
            if fitter.words[at] == "'s" and at == found_end:  # "we accept Cedar's apology"
                part.role = "left"
            if part.role == "reason" and fitter.words[at] == "to" and not last_order:  # "we want to make a raid"
                part = Part("filler", at, at + 1)
            found = self._sentence(fitter, at, last_order if is_fresh else None, is_fresh and part.role == "left")
            if found and part.role == "hedge" and not found.sentence.is_sure:  # "pick one" picks no coin
                found = None
            if found and found.fit.end >= part.end and not self._is_a_lead_in(fitter, part, found):
                part = Part("found", at, found.fit.end, found, part.role)
                found_end = part.end
                last_order = found.sentence.kind if found.sentence.form else last_order
            elif part.role == "stop":
                last_order = None
            is_fresh = part.role in _BREAKS or (is_fresh and part.role not in (*LEFT_OVER, "found"))
            at = part.end
            yield part

    def _is_a_lead_in(self, fitter: Fitter, part: Part, found: Found) -> bool:
        """As "try" is in "try to raid Birch", though it may also be an order's verb."""
        if part.role != "filler" or not found.fit.skipped:
            return False
        later = (self._sentence(fitter, at, None, False) for at in range(part.end, min(found.fit.end, part.end + 4)))
        return any(each and each.fit.is_exact and each.fit.end >= found.fit.end for each in later)

    def _other_word(self, fitter: Fitter, at: int) -> Part:
        word, names = fitter.words[at], (self.vocabulary.factions, self.vocabulary.stats)
        known = [(end, "name") for each in names for end, _ in each.phrases.at(fitter.words, at)]
        known += (
            [(at + 2, "doubt")] if word in _WEEKS and fitter.word(at + 1).isdigit() else []
        )  # unless it is this one
        known += [*self._own_words.at(fitter.words, at), *ROLES.at(fitter.words, at)]
        if known:
            end, role = max(reversed(known), key=lambda each: each[0])
            return Part(role, at, end)
        if word in STOPS:
            return Part("stop", at, at + 1)
        is_an_emoji = category(word[0]) in ("So", "Sk")
        roles = {",": "joiner", "but": "but"}
        return Part(roles.get(word, "number" if figure(word) else "filler" if is_an_emoji else "left"), at, at + 1)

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
        elided = [(each, fit) for each, fit in elided if fit.is_exact and "Amount" in fit.cells]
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


def _filled(fit: Fit) -> tuple[bool, int]:
    """What follows a colon is a Note, even if it is "every week"."""
    return "Note" in fit.cells, len(fit.cells)


def _differ(one: Fit, other: Fit, sentence: Sentence) -> bool:
    """Whether two fits name different factions, as one called "Birch for 12" would make them."""
    is_a_faction = bool(sentence.form) and sentence.form is not ORDERS["Venture"]
    return is_a_faction and one.cells.get("With") != other.cells.get("With")


def _sentences(parts: Iterator[Part], fitter: Fitter) -> Iterator[list[Part]]:
    sentence: list[Part] = []
    for part in parts:
        if sentence and sentence[-1].role == "stop" and part.role != "stop":
            is_a_closing_mark = fitter.spans[part.start].start == fitter.spans[part.start - 1].end
            if is_a_closing_mark and fitter.words[part.start] in _CLOSING_MARKS and not part.found:
                part.role = "stop"
            else:
                yield sentence
                sentence = []
        sentence.append(part)
    if sentence:
        yield sentence


def _clauses(parts: list[Part]) -> Iterator[list[Part]]:
    clause: list[Part] = []
    for part in parts:
        if part.role in _BREAKS:
            yield clause
            clause = []
        else:
            clause.append(part)
    yield clause


def _piece(fitter: Fitter, parts: list[Part]) -> Piece:
    for clause in _clauses(parts):
        _drop_slight_sentences(fitter, clause)
        _mark_what_is_spoken_of(fitter, clause)
    is_negated = False
    for part in parts:
        ends_a_clause = part.role in _BREAKS and fitter.words[part.start] not in ("and", "&")
        is_negated = part.role in DOUBTS or (is_negated and not ends_a_clause)
        if part.found:
            part.found.is_negated = is_negated
    _account_for_numbering(fitter, parts)
    _account_for_standing(parts)
    _account_for_courtesies(parts)
    _account_for_reasons(fitter, parts)
    words = fitter.words[parts[0].start : parts[-1].end]
    after = list(takewhile(lambda part: not part.found, reversed(parts)))
    return Piece(
        fitter.text(parts[0].start, parts[-1].end),
        words,
        [part.found for part in parts if part.found],
        {part.role for part in parts},
        [(fitter.words[part.start], fitter.word(part.end)) for part in reversed(after) if part.role == "number"],
        is_a_question=_is_a_question(fitter, parts),
        is_a_heading=words[-1] == ":" and not parts[-1].found,
        is_open=parts[-1].role != "stop",
    )


def _is_a_question(fitter: Fitter, parts: list[Part]) -> bool:
    """A request with no "please" is one, with or without its mark."""
    first = next((part for part in parts if part.found), None)
    if first and has_any_sign("request", fitter.words[parts[0].start : first.start + 2]):
        return not has_any_sign("please", fitter.words[parts[0].start : parts[-1].end])
    return any(part.role == "stop" and fitter.words[part.start] == "?" for part in parts)


def _mark_what_is_spoken_of(fitter: Fitter, clause: list[Part]) -> None:
    """Nothing is ordered by "Thanks for the 3 Insight", nor surely by "Happy banquet" or "The raid on Birch"."""
    is_polite = is_thanked_for = False
    for before, part in pairwise(clause):
        words = fitter.words[before.start : before.end]
        is_thanked_for = (is_thanked_for and before.role == "small") or (
            is_polite and words in (["for"], ["for", "the"])
        )
        is_polite = before.role in COURTESIES or (is_polite and before.role in ("small", "filler"))
        if part.found and is_thanked_for:
            part.role, part.found = "left", None
        elif (
            part.found
            and part.found.sentence.is_an_action
            and (words == ["the"] or (is_polite and before.role != "filler"))
        ):
            part.found.sentence = part.found.sentence._replace(is_sure=False)


def _drop_slight_sentences(fitter: Fitter, clause: list[Part]) -> None:
    """Such as the "pass" of "pass the salt", and the "no" of "no banquet"."""
    kinds = {part.found.sentence.kind for part in clause if part.found}
    is_chat = any(part.role in (*LEFT_OVER, *DOUBTS) for part in takewhile(_is_no_reason, clause))
    is_talk = any(has_sign("talk", fitter.words, part.start) and not part.found for part in clause)
    for part in clause:
        if not (found := part.found) or found.sentence.kind in ("instead", "correction", "again"):
            continue
        is_bare = not found.fit.cells and found.sentence.kind in ("yes", "no", "withdraw")
        has_no_verb = not found.sentence.has_verb or len(found.words) == 1
        if (is_chat and (found.is_slight or (has_no_verb and is_talk))) or (is_bare and len(kinds) > 1):
            keeps_its_role = part.end == part.start + 1 or part.otherwise in (*LEFT_OVER, *DOUBTS)
            part.role, part.found = part.otherwise if keeps_its_role else "left", None


def _is_no_reason(part: Part) -> bool:
    return part.role != "reason"


def _account_for_numbering(fitter: Fitter, parts: list[Part]) -> None:
    """As in "2 - raid Birch" and "Order 2: raid Birch"."""
    opening = list(dropwhile(lambda part: part.role == "filler", parts))
    if [part.role for part in opening[:3]] == ["number", "joiner", "found"]:
        number, mark, _ = opening[:3]
        number.role = "filler" if fitter.words[mark.start] in ("-", ":") else number.role


def _account_for_standing(parts: list[Part]) -> None:
    """As in "Standing order: buy 2 Politics". Beside several orders, it is a guess that all are meant."""
    orders = [part.found for part in parts if part.found and part.found.sentence.form]
    for part in (part for part in parts if part.role == "standing"):
        for found in orders:
            found.fit = found.fit._replace(cells=found.fit.cells | {"Repeat": "Yes"})
        if len(orders) == 1:
            part.role = "filler"


def _account_for_courtesies(parts: list[Part]) -> None:
    """As in "Hi Sam," and "thanks for running this". A comma after the first word does not end one."""
    words: list[Part] | None = None
    for part in [*parts, Part("stop", 0, 0)]:
        if part.role in COURTESIES:
            words = words or []
        elif words is not None and part.role in ("left", "heading", "reason", "filler", "small"):
            words.append(part)
        elif words is not None and (words or part.role != "joiner"):
            if part.role in _BREAKS or (part.found and len(words) == 1):
                for each in words:
                    each.role = "aside" if each.role in LEFT_OVER else each.role
            words = None


def _account_for_reasons(fitter: Fitter, parts: list[Part]) -> None:
    """One may come before "so", or after the last order. A loan has none, since it might hold more of its terms."""
    places = [at for at, part in enumerate(parts) if part.found]
    if not places or any(part.found and part.found.sentence.kind in ("Lend", "Borrow") for part in parts):
        return
    so = max((at for at in range(places[0]) if fitter.words[parts[at].start] == "so"), default=0)
    starts = (
        at
        for at in range(places[-1] + 1, len(parts))
        if parts[at].role == "reason"
        or (parts[at - 1].role == "joiner" and has_sign("subject", fitter.words, parts[at].start))
    )
    for reason in (parts[:so], parts[next(starts, len(parts)) :]):
        if not any(part.role in (*DOUBTS, "number", "but") for part in reason):
            for part in reason:
                part.role = "aside" if part.role in LEFT_OVER else part.role
