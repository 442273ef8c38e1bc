"""How far each sentence of a reply can be trusted, going by its own words and by those near it."""

from collections.abc import Iterator
from enum import IntEnum

from processor.forms.english.fitting import STOPS, figure
from processor.forms.english.layout import Paragraph
from processor.forms.english.pieces import COURTESIES, Found, Piece
from processor.forms.english.scanning import Scanner, TooLong
from processor.forms.english.vocabulary import DOUBTS, ROLES, SIGNS, TIMES, has_any_sign, has_sign
from processor.forms.words import spelt

_SHORT_HEADING = 3  # words; with no more, it needs no colon
_SIGNATURE = 8  # words, at most


class Doubt(IntEnum):
    NONE = 0
    SOME = 1  # it is probably meant
    MUCH = 2  # it is negated, drafted or taken back


def doubts(paragraphs: list[Paragraph]) -> list[tuple[Piece, Doubt]]:
    """Every sentence, in order."""
    pieces = [piece for paragraph in paragraphs for piece in paragraph]
    is_hedged = any("hedge" in each.roles and not (each.found or each.is_a_heading) for each in pieces)
    retracted = 1 + max(
        (at for at, each in enumerate(pieces) if "retraction" in each.roles and not each.found), default=-1
    )
    found = []
    for at, (piece, near, heading) in enumerate(
        zip(pieces, _near(paragraphs), _under_headings(paragraphs), strict=True)
    ):
        is_unsure = near or is_hedged or at < retracted or piece.is_a_question or not piece.is_plain
        found.append((piece, max(heading, Doubt.SOME if is_unsure else Doubt.NONE)))
    return found


def doubt_of_a_find(found: Found, piece: Piece, scanner: Scanner) -> Doubt:
    """Of one order or answer in a sentence, beside the doubt of all of it."""
    if found.is_negated:
        return Doubt.MUCH
    is_a_guess = not (found.sentence.is_sure and found.fit.is_exact)
    return (
        Doubt.SOME if is_a_guess or _has_unclear_terms(found, piece) or _may_mean_more(found, scanner) else Doubt.NONE
    )


def _has_unclear_terms(found: Found, piece: Piece) -> bool:
    """A gift to two factions may be shared. In "buy 2 Insight and 3 Politics at 5", the price may be that of both."""
    cells, others = found.fit.cells, [each for each in piece.found if each is not found and each.sentence.form]
    is_shared = "Amount" in cells and isinstance(cells.get("With"), list) and len(cells["With"]) > 1
    is_for_all = "Repeat" in cells or (found.is_elided and "Price" in cells)
    lacks_it = any(each.fit.cells.keys().isdisjoint(("Repeat", "Price")) for each in others)
    may_be_numbering = found.sentence.kind == "no" and "Lines" in cells and bool(others)  # "No 1 buy 2 Politics"
    return (
        may_be_numbering
        or _may_be_a_rate(found)
        or (is_shared and "each" not in piece.words)
        or (is_for_all and lacks_it)
    )


def _may_be_a_rate(found: Found) -> bool:
    """In "they repay 6 each week" and "hire 2 workers at 6 per week", it may be only the price that repeats."""
    is_an_instalment = found.sentence.kind in ("Lend", "Borrow") and "for" not in found.words
    return found.fit.cells.keys() >= {"Price", "Repeat"} and (is_an_instalment or "per" in found.words)


def _may_mean_more(found: Found, scanner: Scanner) -> bool:
    situation, form, note = scanner.situation, found.sentence.form, found.fit.cells.get("Note", "")
    if found.sentence.kind == "Pass":  # "no action" may be their answer to an offer or a vote
        return found.words[0] != "pass" and bool(situation.offers or situation.to_vote_on)
    if found.sentence.kind == "accept" and not {"loan", "credit"}.isdisjoint(found.words):  # it may be a sale
        return set(found.fit.cells.get("Offer", situation.offers)).isdisjoint(situation.loans)
    if found.sentence.kind == "New merchant":  # "new merchant soon"
        return not note and min(found.fit.cells["Item"])[0].islower()
    if not (form and note):
        return False
    if form.told and _may_not_be_for_rivals(spelt(note), found.sentence.kind, situation.writer):
        return True
    return form.cells.get("Note") == "note?" and _may_change_its_order(note, scanner)


def _may_not_be_for_rivals(note: tuple[str, ...], kind: str, writer: str) -> bool:
    """It may be a placeholder, or have words for the GM. A rumour may be signed."""
    is_a_placeholder = tuple(word for word in note if word not in STOPS) in SIGNS["placeholder"].meanings
    is_signed = kind == "Rumour" and any(name in note[-_SIGNATURE:] for name in spelt(writer)[:1])
    return is_a_placeholder or is_signed or has_any_sign("secret", note) or note[:1] == ("gm",)


