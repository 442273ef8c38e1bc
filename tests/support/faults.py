"""Making a command's n-th write fail, whichever write that is: to a file, a folder or the database."""

import errno
import os
import re
import sqlite3
import sys
from contextlib import closing, contextmanager, suppress
from unittest.mock import patch

from tests.support.game import cli

_FILE_EVENTS = ("os.rename", "os.remove", "os.mkdir")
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


def _watch(event, args):
    if _armed and (event in _FILE_EVENTS or (event == "open" and set("wa") & set(str(args[1])))):
        path = str(args[0])
        # Making a folder that is there writes nothing, and removing a file needs no room.
        idle = (event == "os.mkdir" and os.access(path, os.F_OK)) or (event == "os.remove" and _armed[0].kind == "full")
        if path.startswith(_armed[0].root) and not path.endswith(".lock") and not idle:
            _armed[0].write(path)


sys.addaudithook(_watch)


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
        ):
            yield _armed[0]
    finally:
        _armed.clear()


def interrupt(game, command, kind, nth):
    """Returns whether the command got as far as its n-th write."""
    with failing(game.root, kind, nth) as fault, suppress(Killed):
        cli(command[0], game.root, *command[1:], code=None, input="y")
    return fault.writes >= nth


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
