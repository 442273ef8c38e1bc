"""Making one faction's files, or the GM's, match the database. Each step is safe to repeat."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec import Struct

from processor import files
from processor.campaign.open_week import OpenWeek, gm_home, workbook_at
from processor.campaign.records import Delegate, Envelope
from processor.campaign.store import Store
from processor.channels.xlsx.book import as_file
from processor.channels.xlsx.package import with_text_replaced
from processor.channels.xlsx.read import read_file
from processor.forms.grid.book import BookError, edit
from processor.forms.grid.contents import Contents
from processor.forms.grid.plan import Plan
from processor.forms.grid.stamp import read_stamp
from processor.intake.arrivals import refresh_formulas
from processor.intake.gm import GM_MISSING
from processor.outbox.agenda import Agenda
from processor.outbox.notices import Notice
from processor.outbox.outbox import needs_welcome
from processor.outbox.workbooks.faction_workbook import Advice, FactionWorkbook, HeldWorkbook
from processor.outbox.workbooks.gm_workbook import gm_plan
from processor.outbox.workbooks.own_tabs import can_replace, has_more_than_cells
from processor.problems import Problem, Refusal
from processor.reports.views import WeekViews
from processor.rules.names import GM

if TYPE_CHECKING:
    from processor.outbox.mails import News
    from processor.reports.documents import Newsletter

_SKIPPED = "it was skipped, and is left as it was. Mend it, or delete it and run bourse start for a fresh one."


@dataclass
class Job:
    """For a faction, or for the GM, whose job also covers the newsletter and its readers."""

    id: str
    advice: Advice = field(default_factory=Advice)
    notice: Notice | None = None
    leave_home: bool = False  # its home workbook cannot be read
    taken_in: str = ""  # the fingerprint of its home workbook, as last taken in
    as_read: Contents | None = None  # its workbook, if this command has read it
    home_token: str = ""
    tokens: dict[str, str] = field(default_factory=dict)  # for the delegates' own workbooks, by id
    agendas: dict[str, Agenda] = field(default_factory=dict)  # for their mails, by id


class Outcome(Struct):
    id: str
    problems: list[Problem] = []
    warnings: list[Problem] = []
    envelopes: list[Envelope] = []
    mailed: bool = False
    up_to_date: bool = False  # its home workbook is now as it should be
    written: bool = False  # and it was not before


@dataclass
class Worker:
    week: OpenWeek
    views: WeekViews | None
    date: str
    welcomed: set[str]  # the paths of the welcomes that have been written
    newsletter: "Newsletter | None" = None  # given only when a run is being delivered
    news: "News | None" = None

    def __call__(self, job: Job) -> Outcome:
        outcome = Outcome(job.id)
        with noting_faults(outcome):
            if job.id == GM:
                self._gm(job, outcome)
            else:
                self._faction(job, outcome)
        return outcome

    def _gm(self, job: Job, outcome: Outcome) -> None:
        week, view = self.week, None
        if self.views and self.newsletter and self.news:
            from processor.outbox.discord import file_posts
            from processor.outbox.mails import Mails
            from processor.reports.documents import save_gm_report

            view, reports = self.views.gm(), week.folder.reports(week.number - 1)
            self.newsletter.save(reports)
            save_gm_report(view, self.newsletter.paper, self.newsletter.printer, reports)
            mails = Mails(week, self.date)
            mails.to_readers(self.news)
            if week.last and week.last.had_deadline:
                mails.to_gm(view, self.newsletter.paper, self.news)
            outcome.envelopes = mails.save() + file_posts(week, self.newsletter)
        book = workbook_at(week.folder, week.settings, gm_home(week.settings), "the GM")

        def planner(contents: Contents) -> Plan | None:
            if not contents.tabs:
                raise BookError(GM_MISSING)
            return gm_plan(contents, week, self.views, view)

        try:
            edit(book, planner, job.as_read)
        except BookError as error:
            outcome.problems.append(error.problem(book.label))
        outcome.warnings += [Problem(text, book.label) for text in book.warnings]

    def _faction(self, job: Job, outcome: Outcome) -> None:
        week, id, report = self.week, job.id, None
        book, played = week.workbook(id), week.submitted(id) if self.news else None
        if played and self.views:
            from processor.reports.documents import FactionReport, Printer

            report = FactionReport(self.views.faction(id), Printer(week.wording))
            report.save(week.folder.reports(week.number - 1), week.roster.members[id].slug)
        try:
            home = None if job.leave_home else self._write_home(job, outcome)
        except BookError as error:
            home = None
            if played and played.skipped:
                outcome.warnings.append(Problem(_SKIPPED, book.label))
            else:
                outcome.problems.append(error.problem(book.label))
                if book.link and report:  # the week's mail would lead them to a Sheet that is not ready
                    return
        welcome = outcome.up_to_date and needs_welcome(week, id, self.welcomed)
        if report or welcome or job.notice:
            from processor.outbox.mails import FactionMails

            workbooks = {} if book.link or week.over else self._delegates_workbooks(job, home)
            mails = FactionMails(week, self.date, id, workbooks, job.agendas, book.link)
            if self.news and report:
                mails.weekly(self.news, report)
            if welcome:
                mails.welcome(self.welcomed)
            if job.notice:
                mails.notice(job.notice)
            outcome.envelopes, outcome.mailed = mails.save(), True

    def _write_home(self, job: Job, outcome: Outcome) -> bytes | None:
        """Returns the file, if a delegate's own can be made from it."""
        book, planned = self.week.workbook(job.id), []

        def planner(contents: Contents) -> Plan | None:
            held = self._held(job, contents)
            instead = None if held.contents is contents else held.contents
            planned.append(FactionWorkbook(self.week, self.views, job.id, held, job.home_token, job.advice))
            if plan := planned[-1].plan():
                plan.instead, outcome.written = instead, True
            return plan

        try:
            file = edit(book, planner, job.as_read)
        finally:
            outcome.warnings += [Problem(text, book.label) for text in book.warnings]
        held = planned[-1].held
        for source, copy in held.copies.items():
            if outcome.written and has_more_than_cells(copy, held.contents):
                text = f"a copy may have charts, pictures or tabs that could not be brought in. It is kept as {source}"
                outcome.warnings.append(Problem(text, book.label))
        outcome.up_to_date = True
        return file if planned[-1].shows_only_the_book else None

    def _held(self, job: Job, contents: Contents) -> HeldWorkbook:
        """The home workbook or, if one can take its place, the latest copy of it."""
        week, stamp = self.week, read_stamp(contents)
        with closing(Store(week.folder.database)) as store:
            issued = store.issued(stamp.token)
        if not (contents.blank or (issued and issued.faction == job.id)):
            raise BookError(f"this is not {week.names[job.id]}'s workbook. Move it away, and theirs will be put back.")
        taken_in = contents.fingerprint() == job.taken_in
        if contents is not job.as_read:
            refresh_formulas(contents)
        held = HeldWorkbook(contents, issued, taken_in, archived=taken_in and bool(self.news))
        for number, book in sorted(week.books[job.id].items()):
            sources = (update.source for update in book.log[held.shown(stamp, number) :] if update.for_home)
            held.copies |= {source: copy for source in sources if (copy := self._archived(source))}
        for source, copy in reversed(held.copies.items()):
            if can_replace(copy, contents):
                with closing(Store(week.folder.database)) as store:
                    issued = store.issued(read_stamp(copy).token)
                if issued and issued.faction == job.id and not issued.delegate:
                    del held.copies[source]
                    return HeldWorkbook(copy, issued, True, held.archived, held.copies)
        return held

    def _archived(self, source: str) -> Contents | None:
        with suppress(BookError, FileNotFoundError):
            contents = read_file((self.week.folder.root / source).read_bytes())
            refresh_formulas(contents)
            return contents
        return None

    def _delegates_workbooks(self, job: Job, home: bytes | None) -> dict[str, bytes]:
        """Each is the home workbook with their token, unless they have one with tabs of their own."""
        delegates = [each for each in self.week.present(job.id) if each.email]
        workbooks = {each.id: own for each in delegates if (own := self._with_own_tabs(job, each))}
        if others := [each.id for each in delegates if each.id not in workbooks]:
            home = home or self._brought_up_to_date(job, Contents(), job.home_token)
            workbooks |= zip(
                others, with_text_replaced(home, job.home_token, [job.tokens[id] for id in others]), strict=True
            )
        return workbooks

    def _with_own_tabs(self, job: Job, delegate: Delegate) -> bytes | None:
        """Whatever has become of their file, they still get a workbook."""
        with suppress(BookError):
            if delegate.workbook and (contents := self._archived(delegate.workbook)):
                return self._brought_up_to_date(job, contents, job.tokens[delegate.id])
        return None

    def _brought_up_to_date(self, job: Job, contents: Contents, token: str) -> bytes:
        held = HeldWorkbook(contents, archived=True)
        return as_file(contents, FactionWorkbook(self.week, self.views, job.id, held, token, job.advice, False).plan())


@contextmanager
def noting_faults(outcome: Outcome) -> Iterator[None]:
    """One faction's fault holds up nobody else's delivery."""
    try:
        yield
    except Refusal as refusal:
        outcome.problems += refusal.problems
    except OSError as error:
        outcome.problems.append(Problem(f"it cannot be saved: {files.why(error)}.", str(error.filename or "")))
