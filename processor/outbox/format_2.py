"""Part of the migration from storage format 2, which knew what had been told by hashes of its wording.

Those can be matched only against the items themselves, so they are kept until their weeks have passed.
What the migration put in the outbox has a time of 0.
"""

from typing import Any

from msgspec import json

from processor.campaign.migrations import ANYONE, OLD_ALERTS, OLD_NOTES, OldNotes
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Envelope, Key, Kind
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.forms.grid.contents import digest
from processor.forms.typed import describe
from processor.outbox.wanted import Wanted
from processor.problems import Problem
from processor.rules.names import GM


def was_alerted(store: Store, problem: Problem) -> bool:
    return digest([str(problem)]) in store.recall(OLD_ALERTS).split()


def adopt_old_notes(store: Store, week: OpenWeek, teams: Teams, wanted: Wanted) -> None:
    if not (old := store.recall_as(OldNotes, OLD_NOTES)):
        return
    if week.number > old.week:
        store.remember(OLD_ALERTS, "")
    if week.number > old.week + 1:
        store.remember(OLD_NOTES, "")
        return
    told, notes = store.told(), set(old.notes)
    unreadable = {
        Key(Kind.RECEIPT, week.number, each.faction, each.delegate, str(each.update))
        for each in store.set_aside()
        if (week.number, each.faction, f"told {digest([each.problem.about, each.problem.text])}") in notes
    }

    mailed = {(key.kind, key.week, key.faction, each.address.casefold()) for key, each in told.items() if not each.at}

    def was_told(key: Key) -> bool:
        if key.kind in (Kind.WELCOME, Kind.REPORT, Kind.NEWSLETTER):
            files = told.get(key._replace(kind=Kind.WORKBOOK, reader=""))
            address = teams[key.faction].delegates[key.reader].email if key.faction else key.reader
            address = week.settings.mail.gm_address if address == GM else address
            return bool(files and not files.at) or (key.kind, key.week, key.faction, address.casefold()) in mailed
        if key.kind is Kind.SCENE:
            return key._replace(reader=ANYONE) in told
        is_closed = 0 < key.week < min(old.week, week.number) and key.kind in (Kind.RECEIPT, Kind.IN_THEIR_NAME)
        return is_closed or key in unreadable or (key.week, key.faction, f"told {_note(week, key, wanted)}") in notes

    store.add_envelopes(
        Envelope(key, "written", 1) for key in wanted if key.reader and key not in told and was_told(key)
    )


def _note(week: OpenWeek, key: Key, wanted: Wanted) -> str:
    content: Any = wanted[key]
    match key.kind:
        case Kind.RECEIPT:
            return digest([key.reader, "receipt", int(key.subject)])
        case Kind.RETURNED:
            return str(content.source)
        case Kind.VOTE:
            return digest([key.reader, content.number, describe(content.cells)])
        case Kind.IN_THEIR_NAME:
            return digest([key.reader, int(key.subject), content])
        case Kind.PROBLEM:
            return digest([content])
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