def _may_change_its_order(note: str, scanner: Scanner) -> bool:
    """Bourse would keep no condition in a Note, and "Raid Cedar: no" or "Raid Cedar: failed" is no order."""
    try:
        pieces = scanner.pieces(note[:200])
    except TooLong:
        return True
    words = spelt(note[:200])
    is_a_term = len(words) <= _SHORT_HEADING and any(figure(word) or (word,) in TIMES.meanings for word in words)
    answers = any(found.sentence.kind in ("no", "withdraw", "Pass") for each in pieces for found in each.found)
    has_doubts = any(each.roles & {*DOUBTS, "standing"} or each.is_a_question for each in pieces)
    return is_a_term or answers or has_doubts or has_sign("inquiry", words, 0) or has_any_sign("verdict", words)


def _under_headings(paragraphs: list[Paragraph]) -> Iterator[Doubt]:
    doubt, has_list = Doubt.NONE, False
    placed = [(piece, piece is paragraph[0], piece is paragraph[-1]) for paragraph in paragraphs for piece in paragraph]
    for at, (piece, is_first, is_last) in enumerate(placed):
        if is_first and has_list:  # a list may go on after a blank line, but it probably does not
            doubt = min(doubt, Doubt.SOME)
        yield doubt
        is_above_a_list = not piece.is_an_item and any(below.is_an_item for below, _, _ in placed[at + 1 : at + 2])
        if _is_a_heading(piece, is_above_a_list):
            doubt, has_list = _doubt_under(piece), False
        elif piece.may_run_on or (is_last and _is_a_report(piece)):
            doubt = max(doubt, Doubt.SOME)
        has_list = has_list or bool(piece.found)


def _near(paragraphs: list[Paragraph]) -> Iterator[bool]:
    """Whether another sentence of its paragraph puts each in doubt."""
    for pieces in paragraphs:
        last_denial = max((at for at, piece in enumerate(pieces) if _bears_on_those_above(piece)), default=-1)
        is_below_one = False
        for at, piece in enumerate(pieces):
            carries_on = at > 0 and _carries_on(pieces[at - 1], piece)
            has_more_terms = any(map(_may_be_more_terms, pieces[at + 1 : at + 2]))
            yield at < last_denial or is_below_one or carries_on or has_more_terms
            is_below_one = is_below_one or _bears_on_those_below(piece)


def _is_a_heading(piece: Piece, is_above_a_list: bool) -> bool:
    """ "Dear Birch," counts as a heading, since what follows may be a letter."""
    is_short = len(piece.words) <= _SHORT_HEADING and ("name" in piece.roles or not piece.roles & COURTESIES)
    needs_no_colon = (is_short and piece.roles & {*DOUBTS, "name"}) or (is_above_a_list and not piece.is_plain)
    return not piece.found and (piece.is_a_heading or (piece.is_open and bool(needs_no_colon)))


def _is_a_report(piece: Piece) -> bool:
    return has_any_sign("report", piece.words) and not (piece.found or piece.is_a_question)


def _doubt_under(heading: Piece) -> Doubt:
    if heading.roles & DOUBTS:
        return Doubt.MUCH
    return Doubt.SOME if heading.roles & {"left", "name", "but", "standing"} else Doubt.NONE


def _is_a_denial(piece: Piece) -> bool:
    """A question, an apology or a greeting is about something else."""
    is_aside = piece.is_a_question or piece.is_a_heading or piece.roles & {"apology", "greeting", "signature"}
    return bool(piece.roles & DOUBTS) and not (piece.found or is_aside)


def _bears_on_those_above(piece: Piece) -> bool:
    return _is_a_denial(piece) or ("hedge" in piece.roles and not piece.is_a_heading)


def _bears_on_those_below(piece: Piece) -> bool:
    """Whether a sentence puts those below it in doubt. A denial with no stop does, since it may be a heading."""
    points_on = "doubt" in piece.roles and any(
        has_sign("pointer", piece.words, at) and not has_sign("this week", piece.words, at)
        for at in range(len(piece.words))
    )
    return (
        ("hedge" in piece.roles and not piece.is_a_heading)
        or (not piece.found and points_on and "apology" not in piece.roles)
        or (_is_a_denial(piece) and piece.is_open)
    )


def _may_be_more_terms(piece: Piece) -> bool:
    """As "Five each at most." and "*Cedar" are, after an order."""
    is_a_name = "name" in piece.roles and piece.roles <= {"name", "small", "filler", "joiner", "stop"}
    has_terms = is_a_name or bool(piece.roles & {"number", "standing"})
    return has_terms and not (piece.found or piece.is_a_question or piece.is_a_heading or piece.roles & COURTESIES)


def _carries_on(before: Piece, piece: Piece) -> bool:
    """As in "Next week we raid Birch. Then we buy 3 Insight."."""
    is_joined = any(role == "joiner" for _, role in ROLES.at(piece.words, 0))
    return is_joined and any(found.is_negated for found in before.found)
