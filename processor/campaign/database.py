"""The connection to campaign.db, and the journal of its transactions from which a backup is brought up to date.

It stays out of WAL mode, so that a copy of the folder is whole.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from msgspec import DecodeError, Struct, json

from processor import files

T = TypeVar("T")
Values = Sequence[str | int | float | None]


class Transaction(Struct, array_like=True):
    serial: int
    statements: list[tuple[str, list[Values]]]


class Database:
    def __init__(self, path: Path | None, journals: Path | None = None) -> None:
        """With no path it is in memory, and with no `journals` folder it keeps no journal."""
        self._db = sqlite3.connect(path or ":memory:", isolation_level=None)
        self._journals = journals
        self._statements: list[tuple[str, list[Values]]] = []
        try:
            self._db.execute("PRAGMA synchronous = EXTRA")  # the folder's entry too survives a power cut
            self.format: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._db.execute(query, values).fetchall() if self.format else []

    def write(self, statement: str, *values: str | float | None) -> None:
        self.write_each(statement, [values])

    def write_each(self, statement: str, rows: Iterable[Values]) -> None:
        if listed := list(rows):
            with self.transaction():
                self._db.executemany(statement, listed)
                self._statements.append((statement, listed))

    def define(self, statements: Iterable[str], format: int) -> None:
        """Inside a transaction, so that a campaign has all of a format's tables or none."""
        for statement in (*statements, f"PRAGMA user_version = {format}"):
            self._db.execute(statement)
            self._statements.append((statement, [()]))
        self.format = format

    def recall(self, key: str) -> str:
        return next((value for (value,) in self.rows("SELECT value FROM meta WHERE key = ?", key)), "")

    def remember(self, key: str, value: str) -> None:
        if self.recall(key) != value:
            self.write("REPLACE INTO meta VALUES (?, ?)", key, value)

    def one(self, shape: type[T], query: str, *values: object) -> T | None:
        return next((json.decode(text, type=shape) for (text,) in self.rows(query, *values)), None)

    def recall_as(self, shape: type[T], key: str) -> T | None:
        return json.decode(text, type=shape) if (text := self.recall(key)) else None

    def remember_as(self, key: str, value: object) -> None:
        self.remember(key, as_json(value) if value else "")

    @property
    def serial(self) -> int:
        """How many transactions it has had."""
        return int(self.recall("serial") or 0)

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        """One inside another is part of it. Without `keep`, it is rolled back at the end."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            self._statements, backup = [], self.recall("backup")
            yield
            if not keep:
                self._db.rollback()
            elif self._statements:
                self.remember("serial", str(self.serial + 1))
                if self._journals and backup:
                    line = json.encode(Transaction(self.serial, self._statements))
                    files.append(journal(self._journals, backup), b"\n" + line)  # a line cut short spoils no other

    def catch_up(self, journals: Path) -> None:
        """Repeat what was done since this backup was made. Each journal ends by naming the next."""
        serial = None
        while serial != self.serial:
            serial = self.serial
            for each in _read_journal(journal(journals, self.recall("backup"))):
                if each.serial == self.serial + 1:
                    self._db.execute("BEGIN")
                    with self._db:
                        for statement, rows in each.statements:
                            for values in rows:
                                self._db.execute(statement, values)
        self.format = self._db.execute("PRAGMA user_version").fetchone()[0]

    def is_whole(self) -> bool:
        return bool(self.rows("PRAGMA integrity_check") == [("ok",)])

    def as_bytes(self) -> bytes:
        return self._db.serialize()

    def load(self, content: bytes) -> None:
        self._db.deserialize(content)
        self.format = self._db.execute("PRAGMA user_version").fetchone()[0]


def as_json(value: object) -> str:
    return json.encode(value).decode()


def journal(folder: Path, backup: str) -> Path:
    return folder / f"{backup}.jsonl"


def last_serial(path: Path) -> int:
    """Of the last transaction in a journal, or 0."""
    lines = path.read_bytes()
    serial = re.compile(rb"\[(\d+),").match(lines, lines.rfind(b"\n") + 1)
    return int(serial[1]) if serial else 0


def _read_journal(path: Path) -> list[Transaction]:
    """A transaction is written here before it is committed. If that failed, the next one has its serial."""
    kept: list[Transaction] = []
    if not path.is_file():
        return kept
    for line in path.read_bytes().split(b"\n"):
        with suppress(DecodeError, UnicodeError):
            latest = json.decode(line, type=Transaction)
            while kept and kept[-1].serial >= latest.serial:
                kept.pop()
            kept.append(latest)
    return kept
