"""Resolving the collected week, and recording it."""

import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Collection as Among
from dataclasses import dataclass
from email.utils import format_datetime

from msgspec.structs import replace

from processor import files
from processor.campaign.deadlines import Deadline, deadline_for
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.channels.xlsx.book import as_file
from processor.intake.intake import archive, clear_away
from processor.intake.opening import open_book, record_offers
from processor.orderbook.changes import Remark, Update
from processor.orderbook.history import has_written
from processor.outbox.agenda import agendas
from processor.outbox.chronicle import newsletter_of
from processor.outbox.delivery import Delivery, do_chores, send_waiting
from processor.outbox.mails import FactionMails, Mails, News
from processor.outbox.workbooks.faction_workbook import Advice, FactionWorkbook, HeldWorkbook
from processor.problems import Problem, Refusal
from processor.reports import site
from processor.reports.documents import FactionReport, Newsletter, Printer, save_gm_report
from processor.reports.record import Record, Submission
from processor.reports.shapes import GMView
from processor.reports.views import CHARTED_WEEKS, WeekViews, summarise
from processor.rules.events import Fact
from processor.rules.names import GM
from processor.rules.offers import Offer
from processor.rules.week import resolve
from processor.turn.at_once import for_the_run, note_run
from processor.turn.collect import Collection
from processor.turn.open_bidding import carry_bids, hires_put_off, mark_put_off


