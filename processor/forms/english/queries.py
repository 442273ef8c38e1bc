"""Telling a player's question from their other talk."""

from processor.forms.english.vocabulary import ROLES, has_any_sign, has_sign
from processor.forms.words import spelt


def is_a_question(sentence: str) -> bool:
    words = spelt(sentence[:1000])
    openings = [0, *(at + 1 for at, word in enumerate(words[:6]) if word in (",", ":", "-"))]  # as after "Hi Sam,"
    is_asked = "?" in words[-3:] or any(has_sign("query", words, at) for at in openings)
    is_a_footer = any(role == "signature" for at in range(len(words)) for _, role in ROLES.at(words, at))
    is_a_pleasantry = len(words) < 12 and has_any_sign("pleasantry", words)
    return is_asked and any(word.isalpha() for word in words) and not (is_a_footer or is_a_pleasantry)
