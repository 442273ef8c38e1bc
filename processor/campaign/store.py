"""The tables of campaign.db."""

from collections.abc import Collection, Container, Iterable
from email.utils import parsedate_to_datetime
from functools import cache, reduce
from itertools import count
from operator import or_
from typing import Any, TypeVar

from msgspec import json
from msgspec.structs import astuple

from processor.campaign.database import Database
from processor.campaign.deadlines import Deadline, deadline_for
from processor.campaign.gm_log import GmLog, GmUpdate
from processor.campaign.invitees import Invitee
from processor.campaign.records import (
    UNSENT,
    Delegate,
    Envelope,
    FactionWeek,
    FolderSheet,
    ForNow,
    Found,
    Key,
    Kind,
    SetAside,
    Setup,
    Shown,
    Status,
)
from processor.campaign.schedule import Schedule
from processor.campaign.settings import Settings
from processor.campaign.signature import Signature
from processor.campaign.team import Team, Teams
from processor.forms.roster import Member
from processor.orderbook.bidding import OpenBid
from processor.orderbook.changes import Update
from processor.reports.record import Record, Summary
from processor.reports.rulings import Waiting
from processor.rules.events import Event, Fact

T = TypeVar("T")

FORMAT = 3
WEEKS_KEPT = 4  # closed weeks whose tabs stay in a workbook
_TABLES = (
    "meta (key TEXT PRIMARY KEY, value TEXT)",
    "members (id TEXT PRIMARY KEY, member TEXT)",
    "delegates (faction TEXT, id TEXT, delegate TEXT, PRIMARY KEY (faction, id))",
    "books (week INTEGER, faction TEXT, voters TEXT, cutoff INTEGER, newcomers INTEGER, PRIMARY KEY (week, faction))",
    "updates (week INTEGER, faction TEXT, position INTEGER, changes TEXT, PRIMARY KEY (week, faction, position))",
    "sources (id TEXT PRIMARY KEY, week INTEGER, set_aside TEXT)",
    "shown (name TEXT PRIMARY KEY, shown TEXT)",
    "weeks (week INTEGER PRIMARY KEY, marks TEXT, summary TEXT, record TEXT, facts TEXT)",
    "undone (week INTEGER, run INTEGER, record TEXT, PRIMARY KEY (week, run))",
    "homes (faction TEXT, home TEXT, PRIMARY KEY (faction, home))",
    "outbox (kind TEXT, week INTEGER, faction TEXT, reader TEXT, subject TEXT, status TEXT, at REAL, address TEXT, "
    "path TEXT, PRIMARY KEY (week, kind, faction, reader, subject))",
)
_INDEXES = ("CREATE INDEX mails ON outbox (path)", "CREATE INDEX readers ON outbox (faction, week)")
_KINDS = {kind.value: kind for kind in Kind}


def _text(value: object) -> str:
    return json.encode(value).decode()


@cache
def _facts_type() -> Any:
    import processor.rules.week  # noqa: F401  (each rule defines its own events)

    event: Any = reduce(or_, Event.__subclasses__())
    return list[tuple[event, bool, tuple[str, ...], int | None]]


