"""What a command has taken in, and archiving it as it came."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from processor import files
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate, Shown
from processor.campaign.store import Store
from processor.channels.xlsx.book import as_file
from processor.forms.grid.contents import fingerprint
from processor.forms.typed import RowPlace
from processor.intake.arrivals import Arrival, read_loose
from processor.problems import Problem

_TO_CLEAR = "files to clear away"


class Unchanged(NamedTuple):
    """A home workbook that is just as it was when it was last taken in, and so is not read."""

    fingerprint: str
    places: dict[int, RowPlace]


class Trouble(NamedTuple):
    """A workbook of a faction's that cannot be taken in."""

    arrival: Arrival
    problem: Problem
    delegate: Delegate | None = None  # who sent it
    question: bool = False  # it can be read, but only the GM can say how it stands to another copy

    @property
    def is_the_players(self) -> bool:
        """It comes of what they typed or saved, and so holds up no unattended week."""
        return self.arrival.where != "inbox" and self.arrival.contents is not None


@dataclass
class Intake:
    unchanged: Mapping[str, Unchanged]
    homes: dict[str, Arrival] = field(default_factory=dict)  # of the factions whose home workbook was read
    issued: dict[str, Shown | None] = field(default_factory=dict)  # what the token in each of those stands for
    troubles: dict[str, list[Trouble]] = field(default_factory=lambda: defaultdict(list))
    places: dict[str, dict[int, RowPlace]] = field(default_factory=lambda: defaultdict(dict))
    late: dict[str, list[Problem]] = field(default_factory=lambda: defaultdict(list))  # mail that stays in the inbox
    typing: set[str] = field(default_factory=set)  # the factions whose Sheet was left for later
    away: set[str] = field(default_factory=set)  # the addresses from which an automatic reply came
    unknown: list[Problem] = field(default_factory=list)  # files that the GM put there, and that are nobody's
    warnings: list[Problem] = field(default_factory=list)
    stale: list[Problem] = field(default_factory=list)  # home workbooks that lack the open week
    sources: dict[str, Arrival] = field(default_factory=dict)  # the workbooks, by where each is to be archived
    read_again: set[str] = field(default_factory=set)  # those of them that a later command may need
    loose: list[Arrival] = field(default_factory=list)
    settled: set[str] = field(default_factory=set)  # the labels of those from which nothing more is wanted
    ignored: set[str] = field(default_factory=set)  # these give no orders, and stay until a run

    def home_fingerprint(self, id: str) -> str:
        home = self.homes.get(id) or self.unchanged.get(id)
        return home.fingerprint if home else ""

    def home_unreadable(self, id: str) -> bool:
        return any(trouble.arrival.where == "home" for trouble in self.troubles[id])


def archived_at(week: OpenWeek, file: Arrival) -> str:
    suffix = PurePath(file.place).suffix.lower()
    name = file.file_fingerprint + (suffix if suffix[1:].isalnum() and len(suffix) < 10 else "")
    return week.folder.relative(week.folder.returned(week.number, name))


def archive(store: Store, week: OpenWeek, intake: Intake, is_a_run: bool = False) -> None:
    """Before the transaction ends, so that nothing is recorded without its source. A run also takes what it skips.

    A run keeps each home as it was played, and a workbook in a mail or a zip is kept with that.
    """
    folder, done = week.folder, set(intake.settled)
    for path, arrival in intake.sources.items():
        is_kept_whole = (is_a_run and arrival.where == "home") or (arrival.name and path not in intake.read_again)
        if arrival.contents and not (is_kept_whole or folder.path(path).exists()):
            files.save(folder.path(path), as_file(arrival.contents))
    if is_a_run:
        troubles = (each for troubles in intake.troubles.values() for each in troubles)
        done |= intake.ignored | {each.arrival.label for each in troubles if not each.question}
    wanted = {each.place for each in intake.loose if each.label not in done}
    to_clear = {each.place: each for each in intake.loose if each.place not in wanted}
    archived = {each.fingerprint for each in intake.sources.values() if each.contents and each.contents.file}
    kept = []
    for file in to_clear.values():
        if file.file_fingerprint and file.file_fingerprint not in archived:
            kept += files.save_unsynced({folder.path(archived_at(week, file)): read_loose(folder.path(file.place))})
    files.sync(kept)
    files.sync_folders_of(kept)
    store.remember_as(_TO_CLEAR, {place: file.file_fingerprint for place, file in to_clear.items()})


def clear_away(folder: Folder, store: Store) -> None:
    """Remove the files that have been archived. One that has changed since it was read stays, to be read again."""
    for place, as_read in (store.recall_as(dict[str, str], _TO_CLEAR) or {}).items():
        path = folder.path(place)
        if path.is_file() and fingerprint(read_loose(path)) == as_read:
            files.delete(path)
    store.remember(_TO_CLEAR, "")
