"""The campaign folder: where each thing lives, its lock, and opening its database."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from processor import clock, console, files
from processor.campaign.backups import backups_in, keep_backup
from processor.campaign.database import last_serial
from processor.campaign.store import FORMAT, Store
from processor.campaign.this_computer import notes_folder
from processor.forms.homes import path_of
from processor.problems import Refusal, Stop

EARLIER = "earlier"  # in site/, the chronicle of the season before
_LONGEST_WAIT = 900  # seconds


def week_name(week: int) -> str:
    return f"week-{week:03}"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.database = root / "campaign.db"
        self.backups = root / "backups"
        self.journals = root / "archive" / "journal"
        self.inbox = root / "inbox"
        self.index = root / "reports" / "index.html"
        self.log = root / "auto.log"
        self.orders = root / "orders"
        self.originals = root / "archive" / "originals"
        self.outbox = root / "outbox"
        self.preview = root / "preview"
        self.site = root / "site"
        self.templates = root / "templates"

    def reports(self, week: int) -> Path:
        return self.root / "reports" / week_name(week)

    def archive(self, week: int) -> Path:
        return self.root / "archive" / week_name(week)

    def returned(self, week: int, name: str) -> Path:
        """Where something is archived when it is taken in."""
        return self.archive(week) / "returned" / name

    def undone(self, week: int, run: int) -> Path:
        return self.root / "archive" / "undone" / f"{week_name(week)}-run-{run}"

    def path(self, home: str) -> Path:
        return path_of(self.root, home)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def command(self, name: str) -> str:
        """A command on this campaign, as the GM would type it."""
        launcher = os.environ.get("BOURSE_COMMAND", "bourse")
        place = f'"{self.root}"' if " " in str(self.root) else str(self.root)
        return f"{launcher} {name} {place}".removesuffix(" .")

    def must_exist(self) -> None:
        has_files = any((self.root / name).is_file() for name in ("campaign.toml", "gm.xlsx", "campaign.db"))
        if not (has_files or self.was_started()):
            raise Refusal(
                f"There is no campaign in {self.root.resolve()}. Name its folder after the command, "
                "or make one with: bourse new FOLDER"
            )

    def was_started(self) -> bool:
        """Whether it holds anything that only a campaign with a database can have written."""
        of_the_start = ("backups/*.db*", "reports/welcome", "outbox/welcome")
        of_a_run = ("archive/week-*", "reports/week-*", "outbox/week-*")
        return any(path for place in of_the_start + of_a_run for path in self.root.glob(place))

    def lost_database(self, cause: str) -> Refusal:
        if backups_in(self.backups):
            return Refusal(f"campaign.db is {cause}. To bring it back from its backups, run: {self.command('restore')}")
        return Refusal(f"campaign.db is {cause}, and there is no backup to restore. Put back a copy of your own.")

    @contextmanager
    def reading(self, started: bool = True) -> Iterator[Store]:
        """The database, for a command that changes nothing. Without `started`, one that is not there yet is empty."""
        with self._opened(started) as store:
            if 0 < store.format < FORMAT:
                with closing(Store(None)) as upgraded:
                    upgraded.load(store.as_bytes())
                    self._upgrade(upgraded)
                    yield upgraded
            else:
                yield store

    @contextmanager
    def writing(self, secret: bytes | None = None, signing_up: bool = False) -> Iterator[Store]:
        """The database, under the lock. With a `secret`, it is made if the campaign has not started."""
        with self._opened(started=not secret, create=bool(secret)) as store:
            self._must_be_the_latest(store)
            if secret and not store.format:
                with store.transaction():
                    store.create(secret, clock.now().date().isoformat())
                    store.keep_signing_up(signing_up)
            elif store.format < FORMAT:
                files.save(self.root / "archive" / f"campaign-format-{store.format}.db", store.as_bytes())
                self._upgrade(store)
            self.back_up(store)
            yield store

    def _must_be_the_latest(self, store: Store) -> None:
        """A transaction is in the journal before it commits, so one that is ahead may only have been cut short."""
        ahead = max(map(last_serial, sorted(self.journals.glob("*.jsonl"))[-2:]), default=0) - store.serial
        if ahead == 1:
            store.catch_up(self.journals)
        elif ahead > 1:
            raise Stop(
                "campaign.db is older than this folder's journal, so a sync or a backup may have put back an old one. "
                f"Nothing was changed. If no other computer is playing this campaign, run: {self.command('restore')}"
            )

    def _upgrade(self, store: Store) -> None:
        from processor.campaign.migrations import from_format_1, from_format_2

        with store.transaction():
            if store.format == 1:
                from_format_1.upgrade(store, clock.now().timestamp())
            from_format_2.upgrade(store, self.root)
            store.call_for_backup()

    def back_up(self, store: Store) -> None:
        keep_backup(store, self.database, self.backups, self.journals)

    @contextmanager
    def _opened(self, started: bool, create: bool = False) -> Iterator[Store]:
        self.must_exist()
        there = self.database.is_file()
        if not there and self.was_started():
            raise self.lost_database("missing")
        with closing(Store(self.database if there or create else None, self.journals)) as store:
            if store.format > FORMAT:
                raise newer_format(self.database, store.format)
            if not store.format and self.was_started():
                raise self.lost_database("empty")
            if not store.format and started:
                raise Refusal(f"This campaign has not started. Fill in gm.xlsx, and then run: {self.command('start')}")
            yield store

    @contextmanager
    def locked(self) -> Iterator[None]:
        """It waits for a pass, but not for another command. The system frees a lock if its holder dies."""
        self.must_exist()
        with ExitStack() as held:
            if not _take(held, self.root / ".lock"):
                with ExitStack() as between_passes:
                    if self._pass_lock.parent.is_dir() and not _take(between_passes, self._pass_lock):
                        console.say("Waiting for bourse auto to finish its pass…")
                        _take(between_passes, self._pass_lock, _LONGEST_WAIT)
                    if not _take(held, self.root / ".lock"):
                        raise Refusal("Another bourse command is at work in this campaign. Wait for it to finish.")
            yield

    @contextmanager
    def locked_for_a_pass(self) -> Iterator[bool]:
        """False if a command or another pass is at work."""
        self.must_exist()
        files.make_folder(self._pass_lock.parent)
        with ExitStack() as held:
            yield _take(held, self._pass_lock) and _take(held, self.root / ".lock")

    @property
    def _pass_lock(self) -> Path:
        return notes_folder(self.root) / "pass.lock"


def _take(held: ExitStack, lock: Path, seconds: float = 0) -> bool:
    from filelock import FileLock, Timeout

    try:
        held.enter_context(FileLock(lock, timeout=seconds))
    except Timeout:
        return False
    return True


def newer_format(path: Path, format: int) -> Refusal:
    return Refusal(
        f"{path.name} was saved by a newer Bourse (storage format {format}; this one reads up to {FORMAT}). "
        "Update Bourse. Nothing was changed."
    )
