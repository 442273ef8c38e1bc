"""A line, a choice of coin or an entry, as it would be written in a reply."""

import re
from collections.abc import Mapping

from processor.forms.grid.contents import shown
from processor.forms.patterns import pattern, printed
from processor.forms.phrasebook import action_form, gms_pattern, order_pattern
from processor.forms.schema import COMMANDS, ENGLISH, ENTRIES, ORDERS, Form
from processor.forms.typed import Typed, TypedCell, plain
from processor.problems import shorten
from processor.rules.merchants.briefs import Brief

NEW_LINE = "¶"  # starts each further line of a Note


def sentence(cells: Mapping[str, TypedCell]) -> str:
    kind, texts = Typed(dict(cells)).kind or shown(cells.get("Order")), {}
    for header, cell in cells.items():
        if header == "Note":
            texts[header] = _joined(shown(cell))
        elif header in ("Item", "With"):
            texts[header] = _quoted(" ".join(shown(cell).split()))
        else:
            texts[header] = plain(header, cell)
    form = ORDERS.get(kind) or action_form("With" in cells)
    text = printed(order_pattern(kind, form.says[0]), texts)
    return text.replace(" over 1 weeks", " over 1 week", 1) if texts.get("Weeks") == "1" else text


def example(kind: str, form: Form) -> str:
    return sentence({"Order": kind} | _example_cells(form))


def gms_sentence(kind: str, cells: Mapping[str, TypedCell]) -> str:
    """An entry, from the cells of its row, or a command."""
    form = ENTRIES.get(kind) or COMMANDS[kind]
    texts = {header: " ".join(shown(cell).split()) for header, cell in cells.items()}
    texts |= {header: _quoted(texts[header]) for header in ("Faction", "Item", "With", "Ruling") if texts.get(header)}
    takes_a_note = kind in COMMANDS or "Note" in form.cells
    texts["Note"] = _joined(shown(cells.get("Note" if takes_a_note else "Reason")))
    text = printed(gms_pattern(kind, form.says[0]), texts)
    return text.replace(" 1 weeks", " 1 week", 1) if texts.get("Weeks") == "1" else text


def _example_cells(form: Form) -> dict[str, str]:
    return {header: text.strip("()").upper() if text[0] == "(" else text for header, text in form.example.items()}


def gms_example(kind: str) -> str:
    return gms_sentence(kind, _example_cells(ENTRIES.get(kind) or COMMANDS[kind]))


def choice_sentence(chosen: Mapping[str, TypedCell], briefs: list[Brief]) -> str:
    """For one part of a scene's row. It names the scene and the merchant only if the faction has others."""
    title, cells = shown(chosen["Scene"]), {header: shown(cell) for header, cell in chosen.items()}
    cells["Scene"] = _quoted(title) if len(briefs) > 1 else ""
    cells["Merchant"] = _quoted(cells["Merchant"]) if sum(each.terms.title == title for each in briefs) > 1 else ""
    cells["Note"] = _joined(cells.get("I do", ""))
    kind = "I do" if "I do" in chosen else "lean on" if "Leans on" in chosen else "coin"
    return printed(pattern(ENGLISH.answers[kind].says[0]), cells)


def as_quoted(line: str) -> str:
    return f"“{shorten(line, 120)}”"


def _joined(note: str) -> str:
    first, *others = note.split("\n")
    return "\n".join([first, *(f"{NEW_LINE} {line}".strip() for line in others)])


def _quoted(name: str) -> str:
    """A name, in quotes if any of it could be taken for part of the sentence."""
    is_plain = re.fullmatch(r"\w[\w '’-]*\w|\w", name) and not re.search(
        r"(?i)\b(for|at|against|in|every|each|weekly)\b", name
    )
    return name if is_plain else f"“{name}”"
