"""Guessing what the numbers after an order are for, when their wording is not known. The order is then asked about."""

from dataclasses import replace

from processor.forms.english.fitting import figure, number_in
from processor.forms.english.pieces import Piece
from processor.forms.english.vocabulary import has_any_sign
from processor.forms.schema import ENGLISH
from processor.forms.words import listed


def with_stray_terms(piece: Piece, following: Piece | None) -> Piece:
    """As in "Lend Birch 10. They owe us 12 within 2 weeks."."""
    if not piece.found or not (form := (last := piece.found[-1]).sentence.form) or "Amount" not in last.fit.cells:
        return piece
    near = [piece, following] if following and not (following.found or following.is_a_question) else [piece]
    guessed = dict[str, float | str]()
    for each in near:
        for word, after in each.strays:
            number = number_in(figure(word) or word)
            if after in listed(ENGLISH.lists["weeks"]):
                guessed.setdefault("Weeks", number)
            elif has_any_sign("repayment" if "Weeks" in form.cells else "price", each.words):
                guessed.setdefault("Price", number)
    guessed = {header: cell for header, cell in guessed.items() if header in form.cells}
    if guessed.keys() <= last.fit.cells.keys():
        return piece
    guess = replace(last, fit=last.fit._replace(cells=guessed | last.fit.cells, misspelt=last.fit.misspelt + 1))
    return replace(piece, found=[*piece.found[:-1], guess])
