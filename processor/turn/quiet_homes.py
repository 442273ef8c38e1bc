"""Which home workbooks a check need not read again. A run reads them all, so no order rests on this."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from msgspec import MsgspecError, Struct, json

from processor import files
from processor.campaign.open_week import OpenWeek
from processor.campaign.team import Teams
from processor.campaign.this_computer import notes_folder
from processor.forms.grid.contents import fingerprint
from processor.forms.homes import GOOGLE
from processor.forms.typed import RowPlace
from processor.intake.taken import Intake, Unchanged
from processor.outbox.findings import Advice
from processor.reports.wording import BUILT_IN, template_names


class _Quiet(Struct, array_like=True):
    """A home workbook that held nothing new, and was up to date."""

    mark: str  # a file's size, or what Drive said of a Sheet before it was read
    fingerprint: str
    shows: str  # a digest of the order books and all else that it was made from
    advice: str
    places: dict[int, RowPlace]


class QuietHomes:
    """A cache of the homes that the last check left alone. It is outside the campaign folder, and safe to lose."""

    def __init__(self, week: OpenWeek) -> None:
        self.week, self.path, own = week, notes_folder(week.folder.root) / "quiet-homes.json", week.wording.own
        templates = [(own / name).read_bytes() for name in template_names(own)]
        installed = BUILT_IN.stat().st_mtime_ns  # which an upgrade changes
        recorded = week.last and week.last.recorded
        self._game = _digest([week.setup, week.masthead, week.run_name, recorded, templates, installed])
        self._teams: Teams = {}
        self._noted: dict[str, _Quiet] = {}
        self._quiet: dict[str, _Quiet] = {}
        with suppress(OSError, MsgspecError):
            self._noted = json.decode(self.path.read_bytes(), type=dict[str, _Quiet])

    def unchanged(self, teams: Teams) -> dict[str, Unchanged]:
        """The homes that need not be read, by faction. Call it before intake, which adds to the order books."""
        self._teams = teams
        noted = {id: self._noted[id] for id in teams if id in self._noted}
        self._quiet = {id: each for id, each in noted.items() if each.shows == self._shows(id) and self._is_same(id)}
        return {id: Unchanged(each.fingerprint, each.places) for id, each in self._quiet.items()}

    def is_up_to_date(self, id: str, advice: Advice) -> bool:
        """Whether a home that was not read still shows what it should, now that all else has been taken in."""
        return (self._quiet[id].shows, self._quiet[id].advice) == (self._shows(id), _digest(advice))

    def note(self, intake: Intake, advice: Mapping[str, Advice], up_to_date: Collection[str]) -> None:
        """Save the cache. A home with a trouble or a warning is left out, so that the next check reports it too."""
        quiet = {id: each for id, each in self._quiet.items() if id in up_to_date}
        with_remarks = {problem.file for problem in intake.warnings + intake.stale}
        for id, home in intake.homes.items():
            file = home.contents.file if home.contents else None
            mark = str(len(file)) if file else self._mark_in_drive(id)
            if mark and id in up_to_date and not intake.troubles[id] and home.label not in with_remarks:
                places = intake.places.get(id, {})
                quiet[id] = _Quiet(mark, home.fingerprint, self._shows(id), _digest(advice[id]), places)
        if quiet != self._noted:
            with suppress(OSError):
                files.save_renewable(self.path, json.encode(quiet))

    def _shows(self, id: str) -> str:
        """A log is only ever added to, so its length and its last update stand for it."""
        team = self._teams[id]
        ends = [(each.taken, each.source) for book in team.books.values() for each in book.log[-1:]]
        books = [(week, book.voters, book.cutoff, len(book.log)) for week, book in team.books.items()]
        return _digest([self._game, books, ends, team.delegates])

    def _mark_in_drive(self, id: str) -> str:
        listed = self.week.in_drive.get(self.week.roster.homes[id].removeprefix(GOOGLE))
        return listed.mark if listed else ""

    def _is_same(self, id: str) -> bool:
        """Whether it is as noted. A file's bytes are compared, since its date may stay the same through a change."""
        home, noted = self.week.roster.homes[id], self._noted[id]
        if home.startswith(GOOGLE):  # Drive is some minutes late, which only a pass can afford
            return self.week.unattended and self._mark_in_drive(id) == noted.mark
        try:
            path = self.week.folder.path(home)
            return str(path.stat().st_size) == noted.mark and fingerprint(path.read_bytes()) == noted.fingerprint
        except OSError:
            return False


def _digest(value: object) -> str:
    return fingerprint(json.encode(value))
