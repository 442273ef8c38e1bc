"""bourse restore"""

from contextlib import closing
from itertools import count
from pathlib import Path

from processor import console, files
from processor.campaign.backups import backups_in, caught_up, serial_of
from processor.campaign.database import last_serial
from processor.campaign.folder import Folder, newer_format
from processor.campaign.store import FORMAT, Store
from processor.problems import Refusal


def restore(folder: Folder) -> int:
    with folder.locked():
        unsound: list[Path] = []
        for backup in backups_in(folder.backups):
            if store := caught_up(backup, folder.journals):
                with closing(store):
                    if store.format > FORMAT:
                        raise newer_format(backup, store.format)
                    console.warnings(f"{folder.relative(path)} is damaged, and was passed over." for path in unsound)
                    return _put_back(folder, store, folder.relative(backup))
            unsound.append(backup)
    raise Refusal(f"There is no sound backup in {folder.backups}. Put back a copy of campaign.db of your own.")


def _put_back(folder: Folder, store: Store, backup: str) -> int:
    present = serial_of(folder.database)
    for journal in folder.journals.glob("*.jsonl"):
        if last_serial(journal) > max(store.serial, present or 0):  # it does not follow on from any sound backup
            console.warnings([f"{folder.relative(journal)} could not be used, so what it records is not restored."])
            _replace(folder, journal)
    if present is not None and present >= store.serial:
        console.heading("campaign.db is sound and up to date, so it was left as it is.")
        return console.DONE
    # SQLite would apply a leftover journal of its own to whatever file has the name.
    for old in (folder.database.with_name("campaign.db-journal"), folder.database):
        if old.exists():
            _replace(folder, old)
    files.save(folder.database, store.as_bytes())
    week = store.last_week() + 1
    console.heading(f"Restored {backup}, with all that was archived after it. Week {week} is open.")
    console.say("No week was played again, and no mail was sent.")
    if folder.reports(week).exists() and not store.undone(week):
        console.warnings([f"Week {week} has reports, but nothing in archive/journal records it. It must be run again."])
    console.bullets("Next", [f"See how things stand with: {folder.command('check')}"])
    return console.DONE


def _replace(folder: Folder, path: Path) -> None:
    names = (folder.root / "archive" / "replaced" / f"{number}-{path.name}" for number in count(1))
    files.move(path, next(name for name in names if not name.exists()))
