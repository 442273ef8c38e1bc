"""Stopping a command at its n-th write, whichever write that is: to a file, a folder or the database.

There are three kinds of stop. "killed" and "full" spoil every write from the n-th on, and "locked" only that one.
"""

import errno
import os
import re
import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

from processor.campaign.this_computer import notes_folder
from tests.support.game import cli

# pathlib, shutil and zipfile all write through these. An audit hook would see the same, but one can never be removed,
# and it slows every later test.
_OPENING = ("io.open", "builtins.open")
_REMOVING = ("os.remove", "os.unlink")
_WRITING = (*_OPENING, *_REMOVING, "os.rename", "os.replace", "os.mkdir")


def _give_watched(game, command, before_write, sees_removals=True):
    """Give a command, and call `before_write` with the path of each write, or with None for the database."""

    def is_a_write(name, path, mode="r", *_, **__):
        if not str(path).startswith(str(game.root)) or str(path).endswith(".lock"):
            return False
        if name in _OPENING:
            return "w" in mode or "a" in mode
        if name in _REMOVING:
            return sees_removals
        return name != "os.mkdir" or not os.access(path, os.F_OK)  # making a folder that is there writes nothing

    def watched(name):
        function = resolve_name(name)

        def write(*args, **options):
            if args and is_a_write(name, *args, **options):
                before_write(str(args[0]))
            return function(*args, **options)

        return write

    class Connection(sqlite3.Connection):
        def execute(self, query, *values):
            if not query.startswith(("SELECT", "PRAGMA")):
                before_write(None)
            return super().execute(query, *values)

        def executemany(self, query, values):
            before_write(None)
            return super().executemany(query, values)

    with ExitStack() as patches:
        patches.enter_context(patch("sqlite3.connect", partial(sqlite3.connect, factory=Connection)))
        patches.enter_context(patch("processor.files.patiently", lambda action: action()))  # a lock outlasts every try
        for name in _WRITING:
            patches.enter_context(patch(name, watched(name)))
        cli(command[0], game.root, *command[1:], code=None, input="y")


class _Killed(BaseException):
    """Nothing in Bourse catches this, so nothing is tidied up."""


def _error(kind, path):
    if kind == "killed":
        return _Killed()
    if path is None:
        return sqlite3.OperationalError("database or disk is full" if kind == "full" else "database is locked")
    code = errno.ENOSPC if kind == "full" else errno.EACCES
    return OSError(code, os.strerror(code), path)


def interrupt(game, command, kind, nth):
    """Returns whether the command got as far as its n-th write."""
    writes = 0

    def fail(path):
        nonlocal writes
        writes += 1
        if writes == nth or (writes > nth and kind != "locked"):
            raise _error(kind, path)

    with suppress(_Killed):
        _give_watched(game, command, fail, sees_removals=kind != "full")  # a removal needs no room
    return writes >= nth


def each_stop(start, root, command, kind, places=None, at_least=0, seen=None):
    """Stop a command at each of its writes, or at those `places`, and give the place and the campaign as it was left.

    Stops that leave the very same bytes, as those in one transaction do, are one case, which is given once. Calls
    that are given the same set as `seen` share their cases in that way. Every copy is made at `root`, so that a GM's
    own templates are compiled only once.
    """
    seen = set() if seen is None else seen
    game = _fresh_copy(start, root)
    killed = _disk_at_each_write(game, command) if kind == "killed" else []
    for nth in places or count(1):
        if kind == "killed":
            if nth > len(killed):
                break
            disk = killed[nth - 1]
        elif interrupt(_fresh_copy(start, root), command, kind, nth):
            disk = _disk_of(game)
        else:
            break
        if disk not in seen:
            seen.add(disk)
            _put_back(game, disk)
            yield nth, game
    assert nth > at_least, "the command wrote less than it should, or its writes are not being seen"


def _disk_at_each_write(game, command):
    """A kill leaves the disk as it is, so one undisturbed command passes through all that any kill could leave."""
    disks = []
    _give_watched(game, command, lambda path: disks.append(_disk_of(game)))
    return disks


@dataclass(frozen=True)
class _Entry:
    path: Path
    content: bytes | None  # None for a folder
    modified: float = field(compare=False)


def _disk_of(game):
    """The campaign and this computer's notes on it. SQLite's own journal only undoes what is not committed."""
    paths = [*game.root.rglob("*"), *notes_folder(game.root).rglob("*")]
    return frozenset(
        _Entry(path, path.read_bytes() if path.is_file() else None, path.stat().st_mtime)
        for path in paths
        if path.name != "campaign.db-journal"
    )


def _put_back(game, disk):
    _clear(game.root)
    for entry in disk:
        if entry.content is None:
            entry.path.mkdir(parents=True, exist_ok=True)
        else:
            entry.path.parent.mkdir(parents=True, exist_ok=True)
            entry.path.write_bytes(entry.content)
            os.utime(entry.path, (entry.modified, entry.modified))


def _fresh_copy(start, root):
    _clear(root)
    return start.clone(root)


def _clear(root):
    for folder in (root, notes_folder(root)):
        shutil.rmtree(folder, ignore_errors=True)


def rows_in(path):
    """Every row of a database, less how many transactions it took and what each has still to tidy away."""
    with closing(sqlite3.connect(path)) as database:
        return sorted(row for row in database.iterdump() if not re.search("'(serial|files to clear away)'", row))


def snapshot(game):
    """Every file and every row of the database. A backup may be made earlier or later, so only its name counts."""
    files = {name: file for name, file in game.files().items() if not name.startswith("archive/journal/")}
    return (
        files
        | {name: b"" for name in files if name.startswith("backups/")}
        | {"campaign.db": rows_in(game.root / "campaign.db")}
    )
