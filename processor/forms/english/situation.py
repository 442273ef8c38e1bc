"""What a reply may lean on: the order book, and the mail that it answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from processor.forms.english.vocabulary import NameList
from processor.forms.schema import ENGLISH
from processor.forms.sentences import sentence
from processor.forms.typed import Typed
from processor.forms.words import inflected, listed, spelt
from processor.rules.merchants.briefs import Brief


@dataclass
class Listed:
    """A line of the order book."""

    number: int
    typed: Typed
    is_own: bool
    authors: Sequence[str] = ()  # the names of the colleagues who wrote it

    @cached_property
    def words(self) -> set[str]:
        """Any of these may be used to say which line is meant."""
        terms = {header: cell for header, cell in self.typed.cells.items() if header != "Note"}
        verb, *others = spelt(sentence(terms))
        words = [*others, *listed(ENGLISH.nouns.get(self.typed.kind, "order"))]
        words += [word for name in self.authors for word in spelt(name)]
        words += ["standing", "order"] if self.typed.repeats else []
        words += listed(ENGLISH.stats.get(str(terms.get("Item")), "order"))
        return {*inflected(verb), *words, *(word.removesuffix("s") for word in words)}


@dataclass
class Situation:
    week: int = 0
    writer: str = ""
    briefs: Sequence[Brief] = ()
    lines: Sequence[Listed] = ()
    last_week: Sequence[Typed] = ()  # the orders that were played then
    letters: Sequence[str] = ()  # of all the week's offers
    loans: Collection[str] = ()  # of the offers that are loans, the letters and the factions' names
    rulings: Collection[str] = ()  # for the GM, the names in what waits for them
    # The rest is of the mail that is being answered.
    shown: Sequence[int] | None = ()  # its lines; None if it was of another week
    to_vote_on: Sequence[int] = ()
    offers: Sequence[str] = ()
    asked: Sequence[Typed] | None = None  # the orders that it asked them to confirm; None if it asked nothing

    @cached_property
    def scenes(self) -> NameList:
        return NameList({brief.terms.title: brief.terms.title for brief in self.briefs})

    @cached_property
    def merchants(self) -> NameList:
        return NameList({brief.terms.merchant: brief.terms.merchant for brief in self.briefs})

    @cached_property
    def names_in_rulings(self) -> NameList:
        return NameList({name: name for name in self.rulings})
