"""Making who can open each Sheet in the Drive folder follow the People tab. Each step is safe to repeat."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from msgspec.structs import replace

from processor.campaign.open_week import DRIVE_FOLDER, OpenWeek, drive_of
from processor.campaign.records import Delegate, Envelope, FolderSheet, Kind, latest_sheets
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams
from processor.channels.google.drive import Drive
from processor.forms.grid.book import BookError
from processor.forms.homes import GOOGLE
from processor.outbox.access import Access, Keyholders, Outsider, share_key
from processor.outbox.jobs import Job
from processor.problems import OUTAGE, Problem
from processor.workers import in_threads


def follow_sharing(store: Store, week: OpenWeek, teams: Teams, jobs: Mapping[str, Job]) -> list[Problem]:
    """Before any Sheet is written. It tells each job what it may do, and returns what the GM should know."""
    sharing = _Sharing(store, week, teams)
    to_write = {week.homes[id].removeprefix(GOOGLE) for id, job in jobs.items() if job.writes_home}
    sharing.follow(to_write)
    latest = latest_sheets(sharing.sheets)
    for job in jobs.values():
        job.access = sharing.access(job.id)
        if job.found and job.id in latest and not job.access.wait:
            _add_notices(store, teams[job.id], job, sharing.holders, latest[job.id])
        if job.access.is_held and job.writes_home:
            _forget_files_that_were_taken_in(store, week, job.id)
    return [*sharing.warnings, *sharing.for_the_gm(to_write)]


def _add_notices(store: Store, team: Team, job: Job, holders: Keyholders, sheet: FolderSheet) -> None:
    due = holders.notices(sheet, job.access.is_held)
    told = [each for each in team.told.values() if each.key.kind is Kind.SHEET and not each.is_unsent]
    store.forget(each for each in told if each.key not in due)  # so that it is news if it comes back
    due |= holders.receipts(sheet) if job.access.is_held else {}
    job.due |= {key: due[key] for key in store.without_envelopes(due)}


def _forget_files_that_were_taken_in(store: Store, week: OpenWeek, id: str) -> None:
    """Moving archives a faction's old file. While its new Sheet is held back, that must not pass for a lost home."""
    for home in store.homes().get(id, ()):
        if not (home.startswith(GOOGLE) or week.folder.path(home).exists()):
            store.forget_home(id, home)


