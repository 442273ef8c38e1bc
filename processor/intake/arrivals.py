"""Reading workbooks: those at the factions' homes, and those in a file or a mail."""

from collections.abc import Container
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from processor import files
from processor.campaign.copies import Where, refresh_formulas
from processor.campaign.open_week import OpenWeek
from processor.campaign.schedule import DAY
from processor.campaign.signature import Signature
from processor.channels.other_formats import read_other_format
from processor.channels.xlsx.read import read_file
from processor.forms.grid.book import Book, BookError
from processor.forms.grid.contents import Contents, fingerprint
from processor.forms.grid.stamp import Stamp, read_stamp
from processor.forms.homes import GOOGLE
from processor.intake.loose_files import SPREADSHEETS
from processor.problems import Problem, shorten
from processor.rules.names import tidy
from processor.workers import on_cores_or_threads

if TYPE_CHECKING:
    from processor.channels.mail.unpack import Parcel

_LONGEST_READ = 60 * 2**20


class Arrival(Struct):
    """A workbook, a mail, or something that was put or sent where one should be."""

    label: str
    where: Where
    place: str  # the home, or the path of the file that it came in
    contents: Contents | None = None
    problem: Problem | None = None  # why it cannot be read
    stamp: Stamp = field(default_factory=Stamp)
    fingerprint: str = ""  # of it and, if it was mailed, of the mail
    file_fingerprint: str = ""  # of the file that it came in
    faction: str | None = None  # whose home it is at
    mail: str | None = None  # the Message-ID of the mail that it came in; blank if that has none
    arrived: float | None = None  # when that mail did
    name: str = ""  # in the mail or the zip that it came in
    warnings: list[str] = []

    @property
    def loose(self) -> bool:
        """It is in a file that is cleared away once it has been taken in."""
        return self.where in ("beside home", "inbox")

    @property
    def saved(self) -> float | None:
        return self.contents.saved if self.contents else None

    @property
    def looks_like_a_workbook(self) -> bool:
        return bool(self.contents) or PurePath(self.name.lower()).suffix in SPREADSHEETS

    def written_by(self, now: float) -> float | None:
        """When it was written, or None if that is a day or more ahead: a wrong clock would outrank later copies."""
        written = self.saved if self.mail is None else self.arrived
        return written if written and written < now + DAY else None


def read_homes(week: OpenWeek, kept_at: dict[str, list[str]], but: Container[str]) -> list[Arrival]:
    """`kept_at` has the homes that each faction's workbook was written to, which the GM may since have changed."""
    to_read: list[tuple[Arrival, Book]] = []
    for id in (charter.id for charter in week.roster.active):
        present = week.roster.homes[id]
        for home in (home for home in sorted({present, *kept_at.get(id, ())}) if home not in but):
            book = week.workbook(id, home)
            to_read.append((Arrival(book.label, "home" if home == present else "former home", home, faction=id), book))
    found = on_cores_or_threads("Reading", _read_home, to_read, lambda each: each[0].place.startswith(GOOGLE), 30)
    return [arrival for arrival in found if arrival.contents is not None or arrival.problem]


def _read_home(job: tuple[Arrival, Book]) -> Arrival:
    arrival, book = job
    try:
        arrival.contents = contents = book.read()
    except BookError as error:
        return replace(arrival, problem=error.problem(arrival.label))
    if contents is not None:
        arrival.stamp = read_stamp(contents)
        arrival.fingerprint = contents.fingerprint()
        arrival.warnings = book.warnings
        refresh_formulas(contents)
    return arrival


def read_loose(path: Path) -> bytes:
    return files.read(path, _LONGEST_READ)


def in_file(file: Arrival, content: bytes, signature: Signature) -> list[Arrival]:
    """The file itself, or all that it holds if it is a zip."""
    from processor.channels.mail.wrappings import unwrapped

    inside = unwrapped("", content)
    return [_with_workbook(file, content, signature)] if inside == [("", content)] else _each(file, inside, signature)


def in_mail(mail: Arrival, raw: bytes, signature: Signature) -> tuple["Parcel", list[Arrival]]:
    """Its words, not yet laid out, and one arrival for each attached file."""
    from processor.channels.mail.unpack import unpack

    parcel = unpack(raw)
    return replace(parcel, files=[]), _each(mail, parcel.files, signature)


def _each(holder: Arrival, inside: list[tuple[str, bytes]], signature: Signature) -> list[Arrival]:
    arrivals = []
    for number, (name, content) in enumerate(inside, 1):
        label = f"{holder.place} ({number}. {shorten(tidy(name))})" if len(inside) > 1 else holder.place
        arrival = replace(holder, label=label, name=name or "a file with no name")
        arrival.fingerprint = fingerprint(f"{holder.fingerprint} {holder.arrived} ".encode() + content)
        arrivals.append(_with_workbook(arrival, content, signature))
    return arrivals


def _with_workbook(arrival: Arrival, content: bytes, signature: Signature) -> Arrival:
    try:
        arrival.contents = read_other_format(content) or read_file(content, signature.is_on)
        refresh_formulas(arrival.contents)
        arrival.stamp = read_stamp(arrival.contents)
    except BookError as error:
        arrival.problem = error.problem(arrival.label)
    return arrival
