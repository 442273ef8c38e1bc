"""campaign.db. It stays out of WAL mode, so that a copy of the folder is whole."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Any, Literal, TypeVar

from msgspec import json
from msgspec.structs import astuple

from processor.campaign.records import Envelope, Record, Seat, Status, Summary
from processor.problems import Refusal
from processor.rules.events import Event, Fact
from processor.sheets.roster import Member

T = TypeVar("T")

FORMAT = 1
_TABLES = (
    "meta (key TEXT PRIMARY KEY, value TEXT)",
    "members (id TEXT PRIMARY KEY, member TEXT)",
    "seats (week INTEGER, faction TEXT, seat TEXT, PRIMARY KEY (week, faction))",
    "weeks (week INTEGER PRIMARY KEY, marks TEXT, summary TEXT, record TEXT, facts TEXT)",
    "undone (week INTEGER, run INTEGER, record TEXT, PRIMARY KEY (week, run))",
    "homes (faction TEXT, home TEXT, PRIMARY KEY (faction, home))",
    "notes (week INTEGER, faction TEXT, note TEXT, PRIMARY KEY (week, faction, note))",
    "rounds (week INTEGER, faction TEXT, round INTEGER, dated INTEGER, PRIMARY KEY (week, faction, round))",
    "chores (chore TEXT PRIMARY KEY)",
    "mail (path TEXT PRIMARY KEY, week INTEGER, address TEXT, status TEXT)",
)


def _text(value: object) -> str:
    return json.encode(value).decode()


@cache
def _facts_type() -> Any:
    import processor.rules.week  # noqa: F401  (each rule defines its own events)

    event: Any = reduce(or_, Event.__subclasses__())
    return list[tuple[event, bool, tuple[str, ...], int | None]]


class Store:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, isolation_level=None)
        self.format: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if self.format > FORMAT:
            self.close()
            raise Refusal(
                f"{path.name} was saved by a newer Bourse (storage format {self.format}; this one reads up to "
                f"{FORMAT}). Update Bourse. Nothing was changed."
            )

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def create(self, secret: bytes, today: str) -> None:
        """Inside a transaction, so that a campaign has all its tables or none."""
        for table in _TABLES:
            self._db.execute(f"CREATE TABLE {table}")
        self._db.execute(f"PRAGMA user_version = {FORMAT}")
        self.format = FORMAT
        self.remember("secret", secret.hex())
        self.remember("started", today)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._db.execute(query, values).fetchall() if self.format else []

    def _one(self, shape: type[T], query: str, *values: object) -> T | None:
        return next((json.decode(text, type=shape) for (text,) in self._rows(query, *values)), None)

    def recall(self, key: str) -> str:
        return next((value for (value,) in self._rows("SELECT value FROM meta WHERE key = ?", key)), "")

    def remember(self, key: str, value: str) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    @property
    def secret(self) -> bytes:
        return bytes.fromhex(self.recall("secret"))

    # Factions

    def members(self) -> dict[str, Member]:
        return {id: json.decode(text, type=Member) for id, text in self._rows("SELECT * FROM members ORDER BY id")}

    def enrol(self, members: Iterable[Member]) -> None:
        self._db.executemany("REPLACE INTO members VALUES (?, ?)", [(each.id, _text(each)) for each in members])

    def seats(self, first: int, last: int) -> dict[int, dict[str, Seat]]:
        found: dict[int, dict[str, Seat]] = {week: {} for week in range(first, last + 1)}
        for week, id, text in self._rows("SELECT * FROM seats WHERE week BETWEEN ? AND ?", first, last):
            found[week][id] = json.decode(text, type=Seat)
        return found

    def latest_seat(self, id: str, before: int) -> tuple[int, Seat] | None:
        query = "SELECT week, seat FROM seats WHERE faction = ? AND week < ? ORDER BY week DESC LIMIT 1"
        return next(((week, json.decode(text, type=Seat)) for week, text in self._rows(query, id, before)), None)

    def seat(self, week: int, seats: dict[str, Seat]) -> None:
        self._db.executemany("REPLACE INTO seats VALUES (?, ?, ?)", [(week, id, _text(seats[id])) for id in seats])

    def highest_week(self) -> int:
        """The latest week that was ever opened, even if it has since been undone."""
        return next((week or 0 for (week,) in self._rows("SELECT max(week) FROM seats")), 0)

    def homes(self) -> dict[str, list[str]]:
        """Where each faction's workbook has been issued since the last run, the latest last."""
        found: dict[str, list[str]] = {}
        for id, home in self._rows("SELECT * FROM homes ORDER BY rowid"):
            found.setdefault(id, []).append(home)
        return found

    def issue(self, id: str, home: str, only: bool) -> None:
        if only:
            self._db.execute("DELETE FROM homes WHERE faction = ? AND home != ?", (id, home))
        self._db.execute("REPLACE INTO homes VALUES (?, ?)", (id, home))

    def notes(self, week: int) -> set[tuple[str, str]]:
        """What each faction has been posted or told in a week."""
        return set(self._rows("SELECT faction, note FROM notes WHERE week = ?", week))

    def note(self, week: int, id: str, notes: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?, ?)", [(week, id, note) for note in notes])

    def unpost(self, week: int, id: str, current: list[str]) -> None:
        """Forget that scenes were posted or told on terms that they no longer have."""
        query = "SELECT note FROM notes WHERE week = ? AND faction = ? AND note LIKE '%posted %'"
        old = [(week, id, note) for (note,) in self._rows(query, week, id) if note.removeprefix("told ") not in current]
        self._db.executemany("DELETE FROM notes WHERE week = ? AND faction = ? AND note = ?", old)

    def round_dates(self, week: int) -> dict[str, dict[int, int]]:
        found: dict[str, dict[int, int]] = {}
        for id, round, dated in self._rows("SELECT faction, round, dated FROM rounds WHERE week = ?", week):
            found.setdefault(id, {})[round] = dated
        return found

    def date_rounds(self, week: int, id: str, dates: dict[int, int]) -> None:
        self._db.executemany("REPLACE INTO rounds VALUES (?, ?, ?, ?)", [(week, id, *each) for each in dates.items()])

    # Weeks

    def last_week(self) -> int:
        return next((week or 0 for (week,) in self._rows("SELECT max(week) FROM weeks")), 0)

    def furthest_week(self) -> int:
        """The latest week that was ever run, even if it has since been undone."""
        return max([self.last_week(), *(week for (week,) in self._rows("SELECT week FROM undone"))])

    def record(self, week: int) -> Record | None:
        return self._one(Record, "SELECT record FROM weeks WHERE week = ?", week)

    def facts(self, week: int) -> list[Fact]:
        stored = self._one(_facts_type(), "SELECT facts FROM weeks WHERE week = ?", week)
        return [Fact(*fields) for fields in stored or ()]

    def history(self, first: int) -> list[Summary]:
        rows = self._rows("SELECT summary FROM weeks WHERE week >= ? ORDER BY week", first)
        return [json.decode(text, type=Summary) for (text,) in rows]

    def played_marks(self) -> dict[int, list[str]]:
        """The marks of the GM's rows that each week ran."""
        return {week: marks.split() for week, marks in self._rows("SELECT week, marks FROM weeks")}

    def add_week(self, record: Record, facts: list[Fact], summary: Summary, marks: list[str]) -> None:
        row = (record.week, " ".join(marks), _text(summary), _text(record), _text([astuple(fact) for fact in facts]))
        self._db.execute("INSERT INTO weeks VALUES (?, ?, ?, ?, ?)", row)

    def undo(self, record: Record) -> None:
        """Set a week aside, and forget its mail and any that has not gone out for the week after."""
        self._db.execute("INSERT INTO undone VALUES (?, ?, ?)", (record.week, record.run, _text(record)))
        self._db.execute("DELETE FROM weeks WHERE week = ?", (record.week,))
        self._db.execute("DELETE FROM mail WHERE week >= ?", (record.week,))
        self._db.execute("DELETE FROM notes WHERE week > ? AND note NOT LIKE 'posted %'", (record.week,))

    def undone(self, week: int) -> Record | None:
        """The latest run of a week that was undone."""
        return self._one(Record, "SELECT record FROM undone WHERE week = ? ORDER BY run DESC LIMIT 1", week)

    # Delivery

    def chores(self) -> set[str]:
        return {chore for (chore,) in self._rows("SELECT chore FROM chores")}

    def unfinished(self) -> str:
        """Whose chores are still to be done: "run", "undo", or blank if none are."""
        return self.recall("job") if self.chores() else ""

    def did(self, chores: Iterable[str]) -> None:
        self._db.executemany("DELETE FROM chores WHERE chore = ?", [(chore,) for chore in chores])

    def set_chores(self, job: Literal["run", "undo"], chores: Iterable[str]) -> None:
        self.remember("job", job)
        self._db.execute("DELETE FROM chores")
        self._db.executemany("INSERT INTO chores VALUES (?)", [(chore,) for chore in sorted(chores)])

    def mail(self, *, status: str = "%", week: int | None = None) -> list[Envelope]:
        query = "SELECT * FROM mail WHERE status LIKE ? AND week = coalesce(?, week) ORDER BY week, path"
        return [Envelope(*row) for row in self._rows(query, status, week)]

    def post(self, envelopes: Iterable[Envelope]) -> None:
        """A mail that is already known keeps its status, so writing it again does not send it again."""
        self._db.executemany("INSERT OR IGNORE INTO mail VALUES (?, ?, ?, ?)", [astuple(each) for each in envelopes])

    def mark(self, envelope: Envelope, status: Status) -> None:
        self._db.execute("UPDATE mail SET status = ? WHERE path = ?", (status, envelope.path))