class _Sharing:
    def __init__(self, store: Store, week: OpenWeek, teams: Teams) -> None:
        self.store, self.week, self.teams, self.sheets = store, week, teams, store.folder_sheets(among=week.homes)
        self._written_to = store.homes()
        self.holders = self._as_recorded()
        self.warnings: list[Problem] = []
        self._unlistable: dict[str, Problem] = {}  # why these Sheets' permissions could not be listed

    def access(self, id: str) -> Access:
        week, home = self.week, self.week.homes[id]
        if sheet := self.sheets.get(home.removeprefix(GOOGLE)):
            if sheet.faction != id:
                return Access(wait=week.wording.problem("anothers_sheet", week.sheet_label(sheet.faction)))
            return self.holders.access(sheet, self._unlistable.get(sheet.key))
        is_a_new_sheet = id and home.startswith(GOOGLE) and home not in self._written_to.get(id, ())
        return Access(wait=week.drive_problem if is_a_new_sheet else None)  # it may be in the folder

    def for_the_gm(self, to_write: set[str]) -> Iterator[Problem]:
        for sheet in filter(self._is_in_use, self.sheets.values()):
            if not (why := self._unlistable.get(sheet.key)):
                yield from self.holders.for_the_gm(sheet)
            elif why.kind != OUTAGE:
                yield self.week.wording.problem("unlistable", why.text, file=why.file, about=why.id)
            elif sheet.key not in to_write:  # or else its job says so
                yield why

    def follow(self, to_write: set[str]) -> None:
        """Sharing comes first, since someone's new address may turn out to be the account that they had."""
        before = {(sheet.key, each.id) for sheet in self.sheets.values() for each in sheet.permissions}
        seen = self._look_at([key for key in self.sheets if key in to_write or self._needs_a_look(self.sheets[key])])
        joining = [(sheet, delegate) for sheet in seen for delegate in self.holders.to_share_with(sheet)]
        for sheet, delegate in joining:
            if not self._is_busy:
                self._share(sheet, delegate)
        if joining:
            self.holders = self._as_recorded()
        leaving = [(sheet, leaver) for sheet in seen for leaver in self.holders.to_remove(sheet)]
        for sheet, leaver in leaving:
            self._unshare(sheet, leaver, was_out=(sheet.key, leaver.permission.id) not in before)
        self._look_at(list({sheet.key for sheet, _ in [*joining, *leaving]}))
        for sheet in list(self.sheets.values()):
            self._name(sheet)
            if not self._is_in_use(sheet) and self.holders.is_open_to_others(sheet):
                self._stop_reading(sheet)
        self.sheets = {key: replace(sheet, is_unlistable=key in self._unlistable) for key, sheet in self.sheets.items()}
        self.store.keep_folder_sheets(self.sheets)

    @cached_property
    def _drive(self) -> Drive:
        return drive_of(self.week.folder, self.week.settings)

    @property
    def _is_busy(self) -> bool:
        """Whether Drive has had an outage. If so, whatever can wait is left for the next command."""
        return any(each.kind == OUTAGE for each in self.warnings)

    def _as_recorded(self) -> Keyholders:
        shares = {each.key: each for each in self.store.envelopes(0, 0) if each.key.kind is Kind.SHARE}
        return Keyholders(self.week, self.teams, list(filter(self._is_in_use, self.sheets.values())), shares)

    def _is_in_use(self, sheet: FolderSheet) -> bool:
        """Until its faction's workbook has been written somewhere else, since a changed Sheet cell may be a slip."""
        return GOOGLE + sheet.key in (self.week.homes[sheet.faction], *self._written_to.get(sheet.faction, [])[-1:])

    def _needs_a_look(self, sheet: FolderSheet) -> bool:
        """A pass goes by the folder's listing, which is some minutes late."""
        listed = self.week.in_drive.get(sheet.key)
        if not self.week.unattended or (listed and sorted(listed.permission_ids) != sheet.as_listed):
            return True
        is_held = self._is_in_use(sheet) and (sheet.is_unlistable or self.holders.is_held(sheet))
        return is_held or any(self.holders.to_remove(sheet)) or any(self.holders.to_share_with(sheet))

    def _look_at(self, keys: list[str]) -> list[FolderSheet]:
        """Returns those whose permissions could be listed."""
        try:
            if keys:
                self._drive.folder()  # once, and not in each thread
        except BookError as error:
            self._unlistable |= dict.fromkeys(keys, error.problem(DRIVE_FOLDER))
            return []
        for key, found in zip(keys, in_threads("Seeing who can open the Sheets", self._as_it_is, keys), strict=True):
            if isinstance(found, Problem):
                self._unlistable[key] = found
            else:
                self.sheets[key] = found
        return [self.sheets[key] for key in keys if key not in self._unlistable]

    def _as_it_is(self, key: str) -> FolderSheet | Problem:
        sheet, listed = self.sheets[key], self.week.in_drive.get(key)
        try:
            permissions = self._drive.permissions(key)
        except BookError as error:
            return error.problem(self.week.sheet_label(sheet.faction))
        the_gms = [each.id for each in permissions if self._drive.is_the_gms(each)]
        as_listed = sorted(listed.permission_ids) if listed else []
        return replace(sheet, permissions=permissions, the_gms=the_gms, as_listed=as_listed)

    def _share(self, sheet: FolderSheet, delegate: Delegate) -> None:
        key, now = share_key(sheet, delegate), self.week.now.timestamp()
        with self._noting_faults(sheet):
            id = self._drive.share(sheet.key, delegate.email)
            self.store.add_envelopes([Envelope(key, "written", now, id) if id else Envelope(key, "refused", now)])

    def _unshare(self, sheet: FolderSheet, leaver: Outsider, was_out: bool) -> None:
        with self._noting_faults(sheet):
            self._drive.unshare(sheet.key, leaver.permission.id)
            if was_out and self._is_in_use(sheet):
                label = self.week.sheet_label(sheet.faction)
                self.warnings.append(self.week.wording.problem("let_in_again", leaver.delegate, file=label))

    def _stop_reading(self, sheet: FolderSheet) -> None:
        """A former home is read until the next run, but here only an outsider could still be typing."""
        if GOOGLE + sheet.key in self._written_to.get(sheet.faction, ()):
            self.store.forget_home(sheet.faction, GOOGLE + sheet.key)

    def _name(self, sheet: FolderSheet) -> None:
        """Once for each name, so that players may choose another."""
        if sheet.faction and sheet.key in self.week.in_drive and not self._is_busy:
            name = self.week.sheet_name(sheet.faction)
            if name != sheet.name:
                with self._noting_faults(sheet):
                    self._drive.rename(sheet.key, name)
                    self.sheets[sheet.key] = replace(sheet, name=name)

    @contextmanager
    def _noting_faults(self, sheet: FolderSheet) -> Iterator[None]:
        try:
            yield
        except BookError as error:
            self.warnings.append(error.problem(self.week.sheet_label(sheet.faction)))
