"""A campaign's orders, the GM's own actions among them, and the sentences in which each is written."""

from collections import defaultdict
from typing import NamedTuple

from processor.forms import patterns
from processor.forms.cells import Names
from processor.forms.schema import ORDERS, Form
from processor.rules.catalogue import Action, Catalogue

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
_MOST_WORDS = 40


class Sentence(NamedTuple):
    kind: str
    form: Form
    opening: tuple[str, ...]  # a line that starts so is meant as an order
    pieces: tuple[patterns.Piece, ...]

    @property
    def has_note(self) -> bool:
        return "Note" in self.form.cells


class Phrasebook:
    def __init__(self, catalogue: Catalogue) -> None:
        self.forms = ORDERS | {action.name: form_of(action) for action in catalogue.actions}
        self.names = Names("an order", self.forms, {"Rumor": "Rumour"})
        self._by_verb: dict[str, list[Sentence]] = defaultdict(list)
        for kind, form in self.forms.items():
            for pieces in patterns_of(kind, form):
                # An action's name may start with any word, so it takes all of it to make a line an order.
                openings = (
                    [(word,) for word in patterns.first_words(pieces)] if kind in ORDERS else [name_in_words(kind)]
                )
                for opening in openings:
                    self._by_verb[opening[0]].append(Sentence(kind, form, opening, pieces))
        self.verbs = list(self._by_verb)

    def starting(self, line: str) -> list[Sentence]:
        """The sentences that a line starts like."""
        first = [word.text.rstrip(".!?") for word in patterns.words_of(line, 1)]
        if not (first and first[0] in self._by_verb):
            return []
        words = name_in_words(line)
        return [each for each in self._by_verb[first[0]] if words[: len(each.opening)] == each.opening]


def name_in_words(text: str) -> tuple[str, ...]:
    return tuple(word.text.rstrip(".!?") for word in patterns.words_of(text, _MOST_WORDS))


def patterns_of(kind: str, form: Form) -> list[tuple[patterns.Piece, ...]]:
    """An action's name is the GM's text, and so is never read as a pattern."""
    if kind in ORDERS:
        return [patterns.pattern(sentence) for sentence in form.sentences]
    name = patterns.Choice(
        ((kind,), tuple(word.text for word in patterns.words_of(kind, _MOST_WORDS)), name_in_words(kind))
    )
    return [(name, *patterns.pattern(sentence)) for sentence in form.sentences]


def action_form(has_target: bool, help: str = "") -> Form:
    if not has_target:
        return Form(help, {"Note": "note?"}, (" [: {Note}]",), rule="")
    says = (" [(on|against)] {With} [: {Note}]",)
    return Form(help, {"With": "rival", "Note": "note?"}, says, example={"With": "(faction)"}, rule="")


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
