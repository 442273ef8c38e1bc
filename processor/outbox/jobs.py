"""Making one faction's files, or the GM's, match the database. Each step is safe to repeat."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from processor import files
from processor.campaign.copies import refresh_formulas
from processor.campaign.open_week import GM_MISSING, OpenWeek, gm_home, workbook_at
from processor.campaign.records import Delegate, Envelope, Key, Kind, Shown
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.channels.xlsx.book import as_file
from processor.channels.xlsx.package import stored_stamp, with_token
from processor.channels.xlsx.read import read_file
from processor.forms.grid.book import BookError, edit
from processor.forms.grid.contents import Contents
from processor.forms.grid.plan import Plan
from processor.forms.grid.stamp import read_stamp
from processor.outbox.access import Access
from processor.outbox.agenda import Agenda, GmAgenda
from processor.outbox.findings import Advice, Findings
from processor.outbox.wanted import Wanted
from processor.outbox.workbooks.faction_workbook import FactionWorkbook, HeldWorkbook
from processor.outbox.workbooks.gm_workbook import edits_plan, gm_plan
from processor.outbox.workbooks.own_tabs import can_replace, has_more_than_cells
from processor.problems import Problem
from processor.reports.shapes import Account, GMView
from processor.reports.views import WeekViews

if TYPE_CHECKING:
    from processor.outbox.mails import News
    from processor.reports.documents import Newsletter

_SKIPPED = "it was skipped, and is left as it was. Mend it, or delete it and run bourse start for a fresh one."


@dataclass
class Home:
    """What a command knows of a faction's home workbook, or of the GM's."""

    as_read: Contents | None = None
    issued: Shown | None = None  # what its token stood for, as it was read
    taken_in: str = ""  # its fingerprint, as it was last taken in
    was_written: bool = False  # Bourse has written this faction's workbook there
    is_outdated: bool = False
    is_left_alone: bool = False  # it cannot be read, or someone is typing in it
    wants_only_edits: bool = False  # the GM's: it is left alone, but for the rows that Bourse is to change


@dataclass
class Job:
    """For a faction or, with a blank id, for the GM and the newsletter's readers."""

    id: str
    home: Home
    due: Wanted
    found: Findings | None = None  # None if it is not playing in the open week
    access: Access = field(default_factory=Access)
    notify: set[str] = field(default_factory=set)  # the readers who are to get a notice
    attach: set[str] = field(default_factory=set)  # and those of them whose notice is to come with a workbook
    home_token: str = ""
    tokens: dict[str, str] = field(default_factory=dict)  # for the delegates' own workbooks, by id
    agendas: dict[str, Agenda] = field(default_factory=dict)  # for their mails, by id
    buttons: GmAgenda = field(default_factory=lambda: GmAgenda(token=""))  # for the GM's report
    story: list[tuple[int, str]] = field(default_factory=list)  # the latest headlines, for a latecomer
    past: list[tuple[int, Account]] | None = None  # if one of them has asked for it

    def files(self, *kinds: Kind) -> list[Key]:
        return [key for key in self.due if key.kind in kinds and not key.reader]

    @property
    def has_weekly_mail(self) -> bool:
        return any(key.kind in (Kind.WELCOME, Kind.REPORT, Kind.NEWSLETTER) for key in self.due)

    @property
    def has_mail(self) -> bool:
        return bool(self.notify) or self.has_weekly_mail

    @property
    def sends_workbooks(self) -> bool:
        return bool(self.id and (self.attach or self.has_weekly_mail))

    @property
    def writes_home(self) -> bool:
        is_wanted = self.home.is_outdated or self.files(Kind.WORKBOOK, Kind.SCENE) or self.sends_workbooks
        return self.home.wants_only_edits or (bool(is_wanted) and not self.home.is_left_alone)

    @property
    def has_work(self) -> bool:
        return self.writes_home or self.has_mail

    @property
    def advice(self) -> Advice:
        return self.found.advice if self.found else Advice()


class JobOutcome(Struct):
    id: str
    problems: list[Problem] = []
    warnings: list[Problem] = []
    envelopes: list[Envelope] = []
    unsynced: list[Path] = []  # left for the main process, so that no worker stands waiting for the disk
    to_publish: list[Envelope] = []  # these count only once the site is written too
    up_to_date: bool = False  # its home workbook is now as it should be
    written: bool = False  # and it was not before
    has_the_edits: bool = False  # the GM's workbook now has all that Bourse was to change in its rows


