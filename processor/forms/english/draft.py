"""What a reply has said so far. Any of it may yet be put in doubt by what follows."""

from collections.abc import Iterator
from dataclasses import dataclass

from processor.forms.english.doubt import Doubt
from processor.forms.english.pieces import Piece
from processor.forms.statements import Asked, Chose, Corrected, Meant, Misread, Ordered, Requested, Statement, Words
from processor.forms.typed import Typed, scene_of

UNCLEAR_ANSWER = "To answer Bourse’s question, write just “confirm” or “discard”, or write the orders that you mean."

_Unweighed = Meant | Corrected | Requested | Misread | Words


@dataclass
class Drafted:
    statement: _Unweighed
    piece: Piece
    doubt: Doubt = Doubt.NONE
    is_last_weeks: bool = False

    @property
    def typed(self) -> Typed:
        assert isinstance(self.statement, Ordered | Chose)
        return self.statement.typed

    @property
    def may_come_twice(self) -> bool:
        """An action may be meant twice. Anything else that is said twice is only repeated."""
        return isinstance(self.statement, Ordered) and not self.statement.typed.form


class Draft:
    def __init__(self) -> None:
        self.entries: list[Drafted] = []
        self.orders: list[Drafted] = []  # those of them that are orders or choices

    def add(self, statement: _Unweighed, piece: Piece, doubt: Doubt = Doubt.NONE) -> Drafted:
        self.entries.append(Drafted(statement, piece, doubt))
        if isinstance(statement, Ordered | Chose):
            self.orders.append(self.entries[-1])
        return self.entries[-1]

    def statements(self) -> Iterator[Statement]:
        """What was taken back is not asked about beside what is likely, since one confirm enters both."""
        entries = _with_deeds_joined(self.entries)
        has_likely = any(entry.doubt is Doubt.SOME and isinstance(entry.statement, Meant) for entry in entries)
        passed_on = {id(entry.piece) for entry in entries if isinstance(entry.statement, Words)}
        known = [entry.statement for entry in entries if isinstance(entry.statement, Meant) and not entry.doubt]
        for entry in entries:
            statement, text = entry.statement, entry.piece.text
            if entry.doubt and statement in (Requested("confirm"), Requested("discard")):
                yield Misread(text, UNCLEAR_ANSWER)
            elif not entry.doubt or not isinstance(statement, Meant):
                yield statement
            elif (entry.doubt is Doubt.MUCH and has_likely) or (statement in known and not entry.may_come_twice):
                if id(entry.piece) not in passed_on:
                    passed_on.add(id(entry.piece))
                    yield Words(text)
            else:
                known.append(statement)
                yield Asked(text, statement, entry.doubt is Doubt.SOME)


def put_in_doubt(entries: list[Drafted], doubt: Doubt = Doubt.MUCH) -> None:
    for entry in entries:
        entry.doubt = max(entry.doubt, doubt)


def _with_deeds_joined(entries: list[Drafted]) -> list[Drafted]:
    """A second "I do" in one mail goes on from the first."""
    joined, firsts = list[Drafted](), dict[tuple[str, str], Drafted]()
    for entry in entries:
        is_a_deed = isinstance(entry.statement, Chose) and "I do" in entry.typed.cells
        first = firsts.setdefault(scene_of(entry.typed.cells), entry) if is_a_deed else entry
        if first is entry:
            joined.append(entry)
        else:
            deeds = "\n".join(str(each.typed.cells["I do"]) for each in (first, entry))
            first.statement = Chose(Typed(first.typed.cells | {"I do": deeds}))
            put_in_doubt([first], entry.doubt)
    return joined
