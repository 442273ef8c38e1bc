"""What the page of rules is given: one campaign's own numbers, orders and actions."""

from msgspec import Struct

from processor.forms.sentences import example
from processor.forms.terms import Directory
from processor.reports.record import Masthead
from processor.rules.house_rules import HouseRules


class Rulebook(Struct):
    masthead: Masthead
    rules: HouseRules
    orders: list[tuple[str, str]]  # an example of each, and what it does
    actions: list[tuple[str, str]]
    counted_in: list[str]  # the tracks that join the score at the finale
    has_merchants: bool

    @classmethod
    def of(cls, masthead: Masthead, directory: Directory) -> "Rulebook":
        rules, catalogue = directory.rules, directory.catalogue
        told = {kind: (example(kind, form), form.words(rules)) for kind, form in directory.offered().items()}
        actions = [told.pop(action.name) for action in catalogue.actions]
        counted_in = sorted(catalogue.scoring(rules) - {rules.score})
        return cls(masthead, rules, list(told.values()), actions, counted_in, bool(directory.merchants))
