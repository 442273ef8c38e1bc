"""Which home workbooks a check need not read again. A run reads them all, so no order rests on this."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256

from msgspec import MsgspecError, Struct, json

from processor import files
from processor.campaign.this_computer import notes_folder
from processor.forms.grid.contents import digest
from processor.forms.homes import GOOGLE
from processor.forms.typed import Place
from processor.intake.arrivals import fingerprint
from processor.intake.gm import GmSide
from processor.intake.intake import Intake, Unchanged
from processor.outbox.workbooks.faction_workbook import Advice
from processor.reports.wording import BUILT_IN, template_names


class _Quiet(Struct, array_like=True):
    """A home workbook that held nothing new, and was up to date."""

    file: tuple[int, str]  # its size and its fingerprint
    shows: str  # a digest of the order books and all else that it was made from
    advice: str
    places: dict[int, Place]


class QuietHomes:
    """A cache of the homes that the last check left alone. It is outside the campaign folder, and safe to lose."""

    def __init__(self, gm: GmSide) -> None:
        self.week, self.path = gm.week, notes_folder(gm.week.folder.root) / "quiet-homes.json"
        week, own = gm.week, gm.week.folder.templates
        templates = [(own / name).read_bytes() for name in template_names(own)]
        installed = BUILT_IN.stat().st_mtime_ns  # which an upgrade changes
        terms = json.encode([week.settings, week.masthead, week.last and week.last.recorded, templates])
        self._game = digest([gm.contents.fingerprint(), week.run_name, terms, installed])
        self._noted: dict[str, _Quiet] = {}
        self._quiet: dict[str, _Quiet] = {}
        with suppress(OSError, MsgspecError):
            self._noted = json.decode(self.path.read_bytes(), type=dict[str, _Quiet])

    def unchanged(self) -> dict[str, Unchanged]:
        """The homes that need not be read, by faction. Call it before intake, which adds to the order books."""
        noted = {id: self._noted[id] for id in self.week.books if id in self._noted}
        self._quiet = {id: each for id, each in noted.items() if each.shows == self._shows(id) and self._is_same(id)}
        return {id: Unchanged(each.file[1], each.places) for id, each in self._quiet.items()}

    def is_up_to_date(self, id: str, advice: Advice) -> bool:
        """Whether a home that was not read still shows what it should, now that all else has been taken in."""
        return (self._quiet[id].shows, self._quiet[id].advice) == (self._shows(id), self._advice(id, advice))

    def note(self, intake: Intake, advice: Mapping[str, Advice], up_to_date: Collection[str]) -> None:
        """Save the cache. A home with a trouble or a warning is left out, so that the next check reports it too."""
        quiet = {id: each for id, each in self._quiet.items() if id in up_to_date}
        with_remarks = {problem.file for problem in intake.warnings + intake.stale}
        for id, home in intake.homes.items():
            file = home.contents.file if home.contents else None
            if file and id in up_to_date and not intake.troubles[id] and home.label not in with_remarks:
                places = intake.places.get(id, {})
                quiet[id] = _Quiet((len(file), home.fingerprint), self._shows(id), self._advice(id, advice[id]), places)
        if quiet != self._noted:
            with suppress(OSError):
                files.save_renewable(self.path, json.encode(quiet))

    def _shows(self, id: str) -> str:
        return sha256(json.encode([self._game, self.week.books[id], self.week.delegates[id]])).hexdigest()[:16]

    def _advice(self, id: str, advice: Advice) -> str:
        return sha256(json.encode([advice, self.week.rivals_bids(id)])).hexdigest()[:16]

    def _is_same(self, id: str) -> bool:
        """Whether the file is as noted. Its bytes are compared, since its date may stay the same through a change."""
        home, (size, known) = self.week.roster.homes[id], self._noted[id].file
        if home.startswith(GOOGLE):
            return False
        try:
            path = self.week.folder.path(home)
            return path.stat().st_size == size and fingerprint(path.read_bytes()) == known
        except OSError:
            return False
