"""campaign.db as a whole: its schema, its people and its notes. Weeks and the outbox have files of their own."""

from collections.abc import Container, Iterable
from itertools import count

from msgspec import json

from processor.campaign.database import as_json
from processor.campaign.gm_log import GmLog, GmUpdate
from processor.campaign.invitees import Invitee
from processor.campaign.outbox_table import OutboxTable
from processor.campaign.records import (
    Delegate,
    FolderSheet,
    ForNow,
    Outstanding,
    SetAside,
    Setup,
    Shown,
)
from processor.campaign.signature import Signature
from processor.campaign.team import Team, Teams
from processor.forms.roster import Member
from processor.reports.rulings import Waiting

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


class Store(OutboxTable):
    def create(self, secret: bytes, today: str) -> None:
        with self.transaction():
            self.define([*(f"CREATE TABLE {table}" for table in _TABLES), *_INDEXES], FORMAT)
            self.remember("secret", secret.hex())
            self.remember("started", today)
            self.call_for_backup()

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

    def found(self) -> list[Outstanding]:
        return self.recall_as(list[Outstanding], "found") or []

    def keep_found(self, found: list[Outstanding]) -> None:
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
        changed = [(each.id, as_json(each)) for each in members if each != known.get(each.id)]
        self.write_each("REPLACE INTO members VALUES (?, ?)", changed)

    def delegates(self) -> list[Delegate]:
        """Former ones too."""
        rows = self.rows("SELECT delegate FROM delegates ORDER BY faction, id")
        return [json.decode(text, type=Delegate) for (text,) in rows]

    def keep_delegates(self, delegates: Iterable[Delegate]) -> None:
        rows = [(each.faction, each.id, as_json(each)) for each in delegates]
        self.write_each("REPLACE INTO delegates VALUES (?, ?, ?)", rows)

    # What came in

    def has_source(self, id: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sources WHERE id = ?", id))

    def add_source(self, id: str, set_aside: SetAside | None = None) -> None:
        row = (id, self.last_week() + 1, as_json(set_aside) if set_aside else None)
        self.write("INSERT OR IGNORE INTO sources VALUES (?, ?, ?)", *row)

    def set_aside(self) -> list[SetAside]:
        """In the open week."""
        query = "SELECT set_aside FROM sources WHERE week = ? AND set_aside NOT NULL ORDER BY rowid"
        return [json.decode(text, type=SetAside) for (text,) in self.rows(query, self.last_week() + 1)]

    # What people were shown

    def signature(self) -> Signature:
        return Signature(self.secret, frozenset(self.recall("unsigned tokens").split()))

    def token_for(self, shown: Shown) -> str:
        return self._name(shown, [self.signature().token_for(as_json(shown))])

    def code_for(self, shown: Shown) -> str:
        """Codes are short, so one that is taken is passed over."""
        signature = self.signature()
        return self._name(shown, (signature.code_for(f"{attempt} {as_json(shown)}") for attempt in count()))

    def _name(self, shown: Shown, names: Iterable[str]) -> str:
        name = next(name for name in names if self.shown(name) in (None, shown))
        if not self.shown(name):
            self.write("INSERT INTO shown VALUES (?, ?)", name, as_json(shown))
        return name

    def shown(self, name: str) -> Shown | None:
        return self.one(Shown, "SELECT shown FROM shown WHERE name = ?", name)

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
