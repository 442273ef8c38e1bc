"""Making who can open each Sheet in the Drive folder follow the People tab. Each step is safe to repeat."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from msgspec.structs import replace

from processor.campaign.open_week import DRIVE_FOLDER, OpenWeek, drive_of, gm_home
from processor.campaign.records import Delegate, Envelope, FolderSheet, Kind
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.channels.google.drive import Drive
from processor.forms.grid.book import BookError
from processor.forms.homes import GOOGLE
from processor.outbox.access import Access, Keyholders, share_key
from processor.outbox.jobs import Job
from processor.problems import OUTAGE, Problem
from processor.workers import in_threads


def follow_sharing(store: Store, week: OpenWeek, teams: Teams, jobs: Mapping[str, Job]) -> list[Problem]:
    """Before any Sheet is written. It tells each job what it may do, and returns what the GM should know."""
    sharing, homes = _Sharing(store, week, teams), week.roster.homes | {"": gm_home(week.settings)}
    at_home = {key: job for id, job in jobs.items() if (key := homes[id].removeprefix(GOOGLE)) in sharing.sheets}
    to_write = {key for key, job in at_home.items() if job.writes_home}
    sharing.follow(to_write)
    holders, warnings = sharing.holders, sharing.faults
    for key, sheet in sharing.sheets.items():
        if key not in sharing.unknown:
            warnings += holders.for_the_gm(sheet)
        elif key not in to_write:  # or else its job says so
            warnings.append(sharing.unknown[key])
    for key, job in at_home.items():
        sheet = sharing.sheets[key]
        if sheet.faction != job.id:  # its address was pasted in another faction's row
            job.access = Access(unknown=week.wording.problem("anothers_sheet", week.sheet_label(sheet.faction)))
        else:
            job.access = holders.access(sheet, sharing.unknown.get(key))
        if job.found and not job.access.unknown:
            notices = holders.notices(sheet)
            told = [each for each in teams[job.id].told.values() if each.key.kind is Kind.SHEET and not each.is_unsent]
            store.forget(each for each in told if each.key not in notices)  # so that it is news if it comes back
            job.due |= {each: notices[each] for each in store.without_envelopes(notices)}
    return warnings


class _Sharing:
    def __init__(self, store: Store, week: OpenWeek, teams: Teams) -> None:
        self.store, self.week, self.teams, self.sheets = store, week, teams, store.folder_sheets()
        self.holders = self._as_recorded()
        self.faults: list[Problem] = []
        self.unknown: dict[str, Problem] = {}  # why these Sheets' permissions could not be listed

    def follow(self, to_write: set[str]) -> None:
        """Sharing comes first, since someone's new address may turn out to be the account that they had."""
        seen = self._look_at([key for key in self.sheets if key in to_write or self._needs_a_look(self.sheets[key])])
        joining = [(sheet, delegate) for sheet in seen for delegate in self.holders.to_share_with(sheet)]
        for sheet, delegate in joining:
            if not self._is_busy:
                self._share(sheet, delegate)
        self.holders = self._as_recorded()
        outsiders = [(sheet, each) for sheet in seen for each in self.holders.outsiders(sheet)]
        leaving = [(sheet, each) for sheet, each in outsiders if each.kind == "leaver" and each.permission.is_direct]
        for sheet, leaver in leaving:
            with self._noting_faults(sheet):
                self._drive.unshare(sheet.key, leaver.permission.id)
        self._look_at(list({sheet.key for sheet, _ in [*joining, *leaving]}))
        for sheet in list(self.sheets.values()):
            self._name(sheet)
        self.store.keep_folder_sheets(self.sheets)
        self._forget_those_who_are_out()

    @cached_property
    def _drive(self) -> Drive:
        return drive_of(self.week.folder, self.week.settings)

    @property
    def _is_busy(self) -> bool:
        """Then whatever can wait is left for the next command."""
        return any(each.kind == OUTAGE for each in self.faults)

    def _as_recorded(self) -> Keyholders:
        shares = {each.key: each for each in self.store.envelopes(0, 0) if each.key.kind is Kind.SHARE}
        return Keyholders(self.week, self.teams, self.sheets.values(), shares)

    def _needs_a_look(self, sheet: FolderSheet) -> bool:
        """A pass goes by the folder's listing, which is some minutes late."""
        listed = self.week.in_drive.get(sheet.key)
        if not self.week.unattended or (listed and sorted(listed.permission_ids) != sheet.as_listed):
            return True
        return self.holders.is_held(sheet) or any(self.holders.to_share_with(sheet))

    def _look_at(self, keys: list[str]) -> list[FolderSheet]:
        """Returns those whose permissions could be listed."""
        try:
            if keys:
                self._drive.folder()  # once, and not in each thread
        except BookError as error:
            self.unknown |= dict.fromkeys(keys, error.problem(DRIVE_FOLDER))
            return []
        for key, found in zip(keys, in_threads("Seeing who can open the Sheets", self._as_it_is, keys), strict=True):
            if isinstance(found, Problem):
                self.unknown[key] = found
            else:
                self.sheets[key] = found
        return [self.sheets[key] for key in keys if key not in self.unknown]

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

    def _name(self, sheet: FolderSheet) -> None:
        """Once for each name, so that players may choose another."""
        if sheet.faction and sheet.key in self.week.in_drive and not self._is_busy:
            name = self.week.sheet_name(sheet.faction)
            if name != sheet.name:
                with self._noting_faults(sheet):
                    self._drive.rename(sheet.key, name)
                    self.sheets[sheet.key] = replace(sheet, name=name)

    def _forget_those_who_are_out(self) -> None:
        """A leaver's id is needed until they are seen to be out."""
        still_in = {(sheet.faction, each.id) for sheet in self.sheets.values() for each in sheet.permissions}
        unwanted = [] if self.unknown else self.holders.unwanted
        self.store.forget(each for each in unwanted if (each.key.faction, each.address) not in still_in)

    @contextmanager
    def _noting_faults(self, sheet: FolderSheet) -> Iterator[None]:
        try:
            yield
        except BookError as error:
            self.faults.append(error.problem(self.week.sheet_label(sheet.faction)))
