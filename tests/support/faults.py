"""Making a command's n-th write fail, whichever write that is: to a file, a folder or the database."""

import errno
import hashlib
import os
import re
import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pkgutil import resolve_name
from unittest.mock import patch

from processor.campaign.this_computer import notes_folder
from tests.support.game import cli

# pathlib, shutil and zipfile all write through these. An audit hook would see the same, but one can never be removed,
# and it slows every later test.
_OPENING, _REMOVING = ("io.open", "builtins.open"), ("os.remove", "os.unlink")
_WRITING = (*_OPENING, *_REMOVING, "os.rename", "os.replace", "os.mkdir")
_armed = []


class Killed(BaseException):
    """Nothing in Bourse catches this, so nothing is tidied up."""


class Fault:
    """A kill or a full disk spoils every write from the n-th on; a lock spoils only that one."""

    def __init__(self, root, kind, nth):
        self.root, self.kind, self.nth = str(root), kind, nth
        self.writes = 0

    def write(self, path=None):
        self.writes += 1
        if self.writes < self.nth or (self.kind == "locked" and self.writes > self.nth):
            return
        if self.kind == "killed":
            raise Killed
        if path is None:
            raise sqlite3.OperationalError("database or disk is full" if self.kind == "full" else "database is locked")
        code = errno.ENOSPC if self.kind == "full" else errno.EACCES
        raise OSError(code, os.strerror(code), path)


def _is_a_write(function, path, mode="r", *_, **__):
    if not str(path).startswith(_armed[0].root) or str(path).endswith(".lock"):
        return False
    if function in _OPENING:
        return "w" in mode or "a" in mode
    if function in _REMOVING:
        return _armed[0].kind != "full"  # it needs no room
    return function != "os.mkdir" or not os.access(path, os.F_OK)  # making a folder that is there writes nothing


def _watched(name):
    """One of the functions that write, telling the fault first."""
    function = resolve_name(name)

    def watched(*args, **options):
        if _armed and args and _is_a_write(name, *args, **options):
            _armed[0].write(str(args[0]))
        return function(*args, **options)

    return patch(name, watched)


class _Connection(sqlite3.Connection):
    def execute(self, query, *values):
        if not query.startswith(("SELECT", "PRAGMA")):
            _armed[0].write()
        return super().execute(query, *values)

    def executemany(self, query, values):
        _armed[0].write()
        return super().executemany(query, values)


@contextmanager
def failing(root, kind, nth):
    connect = sqlite3.connect
    _armed.append(Fault(root, kind, nth))
    try:
        with (
            patch("sqlite3.connect", lambda *args, **options: connect(*args, **options, factory=_Connection)),
            patch("processor.files.patiently", lambda action: action()),  # as if the lock outlasted every try
            ExitStack() as watches,
        ):
            for name in _WRITING:
                watches.enter_context(_watched(name))
            yield _armed[0]
    finally:
        _armed.clear()


def interrupt(game, command, kind, nth):
    """Returns whether the command got as far as its n-th write."""
    with failing(game.root, kind, nth) as fault, suppress(Killed):
        cli(command[0], game.root, *command[1:], code=None, input="y")
    return fault.writes >= nth


def each_stop(start, root, command, kind, places=None, at_least=0):
    """Stop a command at each of its writes, or at those `places`, and give the place and the campaign as it was left.

    Stops that leave the very same bytes, as those in one transaction do, are one case, which is given once.
    Every copy is made at `root`, so that a GM's own templates are compiled only once.
    """
    seen = set()
    for nth in places or count(1):
        game = start.clone(root)
        if not interrupt(game, command, kind, nth):
            break
        if (left := _digest_of(root, notes_folder(root))) not in seen:
            seen.add(left)
            yield nth, game
        shutil.rmtree(root)
        shutil.rmtree(notes_folder(root), ignore_errors=True)
    assert nth > at_least, "the command wrote less than it should, or its writes are not being seen"


def _digest_of(*folders):
    paths = sorted(path for folder in folders for path in folder.rglob("*"))
    return tuple((path, path.is_file() and hashlib.sha256(path.read_bytes()).digest()) for path in paths)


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
