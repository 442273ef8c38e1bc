"""The campaign folder: where each thing lives, and the lock on it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from processor.campaign.store import Store
from processor.problems import Refusal


def week_name(week: int) -> str:
    return f"week-{week:03}"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.database = root / "campaign.db"
        self.inbox = root / "inbox"
        self.orders = root / "orders"
        self.originals = root / "archive" / "originals"
        self.outbox = root / "outbox"
        self.preview = root / "preview"
        self.templates = root / "templates"

    def reports(self, week: int) -> Path:
        return self.root / "reports" / week_name(week)

    def archive(self, week: int) -> Path:
        return self.root / "archive" / week_name(week)

    def archived(self, week: int, slug: str, fingerprint: str) -> Path:
        """A faction's own workbook has no fingerprint in its name. Any other copy has."""
        return self.archive(week) / (f"returned/{slug}-{fingerprint}.xlsx" if fingerprint else f"{slug}.xlsx")

    def undone(self, week: int, run: int) -> Path:
        return self.root / "archive" / "undone" / f"{week_name(week)}-run-{run}"

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def command(self, name: str) -> str:
        """A command on this campaign, as the GM would type it."""
        launcher = os.environ.get("BOURSE_COMMAND", "bourse")
        place = f'"{self.root}"' if " " in str(self.root) else str(self.root)
        return f"{launcher} {name} {place}".removesuffix(" .")

    def next_steps(self) -> list[str]:
        return [
            f"Players fill in their workbooks. Put any that are sent back to you in {self.inbox}.",
            f"See who is ready with: {self.command('check')}",
            f"Play the week with: {self.command('run')}",
        ]

    def must_exist(self) -> None:
        if not any((self.root / name).is_file() for name in ("campaign.toml", "gm.xlsx", "campaign.db")):
            raise Refusal(
                f"There is no campaign in {self.root.resolve()}. Name its folder after the command, "
                "or make one with: bourse new FOLDER"
            )

    @contextmanager
    def store(self, create: bool = False) -> Iterator[Store]:
        self.must_exist()
        if create or self.database.is_file():
            with closing(Store(self.database)) as store:
                if create or store.format:
                    yield store
                    return
        raise Refusal(f"This campaign has not started. Fill in gm.xlsx, and then run: {self.command('start')}")

    @contextmanager
    def any_store(self) -> Iterator[Store]:
        """The database or, before the campaign has started, an empty one that is not kept."""
        self.must_exist()
        with closing(Store(self.database if self.database.is_file() else Path(":memory:"))) as store:
            yield store

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees the lock if its holder dies, so it can never be left behind."""
        from filelock import FileLock, Timeout

        self.must_exist()
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise Refusal("Another bourse command is at work in this campaign. Wait for it to finish.") from None
        try:
            yield
        finally:
            lock.release()
