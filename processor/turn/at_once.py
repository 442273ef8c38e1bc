"""The GM's entries for now. Each goes out once: in a notice or, if a run comes first, with the week."""

from collections.abc import Iterable, Mapping
from email.utils import format_datetime

from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.outbox.delivery import Delivery
from processor.outbox.notices import spoken_note
from processor.outbox.outbox import with_addresses
from processor.rules.inputs import Entry

_SPOKEN = "entries that went out"


def unspoken(store: Store, entries: Mapping[str, Entry]) -> dict[str, Entry]:
    spoken = store.recall(_SPOKEN).split()
    return {mark: entry for mark, entry in entries.items() if mark not in spoken}


def for_the_run(store: Store, week: int, entries: Mapping[str, Entry]) -> dict[str, Entry]:
    """A re-run's reports replace the first, so they have whatever went out with those."""
    left, before = unspoken(store, entries), store.recall(f"{_SPOKEN} with week {week}").split()
    return {mark: entry for mark, entry in entries.items() if mark in left or mark in before}


def note_run(store: Store, week: int, entries: Mapping[str, Entry]) -> None:
    store.remember(f"{_SPOKEN} with week {week}", " ".join(for_the_run(store, week, entries)))
    _note_spoken(store, entries)


def _note_spoken(store: Store, marks: Iterable[str]) -> None:
    """Any others are forgotten, so that a row which is deleted can be written again another day."""
    store.remember(_SPOKEN, " ".join(marks))


def mark_spoken(store: Store, week: OpenWeek, entries: Mapping[str, Entry], delivery: Delivery) -> None:
    """After the notices are written. One that some faction could not be mailed is left for the run."""
    left = unspoken(store, entries)
    told = store.notes(week.number) if left else set()
    with store.transaction():
        for mark, entry in list(left.items()):
            readers = [entry.faction] if entry.faction else [charter.id for charter in week.roster.active]
            if all((id, spoken_note(mark)) in told and with_addresses(week, id) for id in readers):
                del left[mark]
                if entry.kind == "Announce":
                    _to_readers(store, week, mark, entry, delivery)
        _note_spoken(store, (mark for mark in entries if mark not in left))


def _to_readers(store: Store, week: OpenWeek, mark: str, entry: Entry, delivery: Delivery) -> None:
    from processor.outbox.mails import Mails

    mails = Mails(week, format_datetime(week.now))
    mails.announce_to_readers(mark, f"{entry.note} {entry.reason}".strip())
    store.add_mail(mails.save())
    delivery.filed += [envelope for envelope in mails.envelopes if envelope.status == "filed"]
