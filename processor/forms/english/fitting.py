"""Fitting the words of a line to a sentence's pattern."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from processor.forms.english.situation import Situation
from processor.forms.english.vocabulary import (
    DOUBTS,
    FIGURES,
    ROLES,
    SMALL,
    TIMES,
    NameList,
    Sentence,
    Vocabulary,
    has_sign,
)
from processor.forms.patterns import FLAGS, Alternatives, Option, PatternPiece, Slot
from processor.forms.schema import ENGLISH, MOST_LINES, NUMBERS
from processor.forms.words import listed, words_of

STOPS = (".", "!", "?", ";", "。")
_MOST_SKIPPED = 5  # words that are left over inside an order
_LONGEST_RUN = 40  # words in a name or a list
_MINUS = {"-", "minus"}
_ANDS = (",", "and", "&", "+")
_QUOTES = ('"', "'", "«", "»", "„")


class Fit(NamedTuple):
    """How far some words fit a sentence, and what they put in its slots."""

    end: int
    cells: dict[str, Any] = {}  # a name is the set of all that it may stand for, and With is a list of those
    skipped: int = 0
    misspelt: int = 0
    is_unknown: bool = False  # a word stands where a name should, and is like none

    @property
    def is_exact(self) -> bool:
        return not (self.skipped or self.misspelt or self.is_unknown)

    @property
    def rank(self) -> tuple[bool, float, int]:
        """The best accounts for the most words. One that is misspelt counts as half."""
        return not self.is_unknown, self.end - self.skipped - self.misspelt / 2, -self.skipped


def figure(word: str) -> str | None:
    return word if word[-1].isdigit() else FIGURES.get(word)


def number_in(digits: str) -> float | str:
    """One such as 1,000 stays text, for the reader of cells to judge."""
    return float(digits.replace(",", ".")) if re.fullmatch(r"[0-9]{1,13}([.,][0-9]{1,2})?", digits) else digits


class Fitter:
    """For one line."""

    def __init__(self, line: str, vocabulary: Vocabulary, situation: Situation) -> None:
        self.line, self.vocabulary, self.situation = line, vocabulary, situation
        self.spans = words_of(line)
        self.words = [word.text for word in self.spans]

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def text(self, start: int, end: int) -> str:
        return self.line[self.spans[start].start : self.spans[end - 1].end]

    def fits(self, sentence: Sentence, start: int, with_verb: bool = True) -> Iterator[Fit]:
        """Every way in which the words from `start` begin with the sentence, or with what follows its verb."""
        first, rest = sentence.pieces[0 if with_verb else 1], sentence.pieces[1 if with_verb else 2 :]
        if isinstance(first, Option):
            yield from self._fit(sentence._replace(is_sure=False), (first, *rest), Fit(start))
            return
        for fit in self._piece(sentence, first, Fit(start)):
            yield from self._fit(sentence, rest, fit)

    def _fit(self, sentence: Sentence, pieces: Sequence[PatternPiece], so_far: Fit) -> Iterator[Fit]:
        if not pieces:
            yield so_far
            return
        piece, rest = pieces[0], pieces[1:]
        if isinstance(piece, Option):
            yield from self._fit(sentence, (*piece.pieces, *rest), so_far)
            yield from self._fit(sentence, rest, so_far)
        elif isinstance(piece, Slot) and piece.header in FLAGS:
            yield from self._fit(sentence, rest, so_far._replace(cells=so_far.cells | {piece.header: "Yes"}))
        elif piece == Slot("Note"):
            note = self.line[self.spans[so_far.end - 1].end :].strip()
            yield so_far._replace(end=len(self.words), cells=so_far.cells | {"Note": note})
        else:
            for start in self._starts(sentence, piece, so_far):
                for fit in self._piece(sentence, piece, start):
                    yield from self._fit(sentence, rest, fit)

    def _starts(self, sentence: Sentence, piece: PatternPiece, so_far: Fit) -> Iterator[Fit]:
        """Where the next piece may start: here, after small words, or after a few that are then left over."""
        is_colon = isinstance(piece, Alternatives) and piece.printed == ":"
        may_skip = sentence.may_have_gaps and not is_colon
        has_begun = sentence.has_verb or len(so_far.cells) > 1  # "one, raid Birch" is not "one raid"
        at, skipped = so_far.end, so_far.skipped
        while (word := self.word(at)) and at < so_far.end + _LONGEST_RUN:
            yield so_far._replace(end=at, skipped=skipped)
            if word in (",", "(", ")"):
                if not has_begun or piece == Slot("Line"):
                    return
            elif word not in SMALL:
                if not may_skip or skipped == _MOST_SKIPPED or self._matters(at, so_far):
                    return
                skipped += word not in ("-", ":", ".")
            at += 1

    def _ends_a_shortening(self, at: int) -> bool:
        return has_sign("shortening", self.words, at - 1) and self.words[at] == "."

    def _matters(self, at: int, so_far: Fit) -> bool:
        """Whether a word cannot be passed over. A full stop can, before more terms, as in "Buy 3 Insight. Max 5"."""
        word, vocabulary = self.words[at], self.vocabulary
        if word in STOPS:
            return not (self._ends_a_shortening(at) or (word in ".?" and has_sign("continues", self.words, at + 1)))
        is_a_name = any((word,) in each.phrases.meanings for each in (vocabulary.factions, vocabulary.stats))
        is_a_doubt = not so_far.cells and any(role in DOUBTS for _, role in ROLES.at(self.words, at))
        return is_a_name or is_a_doubt or word in vocabulary.synonyms or bool(figure(word))

    def _piece(self, sentence: Sentence, piece: PatternPiece, so_far: Fit) -> Iterator[Fit]:
        if isinstance(piece, Alternatives):
            yield from (so_far._replace(end=end) for end, _ in piece.phrases.at(self.words, so_far.end))
        elif isinstance(piece, Slot):
            if piece.header == "Amount" and "Item" in so_far.cells and self._is_single(so_far.end):
                return  # "Insight is a waste" buys none
            if so_far.skipped and sentence.kind == "New merchant":
                return  # any words would do for a name, even those of the next order
            for found in self._slot(sentence, piece.header, so_far.end):
                if piece is not sentence.pieces[0] and self._starts_another_order(piece.header, so_far, found.end):
                    continue
                if found.is_exact or not (so_far.skipped or so_far.is_unknown):
                    yield Fit(
                        found.end,
                        so_far.cells | found.cells,
                        so_far.skipped,
                        so_far.misspelt + found.misspelt,
                        so_far.is_unknown or found.is_unknown,
                    )

    def _is_single(self, at: int) -> bool:
        return self.word(at) in listed(ENGLISH.numbers["single"])

    def _starts_another_order(self, header: str, so_far: Fit, end: int) -> bool:
        """As the last number does in "raid Birch, 2x race Cedar" and "borrow 9 from Birch and pay 5 to Cedar"."""
        if header not in ("Times", "Price"):
            return False
        vocabulary, following = self.vocabulary, self.word(end)
        is_a_stat = (following,) in vocabulary.stats.phrases.meanings
        if header == "Price":
            is_a_gift = following == "to" and self.word(end + 1) in vocabulary.factions.phrases.first_words
            return is_a_stat or (is_a_gift and "With" in so_far.cells)
        is_set_apart = self.word(so_far.end - 1) in (",", "then", "also")
        return (is_a_stat and self.word(end - 1) == "x") or (is_set_apart and following in vocabulary.verbs)

    def _slot(self, sentence: Sentence, header: str, at: int) -> Iterator[Fit]:
        word, what = self.word(at), sentence.form.cells.get(header, "") if sentence.form else ""
        if not word:
            return
        if what.startswith("signed") and {word, self.word(at - 1)} & _MINUS:
            yield from self._negative(header, at)
        elif header == "When":
            yield from self._moment(at)
        elif header == "Ruling" and word.isdecimal():
            yield Fit(at + 1, {header: {word}})
        elif header in (*NUMBERS, "Count", "Week"):
            if number := "1" if self._is_single(at) and what == "points" else figure(word):
                yield Fit(at + 1, {header: number_in(number)})
                yield from self._more_coins(number, at + 1) if header == "Coin" else ()
        elif header == "Coins":  # with no word for a coin, only "2 then 5" is like enough
            fits = self._more_coins(number, at + 1) if (number := figure(word)) else ()
            yield from (fit for fit in fits if "then" in self.words[at : fit.end])
        elif header == "Times":
            yield from (Fit(end, {"Count": float(times)}) for end, times in TIMES.at(self.words, at))
        elif header == "Lines":
            yield from self._numbers(at, sentence.has_verb)
        elif header == "Line":
            yield from self._description(at)
        elif header == "Offer" and len(word) < 3 and word.upper() in self.situation.letters:
            yield Fit(at + 1, {header: {word.upper()}})
        elif names := self._names_for(header, what):
            may_guess = sentence.is_sure and sentence.has_verb and bool(sentence.form) and header != "Ruling"
            found = self._name(header, names, at, may_guess)
            may_be_them = sentence.is_an_action or self.word(at - 1) in ("to", "from") or self.word(at + 1) == ":"
            if header == "With" and word in ("them", "em") and sentence.has_verb and may_be_them:
                found = self._last_named(at)
            may_be_several = header in ("With", "Faction") and what != "anyone?"
            yield from self._several(header, found, names) if may_be_several else found
        else:
            yield from self._any_words(header, at)

    def _more_coins(self, coins: str, at: int) -> Iterator[Fit]:
        """The rest of "coin 2 then 5 then 10", but not the 2 of "coin 5, then 2 Insight" or "coin 5, 2 raids"."""
        while len(coins) < _LONGEST_RUN * 8:
            at += self.word(at) in ("p", "pence")
            start = at
            while self.word(at) in (",", "and", "then", "/") or (at > start and self.word(at) in ("a", "the", "coin")):
                at += 1
            number, after = figure(self.word(at) or " "), self.word(at + 1)
            if at == start or not number or (after.isalpha() and not has_sign("after a coin", self.words, at + 1)):
                return
            coins, at = f"{coins} then {number}", at + 1
            yield Fit(at, {"Coin": coins})

    def _negative(self, header: str, at: int) -> Iterator[Fit]:
        """A dash that does not stand as a sign does, as in "Birch - 5", may be only a dash."""
        if self.words[at] in _MINUS and (number := figure(self.word(at + 1) or " ")):
            before, sign, digits = self.spans[at - 1 : at + 2]
            is_a_sign = sign.text != "-" or before.end < sign.start == digits.start - 1
            yield Fit(at + 2, {header: f"-{number}"}, misspelt=0 if is_a_sign else 1)

    def _moment(self, start: int) -> Iterator[Fit]:
        """Up to the last thing in the sentence that may end a time. What it means is for the schedule to say."""
        ends = []
        for at in range(start, min(start + _LONGEST_RUN, len(self.words))):
            if self.words[at] in STOPS or (at == start and not self._starts_a_moment(at)):
                break
            if self.words[at][-1].isdigit() or self.words[at] in ("am", "pm", "noon"):
                ends.append(at + 1)
        yield from (Fit(end, {"When": self.text(start, end)}) for end in ends[-1:])

    def _starts_a_moment(self, at: int) -> bool:
        is_a_date = self.words[at].isdigit() and self.word(at + 1) not in ("", "days", "day", "hours", "weeks", "week")
        return is_a_date or has_sign("day", self.words, at)

    def _names_for(self, header: str, what: str) -> NameList | None:
        vocabulary = self.vocabulary
        if what:
            return vocabulary.names_for(what)
        if header == "Ruling":
            return self.situation.names_in_rulings
        in_answers = {"With": vocabulary.factions, "Offer": vocabulary.factions, "Item": vocabulary.stats}
        return (in_answers | {"Scene": self.situation.scenes, "Merchant": self.situation.merchants}).get(header)

    def _name(self, header: str, names: NameList, at: int, may_guess: bool) -> Iterator[Fit]:
        word, found = self.word(at), list(names.phrases.at(self.words, at))
        if self.word(at - 1) in _QUOTES:
            found = [(end, meant) for end, meant in found if self.word(end) in _QUOTES] or found
        yield from (Fit(end, {header: meant}) for end, meant in found)
        is_odd = word[0].isalpha() and word not in self.vocabulary.known and word not in self.vocabulary.synonyms
        if found or not may_guess:
            return
        if word in names.phrases.first_words and self.word(at + 1).isalpha():  # its second word may be misspelt
            if close := names.nearest(word + self.word(at + 1)):
                yield Fit(at + 2, {header: close}, misspelt=1)
        elif is_odd:
            if close := names.nearest(word):
                yield Fit(at + 1, {header: close}, misspelt=1)
            else:
                yield Fit(at + 1, {header: {self.text(at, at + 1)}}, is_unknown=True)

    def _last_named(self, at: int) -> Iterator[Fit]:
        """Who "them" probably are."""
        for before in reversed(range(max(at - 2 * _LONGEST_RUN, 0), at)):
            for _, meant in self.vocabulary.factions.phrases.at(self.words, before):
                yield Fit(at + 1, {"With": meant}, misspelt=1)
                return

    def _several(self, header: str, firsts: Iterator[Fit], names: NameList) -> Iterator[Fit]:
        """A faction, or a list of them."""
        for fit in firsts:
            meant = [fit.cells[header]]
            while len(meant) < _LONGEST_RUN:
                yield fit._replace(cells={header: list(meant)})
                at = fit.end
                while at < fit.end + 3 and self.word(at) in (*_ANDS, "the"):
                    at += 1
                following = list(names.phrases.at(self.words, at)) if self.word(fit.end) in _ANDS else []
                if not following or following[-1][1] in meant:
                    break
                fit = fit._replace(end=following[-1][0])
                meant.append(following[-1][1])

    def _any_words(self, header: str, at: int) -> Iterator[Fit]:
        """A new name, or a list of traits. One in quotes runs to the closing quote."""
        is_quoted, ends = self.word(at) in _QUOTES, (":", *STOPS) if header == "Leans on" else (":",)
        for end in range(at + 1, min(at + _LONGEST_RUN, len(self.words)) + 1):
            last = self.words[end - 1]
            if is_quoted and end > at + 2 and last in _QUOTES and self.word(end) != "'s":
                yield Fit(end, {header: {self.text(at + 1, end - 1)}})
            elif not is_quoted and (last in ends or (end > at + 1 and self._starts_a_sentence(end - 1))):
                return
            elif not is_quoted and last not in STOPS and self.word(at - 1) not in _QUOTES:
                yield Fit(end, {header: {self.text(at, end)}})

    def _starts_a_sentence(self, at: int) -> bool:
        """As the comma does in "lean on Hardy, coin 5" and "new merchant Ines, 2 Insight"."""
        is_joined = False
        while self.word(at) in (",", "and", "then"):
            at, is_joined = at + 1, True
        word, following = self.word(at), self.word(at + 1)
        is_a_verb = word in self.vocabulary.verbs or word == "coin" or (word, following) == ("i", "do")
        if is_joined:
            return is_a_verb or bool(figure(word or " "))
        return is_a_verb and bool(figure(following or " "))

    def _numbers(self, start: int, follow_a_vote: bool) -> Iterator[Fit]:
        """Such as "1, 3 and 5-7", but not the 3 of "3 Insight", "3 orders", "3 is too much" or "yes 1, 3 no"."""
        numbers, at = list[int](), start
        while re.fullmatch(r"[0-9]{1,3}(,[0-9]{1,3})*", first := figure(self.word(at) or " ") or ""):
            if (self.word(at + 1),) in self.vocabulary.stats.phrases.meanings or len(numbers) >= MOST_LINES:
                return
            if has_sign("counted", self.words, at + 1):
                return
            has_its_own_vote = self.word(at + 1) in ("yes", "no") and not figure(self.word(at + 2) or " ")
            if follow_a_vote and (has_sign("talk", self.words, at + 1) or (numbers and has_its_own_vote)):
                return
            numbers += map(int, first.split(","))
            at, last = at + 1, self.word(at + 2)
            if self.word(at) == "-" and re.fullmatch(r"[0-9]{1,3}", last) and 0 < int(last) - numbers[-1] < MOST_LINES:
                numbers += range(numbers[-1] + 1, int(last) + 1)
                at += 2
            yield Fit(at, {"Lines": tuple(dict.fromkeys(numbers))})
            for gap in (_ANDS, _ANDS, ("line", "#")):
                at += self.word(at) in gap

    def _description(self, start: int) -> Iterator[Fit]:
        """Words that some line of the order book has, with the lines that have them all."""
        lines, is_named = self.situation.lines, False
        for at in range(start, min(start + _LONGEST_RUN, len(self.words))):
            word = self.words[at]
            if word in SMALL or word in ("to", "on", "from", "for", "with", "against"):
                continue
            lines = [line for line in lines if word in line.words]
            if not lines:
                return
            is_named = is_named or not figure(word)
            if is_named:
                yield Fit(at + 1, {"Line": lines})
