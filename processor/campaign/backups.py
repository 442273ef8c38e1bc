"""backups/: a compressed copy of the database from each run, and bringing one back."""

import gzip
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from msgspec import MsgspecError

from processor import files
from processor.campaign.database import journal
from processor.campaign.store import FORMAT, Store

KEPT = 5
SUFFIX = ".db.gz"


def backups_in(folder: Path) -> list[Path]:
    """The newest first."""
    return sorted(folder.glob(f"[0-9]*{SUFFIX}"), key=lambda path: path.name.zfill(30), reverse=True)


def keep_backup(store: Store, database: Path, folder: Path, journals: Path) -> None:
    """Make the backup that the database has called for, unless it is there. Between transactions, its file is whole."""
    path = folder / f"{store.recall('backup')}{SUFFIX}"
    if not path.exists():
        files.save(path, gzip.compress(database.read_bytes(), compresslevel=1, mtime=0))
    for old in backups_in(folder)[KEPT:]:
        if old != path:
            files.delete(journal(journals, old.name.removesuffix(SUFFIX)))
            files.delete(old)


def caught_up(backup: Path, journals: Path) -> Store | None:
    """A backup in memory, with all that was done after it. None if it is not sound."""
    store = Store(None)
    try:
        store.load(gzip.decompress(backup.read_bytes()) or b"empty")
        if is_sound(store):
            store.catch_up(journals)
            return store
    except (sqlite3.Error, OSError, EOFError, zlib.error):
        pass
    store.close()
    return None


def is_sound(store: Store) -> bool:
    try:
        if store.format > FORMAT:
            return True  # it cannot be judged here, and is refused when it is opened
        if not (store.is_whole() and store.secret):
            return False
        for week in store.played_weeks():
            if not (store.record(week) and store.facts(week)):
                return False
        return bool(store.members()) or not store.books(1)
    except (sqlite3.Error, MsgspecError, ValueError):
        return False


def serial_of(path: Path) -> int | None:
    """How far a database has got, or None if it is missing or damaged."""
    if not path.is_file():
        return None
    try:
        with closing(Store(path)) as store:
            return store.serial if is_sound(store) else None
    except sqlite3.Error:
        return None
