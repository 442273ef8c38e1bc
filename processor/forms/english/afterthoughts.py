"""An order or an aside that follows a Note on its own line. Left in the Note, it would be lost, or reach a rival."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from processor.forms.english.pieces import CHOICES, Found, Piece
from processor.forms.english.scanning import Scanner
from processor.forms.english.vocabulary import ends_its_sentence, has_any_sign, has_sign, starts_with
from processor.forms.schema import LONGEST_NOTE
from processor.forms.words import Word, spelt, words_of
from processor.rules.names import fold

_MOST_WORDS_SEARCHED = 200  # in one sentence of a Note
_MARKS = (",", "(", "-", "/")
_LINKS = ("and", "then")
_ALL_IN_QUOTES = re.compile(r'["“][^"“”]*["”]')


def without_afterthoughts(note: str, found: Found, scanner: Scanner) -> tuple[str, list[Piece]]:
    """The Note of what was found, and the sentences that are no part of it."""
    is_left_whole = len(note) > LONGEST_NOTE or _ALL_IN_QUOTES.fullmatch(note)  # one that is too long is refused
    if is_left_whole or not (start := _Search(found, scanner).start_in(note)):
        return note, []
    kept, rest = note[:start].rstrip(), note[start:]
    if kept.endswith("("):
        rest = rest.replace(")", "", 1)
    return kept.rstrip(" ,;(/-–—"), scanner.pieces(rest)


class _OrderInside(NamedTuple):
    """Places in a sentence's text."""

    clause: int  # where the clause that has it starts
    start: int


class _Search:
    def __init__(self, found: Found, scanner: Scanner) -> None:
        self.kind, self.scanner = found.sentence.kind, scanner
        self.is_for_the_gm = self.kind in ("Note to GM", "Venture")
        self.readers = _factions_in(found) if found.sentence.is_told else set()

    def start_in(self, note: str) -> int:
        """It is 0 if there are no afterthoughts."""
        end, bracket = 0, 0 if self.is_for_the_gm else _start_of_a_bracket(note)
        for piece in self.scanner.pieces(note[:bracket] if bracket else note):
            is_first, start = not end, note.index(piece.text, end)
            end = start + len(piece.text)
            if not is_first and self._stands_apart(piece):
                return start
            if order := self._order_inside(piece):
                # The words that lead up to it go with it, unless they are all that the Note has.
                return start + (order.start if is_first and not order.clause else order.clause)
        return bracket

    def _stands_apart(self, piece: Piece) -> bool:
        """For a whole sentence, after the Note's first."""
        if self.is_for_the_gm:  # the "Wait." of a question is no order
            return self._is_an_order(piece) and any(map(self._is_spelt_out, piece.found))
        names = self.scanner.vocabulary.factions.phrases.at(piece.words, 0)
        is_for_another = any(piece.words[end : end + 1] == [":"] for end, _ in names)
        is_signed = self.kind == "Rumour" and any(name in piece.words for name in spelt(self.scanner.situation.writer))
        is_a_proposal = self.kind == "Message" and has_any_sign("together", piece.words)
        return (
            (self._is_an_order(piece) and not is_a_proposal)
            or any(map(self._is_a_plan, piece.found))
            or starts_with("aside", piece.text)
            or is_for_another
            or (is_signed and piece.is_plain)
        )

    def _order_inside(self, piece: Piece) -> _OrderInside | None:
        """Such as the "raid Birch" of "Peace this week, raid Birch"."""
        clause, first_words = 0, {"coin", "lean", *(found.words[0] for found in piece.found)}
        for before, word in islice(pairwise(words_of(piece.text) if piece.found else ()), _MOST_WORDS_SEARCHED):
            if before.text in _MARKS or (word.text in _LINKS and not clause and self.kind != "Message"):
                clause = word.start
            rest = self.scanner.pieces(piece.text[word.start :].replace(")", "", 1)) if word.text in first_words else []
            if not (rest and rest[0].found):
                continue
            found, is_after_a_link = rest[0].found[0], before.text in _LINKS
            is_a_plan = self._is_a_plan(found) and (clause or is_after_a_link)
            is_an_order = self._is_spelt_out(found) and self._is_an_order(rest[0])
            if is_a_plan or (is_an_order and not self._is_prose(found, before, clause in (before.start, word.start))):
                return _OrderInside(clause, before.start if is_after_a_link else word.start)
        return None

    def _is_prose(self, found: Found, before: Word, may_open_a_clause: bool) -> bool:
        """Whether what reads as an order is only more of its sentence."""
        if re.search(r"([^s]s|ing)$", found.words[0]):  # "Cedar raids Birch"
            return True
        if before.text in _LINKS:  # "join us and raid Cedar"
            return self.kind == "Message" and not may_open_a_clause
        is_a_noun = found.words[1:2] in (["on"], ["against"]) and not self._is_a_plan(found)  # "Nice raid on Cedar"
        is_after_a_name = any(self.scanner.vocabulary.factions.phrases.at([before.text], 0))
        return has_sign("leads on", [before.text], 0) or is_after_a_name or (is_a_noun and before.text not in _MARKS)

    def _is_an_order(self, piece: Piece) -> bool:
        orders = [each for each in piece.found if each.sentence.form and not each.fit.is_unknown]
        return bool(orders or any(map(self._is_a_choice, piece.found))) and piece.is_plain and not piece.is_a_question

    def _is_a_plan(self, found: Found) -> bool:
        """An order that names a reader of the Note, whatever words stand around it. Everyone reads a deed."""
        if not (found.sentence.form and found.sentence.is_sure) or found.fit.is_unknown or found.fit.misspelt > 1:
            return False
        return bool(_factions_in(found) if self.kind == "I do" else _factions_in(found) & self.readers)

    def _is_spelt_out(self, found: Found) -> bool:
        has_its_verb = found.sentence.is_sure and found.sentence.has_verb and found.fit.is_exact
        return self._is_a_choice(found) or (bool(found.sentence.form) and has_its_verb and not found.is_slight)

    def _is_a_choice(self, found: Found) -> bool:
        if found.sentence.kind == "lean on":  # and not on the counter
            claim, briefs = fold(min(found.fit.cells["Leans on"])), self.scanner.situation.briefs
            names = (name for each in briefs for name in (*each.traits, each.persona, each.quirk, "Persona", "Quirk"))
            return any(name and fold(name) in claim for name in names)
        return found.sentence.kind in CHOICES and found.sentence.is_sure and found.fit.is_exact


def _factions_in(found: Found) -> set[str]:
    named = found.fit.cells.get("With", [])
    return {name for meanings in (named if isinstance(named, list) else [named]) for name in meanings}


def _start_of_a_bracket(note: str) -> int:
    """Of one that holds an aside."""
    for mark in ("(", "["):
        text, _, aside = note.rpartition(f" {mark}")
        if ends_its_sentence(text) or (text and starts_with("aside", aside)):
            return len(text) + 1
    return 0
