"""Costs that one real command pays once, or never notices, and that thousands of commands in one process would.

None of this changes what a command does. Tests that start `bourse` as a program of its own go without it.
"""

import gc
import importlib
import pkgutil
import socket

import jinja2

import processor
from processor.campaign.database import Database
from processor.reports import documents, wording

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


def never_wait_for_the_disk(monkeypatch):
    """Syncing matters only in a power cut. A killed command's writes are kept without it."""
    opening = Database.__init__

    def unsynced(database, *args, **options):
        opening(database, *args, **options)
        database._db.execute("PRAGMA synchronous = OFF")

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


def draw_each_chart_once(monkeypatch):
    """Most campaigns here have the same prices, and drawing is slow."""
    draw, drawn = documents.as_png, {}

    def as_png(*args, **options):
        if (key := repr((args, options))) not in drawn:
            drawn[key] = draw(*args, **options)
        return drawn[key]

    monkeypatch.setattr(documents, "as_png", as_png)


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
