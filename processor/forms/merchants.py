"""What is typed about a merchant: their traits, what a player claims for them, and a new one's description."""

import re

from processor.forms import cells, table
from processor.forms.cells import Names, Unclear
from processor.forms.grid.contents import Cell
from processor.forms.schema import LISTS
from processor.problems import shorten
from processor.rules.merchants.briefs import Brief
from processor.rules.names import fold

TRAITS = Names("a trait", LISTS["Traits"], {trait.replace("-", ""): trait for trait in LISTS["Traits"]})
ADVANTAGES = Names("an advantage", LISTS["Advantages"])
_BETWEEN = re.compile(r"(?i)[,;/&\n]|\band\b")
_LABEL = re.compile(r"(?i)\b(persona|quirk|traits?|advantage)\s*(?:[:=–—-]|\bis\b)")


def traits(cell: Cell) -> tuple[str, ...]:
    found = []
    for typed in filter(fold, _BETWEEN.split(cells.text(cell))):
        try:
            found.append(TRAITS.read(typed))
        except Unclear as slip:
            raise Unclear(str(slip), slip.likely and cells.text(cell).replace(typed.strip(), slip.likely, 1)) from None
    return tuple(dict.fromkeys(found))


def read_claims(brief: Brief, cell: Cell) -> tuple[str, ...]:
    """A Persona or a Quirk may be called that, or given in its own words, and other words may stand around them."""
    typed = fold(table.note(cell)).replace("-", "")
    ways = {trait: [trait] for trait in brief.traits}
    ways |= {name: [name, text] for name, text in (("Persona", brief.persona), ("Quirk", brief.quirk)) if text}
    claims = tuple(
        claim for claim, names in ways.items() if any(fold(each).replace("-", "") in typed for each in names)
    )
    if not claims:
        raise Unclear(f'{brief.terms.merchant} has no "{shorten(cells.text(cell))}". Choose from: {", ".join(ways)}.')
    return claims


def described_merchant(text: str, most_traits: int) -> dict[str, str]:
    """The cells of a draft, as far as they can be made out. The GM sees the whole text too."""
    first, *labelled = _LABEL.split(text)
    found, phrases = dict[str, str](), _phrases(first)
    for label, words in zip(labelled[::2], labelled[1::2], strict=True):
        if label.title() in ("Persona", "Quirk"):
            own, _, words = re.sub(r"[;\n]", ";", words).partition(";")
            found[label.title()] = own.strip(" ,.")
        phrases += _phrases(words)
    named = dict.fromkeys(filter(None, map(TRAITS.find, phrases)))
    found["Traits"] = ", ".join(list(named)[:most_traits])
    found["Advantage"] = next(filter(None, map(ADVANTAGES.find, phrases)), "")
    others = [each for each in phrases if not (TRAITS.find(each) or ADVANTAGES.find(each))]
    found |= zip([header for header in ("Persona", "Quirk") if header not in found], others, strict=False)
    return {header: cell for header, cell in found.items() if cell}


def _phrases(text: str) -> list[str]:
    """An "and" parts traits from each other, but not the words of a Persona."""
    phrases = []
    for phrase in re.split(r"[,;.\n]", text):
        parts = [each.strip() for each in _BETWEEN.split(phrase) if each.strip()]
        phrases += parts if all(TRAITS.find(each) or ADVANTAGES.find(each) for each in parts) else [phrase.strip()]
    return phrases
