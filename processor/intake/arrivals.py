"""Finding and reading all that may hold orders: each faction's home workbook, copies beside it, and the inbox."""

import hashlib
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from processor import files
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import OwnTokens
from processor.channels.xlsx.other_formats import read_other_format
from processor.channels.xlsx.read import read_file
from processor.channels.xlsx.recalculate import recalculate
from processor.forms.grid.book import Book, BookError
from processor.forms.grid.contents import Contents
from processor.forms.grid.stamp import Stamp, read_stamp
from processor.forms.homes import GOOGLE
from processor.forms.weekly_tabs import week_of
from processor.intake.loose_files import loose_files
from processor.problems import Problem, shorten
from processor.rules.names import tidy
from processor.workers import on_cores_or_threads

_LONGEST_READ = 60 * 2**20
_A_DAY = 24 * 3600


class Mailed(Struct):
    sender: str
    subject: str
    arrived: float | None
    attachment: str  # the name of the file in it; blank for the mail itself
    codes: list[str] = []  # whatever looks like one in its subject
    text: str = ""
    kind: Literal["reply", "ours", "automatic", "bounce"] = "reply"


class Arrival(Struct):
    """A workbook, a mail, or something that was put or sent where one should be."""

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
    warnings: list[str] = []

    @property
    def is_the_mail(self) -> bool:
        """Whether this is a mail's own text, rather than one of its attachments."""
        return bool(self.mail and not self.mail.attachment)

    @property
    def loose(self) -> bool:
        """It is in a file that is cleared away once it has been taken in."""
        return self.where in ("beside home", "inbox")

    @property
    def written(self) -> float | None:
        if self.mail:
            return self.mail.arrived
        return self.contents.saved if self.contents else None

    def written_by(self, now: float) -> float | None:
        """When it was written, or None if that is a day or more ahead: a wrong clock would outrank later copies."""
        return self.written if self.written and self.written < now + _A_DAY else None


def find_arrivals(
    week: OpenWeek, kept_at: dict[str, list[str]], is_ours: OwnTokens, but: Container[str]
) -> list[Arrival]:
    """`kept_at` has the homes that each faction's workbook was written to, which the GM may since have changed.

    The present homes of the factions in `but` are not read.
    """
    loose, homes = loose_files(week), week.roster.homes
    to_read: list[tuple[Arrival, Book | Path]] = []
    for charter in week.roster.active:
        for home in sorted({homes[charter.id], *kept_at.get(charter.id, ())} - set(loose)):
            book = week.workbook(charter.id, home)
            where: Literal["home", "former home"] = "home" if home == homes[charter.id] else "former home"
            if not (where == "home" and charter.id in but):
                to_read.append((Arrival(book.label, where, home, faction=charter.id), book))
    for path in loose:
        arrival = Arrival(path, "inbox" if path.startswith("inbox/") else "beside home", path)
        to_read.append((arrival, week.folder.path(path)))
    read = partial(_read, is_ours)
    found = on_cores_or_threads("Reading", read, to_read, lambda each: each[0].place.startswith(GOOGLE), worth_it=30)
    return [arrival for arrivals in found for arrival in arrivals if not _is_someone_elses(arrival)]


def _is_someone_elses(arrival: Arrival) -> bool:
    """In a folder of people's own, a file may only happen to be named like a copy of the workbook."""
    elsewhere = arrival.where == "beside home" and not arrival.place.startswith("orders/")
    return elsewhere and not arrival.problem and not arrival.stamp.token


def _read(is_ours: OwnTokens, job: tuple[Arrival, Book | Path]) -> list[Arrival]:
    arrival, source = job
    if isinstance(source, Path):
        return _read_loose(arrival, source, is_ours)
    try:
        contents = source.read()
    except BookError as error:
        arrival.problem = error.problem(arrival.label)
        return [arrival]
    if contents is None:
        return []
    arrival.contents, arrival.stamp, arrival.fingerprint = contents, read_stamp(contents), contents.fingerprint()
    arrival.warnings = source.warnings
    refresh_formulas(contents)
    return [arrival]


def refresh_formulas(contents: Contents) -> None:
    recalculate(contents, [tab for tab in contents.tabs if week_of(tab)])


def _read_loose(arrival: Arrival, path: Path, is_ours: OwnTokens) -> list[Arrival]:
    try:
        content = read_loose(path)
    except OSError as error:
        arrival.problem = Problem(f"it cannot be opened: {files.why(error)}.", arrival.label)
        return [arrival]
    arrival.fingerprint = arrival.file_fingerprint = fingerprint(content)
    if path.suffix.lower() == ".eml":
        return in_mail(arrival.place, content, is_ours)
    from processor.channels.mail.wrappings import unwrapped

    inside = unwrapped(path.name, content)
    if inside == [(path.name, content)]:
        return [_with_workbook(arrival, content, is_ours)]
    return _each_file(arrival, inside, is_ours)


def read_loose(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, _LONGEST_READ) + 1)


def in_mail(place: str, raw: bytes, is_ours: OwnTokens) -> list[Arrival]:
    """One for the mail itself, and then one for each attached file."""
    from processor.channels.mail.bounces import read_bounce
    from processor.channels.mail.quotes import text_of
    from processor.channels.mail.unpack import arrival_in_name, unpack

    parcel, whole = unpack(raw), fingerprint(raw)
    mail = Mailed(parcel.sender, parcel.subject, arrival_in_name(place) or parcel.arrived, "", parcel.codes)
    arrival = Arrival(place, "inbox", place, fingerprint=whole, file_fingerprint=whole, mail=mail)
    attached = _each_file(arrival, parcel.files, is_ours)
    if parcel.ours or parcel.automatic:
        mail.kind = "ours" if parcel.ours else "automatic"
    if parcel.bounce and (bounce := read_bounce(raw)):
        mail.kind, mail.text = "bounce", f"mail to {bounce[0] or 'a player'} came back ({bounce[1]})."
    elif parcel.refused:
        arrival.problem = Problem(parcel.refused, place)
    else:
        mail.text = text_of(parcel)
    return [arrival, *attached]


def _each_file(holder: Arrival, inside: list[tuple[str, bytes]], is_ours: OwnTokens) -> list[Arrival]:
    arrivals = []
    for number, (name, content) in enumerate(inside, 1):
        label = f"{holder.place} ({number}. {shorten(tidy(name))})" if len(inside) > 1 else holder.place
        mail = replace(holder.mail, attachment=name or "a file with no name") if holder.mail else None
        arrival = replace(holder, label=label, mail=mail)
        arrival.fingerprint = fingerprint(f"{holder.fingerprint} {holder.written} ".encode() + content)
        arrivals.append(_with_workbook(arrival, content, is_ours))
    return arrivals


def _with_workbook(arrival: Arrival, content: bytes, is_ours: OwnTokens) -> Arrival:
    try:
        arrival.contents = read_other_format(content) or read_file(content, is_ours)
        refresh_formulas(arrival.contents)
        arrival.stamp = read_stamp(arrival.contents)
    except BookError as error:
        arrival.problem = error.problem(arrival.label)
    return arrival


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