@dataclass
class Resolution:
    collection: Collection
    record: Record
    facts: list[Fact]
    next_deadline: Deadline

    @classmethod
    def of(cls, store: Store, collection: Collection, skipped: Among[str]) -> "Resolution":
        week, decided, inputs = collection.week, collection.gm.decided, collection.inputs()
        entries = [*inputs.entries, *for_the_run(store, week.number, decided.at_once).values()]
        waiting = hires_put_off(week, inputs.orders)
        inputs = replace(inputs, entries=entries, orders=[order for order in inputs.orders if order not in waiting])
        state, facts = resolve(week.rules, week.state, inputs, week.secret)
        put_off = mark_put_off(week, collection.judged, waiting, facts)
        next_deadline = deadline_for(week.now.timestamp(), week.settings.schedule)
        moved = store.deadline(week.number + 1)
        if moved and moved.is_by_hand and not moved.has_passed(week.now.timestamp()):
            next_deadline = Deadline(next_deadline.opened, moved.due, moved.shown)  # from before an undo
        undone = store.undone(week.number)
        record = Record(
            week=week.number,
            run=undone.run + 1 if undone else 1,
            recorded=format_datetime(week.now),
            masthead=replace(week.masthead, deadline=next_deadline.shown or week.settings.deadline),
            rules=week.rules,
            roster=week.roster,
            inputs=inputs,
            next_scenes=decided.next_scenes,
            submissions={id: _close(store, collection, id, id in skipped, put_off[id]) for id in collection.judged},
            warnings=decided.warnings + collection.intake.warnings + collection.intake.stale,
            state=state,
            had_deadline=week.deadline.due is not None,
        )
        return cls(collection, record, facts, next_deadline)

    def views(self, store: Store, preview: bool = False) -> WeekViews:
        record, week = self.record, self.collection.week
        history = store.history(record.week - CHARTED_WEEKS + 1, record.week - 1)
        history.append(summarise(record.rules, record.state))
        return WeekViews(record, self.facts, history, week.secret, week.wording, preview)

    def preview(self, store: Store) -> tuple[GMView, Newsletter]:
        folder = self.collection.week.folder.preview
        shutil.rmtree(folder, ignore_errors=True)
        views, printer = self.views(store, preview=True), Printer(self.collection.week.wording)
        view, newsletter = views.gm(), newsletter_of(store, views, printer.wording)
        newsletter.save(folder)
        save_gm_report(view, newsletter.paper, printer, folder)
        for id in self.record.submissions:
            FactionReport(views.faction(id), printer).save(folder, self.record.roster.members[id].slug)
        return view, newsletter

    def commit(self, store: Store) -> None:
        """Inside the transaction that collected the week."""
        record, week, intake = self.record, self.collection.week, self.collection.intake
        store.add_week(record, self.facts, summarise(record.rules, record.state), self.collection.gm.decided.marks)
        for id, books in week.books.items():
            opened_before_an_undo = week.number + 1 in books and week.number in books
            if opened_before_an_undo or (id in record.submissions and not record.finale):
                open_book(store, week, id, week.number + 1, record.submissions.get(id, Submission()).put_off)
        store.keep_deadline(week.number + 1, self.next_deadline)
        carry_bids(store, week)
        note_run(store, week.number, self.collection.gm.decided.at_once)
        self._show_unanswered_offers(store)
        store.set_chores("run", [GM, *record.submissions])
        store.call_for_backup()
        if any(week.folder.templates.glob("*")):
            self._rehearse(store)
        self._archive_homes()
        unread = [each.arrival for troubles in intake.troubles.values() for each in troubles if not each.question]
        archive(store, week, intake, also=[*unread, *intake.ignored])

    def deliver(self, store: Store) -> Delivery:
        """Once it is committed, so nothing that goes wrong here is a reason to refuse."""
        week = self.collection.week
        try:
            clear_away(week.folder, store)
            delivery = do_chores(week.folder, store, week.settings, self.collection.as_read)
            send_waiting(week.folder, store, week.settings, delivery)
            week.folder.back_up(store)
        except Refusal as refusal:
            return Delivery(problems=refusal.problems)
        except (OSError, sqlite3.Error) as error:
            return Delivery(problems=[Problem(f"Bourse could not save its work: {error}")])
        return delivery

    def _show_unanswered_offers(self, store: Store) -> None:
        """The reports tell of them, so they can be accepted in the week that now opens."""
        week, offers = self.collection.week, defaultdict[str, list[Offer]](list)
        for fact in self.facts:
            if isinstance(fact.event, Offer):
                offers[fact.factions[0]].append(fact.event)
        for id in (id for id, books in week.books.items() if week.number + 1 in books):
            record_offers(store, week, id, week.number + 1, offers[id])

    def _archive_homes(self) -> None:
        """Nothing may be removed from a workbook until it is here."""
        week = self.collection.week
        folder = week.folder.archive(week.number)
        files.save(folder / "gm.xlsx", as_file(self.collection.gm.contents))
        for id, home in self.collection.intake.homes.items():
            if home.contents:
                files.save(folder / f"{week.roster.members[id].slug}.xlsx", as_file(home.contents))

    def _rehearse(self, store: Store) -> None:
        """Render all that delivery will, and keep none of it, so that a broken template stops the run in time."""
        record, before = self.record, self.collection.week
        week = OpenWeek.load(
            before.folder, store, before.settings, before.now, record, record, record.roster, record.next_scenes
        )
        views, printer = self.views(store), Printer(week.wording)
        newsletter = newsletter_of(store, views, week.wording)
        site.paper_pages(newsletter)
        site.standing_pages(
            printer,
            newsletter.paper,
            [site.issue_of(newsletter.paper)],
            {record.week: site.mentions_in(newsletter.paper)},
        )
        news = News.of(newsletter)
        save_gm_report(views.gm(), newsletter.paper, printer, None)
        Mails(week, record.recorded).to_gm(views.gm(), newsletter.paper, news)
        for id in record.submissions:
            FactionWorkbook(week, views, id, HeldWorkbook(), "", Advice()).plan()
            mails = FactionMails(week, record.recorded, id, {}, agendas(store, week, id, {}))
            mails.weekly(news, FactionReport(views.faction(id), printer))
            mails.welcome(set())


def _close(store: Store, collection: Collection, id: str, skipped: bool, put_off: list[int]) -> Submission:
    """Set a faction's cutoff. Whatever is added to its week after this is a late edit."""
    week, judged, intake = collection.week, collection.judged[id], collection.intake
    book, home = week.books[id][week.number], intake.homes.get(id)
    if unread := [Remark(trouble.as_told()) for trouble in intake.troubles[id]]:
        store.add_update(week.number, id, book, Update("bourse", week.now.timestamp(), list(unread)))
    book.cutoff = len(book.log)
    store.keep_book(week.number, id, book)
    return Submission(
        lines=judged.lines,
        coins=judged.coins,
        fresh=has_written(book.log),
        skipped=skipped and bool(collection.stoppers(id)),
        remarks=list(dict.fromkeys(collection.remarks(id))),
        words=collection.words(id),
        late_edits=collection.late_edits(id),
        reported={number: len(each.log) for number, each in week.books[id].items() if each.cutoff is not None},
        put_off=put_off,
        home=home.fingerprint if home and not intake.home_unreadable(id) else "",
    )
