"""Bringing a database in storage format 2 to format 3. outbox/format_2.py then sees to what had been told."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import json
from msgspec.structs import replace

from processor.campaign.migrations import ANYONE, OLD_ALERTS, OLD_NOTES, OldNotes
from processor.campaign.records import UNSENT, Delegate, Envelope, ForNow, Key, Kind, Shown
from processor.campaign.store import Store
from processor.channels.mail.headers import read_headers
from processor.forms.grid.contents import digest, fingerprint
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Held, Log
from processor.orderbook.offers import open_offers
from processor.rules.names import GM

_NEW = (
    "ALTER TABLE books ADD COLUMN newcomers INTEGER DEFAULT 0",
    "CREATE TABLE sources (id TEXT PRIMARY KEY, week INTEGER, set_aside TEXT)",
    "CREATE TABLE shown (name TEXT PRIMARY KEY, shown TEXT)",
    "CREATE TABLE outbox (kind TEXT, week INTEGER, faction TEXT, reader TEXT, subject TEXT, status TEXT, at REAL, "
    "address TEXT, path TEXT, PRIMARY KEY (week, kind, faction, reader, subject))",
    "CREATE INDEX mails ON outbox (path)",
    "CREATE INDEX readers ON outbox (faction, week)",
)
_GONE = ("issued", "codes", "notes", "chores", "mail")
_GONE_FROM_META = ("job", "wanted", "alerts", "last sound mail settings", "entries that went out*")


def upgrade(store: Store, root: Path) -> None:
    store.define(_NEW, 3)
    week, delegates = store.last_week() + 1, store.delegates()
    notes = store.rows("SELECT * FROM notes WHERE week >= ? ORDER BY rowid", week - 4)
    shown = [*_workbooks(store), *_codes(store)]
    store.write_each("INSERT INTO shown VALUES (?, ?)", [(name, json.encode(each).decode()) for name, each in shown])
    store.add_envelopes([*_mail(store, delegates), *_files(store, root), *_from_notes(store, notes, delegates)])
    store.remember_as(OLD_NOTES, OldNotes(week, [note for note in notes if note[2].startswith("told ")]))
    alerted = [digest([text]) for text, told in json.decode(store.recall("alerts") or "{}").items() if told]
    this_weeks = (note for number, _, note in notes if number == week)
    warned = [note.removeprefix("warned ") for note in this_weeks if note.startswith("warned ")]
    store.remember(OLD_ALERTS, " ".join(alerted + warned))
    store.keep_delegates(_workbook_users(store, delegates))
    store.keep_for_now(_entries_for_now(store))
    _know_the_mail(store, root, _answered(store, notes))
    store.write_each("DELETE FROM meta WHERE key GLOB ?", [(key,) for key in _GONE_FROM_META])
    store.write("DELETE FROM meta WHERE key GLOB 'fetched *' AND value = 'yes'")
    store.define([f"DROP TABLE {table}" for table in _GONE], 3)


def _workbook_users(store: Store, delegates: list[Delegate]) -> list[Delegate]:
    logs = [(id, book.log) for id, books in store.books(1).items() for book in books.values()]
    users = {(id, each.delegate) for id, log in logs for each in log if each.channel in ("workbook", "copy")}
    return [replace(each, uses_workbooks=True) for each in delegates if (each.faction, each.id) in users]


def _workbooks(store: Store) -> Iterator[tuple[str, Shown]]:
    for token, text in store.rows("SELECT * FROM issued"):
        old = json.decode(text)
        updates, holders = {int(week): count for week, count in old["weeks"].items()}, tuple(old.get("delegates", ()))
        latest, scenes = max(updates, default=0), old.get("scenes", False)
        yield token, Shown(old["faction"], old.get("delegate"), latest, updates, holders, scenes)


def _codes(store: Store) -> Iterator[tuple[str, Shown]]:
    """A code listed what its mail showed. It now says how much of the order book there then was."""
    books = store.books(store.last_week() - 3)
    for code, text in store.rows("SELECT * FROM codes"):
        old = json.decode(text)
        logs = {week: book.log for week, book in books.get(old["faction"], {}).items() if 0 <= old["week"] - week < 2}
        held = set(old.get("held", ()))
        updates = {week: _least_with(log, held) for week, log in logs.items()}
        if log := logs.get(old["week"]):
            counts = range(updates[old["week"]], len(log) + 1)
            updates[old["week"]] = next((count for count in counts if _shows(log[:count], old)), counts[0])
        yield code, Shown(old["faction"], old["delegate"], old["week"], updates)


def _least_with(log: Log, held: set[str]) -> int:
    places = (
        at for at, update in enumerate(log, 1) for each in update.changes if isinstance(each, Held) and each.id in held
    )
    return max(places, default=0)


def _shows(log: Log, old: Any) -> bool:
    lines = [line.number for line in OrderBook(log).lines]
    return lines == old.get("lines", []) and set(old.get("offers", ())) <= open_offers(log).keys()


def _mail(store: Store, delegates: list[Delegate]) -> Iterator[Envelope]:
    """Format 2 told the kinds of mail apart by their paths."""
    notices, delegates = Counter[Key](), delegates or _delegates_to_be(store)
    mails = store.rows("SELECT * FROM mail WHERE status != 'withdrawn' ORDER BY rowid")
    for path, week, address, status, faction in mails:
        _, folder, *_, name = path.split("/")
        kinds = {"welcome": Kind.WELCOME, "notices": Kind.NOTICE, "discord": Kind.POST, "gm": Kind.PREVIEW}
        kind = kinds.get(folder, Kind.REPORT if faction or name.startswith("gm-") else Kind.NEWSLETTER)
        present = (each for each in delegates if each.faction == faction and not each.left)
        at_address = [each.id for each in present if each.email.casefold() == address.casefold()]
        reader = next((id for id in at_address if f"-{digest([id])[:4]}-" in name), next(iter(at_address), address))
        key = Key(kind, week, faction or "", reader)
        notices[key] += 1
        subject = str(notices[key]) if kind is Kind.NOTICE else path
        yield Envelope(key._replace(subject=subject), status, 0, address, path)
        if kind is Kind.NOTICE and status in UNSENT:  # one with no items would be withdrawn
            yield Envelope(key._replace(kind=Kind.PROBLEM, subject=path), status, 0, address, path)


def _delegates_to_be(store: Store) -> list[Delegate]:
    """Format 1 kept none, and mail that is waiting goes only to a delegate."""
    record = store.record(store.last_week())
    people = record.roster.people_by_faction() if record else {}
    return [Delegate(each.name, id, (each.name,), each.email) for id, its in people.items() for each in its]


def _files(store: Store, root: Path) -> Iterator[Envelope]:
    """All that a run or an undo has written: whatever is not among its chores."""
    week, job = store.last_week() + 1, store.recall("job")
    chores = {"" if chore == GM else chore for (chore,) in store.rows("SELECT chore FROM chores")}
    keys = [
        Key(Kind.WELCOME, 0, id, "")
        for id, member in store.members().items()
        if (root / "reports" / "welcome" / f"{member.slug}.html").exists()
    ]
    for record, command, prefix in ((store.record(week - 1), "run", ""), (store.undone(week), "undo", "undo ")):
        for id in ("", *record.submissions) if record else ():
            if record and not (job == command and id in chores):
                kinds = (Kind.WORKBOOK, Kind.REPORT if id else Kind.NEWSLETTER)
                keys += [Key(kind, record.week, id, "", f"{prefix}{record.run}") for kind in kinds]
    # The GM's chore may have been left for the workbook alone, and Discord is not to get the newsletter twice.
    posts = store.rows("SELECT 1 FROM mail WHERE week = ? AND path GLOB 'outbox/discord/*'", week - 1)
    if posts and (record := store.record(week - 1)):
        keys.append(Key(Kind.NEWSLETTER, record.week, "", "", str(record.run)))
    return (Envelope(key, "written", 0) for key in keys)


def _from_notes(store: Store, notes: list[Any], delegates: list[Delegate]) -> Iterator[Envelope]:
    deadline, all_notes = store.deadline(store.last_week() + 1), {note for *_, note in notes}
    due = deadline.due if deadline else None
    for week, faction, note in notes:
        what, _, subject = note.rpartition(" ")
        # A scene that was posted after the deadline goes on holding up the week.
        at = due + 1 if due and f"late scene {digest([due, f'posted {subject}'])}" in all_notes else 0
        if what == "posted":
            yield Envelope(Key(Kind.SCENE, week, faction, "", subject), "written", at)
        elif what == "previewed":
            yield Envelope(Key(Kind.PREVIEW, week, "", GM, subject), "written", 0)
        elif what == "told posted":
            # Format 1 kept no delegates, so there the faction as a whole is all that is known to have been told.
            for reader in [each.id for each in delegates if each.faction == faction] or [ANYONE]:
                yield Envelope(Key(Kind.SCENE, week, faction, reader, subject), "written", at)


def _entries_for_now(store: Store) -> dict[str, ForNow]:
    weeks = range(1, store.furthest_week() + 1)
    ran = {mark: week for week in weeks for mark in store.recall(f"entries that went out with week {week}").split()}
    return {mark: ForNow(mark, 0, ran.get(mark, 0)) for mark in store.recall("entries that went out").split()}


def _answered(store: Store, notes: list[Any]) -> set[str]:
    """The fingerprints of the replies that have had a receipt."""
    told = set(notes)
    return {
        Path(update.source).stem
        for faction, books in store.books(store.last_week()).items()
        for week, book in books.items()
        for at, update in enumerate(book.log)
        if (week, faction, f"told {digest([update.delegate, 'receipt', at])}") in told
    }


def _know_the_mail(store: Store, root: Path, answered: set[str]) -> None:
    """So that nothing is taken twice. A reply stayed in the inbox if a file in it could not be read."""
    for pattern, prefix in (("archive/week-*/returned/*.eml", ""), ("inbox/*.eml", "fetched ")):
        for path in sorted(root.glob(pattern)):
            with suppress(OSError):
                raw = path.read_bytes()
                identity = read_headers(raw).identity
                store.add_source(prefix + identity)
                if fingerprint(raw) in answered:
                    store.add_source(identity)