@dataclass
class Worker:
    week: OpenWeek
    teams: Teams
    views: WeekViews | None
    newsletter: "Newsletter | None" = None  # given only when a run is being delivered
    news: "News | None" = None

    def __call__(self, job: Job) -> JobOutcome:
        outcome = JobOutcome(job.id)
        with noting_faults(outcome):
            if job.id:
                self._faction(job, outcome)
            else:
                self._gm(job, outcome)
        return outcome

    def _written(self, keys: list[Key]) -> list[Envelope]:
        return [Envelope(key, "written", self.week.now.timestamp()) for key in keys]

    def _gm(self, job: Job, outcome: JobOutcome) -> None:
        week, posts = self.week, []
        view = self.views.gm() if self.views and not week.deadline.undone and job.due else None
        if view and self.newsletter and job.files(Kind.NEWSLETTER):
            from processor.outbox.discord import file_posts
            from processor.reports.documents import save_gm_report

            self.newsletter.save(week.folder.reports(week.number - 1))
            folder = week.folder.reports(week.number - 1)
            save_gm_report(view, self.newsletter.paper, self.newsletter.printer, folder, job.buttons)
            posts = file_posts(week, self.newsletter)
        if job.has_mail:
            from processor.outbox.gm_mails import GmMails

            mails = GmMails(week)
            for key, content in job.due.items():
                if key.kind is Kind.FROM_THE_GM and key.reader in job.notify:
                    mails.announce(key, content)
                elif key.kind is Kind.NEWSLETTER and key.reader and self.news:
                    mails.to_reader(key, self.news)
                elif key.kind is Kind.REPORT and view and self.news:
                    mails.report(key, view, self.news, job.buttons)
            outcome.envelopes = mails.save()
        outcome.to_publish = self._written(job.files(Kind.NEWSLETTER)) + posts
        if job.writes_home:
            self._write_gms_workbook(job, view if job.files(Kind.WORKBOOK) else None, outcome)

    def _write_gms_workbook(self, job: Job, just_played: GMView | None, outcome: JobOutcome) -> None:
        week = self.week
        book = workbook_at(week.folder, week.settings, gm_home(week.settings), "the GM")

        def planner(contents: Contents) -> Plan | None:
            if not contents.tabs:
                raise BookError(GM_MISSING)
            if job.home.wants_only_edits:
                return edits_plan(contents, week)
            return gm_plan(contents, week, self.views, just_played)

        try:
            if _may_write(job):
                edit(book, planner, job.home.as_read)
                outcome.has_the_edits = True
            if not job.home.wants_only_edits:
                outcome.envelopes += self._written(job.files(Kind.WORKBOOK))
        except BookError as error:
            outcome.problems.append(error.problem(book.label))
        outcome.warnings += [Problem(text, book.label) for text in book.warnings]

    def _faction(self, job: Job, outcome: JobOutcome) -> None:
        week, id, report, home = self.week, job.id, None, None
        book, played = week.workbook(id), week.submitted(id)
        if self.views and any(key.kind is Kind.REPORT for key in job.due):
            from processor.reports.documents import FactionReport, Printer

            report = FactionReport(self.views.faction(id), Printer(week.wording))
            if job.files(Kind.REPORT):
                folder, slug = week.folder.reports(week.number - 1), week.roster.members[id].slug
                outcome.unsynced += files.save_unsynced(report.files(folder, slug))
        try:
            if job.writes_home and _may_write(job):
                home = self._write_home(job, outcome)
                outcome.envelopes += self._written(job.files(Kind.WORKBOOK, Kind.SCENE))
            elif job.access.is_held:  # it is brought up to date by the first command that finds it safe
                outcome.envelopes += self._written(job.files(Kind.WORKBOOK))
        except BookError as error:
            if played and played.skipped and job.files(Kind.WORKBOOK):
                outcome.warnings.append(Problem(_SKIPPED, book.label))
                outcome.envelopes += self._written(job.files(Kind.WORKBOOK))
            else:
                outcome.problems.append(error.problem(book.label))
                if book.link and report:  # the week's mail would lead them to a Sheet that is not ready
                    return
        if job.has_mail:
            from processor.outbox.faction_mails import FactionMails

            link = book.link if job.home.was_written or outcome.up_to_date else ""  # a slip could name a rival's Sheet
            delegates = week.with_addresses(self.teams[id])
            by_mail = [each for each in delegates if not link or each.id in job.access.shut_out]
            workbooks = self._delegates_workbooks(job, by_mail, home) if job.sends_workbooks and not week.over else {}
            mails = FactionMails(week, self.teams[id], job, workbooks, link)
            mails.write_all(self.news, report, may_welcome=outcome.up_to_date or job.access.is_held)
            outcome.unsynced += files.save_unsynced(mails.files)
            outcome.envelopes += mails.envelopes
        # Last, so that the run is unfinished until its mail is written too.
        outcome.envelopes += self._written(job.files(Kind.REPORT))

    def _write_home(self, job: Job, outcome: JobOutcome) -> bytes | None:
        """Returns the file, if a delegate's own can be made from it."""
        book, planned = self.week.workbook(job.id), []

        def planner(contents: Contents) -> Plan | None:
            held = self._held(job, contents)
            instead = None if held.contents is contents else held.contents
            planned.append(FactionWorkbook(self.week, self.views, self.teams[job.id], held, job.home_token, job.advice))
            if plan := planned[-1].plan():
                plan.instead, outcome.written = instead, True
            return plan

        try:
            file = edit(book, planner, job.home.as_read)
        finally:
            outcome.warnings += [Problem(text, book.label) for text in book.warnings]
        held = planned[-1].held
        for source, copy in held.copies.items():
            if outcome.written and has_more_than_cells(copy, held.contents):
                text = f"a copy may have charts, pictures or tabs that could not be brought in. It is kept as {source}"
                outcome.warnings.append(Problem(text, book.label))
        outcome.up_to_date = True
        if not (file and job.sends_workbooks and planned[-1].shows_only_the_book):
            return None
        if stored_stamp(file, job.home_token):
            return file
        with suppress(BookError):  # it needed no change, and so is as a person saved it
            return as_file(held.contents, planned[-1].full_plan())
        return None

    def _held(self, job: Job, contents: Contents) -> HeldWorkbook:
        """The home workbook or, if one can take its place, the latest copy of it."""
        week, stamp = self.week, read_stamp(contents)
        issued = job.home.issued if contents is job.home.as_read else self._shown(stamp.token)
        if not (contents.blank or (issued and issued.faction == job.id)):
            raise BookError(f"this is not {week.names[job.id]}'s workbook. Move it away, and theirs will be put back.")
        played, fingerprint = week.submitted(job.id), contents.fingerprint()
        is_a_run = any(key.week < week.number for key in job.files(Kind.WORKBOOK))
        archived = bool(is_a_run and played and played.home == fingerprint)
        if contents is not job.home.as_read:
            refresh_formulas(contents)
        held = HeldWorkbook(contents, issued, archived or fingerprint == job.home.taken_in, archived)
        for number, book in sorted(self.teams[job.id].books.items()):
            sources = (update.source for update in book.log[held.shown(stamp, number) :] if update.for_home)
            held.copies |= {source: copy for source in sources if (copy := self._archived(source))}
        for source, copy in reversed(held.copies.items()):
            if can_replace(copy, contents):
                issued = self._shown(read_stamp(copy).token)
                if issued and issued.faction == job.id and not issued.delegate:
                    del held.copies[source]
                    return HeldWorkbook(copy, issued, True, held.archived, held.copies)
        return held

    def _shown(self, token: str) -> Shown | None:
        with closing(Store(self.week.folder.database)) as store:
            return store.shown(token)

    def _archived(self, source: str) -> Contents | None:
        with suppress(BookError, FileNotFoundError):
            contents = read_file((self.week.folder.root / source).read_bytes())
            refresh_formulas(contents)
            return contents
        return None

    def _delegates_workbooks(self, job: Job, delegates: list[Delegate], home: bytes | None) -> dict[str, bytes]:
        """Each is the home workbook with their token, unless they have one with tabs of their own."""
        workbooks = {each.id: own for each in delegates if (own := self._with_own_tabs(job, each))}
        if others := [each.id for each in delegates if each.id not in workbooks]:
            home = home or self._brought_up_to_date(job, Contents(), job.home_token)
            workbooks |= {id: with_token(home, job.home_token, job.tokens[id]) for id in others}
        return workbooks

    def _with_own_tabs(self, job: Job, delegate: Delegate) -> bytes | None:
        """Whatever has become of their file, they still get a workbook."""
        with suppress(BookError):
            if delegate.workbook and (contents := self._archived(delegate.workbook)):
                return self._brought_up_to_date(job, contents, job.tokens[delegate.id])
        return None

    def _brought_up_to_date(self, job: Job, contents: Contents, token: str) -> bytes:
        held, team = HeldWorkbook(contents, archived=True), self.teams[job.id]
        return as_file(contents, FactionWorkbook(self.week, self.views, team, held, token, job.advice, False).plan())


def _may_write(job: Job) -> bool:
    if why := job.access.wait:
        raise BookError(why.text, kind=why.kind)
    return not job.access.is_held


@contextmanager
def noting_faults(outcome: JobOutcome) -> Iterator[None]:
    """One faction's fault holds up nobody else's delivery."""
    try:
        yield
    except OSError as error:
        outcome.problems.append(Problem(f"it cannot be saved: {files.why(error)}.", str(error.filename or "")))