class Store(Database):
    def create(self, secret: bytes, today: str) -> None:
        with self.transaction():
            self.define([*(f"CREATE TABLE {table}" for table in _TABLES), *_INDEXES], FORMAT)
            self.remember("secret", secret.hex())
            self.remember("started", today)
            self.call_for_backup()

    def _one(self, shape: type[T], query: str, *values: object) -> T | None:
        return next((json.decode(text, type=shape) for (text,) in self.rows(query, *values)), None)

    def recall_as(self, shape: type[T], key: str) -> T | None:
        return json.decode(text, type=shape) if (text := self.recall(key)) else None

    def remember_as(self, key: str, value: object) -> None:
        self.remember(key, _text(value) if value else "")

    @property
    def secret(self) -> bytes:
        return bytes.fromhex(self.recall("secret"))

    def call_for_backup(self) -> None:
        """Name the next backup, which starts a new journal. The file is made when the command ends."""
        made = int(self.recall("backup").partition("-")[0] or 0)
        self.remember("backup", f"{made + 1:04}-week-{self.last_week():03}")

    def setup(self) -> Setup | None:
        return self.recall_as(Setup, "setup")

    def keep_setup(self, setup: Setup) -> None:
        self.remember_as("setup", setup)

    def found(self) -> list[Found]:
        return self.recall_as(list[Found], "found") or []

    def keep_found(self, found: list[Found]) -> None:
        self.remember_as("found", found)

    def for_now(self) -> dict[str, ForNow]:
        """By the marks of their rows."""
        return self.recall_as(dict[str, ForNow], "entries for now") or {}

    def keep_for_now(self, entries: dict[str, ForNow]) -> None:
        self.remember_as("entries for now", entries)

    # The GM's replies, and what waits for them

    def gm_log(self) -> GmLog:
        rows = self.rows("SELECT value FROM meta WHERE key GLOB 'gm update *' ORDER BY key")
        return GmLog([json.decode(text, type=GmUpdate) for (text,) in rows], int(self.recall("edits written") or 0))

    def add_gm_update(self, log: GmLog, update: GmUpdate) -> None:
        self.remember_as(f"gm update {len(log.updates):06}", update)
        log.updates.append(update)

    def note_edits_written(self, log: GmLog) -> None:
        self.remember_as("edits written", len(log.edits()))

    def waiting(self) -> Waiting:
        return self.recall_as(Waiting, "waiting") or Waiting()

    def keep_waiting(self, waiting: Waiting) -> None:
        if waiting != self.waiting():
            self.remember_as("waiting", waiting)

    def number_of(self, series: str, id: str) -> int:
        """An id's number in a series. An id that is new gets the next number."""
        if not self.recall(key := f"number {series} {id}"):
            self.remember(key, str(int(self.recall(f"last of {series}") or 0) + 1))
            self.remember(f"last of {series}", self.recall(key))
        return int(self.recall(key))

    # Signing up

    def invitees(self) -> dict[str, Invitee]:
        rows = self.rows("SELECT value FROM meta WHERE key GLOB 'invitee *' ORDER BY key")
        return {each.id: each for each in (json.decode(text, type=Invitee) for (text,) in rows)}

    def keep_invitee(self, invitee: Invitee) -> None:
        self.remember_as(f"invitee {invitee.id}", invitee)

    def is_signing_up(self) -> bool:
        """Whether the first week waits for those who are invited."""
        return bool(self.recall("signing up"))

    def keep_signing_up(self, is_so: bool) -> None:
        self.remember_as("signing up", is_so)

    # Factions and people

    def teams(self, ids: Iterable[str]) -> Teams:
        books = self.books(self.last_week() + 1 - WEEKS_KEPT)
        teams = {id: Team(id, books=books.get(id, {})) for id in ids}
        self.load_told(teams)
        for delegate in (each for each in self.delegates() if each.faction in teams):
            teams[delegate.faction].delegates[delegate.id] = delegate
        return teams

    def load_told(self, teams: Teams) -> None:
        for key, envelope in self.told().items():
            if key.faction in teams:
                teams[key.faction].told[key] = envelope

    def members(self) -> dict[str, Member]:
        return {id: json.decode(text, type=Member) for id, text in self.rows("SELECT * FROM members ORDER BY id")}

    def enrol(self, members: Iterable[Member]) -> None:
        known = self.members()
        changed = [(each.id, _text(each)) for each in members if each != known.get(each.id)]
        self.write_each("REPLACE INTO members VALUES (?, ?)", changed)

    def delegates(self) -> list[Delegate]:
        """Former ones too."""
        rows = self.rows("SELECT delegate FROM delegates ORDER BY faction, id")
        return [json.decode(text, type=Delegate) for (text,) in rows]

    def keep_delegates(self, delegates: Iterable[Delegate]) -> None:
        rows = [(each.faction, each.id, _text(each)) for each in delegates]
        self.write_each("REPLACE INTO delegates VALUES (?, ?, ?)", rows)

    # Order books

    def books(self, first: int, faction: str | None = None) -> dict[str, dict[int, FactionWeek]]:
        """By faction and week, from the first week on."""
        found: dict[str, dict[int, FactionWeek]] = {}
        where = "WHERE week >= ? AND faction = coalesce(?, faction) ORDER BY 1, 2, 3"
        decode = json.Decoder(Update).decode
        for week, id, voters, cutoff, newcomers in self.rows(f"SELECT * FROM books {where}", first, faction):
            found.setdefault(id, {})[week] = FactionWeek(tuple(json.decode(voters)), cutoff, newcomers)
        for week, id, _, text in self.rows(f"SELECT * FROM updates {where}", first, faction):
            found[id][week].log.append(decode(text))
        return found

    def week_before(self, faction: str, week: int) -> int | None:
        """The latest earlier week in which a faction had an order book."""
        query = "SELECT max(week) FROM books WHERE faction = ? AND week < ?"
        return next((earlier for (earlier,) in self.rows(query, faction, week)), None)

    def highest_week(self) -> int:
        """The latest week that was ever opened, even if it has since been undone."""
        return next((week or 0 for (week,) in self.rows("SELECT max(week) FROM books")), 0)

    def keep_book(self, week: int, faction: str, book: FactionWeek) -> None:
        """Save a book's voters and cutoff. Its log is saved by `add_update`."""
        row = (week, faction, _text(book.voters), book.cutoff, book.newcomers)
        self.write("REPLACE INTO books VALUES (?, ?, ?, ?, ?)", *row)

    def add_update(self, week: int, faction: str, book: FactionWeek, update: Update) -> None:
        self.write("INSERT INTO updates VALUES (?, ?, ?, ?)", week, faction, len(book.log), _text(update))
        book.log.append(update)

    # What came in

    def has_source(self, id: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sources WHERE id = ?", id))

    def add_source(self, id: str, set_aside: SetAside | None = None) -> None:
        row = (id, self.last_week() + 1, _text(set_aside) if set_aside else None)
        self.write("INSERT OR IGNORE INTO sources VALUES (?, ?, ?)", *row)

    def set_aside(self) -> list[SetAside]:
        """In the open week."""
        query = "SELECT set_aside FROM sources WHERE week = ? AND set_aside NOT NULL ORDER BY rowid"
        return [json.decode(text, type=SetAside) for (text,) in self.rows(query, self.last_week() + 1)]

    # What people were shown

    def signature(self) -> Signature:
        return Signature(self.secret, frozenset(self.recall("unsigned tokens").split()))

    def token_for(self, shown: Shown) -> str:
        return self._name(shown, [self.signature().token_for(_text(shown))])

    def code_for(self, shown: Shown) -> str:
        """Codes are short, so one that is taken is passed over."""
        signature = self.signature()
        return self._name(shown, (signature.code_for(f"{attempt} {_text(shown)}") for attempt in count()))

    def _name(self, shown: Shown, names: Iterable[str]) -> str:
        name = next(name for name in names if self.shown(name) in (None, shown))
        if not self.shown(name):
            self.write("INSERT INTO shown VALUES (?, ?)", name, _text(shown))
        return name

    def shown(self, name: str) -> Shown | None:
        return self._one(Shown, "SELECT shown FROM shown WHERE name = ?", name)

    # Workbooks

    def homes(self) -> dict[str, list[str]]:
        """Where each faction's workbook has been kept since the last run, the latest last."""
        found: dict[str, list[str]] = {}
        for id, home in self.rows("SELECT * FROM homes ORDER BY rowid"):
            found.setdefault(id, []).append(home)
        return found

    def keep_home(self, id: str, home: str, only: bool) -> None:
        if only:
            self.write("DELETE FROM homes WHERE faction = ? AND home != ?", id, home)
        self.write("REPLACE INTO homes VALUES (?, ?)", id, home)

    def forget_home(self, id: str, home: str) -> None:
        self.write("DELETE FROM homes WHERE faction = ? AND home = ?", id, home)

    def folder_sheets(self, among: Container[str] | None = None) -> dict[str, FolderSheet]:
        """By key.

        A row may be given a Sheet and then be deleted before it joins, so `among` has the factions that there are.
        """
        sheets = self.recall_as(list[FolderSheet], "folder sheets") or []
        return {each.key: each for each in sheets if among is None or each.faction in among}

    def keep_folder_sheets(self, sheets: dict[str, FolderSheet]) -> None:
        self.remember_as("folder sheets", list(sheets.values()))

    # Weeks

    def first_week(self, planned: int = 1) -> int:
        """It is as `planned` until a week has been opened."""
        return int(self.recall("first week") or (1 if self.highest_week() else planned))

    def keep_first_week(self, week: int) -> None:
        if week > 1:
            self.remember("first week", str(week))

    def last_week(self) -> int:
        """The one before the open week, even if that is the first."""
        return next((week for (week,) in self.rows("SELECT max(week) FROM weeks")), None) or self.first_week() - 1

    def open_week(self, settings: Settings) -> int:
        return max(self.last_week() + 1, self.first_week(settings.first_week))

    def played_weeks(self) -> range:
        return range(self.first_week(), self.last_week() + 1)

    def furthest_week(self) -> int:
        """The latest week that was ever run, even if it has since been undone."""
        return max([self.last_week(), *(week for (week,) in self.rows("SELECT week FROM undone"))])

    def record(self, week: int) -> Record | None:
        return self._one(Record, "SELECT record FROM weeks WHERE week = ?", week)

    def facts(self, week: int) -> list[Fact]:
        stored = self._one(_facts_type(), "SELECT facts FROM weeks WHERE week = ?", week)
        return [Fact(*fields) for fields in stored or ()]

    def as_stored(self, week: int) -> list[Any]:
        """A week's state and facts as plain values, with no defaults put in."""
        ((record, facts),) = self.rows("SELECT record, facts FROM weeks WHERE week = ?", week)
        return [json.decode(record)["state"], json.decode(facts)]

    def history(self, first: int, last: int) -> list[Summary]:
        rows = self.rows("SELECT summary FROM weeks WHERE week BETWEEN ? AND ? ORDER BY week", first, last)
        return [json.decode(text, type=Summary) for (text,) in rows]

    def played_marks(self) -> dict[int, list[str]]:
        """The marks of the GM's rows that each week ran."""
        return {week: marks.split() for week, marks in self.rows("SELECT week, marks FROM weeks")}

    def add_week(self, record: Record, facts: list[Fact], summary: Summary, marks: list[str]) -> None:
        row = (record.week, " ".join(marks), _text(summary), _text(record), _text([astuple(fact) for fact in facts]))
        self.write("INSERT INTO weeks VALUES (?, ?, ?, ?, ?)", *row)

    def undo(self, record: Record) -> None:
        self.write("INSERT INTO undone VALUES (?, ?, ?)", record.week, record.run, _text(record))
        self.write("DELETE FROM weeks WHERE week = ?", record.week)
        self.write("UPDATE books SET cutoff = NULL WHERE week = ?", record.week)

    def undone(self, week: int) -> Record | None:
        """The latest run of a week that was undone."""
        return self._one(Record, "SELECT record FROM undone WHERE week = ? ORDER BY run DESC LIMIT 1", week)

    def deadline(self, week: int) -> Deadline | None:
        return self.recall_as(Deadline, f"deadline {week}")

    def open_deadline(self, schedule: Schedule, now: float) -> Deadline:
        """That of the open week, under the schedule as it now is."""
        week = self.last_week() + 1
        if self.highest_week() < week:
            # If the game had ended, no mail has told the players that it goes on.
            return Deadline(now).started_again(schedule, now) if self.highest_week() else deadline_for(now, schedule)
        deadline = self.deadline(week)
        if not deadline:  # the week was opened by a release that kept none
            last = self.record(week - 1)
            deadline = Deadline(parsedate_to_datetime(last.recorded).timestamp() if last else now)
        return deadline.following(schedule, now)

    def keep_deadline(self, week: int, deadline: Deadline) -> None:
        self.remember_as(f"deadline {week}", deadline)

    def bids(self, week: int) -> list[OpenBid]:
        """The week's open bids that rivals have been told of."""
        return self.recall_as(list[OpenBid], f"bids {week}") or []

    def keep_bids(self, week: int, bids: list[OpenBid]) -> None:
        self.remember_as(f"bids {week}", bids)

    # The outbox

    def _envelopes(self, where: str, *values: object) -> list[Envelope]:
        rows = self.rows(f"SELECT * FROM outbox WHERE {where} ORDER BY rowid", *values)
        return [Envelope(Key(_KINDS[row[0]], *row[1:5]), *row[5:]) for row in rows]

    def told(self) -> dict[Key, Envelope]:
        """The envelopes of items that may still be wanted: those of no week, and those from the last week on."""
        return {each.key: each for each in self._envelopes("week = 0 OR week >= ?", self.last_week())}

    def without_envelopes(self, keys: Collection[Key]) -> list[Key]:
        kinds, weeks = _text(list({key.kind for key in keys})), _text(list({key.week for key in keys}))
        among = "week IN (SELECT value FROM json_each(?)) AND kind IN (SELECT value FROM json_each(?))"
        told = set(self.rows(f"SELECT kind, week, faction, reader, subject FROM outbox WHERE {among}", weeks, kinds))
        return [key for key in keys if key not in told]

    def unsent(self) -> list[Envelope]:
        return self._envelopes("status IN (?, ?)", *UNSENT)

    def envelopes(self, first: int, last: int, faction: str | None = None) -> list[Envelope]:
        if faction is None:
            return self._envelopes("week BETWEEN ? AND ?", first, last)
        return self._envelopes("week BETWEEN ? AND ? AND faction = ?", first, last, faction)

    def add_envelopes(self, envelopes: Iterable[Envelope]) -> None:
        rows = [(*each.key, each.status, each.at, each.address, each.path) for each in envelopes]
        self.write_each("REPLACE INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def mark(self, path: str, status: Status, at: float | None = None) -> None:
        self.write("UPDATE outbox SET status = ?, at = coalesce(?, at) WHERE path = ?", status, at, path)

    def forget(self, envelopes: Iterable[Envelope]) -> None:
        """Delete these envelopes. An item that is still wanted will then be made again."""
        where = "kind = ? AND week = ? AND faction = ? AND reader = ? AND subject = ?"
        self.write_each(f"DELETE FROM outbox WHERE {where}", [tuple(each.key) for each in envelopes])
