"""Reading what a delegate wrote in plain words. Nothing is guessed: a line is an order only if all of it reads."""

import re
from collections import deque
from collections.abc import Mapping
from itertools import islice

from processor.forms import patterns
from processor.forms.grid.contents import shown
from processor.forms.lines import LineReader
from processor.forms.phrasebook import BUILT_IN, Phrasebook, action_form, patterns_of
from processor.forms.scene_sentences import (
    first_choice,
    read_choice,
    says_what_they_do,
    starts_like_a_choice,
    with_words_joined,
)
from processor.forms.schema import MOST_LINES, ORDERS, Form
from processor.forms.statements import Asked, Misread, Ordered, Statement, Words
from processor.forms.typed import Typed, TypedCell, plain
from processor.forms.vote_sentences import read_votes, starts_like_a_vote
from processor.forms.words import QUOTES, bare, first_word, fits, quoted
from processor.problems import did_you_mean, shorten
from processor.rules.merchants.briefs import Brief
from processor.rules.names import prose

BLANK_LINE = "¶"  # starts a line of a Note that is blank, or that would be taken for an order
_WRAPPED = 55  # characters; a mail program may have broken a line that is as long
_LOOKED_AT = 20  # lines of a Note, for any that were meant as orders
_MORE_TERMS = re.compile(r"(?i)(?:(?:at|max|up to|@|for|over) ?[\d.,]+(?: each| weeks?)? ?|every week ?)+[.!]?")


_QUESTIONS: dict[str, Asked] = {
    each.word: each for each in (Asked("status"), Asked("help"), Asked("history"), Asked("confirm"), Asked("discard"))
}
_QUESTIONS |= dict.fromkeys(("confirmed", "yes, confirm", "yes confirm"), Asked("confirm"))


def read_sentences(text: str, reader: LineReader, briefs: list[Brief]) -> list[Statement]:
    phrasebook = reader.directory.phrasebook
    lines = deque(prose(text).splitlines())
    found: list[Statement] = []
    tried = 0
    above = ""  # the line before, unless it was an order
    while lines:
        line = lines.popleft()
        if not starts_like_an_order(line, phrasebook):
            if line:
                found.append(_other_words(line, phrasebook) if tried < MOST_LINES else Words(line))
                tried += isinstance(found[-1], Misread)
            above = line
            continue
        tried += 1
        if tried > MOST_LINES:
            found.append(Misread(line, f"This and the rest were not read: the limit is {MOST_LINES} lines a mail."))
            break
        if len(above) >= _WRAPPED and above[-1].isalnum() and line[0].islower():
            found.append(Misread(line, "It seems to finish the sentence above. For an order, leave a blank line."))
        else:
            found += _read_line(bare(line), lines, reader, briefs)
        above = ""
    return with_words_joined(found)


def starts_like_an_order(line: str, phrasebook: Phrasebook = BUILT_IN) -> bool:
    word, said = first_word(line), bare(line).casefold().rstrip(".!? ")
    if word in ("yes", "no", "vote") and said not in _QUESTIONS:
        return starts_like_a_vote(said)
    if word == "withdraw" or said in _QUESTIONS or starts_like_a_choice(line):
        return True
    return bool(phrasebook.starting(bare(line)))


def _other_words(line: str, phrasebook: Phrasebook) -> Statement:
    """A slip in the first word is not let pass as chat, if the line goes on like an order."""
    words = bare(line).casefold().split()
    if 2 < len(words) < 12 and words[1][0].isdigit() and (hint := did_you_mean(words[0], phrasebook.verbs, 0.7)):
        return Misread(line, f"There is no such order.{hint}")
    return Words(line)


def _read_line(line: str, following: deque[str], reader: LineReader, briefs: list[Brief]) -> list[Statement]:
    said = line.casefold().rstrip(".!? ")
    if said in _QUESTIONS and not reader.directory.phrasebook.starting(line):  # the GM may have an action of that name
        return [_QUESTIONS[said]]
    if votes := read_votes(line, said):
        return votes
    if starts_like_a_choice(line):
        line, others = first_choice(line)
        if others:
            following.appendleft(others)
        more = _rest_of_sentence(line, following, reader) if says_what_they_do(line) else ""
        return [read_choice(line, briefs, more)]
    below = list(islice(following, _LOOKED_AT))
    waiting = len(following)
    order = _read_order(line, following, reader)
    taken_along = below[: waiting - len(following)]
    why = "It is part of the text above it, and goes with that. For an order, leave a blank line first."
    return [order, *(Misread(each, why) for each in taken_along if _is_an_order(each, reader))]


def _is_an_order(line: str, reader: LineReader) -> bool:
    is_like_one = starts_like_an_order(line, reader.directory.phrasebook)
    return is_like_one and not isinstance(_read_line(bare(line), deque(), reader, [])[0], Misread)


def _starts_a_letter(line: str) -> bool:
    """Such a line ends the Note above it, which would otherwise take it to the wrong reader."""
    letters = (each for each in BUILT_IN.starting(bare(line)) if each.has_note and not each.form.vote)
    return says_what_they_do(line) or (
        ":" in line and any(next(fits(each.pieces, bare(line)), None) for each in letters)
    )


