"""Costs that one real command pays once, or never notices, and that thousands of commands in one process would.

None of this changes what a command does. Tests that start `bourse` as a program of its own go without it.
"""

import gc
import importlib
import pickle
import pkgutil
import socket
from functools import lru_cache

import jinja2

import processor
from processor.campaign.database import Database
from processor.reports import wording

# Bourse imports these only when it needs them, and often that is in a forked process, which then forgets them.
_LATE_LIBRARIES = (
    "asn1crypto.cms",
    "flufl.bounce",
    "inscriptis",
    "psutil",
    "rapidfuzz",
    "slugify",
    "tnefparse",
    "xlrd",
)
_PURE_AND_SLOW = (
    "processor.reports.documents.as_png",
    "processor.channels.xlsx.book.read_file",
    "processor.channels.xlsx.edit.edited",
)


def never_wait_for_the_disk(monkeypatch):
    """Syncing matters only in a power cut. A killed command's writes are kept without it."""
    opening = Database.__init__

    def unsynced(database, *args, **options):
        opening(database, *args, **options)
        database._db.execute("PRAGMA synchronous = OFF")
        database._db.execute("PRAGMA journal_mode = MEMORY")

    monkeypatch.setattr(Database, "__init__", unsynced)
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


def send_small_packets_at_once(monkeypatch):
    """imaplib sends the end of a line by itself, which otherwise waits 40 ms for the server's acknowledgement."""
    connect = socket.create_connection

    def without_delay(*args, **options):
        connection = connect(*args, **options)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return connection

    monkeypatch.setattr(socket, "create_connection", without_delay)


def keep_compiled_templates(monkeypatch):
    """Bourse forgets its templates whenever a GM has their own, and reading them back from the disk is slow."""
    kept = {}

    class InMemoryToo(jinja2.FileSystemBytecodeCache):
        def load_bytecode(self, bucket):
            key = bucket.key, bucket.checksum  # its name and file, and its source
            bucket.code = kept.get(key)
            if not bucket.code:
                super().load_bytecode(bucket)
                kept[key] = bucket.code

    monkeypatch.setattr(jinja2, "FileSystemBytecodeCache", InMemoryToo)


def do_pure_work_once(monkeypatch):
    """Most campaigns here are copies of a few, with the same charts to draw and the same workbooks to read and edit."""
    for name in _PURE_AND_SLOW:
        monkeypatch.setattr(name, _remembering(pkgutil.resolve_name(name)))


def _remembering(function):
    """Results are kept pickled, so that each caller has a copy of its own."""

    @lru_cache(maxsize=500)
    def pickled_result(call):
        args, options = pickle.loads(call)
        return pickle.dumps(function(*args, **options))

    return lambda *args, **options: pickle.loads(pickled_result(pickle.dumps((args, options))))


def stay_on_one_core(monkeypatch):
    """The other cores are running other tests, so forking workers only costs. Tests of workers take `two_cores`."""
    monkeypatch.setattr("os.cpu_count", lambda: 1)


def load_everything():
    """So that each forked process starts with it, and the garbage collector never looks at it again."""
    own = (each.name for each in pkgutil.walk_packages(processor.__path__, "processor."))
    for name in (*own, *_LATE_LIBRARIES):
        if name != "processor.__main__":
            importlib.import_module(name)
    for name in (*wording.template_names(), wording.RESULTS, wording.STORIES):
        if name.endswith(".j2"):
            wording._environment(wording.NO_TEMPLATES).get_template(name)
    gc.collect()
    gc.freeze()
    gc.set_threshold(100_000)  # as `bourse` itself does
