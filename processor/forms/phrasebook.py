"""A campaign's orders, the GM's own actions among them, and the sentences in which each is written."""

import re

from processor.forms import patterns
from processor.forms.cells import Names
from processor.forms.schema import ENGLISH, ENTRIES, ORDERS, Form
from processor.rules.catalogue import Action, Catalogue

# No action's name may start with one of these.
KEYWORDS = (
    "yes",
    "no",
    "vote",
    "withdraw",
    "coin",
    "status",
    "help",
    "history",
    "confirm",
    "confirmed",
    "please",
    "lean",
)


class Phrasebook:
    def __init__(self, catalogue: Catalogue) -> None:
        self.forms = ORDERS | {action.name: form_of(action) for action in catalogue.actions}
        self.names = Names("an order", self.forms, {"Rumor": "Rumour"})


def order_pattern(kind: str, sentence: str) -> tuple[patterns.PatternPiece, ...]:
    """Any order may repeat. That is said last, but before its Note."""
    repeating = re.sub(r"( ?\[?: \{Note.*)?$", r" [<every week> {Repeat}] \1", sentence, count=1)
    return patterns.pattern(repeating, "" if kind in ORDERS else kind, starts_with_a_verb=True)


def action_form(has_target: bool, help: str = "") -> Form:
    sentences = ENGLISH.actions["targeted" if has_target else "plain"]
    says = tuple(f"{sentence} [: {{Note}}]" for sentence in sentences.says)
    if not has_target:
        return Form(help, {"Note": "note?"}, says, sentences.may_say, rule="")
    return Form(
        help, {"With": "rival", "Note": "note?"}, says, sentences.may_say, example={"With": "(faction)"}, rule=""
    )


def form_of(action: Action) -> Form:
    against = f"the target's {action.resisted_by}" if action.resisted_by else action.difficulty
    terms = [
        action.help,
        f"It costs {action.cost}." if action.cost else "",
        f"It rolls {action.stat} against {against}." if action.stat else "",
        "Once a week." if action.limit == 1 else f"Up to {action.limit} times a week.",
        "The newsletter tells of it." if action.public else "",
    ]
    return action_form(action.has_target, " ".join(filter(None, terms)))


BUILT_IN = Phrasebook(Catalogue())


def gms_pattern(kind: str, sentence: str) -> tuple[patterns.PatternPiece, ...]:
    """For an entry or a command. An entry's Note stands for its Reason, if it takes no Note."""
    if kind in ENTRIES and "{Note}" not in sentence:
        words = ": {Note}" if "Note" in ENTRIES[kind].cells else "[: {Note}]"
        sentence = f"{sentence} [(in week|for week) {{Week}}] [next week {{Next}}] {words}"
    return patterns.pattern(sentence)
