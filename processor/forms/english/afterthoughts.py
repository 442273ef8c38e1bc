"""An order or an aside that follows a Note on its own line. Left in the Note, it would be lost, or reach a rival."""

import re
from itertools import islice, pairwise

from processor.forms.english.pieces import CHOICES, Found, Piece
from processor.forms.english.scanning import Scanner
from processor.forms.english.vocabulary import Sentence, ends_its_sentence, starts_with
from processor.forms.schema import LONGEST_NOTE
from processor.forms.words import words_of

_MOST_WORDS_SEARCHED = 200  # in one sentence of a Note
_MARKS = (",", "(", "-", "/")
_LINKS = ("and", "then")
_ALL_IN_QUOTES = re.compile(r'["“][^"“”]*["”]')


def without_afterthoughts(note: str, sentence: Sentence, scanner: Scanner) -> tuple[str, list[Piece]]:
    """The Note of that sentence, and what is no part of it."""
    is_left_whole = len(note) > LONGEST_NOTE or _ALL_IN_QUOTES.fullmatch(note)  # one that is too long is refused
    if is_left_whole or not (start := _start_of_afterthoughts(note, sentence, scanner)):
        return note, []
    kept, rest = note[:start].rstrip(), note[start:]
    if kept.endswith("("):
        rest = rest.replace(")", "", 1)
    return kept.rstrip(" ,;(/-–—"), scanner.pieces(rest)


def _start_of_afterthoughts(note: str, sentence: Sentence, scanner: Scanner) -> int:
    """It is 0 if there are none."""
    is_a_deed, may_be_public = sentence.kind == "I do", sentence.is_told or sentence.kind == "New merchant"
    end, bracket = 0, _start_of_a_bracket(note) if may_be_public else 0
    for piece in scanner.pieces(note[:bracket] if bracket else note):
        is_first, start = not end, note.index(piece.text, end)
        end = start + len(piece.text)
        if may_be_public:
            is_apart = _is_an_order(piece) or _is_for_someone_else(piece, scanner)
        else:  # the "Wait." of a question for the GM is no order
            is_apart = _is_an_order(piece) and any(map(_is_spelt_out, piece.found))
        if not is_first and (is_apart or (is_a_deed and any(map(_is_a_plan, piece.found)))):
            return start
        if within := _start_of_closing_orders(piece, is_a_deed, scanner):
            return start + within
    return bracket


def _start_of_a_bracket(note: str) -> int:
    """Of one that holds an aside."""
    for mark in ("(", "["):
        text, _, aside = note.rpartition(f" {mark}")
        if ends_its_sentence(text) or (text and starts_with("aside", aside)):
            return len(text) + 1
    return 0


def _is_an_order(piece: Piece) -> bool:
    has_an_order = any(each.sentence.form or _is_a_choice(each) for each in piece.found)
    return has_an_order and piece.is_plain and not piece.is_a_question


def _is_for_someone_else(piece: Piece, scanner: Scanner) -> bool:
    """As "Cedar: ignore that" and "P.S. send it late" are."""
    names = scanner.vocabulary.factions.phrases.at(piece.words, 0)
    return any(piece.words[end : end + 1] == [":"] for end, _ in names) or starts_with("aside", piece.text)


def _start_of_closing_orders(piece: Piece, is_a_deed: bool, scanner: Scanner) -> int:
    """Of the "raid Birch" in "Peace this week, raid Birch". It is 0 if the sentence ends in none."""
    if not piece.found:
        return 0
    clause, first_words = 0, {"coin", "lean", *_LINKS, *(found.words[0] for found in piece.found)}
    for before, word in islice(pairwise(words_of(piece.text)), _MOST_WORDS_SEARCHED):
        if before.text in _MARKS or (is_a_deed and word.text in _LINKS and not clause):
            clause = word.start
        rest = scanner.pieces(piece.text[word.start :].replace(")", "", 1)) if word.text in first_words else []
        if not (rest and rest[0].found):
            continue
        first = rest[0].found[0]
        if is_a_deed and clause and _is_a_plan(first):
            return clause
        # A letter may say "you raid Cedar and buy 2 Insight", but a coin or another Note is never part of it.
        stands_apart = word.start == clause or _is_a_choice(first) or "Note" in first.fit.cells
        if stands_apart and _is_spelt_out(first) and _is_an_order(rest[0]):
            return word.start
    return 0


def _is_a_plan(found: Found) -> bool:
    """An order that names a rival. Whatever words stand around it, it must not be printed with a merchant's deed."""
    is_far_fetched = found.fit.is_unknown or found.fit.misspelt > 1 or not found.sentence.is_sure
    return bool(found.sentence.form) and "With" in found.fit.cells and not is_far_fetched


def _is_spelt_out(found: Found) -> bool:
    has_its_verb = found.sentence.is_sure and found.sentence.has_verb and found.fit.is_exact
    return _is_a_choice(found) or (has_its_verb and not found.is_slight)


def _is_a_choice(found: Found) -> bool:
    return found.sentence.kind in CHOICES and found.sentence.is_sure and found.fit.is_exact
