"""What waits for the GM. These are stored, so a change to them is a change of storage format."""

from typing import Literal

from msgspec import Struct

from processor.forms.gm_edits import RowEdit
from processor.forms.grid.contents import digest
from processor.problems import Problem

RulingKind = Literal[
    "question", "note", "petition", "action", "venture", "merchant", "claim", "twist", "join", "mistake", "asked"
]


class Grant(Struct, frozen=True, tag=True, omit_defaults=True):
    """Of a claim in a dealt scene, which has no row of its own to change."""

    week: int
    scene: str
    merchant: str
    trait: str = ""  # blank: their Persona or Quirk


class Ruling(Struct, frozen=True, omit_defaults=True):
    kind: RulingKind
    id: str
    week: int  # since which it has waited
    text: str
    faction: str = ""  # the id of the one that waits for it
    delegate: str = ""  # who wrote it; with no faction, an invitee
    name: str = ""  # of its merchant, its action or its writer
    sentence: str = ""  # how the entry that would settle it begins
    approval: RowEdit | None = None  # or a mistake's mending
    refusal: RowEdit | None = None  # or how a mistake's row is passed over
    grant: Grant | None = None  # in place of an approval
    number: int = 0

    @property
    def wants_an_answer(self) -> bool:
        return self.kind in ("question", "note")


class Waiting(Struct, frozen=True, omit_defaults=True):
    """How things stood for the GM when Bourse last looked."""

    rulings: list[Ruling] = []
    entries: dict[int, str] = {}  # as sentences, by their numbers


def id_of_mistake(problem: Problem) -> str:
    return f"mistake {digest([problem.id])}"