def _rest_of_note(following: deque[str], reader: LineReader, is_letter: bool) -> str:
    """A letter may speak of orders. Any other Note ends at one, so that the order is not lost."""
    rest = ""
    while following and following[0] and not _starts_a_letter(following[0]):
        if not is_letter and (starts_like_a_choice(following[0]) or _is_an_order(following[0], reader)):
            break
        rest += "\n" + following.popleft().removeprefix(BLANK_LINE).lstrip()
    return rest


def _rest_of_sentence(line: str, following: deque[str], reader: LineReader) -> str:
    """The lines that finish a gift's Note or an "I do".

    Rivals read those, so only lines that plainly run on are taken, and never a postscript or a botched order.
    """
    rest = ""
    while following and (below := following[0]):
        is_unfinished = not line.rstrip(QUOTES + ")").endswith((".", "!", "?", "…"))
        is_wrapped = is_unfinished and (len(line) >= _WRAPPED or line.endswith(",")) and ":" not in below
        if below.startswith(BLANK_LINE):
            rest += "\n" + below.removeprefix(BLANK_LINE).lstrip()
        elif is_wrapped and not starts_like_an_order(below, reader.directory.phrasebook):
            rest += " " + below
        else:
            break
        line = following.popleft()
    return rest


def _read_order(line: str, following: deque[str], reader: LineReader) -> Statement:
    forms = reader.directory.phrasebook.forms
    while ":" not in line and following and _MORE_TERMS.fullmatch(following[0]):
        line += f" {following.popleft()}"
    sentences = reader.directory.phrasebook.starting(line)
    readings = [{"Order": each.kind} | cells for each in sentences for cells in fits(each.pieces, line)]
    colon_is_in_a_name = any("Note" not in cells and reader.read(Typed(cells)).order for cells in readings)
    takes_a_note = all(each.has_note for each in sentences) or any("Note" in cells for cells in readings)
    if ":" in line and not colon_is_in_a_name and takes_a_note:
        if any(each.kind == "Give" for each in sentences):
            more = _rest_of_sentence(line, following, reader)
        else:
            more = _rest_of_note(following, reader, is_letter=not any(each.form.vote for each in sentences))
        readings = [cells | {"Note": f"{cells['Note']}{more}".strip()} for cells in readings if "Note" in cells]
        line += more
    typed = [Typed({header: cell for header, cell in cells.items() if cell != ""}) for cells in readings]
    if accepts := [each for each in typed if each.kind == "Accept"]:  # whom or what it names is for the order book
        return Ordered(min(accepts, key=lambda each: len(str(each.cells["With"]))))
    readable = {reader.meaning(each): each for each in reversed(typed) if reader.read(each).order}
    if len(readable) == 1 or (readable and typed[0].kind in ("Venture", "New merchant")):
        return Ordered(with_proper_names(max(readable.values(), key=_likelihood), reader))
    if readable:
        return Misread(line, "It can be read in more than one way. Put each name in quotes.")
    if typed:
        closest = min(typed, key=lambda each: (len(reader.read(each).mistakes), -len(each.cells)))
        kind = str(closest.cells["Order"])
        why = " ".join(f"{header}: {mistake}" for header, mistake in reader.read(closest).mistakes.items())
        is_on = kind in reader.directory.orders
        return Misread(line, f"{why} Write it like: {example(kind, forms[kind])}" if is_on else why)
    examples = dict.fromkeys(
        example(each.kind, each.form) for each in sentences if each.kind in reader.directory.orders
    )
    return Misread(line, f"Write it like: {'; or '.join(examples)}" if examples else "It is off in this game.")


def _likelihood(typed: Typed) -> tuple[bool, int, int]:
    """Where a name may be anything, any words would read as part of it. The likeliest reading ranks highest."""
    opponent = shown(typed.cells.get("With"))
    return not opponent.startswith(tuple(QUOTES)), len(shown(typed.cells.get("Note"))), len(typed.cells)


def with_proper_names(typed: Typed, reader: LineReader) -> Typed:
    """The line with its Item and With spelt as they are in the game."""
    if not (order := reader.read(typed).order):
        return typed
    charter = reader.directory.charters.get(order.other) if typed.kind != "Venture" else None
    names = {"Item": order.item, "With": charter.name if charter else order.other}
    return Typed(typed.cells | {header: name for header, name in names.items() if name})


def sentence(cells: Mapping[str, TypedCell]) -> str:
    """A line as it would be written in a reply."""
    kind, texts = Typed(dict(cells)).kind or shown(cells.get("Order")), {}
    for header, cell in cells.items():
        if header == "Note":
            first, *others = shown(cell).split("\n")
            texts[header] = "\n".join([first, *(_inside_a_note(each, kind) for each in others)])
        elif header in ("Item", "With"):
            texts[header] = quoted(" ".join(shown(cell).split()))
        else:
            texts[header] = plain(header, cell)
    return patterns.printed(patterns_of(kind, ORDERS.get(kind) or action_form("With" in cells))[0], texts)


def _inside_a_note(line: str, kind: str) -> str:
    is_plain = kind != "Give" and line and not line.startswith(BLANK_LINE) and not starts_like_an_order(line)
    return line if is_plain else f"{BLANK_LINE} {line}".strip()


def example(kind: str, form: Form) -> str:
    texts = {header: text.strip("()").upper() if text[0] == "(" else text for header, text in form.example.items()}
    return sentence({"Order": kind} | texts)


def as_quoted(line: str) -> str:
    return f"“{shorten(line, 120)}”"
