"""Making one faction's files, or the GM's, match the database. Each step is safe to repeat."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from processor import files
from processor.campaign.records import Envelope, Submission
from processor.problems import Problem, Refusal
from processor.reports.views import Press
from processor.sheets.book import Book, BookError, Planner, edit
from processor.sheets.contents import Contents
from processor.sheets.plan import Plan
from processor.turn.faction_book import FactionBook
from processor.turn.gm_book import MISSING, gm_plan
from processor.turn.notices import Notice
from processor.turn.open_tabs import Review
from processor.turn.sitting import Sitting, book_at, gm_home
from processor.turn.write_back import fresh_workbook, write_back

if TYPE_CHECKING:
    from processor.reports.documents import Newsletter
    from processor.turn.letters import News

_UNWRITTEN = "A workbook cannot be written."
THE_GM = ""  # the GM's errand, which also covers the newsletter and its readers


@dataclass
class Errand:
    id: str
    review: Review | None = None
    copies: list[str] = field(default_factory=list)  # those that get feedback, if not just its home; the best is last
    notice: Notice | None = None
    unreadable: bool = False


class Served(Struct):
    id: str
    problems: list[Problem] = []
    warnings: list[Problem] = []
    envelopes: list[Envelope] = []
    issued: bool = False  # its workbook is now as it should be
    written: bool = False  # and it was not before


@dataclass
class Publisher:
    sitting: Sitting
    press: Press | None
    date: str
    unwelcomed: set[str]  # factions that have a welcome due
    welcomed: set[str] = field(default_factory=set)
    newsletter: "Newsletter | None" = None  # given only when a run is being delivered
    news: "News | None" = None

    def __call__(self, errand: Errand) -> Served:
        served = Served(errand.id)
        try:
            if errand.id == THE_GM:
                self._serve_gm(served)
            else:
                self._serve_faction(errand, served)
        except Refusal as refusal:
            served.problems += refusal.problems
        except OSError as error:
            served.problems.append(Problem(f"it cannot be saved: {files.why(error)}.", str(error.filename or "")))
        return served

    def _serve_gm(self, served: Served) -> None:
        sitting, view = self.sitting, None
        if self.press and self.newsletter and self.news:
            from processor.reports.documents import save_gm_report
            from processor.turn.letters import Clerk

            view, reports = self.press.gm(), sitting.folder.reports(sitting.week - 1)
            self.newsletter.save(reports)
            save_gm_report(view, self.newsletter.paper, self.newsletter.printer, reports)
            clerk = Clerk(sitting, "", self.date)
            clerk.weekly(self.news, None)
            served.envelopes = clerk.file()
        book = book_at(sitting.folder, sitting.settings, gm_home(sitting.settings), "the GM")

        def planner(contents: Contents) -> Plan | None:
            if not contents.tabs:
                raise BookError(MISSING)
            return gm_plan(contents, sitting, self.press, view)

        _edit(book, planner)

    def _serve_faction(self, errand: Errand, served: Served) -> None:
        sitting, id = self.sitting, errand.id
        book, report, workbook = sitting.book(id, keep_time=True), None, None
        sent = sitting.submitted(id) if self.news else None
        if sent and self.press:
            from processor.reports.documents import FactionReport, Printer

            report = FactionReport(self.press.faction(id), Printer(sitting.wording))
            report.save(sitting.folder.reports(sitting.week - 1), sitting.roster.members[id].slug)
            workbook = self._write_back(self.press, id, sent, served)
        elif not errand.unreadable:
            for each in [sitting.book(id, copy, keep_time=True) for copy in errand.copies] or [book]:
                workbook = _edit(each, partial(self._refresh, errand, served))
            served.issued = True
        welcome = served.issued and id in self.unwelcomed
        if report or welcome or errand.notice:
            from processor.turn.letters import Clerk

            clerk = Clerk(sitting, id, self.date, None if sitting.over else workbook, book.link)
            if self.news and report:
                clerk.weekly(self.news, report)
            if welcome:
                clerk.welcome(self.welcomed)
            if errand.notice:
                clerk.notice(errand.notice)
            served.envelopes = clerk.file()

    def _refresh(self, errand: Errand, served: Served, contents: Contents) -> Plan | None:
        plan = FactionBook(self.sitting, self.press, errand.id, contents, errand.review).plan()
        served.written = served.written or plan is not None
        return plan

    def _write_back(self, press: Press, id: str, sent: Submission, served: Served) -> bytes | None:
        try:
            workbook = write_back(self.sitting, press, id, sent)
        except BookError as error:
            label = self.sitting.book(id).label
            if not sent.skipped:
                raise Refusal(_UNWRITTEN, [error.problem(label)]) from None
            text = "it was skipped, and is left as it was. Mend it, or delete it and run bourse start for a fresh one."
            served.warnings.append(Problem(text, label))
            return fresh_workbook(self.sitting, press, id)
        served.issued = served.written = True
        return workbook


def _edit(book: Book, planner: Planner) -> bytes | None:
    try:
        return edit(book, planner)
    except BookError as error:
        raise Refusal(_UNWRITTEN, [error.problem(book.label)]) from None
