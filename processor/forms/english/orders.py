"""From a sentence that was found to the lines or the choice that it gives."""

from collections.abc import Mapping
from typing import Any

from processor.forms.english.pieces import Found
from processor.forms.grid.contents import shown
from processor.forms.lines import LineReader, read_pick
from processor.forms.schema import MOST_LINES
from processor.forms.sentences import choice_sentence, example
from processor.forms.statements import Chose
from processor.forms.typed import Typed, TypedCell
from processor.rules.merchants.briefs import Brief

AMBIGUOUS = "It can be read in more than one way. Put each name in quotes."


class Unsound(Exception):
    """It is meant as an order, but can give none. The message says why."""


def only(names: set[str]) -> str:
    if len(names) > 1:
        raise Unsound(f"It could mean {' or '.join(sorted(names)[:6])}. Write more of the name.")
    return next(iter(names))


def cells_of(slots: Mapping[str, Any]) -> dict[str, TypedCell]:
    return {header: only(cell) if isinstance(cell, set) else cell for header, cell in slots.items() if cell != ""}


def lines_of(found: Found, reader: LineReader) -> list[Typed]:
    """One for each faction that it names, and for each time."""
    if found.is_ambiguous:
        raise Unsound(AMBIGUOUS)
    slots = dict(found.fit.cells)
    times, rivals = slots.pop("Count", 1.0), slots.get("With")
    if times not in range(1, MOST_LINES + 1):
        raise Unsound("Say how many times, as in “x2”.")
    each = [slots | {"With": rival} for rival in rivals] if isinstance(rivals, list) else [slots]
    lines = [sound(Typed({"Order": found.sentence.kind} | cells_of(cells)), reader) for cells in each]
    return [line for line in lines for _ in range(int(times))]


def sound(typed: Typed, reader: LineReader) -> Typed:
    if not (mistakes := reader.read(typed).mistakes):
        return typed
    kind, why = shown(typed.cells["Order"]), _as_sentences(mistakes)
    raise Unsound(f"{why} {how_to_write(kind, reader)}" if kind in reader.directory.orders else why)


def _as_sentences(mistakes: Mapping[str, str]) -> str:
    """One that starts with a name such as iTrade keeps its letters."""
    return " ".join(text[0].upper() + text[1:] if text.split()[0].islower() else text for text in mistakes.values())


def how_to_write(kind: str, reader: LineReader) -> str:
    return f"Write it like: {example(kind, reader.directory.orders[kind])}"


def choice_of(found: Found, briefs: list[Brief]) -> Chose:
    """A coin, a claim, or what a merchant does."""
    cells = cells_of(found.fit.cells)
    if found.sentence.kind == "I do":
        cells["I do"] = cells.pop("Note", "")
    rows = [cells | {"Scene": brief.terms.title, "Merchant": brief.terms.merchant} for brief in briefs]
    meant = [row for row in rows if row | cells == row]
    if not briefs:
        raise Unsound("None of your merchants is in a scene this week.")
    if len(meant) != 1:
        raise Unsound(f"Say which scene: {'; or '.join(choice_sentence(row, briefs) for row in rows)}")
    if mistakes := read_pick(Typed(meant[0]), briefs)[1]:
        raise Unsound(_as_sentences(mistakes))
    return Chose(Typed(meant[0]))
