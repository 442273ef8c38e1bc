"""Finding and reading all that may hold orders: each faction's home workbook, copies beside it, and the inbox."""

import hashlib
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from processor import files
from processor.forms.homes import GOOGLE
from processor.open_week import OpenWeek
from processor.problems import Problem, shorten
from processor.rules.names import tidy
from processor.workbooks.book import Book, BookError
from processor.workbooks.contents import Contents
from processor.workbooks.stamp import Stamp, read_stamp
from processor.workbooks.xlsx.read import read_file
from processor.workers import on_cores_or_threads

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".numbers")
LARGEST_MAIL = 60 * 2**20
_LITTER = ("thumbs.db", "desktop.ini")


class Mailed(Struct):
    sender: str
    subject: str
    arrived: float | None
    attachment: str  # the name of the file in it; blank if there is none


class Arrival(Struct):
    """A workbook, or something that was put or sent where one should be."""

    label: str
    where: Literal["home", "former home", "beside home", "inbox"]
    place: str  # the home, or the path of the file that it came in
    contents: Contents | None = None
    problem: Problem | None = None  # why it cannot be read
    stamp: Stamp = field(default_factory=Stamp)
    fingerprint: str = ""  # of it and, if it was mailed, of the mail
    file_fingerprint: str = ""  # of the file that it came in
    faction: str | None = None  # whose home it is at
    mail: Mailed | None = None

    @property
    def loose(self) -> bool:
        """It is in a file that is cleared away once it has been taken in."""
        return self.where in ("beside home", "inbox")

    @property
    def written(self) -> float | None:
        if self.mail:
            return self.mail.arrived
        return self.contents.saved if self.contents else None


def find_arrivals(week: OpenWeek, kept_at: dict[str, list[str]]) -> list[Arrival]:
    """`kept_at` has the homes that each faction's workbook was written to, which the GM may since have changed."""
    loose, homes = _loose_files(week), week.roster.homes
    to_read: list[tuple[Arrival, Book | Path]] = []
    for charter in week.roster.active:
        for home in sorted({homes[charter.id], *kept_at.get(charter.id, ())} - set(loose)):
            book = week.workbook(charter.id, home)
            where: Literal["home", "former home"] = "home" if home == homes[charter.id] else "former home"
            to_read.append((Arrival(book.label, where, home, faction=charter.id), book))
    for path in loose:
        arrival = Arrival(path, "inbox" if path.startswith("inbox/") else "beside home", path)
        to_read.append((arrival, week.folder.root / path))
    found = on_cores_or_threads("Reading", _read, to_read, lambda each: each[0].place.startswith(GOOGLE), worth_it=60)
    return [arrival for arrivals in found for arrival in arrivals]


def _loose_files(week: OpenWeek) -> list[str]:
    """All of inbox/, and spreadsheets in orders/ that are nobody's home, such as a sync program's conflicted copy."""
    folder = week.folder
    homes = {(folder.root / home).resolve() for home in week.roster.homes.values()}
    beside = [path for path in folder.orders.glob("*") if path.suffix.lower() in SPREADSHEETS]
    paths: list[Path] = [*folder.inbox.rglob("*"), *(path for path in beside if path.resolve() not in homes)]
    return sorted(
        folder.relative(path)
        for path in paths
        if path.is_file() and not path.name.startswith(("~", ".")) and path.name.lower() not in _LITTER
    )


def _read(job: tuple[Arrival, Book | Path]) -> list[Arrival]:
    arrival, source = job
    if isinstance(source, Path):
        return _read_loose(arrival, source)
    try:
        contents = source.read()
    except BookError as error:
        arrival.problem = error.problem(arrival.label)
        return [arrival]
    if contents is None:
        return []
    arrival.contents, arrival.stamp, arrival.fingerprint = contents, read_stamp(contents), contents.fingerprint()
    return [arrival]


def _read_loose(arrival: Arrival, path: Path) -> list[Arrival]:
    try:
        content = read_loose(path)
    except OSError as error:
        arrival.problem = Problem(f"it cannot be opened: {files.why(error)}.", arrival.label)
        return [arrival]
    arrival.fingerprint = arrival.file_fingerprint = fingerprint(content)
    if path.suffix.lower() == ".eml":
        return in_mail(arrival.place, content)
    return [_with_workbook(arrival, content)]


def read_loose(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, LARGEST_MAIL) + 1)


def in_mail(place: str, raw: bytes) -> list[Arrival]:
    """One for each attached file, or one for the mail itself if it has none."""
    from processor.mail.unpack import arrival_in_name, unpack

    parcel, whole = unpack(raw), fingerprint(raw)
    arrived = arrival_in_name(place) or parcel.arrived
    arrivals = []
    for name, content in parcel.files or [("", b"")]:
        label = f"{place} ({shorten(tidy(name))})" if len(parcel.files) > 1 else place
        mail = Mailed(parcel.sender, parcel.subject, arrived, name)
        arrival = Arrival(label, "inbox", place, mail=mail, file_fingerprint=whole)
        arrival.fingerprint = fingerprint(f"{whole} {arrived} ".encode() + content)
        if parcel.files:
            _with_workbook(arrival, content)
        else:
            arrival.problem = Problem("this mail has no workbook attached.", label)
        arrivals.append(arrival)
    return arrivals


def _with_workbook(arrival: Arrival, content: bytes) -> Arrival:
    try:
        arrival.contents = read_file(content)
        arrival.stamp = read_stamp(arrival.contents)
    except BookError as error:
        arrival.problem = error.problem(arrival.label)
    return arrival


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
