"""Part of the migration from storage format 2, which knew what had been told by hashes of its wording.

Those can be matched only against the items themselves, so they are kept until their weeks have passed.
Of what the migration put in the outbox, a file has a time of 0, and a mail has its path as its subject.
"""

from contextlib import suppress
from typing import Any

from msgspec import json

from processor.campaign.gm_log import gm_readers
from processor.campaign.migrations import ANYONE, OLD_ALERTS, OLD_NOTES, OldNotes
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Envelope, Key, Kind, SetAside
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import digest
from processor.forms.typed import describe
from processor.orderbook.history import steps
from processor.outbox.findings import Remarked
from processor.outbox.wanted import Wanted
from processor.problems import Problem


def was_alerted(store: Store, problem: Problem) -> bool:
    if not (alerted := store.recall(OLD_ALERTS).split()):
        return False
    # Format 2 left in the inbox what is now set aside, and so did not say where it is kept.
    as_it_was = next((each.problem for each in store.set_aside() if each.as_told == problem), problem)
    return digest([str(as_it_was)]) in alerted


def was_told_of(store: Store, aside: SetAside) -> bool:
    """Whether its sender had been told that it cannot be read."""
    old, note = store.recall_as(OldNotes, OLD_NOTES), f"told {digest([aside.problem.about, aside.problem.text])}"
    return bool(old and (old.week, aside.faction, note) in old.notes)


def adopt_old_notes(store: Store, week: OpenWeek, teams: Teams, wanted: Wanted) -> None:
    if not (old := store.recall_as(OldNotes, OLD_NOTES)):
        return
    if week.number > old.week:
        store.remember(OLD_ALERTS, "")
    if week.number > old.week + 1:
        store.remember(OLD_NOTES, "")
        return
    told, notes = store.told(), set(old.notes)
    # A run may have closed that week since.
    rows = store.rows("SELECT set_aside FROM sources WHERE week = ? AND set_aside NOT NULL", old.week)
    unreadable = {
        Key(Kind.RECEIPT, old.week, each.faction, each.delegate, str(each.update))
        for each in (json.decode(text, type=SetAside) for (text,) in rows)
        if was_told_of(store, each)
    }
    old_mail = (each for key, each in told.items() if each.path and key.subject == each.path)
    mailed = {(*each.key[:3], each.address.casefold()) for each in old_mail}

    def was_told(key: Key) -> bool:
        if key.kind is Kind.WELCOME and not key.faction:  # the game is under way
            return True
        if key.kind in (Kind.WELCOME, Kind.REPORT, Kind.NEWSLETTER):
            files = told.get(key._replace(kind=Kind.WORKBOOK, reader=""))
            address = teams[key.faction].delegates[key.reader].email if key.faction else key.reader
            address = gm_readers(week.settings.mail).get(address, address)
            return bool(files and not files.at) or (key.kind, key.week, key.faction, address.casefold()) in mailed
        if key.kind is Kind.SCENE:
            return key._replace(reader=ANYONE) in told
        if key.kind is Kind.PROBLEM and key.week == old.week and _is_an_old_trouble(week, key, wanted[key], notes):
            return True
        is_closed = 0 < key.week < min(old.week, week.number) and key.kind in (Kind.RECEIPT, Kind.IN_THEIR_NAME)
        return (
            is_closed
            or key in unreadable
            or (key.week, key.faction, f"told {_note(week, teams, key, wanted)}") in notes
        )

    store.add_envelopes(
        Envelope(key, "written", 1) for key in wanted if key.reader and key not in told and was_told(key)
    )


def _is_an_old_trouble(week: OpenWeek, key: Key, text: str, notes: set[tuple[int, str, str]]) -> bool:
    """One with a home workbook went by its fingerprint, if it had one, and by the cause that ends the text."""
    if key.subject.startswith("line "):
        return False
    fingerprint, parts = "", text.split(": ")
    with suppress(BookError):
        contents = week.workbook(key.faction).read()
        fingerprint = contents.fingerprint() if contents is not None else ""
    causes = (": ".join(parts[at:]) for at in range(1, len(parts)))
    return any((key.week, key.faction, f"told {digest([fingerprint, cause])}") in notes for cause in causes)


def _note(week: OpenWeek, teams: Teams, key: Key, wanted: Wanted) -> str:
    content: Any = wanted[key]
    match key.kind:
        case Kind.RECEIPT:
            return digest([key.reader, "receipt", int(key.subject)])
        case Kind.RETURNED:
            return str(content.source)
        case Kind.VOTE:
            return digest([key.reader, content.number, describe(content.cells)])
        case Kind.IN_THEIR_NAME:
            step = list(steps(teams[key.faction].books[key.week].log))[content]
            return digest([key.reader, int(key.subject), step.text])
        case Kind.PROBLEM | Kind.REMARK:
            is_on_a_line = isinstance(content, Remarked)
            return digest([f"{describe(content.line.cells)}. {content.remarks}" if is_on_a_line else content])
        case Kind.LETTER:
            return digest([json.encode(content.event)])
        case Kind.BID:
            return f"bids {digest(told.text for each, told in wanted.items() if each[:4] == key[:4])}"
        case Kind.UNDONE:
            return f"undone {key.subject}"
        case Kind.MOVED:
            return f"deadline {week.deadline.moves}"
        case Kind.FROM_THE_GM:
            return f"entry {key.subject.partition(' ')[0]}"
        case Kind.REMINDER:
            return f"reminder {digest([key.reader])} {'of the deadline' if week.deadline.due else key.subject}"
    return ""
