"""Looking in the Drive folder, and giving its blank Sheets to the factions that ask for one."""

from collections.abc import Iterator

from processor.campaign.open_week import DRIVE_FOLDER, OpenWeek, drive_of, workbook_at
from processor.campaign.records import FolderSheet, latest_sheets
from processor.campaign.store import Store
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents
from processor.forms.grid.stamp import read_stamp
from processor.forms.homes import GOOGLE
from processor.problems import OUTAGE, Problem, counted


class DriveFolder:
    """It changes nothing but what `give_out` makes on a shared drive. Any of it may raise a BookError."""

    def __init__(self, store: Store, week: OpenWeek) -> None:
        self.store, self.week, self.drive = store, week, drive_of(week.folder, week.settings)
        self.listed, self._written_to = self.drive.sheets(), store.homes()
        if not self.listed:
            self.drive.folder()  # which says why, if it is not merely empty
        self.sheets = store.folder_sheets(among=week.homes)
        self._keys = {id: home.removeprefix(GOOGLE) for id, home in week.homes.items() if home.startswith(GOOGLE)}
        self.warnings = list(self._find_strays())
        self._adopt()

    def _find_strays(self) -> Iterator[Problem]:
        """A Sheet is not replaced unasked, since there may be orders in it."""
        for key in [key for key in self.sheets if key not in self.listed]:
            id, file = self.sheets[key].faction, self.drive.file(key)
            if file and self.drive.has(file):  # it is new, and the listing is late
                self.listed[key] = file
            elif self._keys.get(id) != key:
                del self.sheets[key]
            else:
                is_in_the_bin = bool(file and file.trashed)
                yield self.week.wording.problem("lost_sheet", is_in_the_bin, bool(id), file=self.week.sheet_label(id))

    def _adopt(self) -> None:
        """A Sheet that is named by its address is looked after like the rest, if it is in the folder."""
        latest = {id: sheet.key for id, sheet in latest_sheets(self.sheets).items()}
        for id, key in self._keys.items():
            if latest.get(id) != key and self._is_in_the_folder(id, key) and self._may_be_theirs(id, key):
                self.sheets[key] = self.sheets.pop(key, FolderSheet(key, id))  # which puts it last

    def _is_in_the_folder(self, id: str, key: str) -> bool:
        """The listing may lack a new Sheet, so Drive is asked about one that is yet to be written."""
        is_new = id and self.week.directory.charters[id].active and GOOGLE + key not in self._written_to.get(id, ())
        if is_new and key not in self.listed and (file := self.drive.file(key)) and self.drive.has(file):
            self.listed[key] = file
        return key in self.listed

    def _may_be_theirs(self, id: str, key: str) -> bool:
        if key in self.sheets:
            return self.sheets[key].faction == id
        if not (contents := self._read(key)):
            return False
        issued = self.store.shown(read_stamp(contents).token)
        return issued.faction == id if issued else contents.blank or not id

    @property
    def waiting(self) -> list[str]:
        """The factions that have asked for a Sheet, and have none."""
        provided, roster = latest_sheets(self.sheets), self.week.roster
        return [each.id for each in roster.active if each.id in roster.asking_for_sheets and each.id not in provided]

    def give_out(self, may_make: bool) -> Problem | None:
        """Returns how many more to make, if there are too few."""
        taken = {*self.sheets, *self._keys.values()}
        blanks = (key for key in self.listed if key not in taken and self._is_blank(key))
        for id, key in zip(self.waiting, blanks, strict=False):
            self.sheets[key] = FolderSheet(key, id)
        if not self.waiting:
            return None
        if not self.drive.folder().drive_id:
            names, more = [self.week.names[id] for id in self.waiting], counted(len(self.waiting), "more blank Sheet")
            return self.week.wording.problem("too_few_sheets", more, names, file=DRIVE_FOLDER, about=" ".join(names))
        for id in self.waiting if may_make else ():
            file = self.drive.make(self.week.sheet_name(id))
            self.sheets[file.id], self.listed[file.id] = FolderSheet(file.id, id, file.name), file
        return None

    def _is_blank(self, key: str) -> bool:
        contents = self._read(key)
        return bool(contents and contents.blank and not any(tab.comments for tab in contents.tabs))

    def _read(self, key: str) -> Contents | None:
        """None if there is something wrong with that one Sheet."""
        try:
            return workbook_at(self.week.folder, self.week.settings, GOOGLE + key, "nobody").read()
        except BookError as error:
            if error.kind == OUTAGE:
                raise
            return None
