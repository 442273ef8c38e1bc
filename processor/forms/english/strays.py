"""Guessing what the numbers after an order are for, when their wording is not known. The order is then asked about."""

from dataclasses import replace

from processor.forms.english.fitting import figure, number_in
from processor.forms.english.pieces import Found, Piece
from processor.forms.english.vocabulary import has_any_sign
from processor.forms.schema import ENGLISH
from processor.forms.words import listed

_MOST_GUESSED = 3


def with_stray_terms(piece: Piece, following: Piece | None) -> Piece:
    """As in "Lend Birch 10. They owe us 12 within 2 weeks."."""
    if not piece.found:
        return piece
    last, guessed = piece.found[-1], dict[str, float | str]()
    near = [piece, following] if following and not (following.found or following.is_a_question) else [piece]
    for each in near:
        for word, after in each.strays[:_MOST_GUESSED]:
            if (header := _header_for(last, each, after)) and header not in last.fit.cells:
                guessed.setdefault(header, number_in(figure(word) or word))
    if not guessed:
        return piece
    guess = replace(last, fit=last.fit._replace(cells=last.fit.cells | guessed, misspelt=last.fit.misspelt + 1))
    return replace(piece, found=[*piece.found[:-1], guess])


def _header_for(found: Found, piece: Piece, after: str) -> str | None:
    """`after` is the word that follows the number."""
    headers = found.sentence.form.cells if found.sentence.form and "Amount" in found.fit.cells else {}
    if found.sentence.kind == "coin":
        return "Up to" if has_any_sign("up to", piece.words) else None
    if after in listed(ENGLISH.lists["weeks"]):
        return "Weeks" if "Weeks" in headers else None
    is_a_price = "Price" in headers and has_any_sign("repayment" if "Weeks" in headers else "price", piece.words)
    return "Price" if is_a_price else None
