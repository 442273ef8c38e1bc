"""A scene's choices, as they are written in a reply: a coin, a claim, and what a merchant does."""

import re
from collections.abc import Mapping

from processor.forms import patterns
from processor.forms.grid.contents import shown
from processor.forms.lines import read_pick
from processor.forms.schema import CLAIM_SENTENCES, COIN_SENTENCES, WORDS_SENTENCES
from processor.forms.statements import Chose, Misread, Statement
from processor.forms.typed import SCENE, Typed, TypedCell, scene_of
from processor.forms.words import bare, first_word, fits, quoted
from processor.problems import shorten
from processor.rules.merchants.briefs import Brief
from processor.rules.names import fold

_I_DO = re.compile(r"(?i)i do(?: (?:in|for) [^:]{1,210})? ?:")
_I_DO_WITH_A_DASH = re.compile(r"(?i)^i do [-–—] ")
_LEANS_ON = re.compile(r"(?i)lean(s|ing)? on\b")
_ANOTHER_CHOICE = re.compile(r"(?i)\bI do:|(?<=[,;.] )lean(s|ing)? on\b")


def starts_like_a_choice(line: str) -> bool:
    return first_word(line) == "coin" or says_what_they_do(line) or bool(_LEANS_ON.match(bare(line)))


def says_what_they_do(line: str) -> bool:
    return bool(_I_DO.match(bare(line)) or _I_DO_WITH_A_DASH.match(bare(line)))


def first_choice(line: str) -> tuple[str, str]:
    """Split a line into its first choice and the rest, which may be blank."""
    another = None if says_what_they_do(line) else _ANOTHER_CHOICE.search(line, 1)
    return (line[: another.start()].rstrip(" ,;."), line[another.start() :]) if another else (line, "")


def read_choice(line: str, briefs: list[Brief], more: str) -> Statement:
    """`more` is the rest of what a merchant does, from the lines below."""
    line = _I_DO_WITH_A_DASH.sub("I do: ", line)
    if says_what_they_do(line):
        sentences = WORDS_SENTENCES
    else:
        sentences = COIN_SENTENCES if first_word(line) == "coin" else CLAIM_SENTENCES
    why = 'Write it like: coin 5, or "coin 2 up to 10", or "coin 5 in" and the scene\'s title.'
    for cells in (cells for sentence in sentences for cells in fits(patterns.pattern(sentence), line)):
        meant = [brief.terms for brief in briefs if _could_be(brief, cells)]
        if len(meant) == 1:
            if "Note" in cells:
                cells["I do"] = f"{cells.pop('Note')}{more}".strip()
            typed = Typed(cells | {"Scene": meant[0].title, "Merchant": meant[0].merchant})
            mistakes = read_pick(typed, briefs)[1]
            return (
                Misread(line, " ".join(f"{at}: {text}" for at, text in mistakes.items())) if mistakes else Chose(typed)
            )
        ways = (_choice_sentence(sentences[0], cells, each, briefs) for each in briefs)
        why = f"Say which scene: {'; or '.join(ways)}"
    return Misread(line, why if briefs else "None of your merchants is in a scene this week.")


def _could_be(brief: Brief, cells: Mapping[str, TypedCell]) -> bool:
    scene, merchant = fold(shown(cells.get("Scene"))), fold(shown(cells.get("Merchant")))
    return scene in ("", fold(brief.terms.title)) and merchant in ("", fold(brief.terms.merchant))


def with_words_joined(said: list[Statement]) -> list[Statement]:
    """A second "I do" in one mail goes on from the first."""
    joined, places = list[Statement](), dict[tuple[str, str], tuple[int, Typed]]()
    for each in said:
        if not (isinstance(each, Chose) and "I do" in each.typed.cells):
            joined.append(each)
        elif (scene := scene_of(each.typed.cells)) not in places:
            places[scene] = len(joined), each.typed
            joined.append(each)
        else:
            at, first = places[scene]
            whole = Typed(first.cells | {"I do": f"{first.cells['I do']}\n{each.typed.cells['I do']}"})
            places[scene], joined[at] = (at, whole), Chose(whole)
    return joined


def coin_sentence(brief: Brief, briefs: list[Brief], coin: str) -> str:
    return _choice_sentence(COIN_SENTENCES[0], {"Coin": coin}, brief, briefs)


def words_sentence(brief: Brief, briefs: list[Brief]) -> str:
    return _choice_sentence(WORDS_SENTENCES[0], {"Note": "…"}, brief, briefs)


def _choice_sentence(sentence: str, chosen: Mapping[str, TypedCell], brief: Brief, briefs: list[Brief]) -> str:
    """A choice in words. It names the scene and the merchant only if the faction has others."""
    cells, terms = {header: shorten(shown(cell)) for header, cell in chosen.items() if header not in SCENE}, brief.terms
    if len(briefs) > 1:
        cells["Scene"] = quoted(terms.title)
    if sum(each.terms.title == terms.title for each in briefs) > 1:
        cells["Merchant"] = quoted(terms.merchant)
    return patterns.printed(patterns.pattern(sentence), cells)
