"""What the GM's replies have done. It is only ever added to, and a change to these is a change of storage format."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from processor.channels.settings import Mail
from processor.forms.gm_edits import RowEdit
from processor.forms.grid.stamp import Stamp
from processor.forms.statements import Command
from processor.reports.rulings import Grant, Waiting
from processor.rules.names import GM


class _GmChange(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Answered(_GmChange, frozen=True):
    """Words for one delegate or, with none named, for all of a faction. With no faction, they are for an invitee."""

    faction: str
    delegate: str
    text: str


class ToConfirm(_GmChange, frozen=True):
    """It lapses when a week is run or undone."""

    id: str
    command: Command
    sentence: str
    since_name: str
    sender: str = ""  # the other address that it came from
    is_a_repeat: bool = False


class Settled(_GmChange, frozen=True):
    """A ruling, or something that was to be confirmed."""

    id: str


GmChange = RowEdit | Answered | ToConfirm | Settled | Grant


class GmUpdate(Struct, omit_defaults=True):
    """One reply, or the drafts that one run made."""

    week: int
    taken: float
    changes: list[GmChange] = []
    receipt: list[tuple[str, str]] = []  # each line with its label
    wants: list[Literal["status", "help", "rules"]] = []
    is_all_taken: bool = True
    sender: str | None = None  # None if it was not mailed
    mail: str = ""  # its Message-ID

    @property
    def asks(self) -> list[ToConfirm]:
        return [each for each in self.changes if isinstance(each, ToConfirm)]


class GmLog(Struct):
    updates: list[GmUpdate] = []
    edits_written: int = 0  # how many were in the GM's workbook when Bourse last wrote it

    def settled(self) -> set[str]:
        return {change.id for update in self.updates for change in update.changes if isinstance(change, Settled)}

    def grants(self, week: int) -> list[Grant]:
        changes = (change for update in self.updates for change in update.changes)
        return [each for each in changes if isinstance(each, Grant) and each.week == week]

    def to_confirm(self, since_name: str) -> list[ToConfirm]:
        settled = self.settled()
        asked = (each for update in self.updates for each in update.asks)
        return [each for each in asked if each.since_name == since_name and each.id not in settled]

    def edits(self) -> list[tuple[str, RowEdit]]:
        """Each with its mark, by which a workbook's stamp says that it has that edit and all before it."""
        found = [(each.taken, edit) for each in self.updates for edit in each.changes if isinstance(edit, RowEdit)]
        return [(f"{number} {taken:.0f}", edit) for number, (taken, edit) in enumerate(found, 1)]

    def last_mark(self) -> str:
        return next((mark for mark, _ in reversed(self.edits())), "none")

    def edits_missing_from(self, stamp: Stamp) -> list[RowEdit]:
        """If the GM saves an older copy over the workbook, its stamp is older too, and so nothing is lost."""
        edits = self.edits()
        marks = ["none", *(mark for mark, _ in edits)]
        made = marks.index(stamp.edited) if stamp.edited in marks else self.edits_written
        return [edit for _, edit in edits[made:]]


def gm_readers(mail: Mail) -> dict[str, str]:
    """The GM's addresses, by what the outbox calls each."""
    return {f"{GM} {address.casefold()}": address for address in mail.gm_addresses}


def covered_by_a_confirm(answered: Sequence[GmUpdate], waiting: Waiting) -> tuple[str, ...]:
    """In a receipt for these replies: what it asks about or, if that is nothing, all else that can be confirmed."""
    asked = [each.id for update in answered for each in update.asks]
    return tuple(asked or (each.id for each in waiting.rulings if each.kind in ("mistake", "asked")))
