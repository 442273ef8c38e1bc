"""Looking in the Drive folder, and giving its blank Sheets to the factions that ask for one."""

from collections.abc import Iterator

from processor.campaign.open_week import DRIVE_FOLDER, OpenWeek, drive_of, gm_home, workbook_at
from processor.campaign.records import FolderSheet
from processor.campaign.store import Store
from processor.forms.homes import GOOGLE
from processor.problems import Problem, counted


class DriveFolder:
    """It changes nothing but what `give_out` makes on a shared drive. Any of it may raise a BookError."""

    def __init__(self, store: Store, week: OpenWeek) -> None:
        self.week, self.drive = week, drive_of(week.folder, week.settings)
        self.listed, self._written_to = self.drive.sheets(), store.homes()
        known = ("", *week.roster.members)  # a row may have been given a Sheet, and then deleted before it joined
        self.sheets = {key: sheet for key, sheet in store.folder_sheets().items() if sheet.faction in known}
        homes = week.roster.homes | {"": gm_home(week.settings)}
        self._keys = {id: home.removeprefix(GOOGLE) for id, home in homes.items() if home.startswith(GOOGLE)}
        self.warnings = list(self._find_strays())
        self._adopt()

    def _find_strays(self) -> Iterator[Problem]:
        """A Sheet is not replaced unasked, since there may be orders in it."""
        for key in [key for key in self.sheets if key not in self.listed]:
            id, file = self.sheets[key].faction, self.drive.file(key)
            if file and not file.trashed:
                self.listed[key] = file
            elif self._keys.get(id) != key:
                del self.sheets[key]
            else:
                yield self.week.wording.problem("lost_sheet", bool(file), bool(id), file=self.week.sheet_label(id))

    def _adopt(self) -> None:
        """A Sheet that is named by its address is looked after like the rest, if it is in the folder."""
        latest = {sheet.faction: key for key, sheet in self.sheets.items()}
        for id, key in self._keys.items():
            if key not in self.listed or latest.get(id) == key:
                continue
            if key in self.sheets:
                is_theirs = self.sheets[key].faction == id
            else:
                is_theirs = not id or GOOGLE + key in self._written_to.get(id, ()) or self._is_blank(key)
            if is_theirs:
                self.sheets[key] = self.sheets.pop(key, FolderSheet(key, id))

    @property
    def waiting(self) -> list[str]:
        """The factions that have asked for a Sheet, and have none."""
        provided, roster = {sheet.faction for sheet in self.sheets.values()}, self.week.roster
        return [each.id for each in roster.active if each.id in roster.in_the_folder and each.id not in provided]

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
        contents = workbook_at(self.week.folder, self.week.settings, GOOGLE + key, "nobody").read()
        return bool(contents and contents.blank and not any(tab.comments for tab in contents.tabs))
