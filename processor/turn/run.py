"""Resolving the collected week, and recording it."""

import dataclasses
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
from processor.campaign.records import Setup
from processor.campaign.store import WEEKS_KEPT, Store
from processor.campaign.team import Team, Teams
from processor.channels.xlsx.book import as_file
from processor.forms.gm_edits import RowEdit
from processor.forms.grid.contents import Contents
from processor.intake.gm import edit_gms_rows
from processor.intake.opening import open_book, record_offers
from processor.intake.taken import archive, clear_away
from processor.orderbook.changes import Remark, Update
from processor.orderbook.history import has_written
from processor.orderbook.questions import lapsed_questions
from processor.outbox.agenda import Buttons
from processor.outbox.chronicle import newsletter_of
from processor.outbox.delivery import Delivery
from processor.outbox.rehearsal import rehearse
from processor.outbox.wanted import Spoken
from processor.problems import Problem, Refusal
from processor.reports.documents import FactionReport, Newsletter, Printer, save_gm_report
from processor.reports.record import Record, Submission
from processor.reports.rulings import Waiting
from processor.reports.shapes import GMView
from processor.reports.views import CHARTED_WEEKS, WeekViews, summarise
from processor.rules.dice import Dice
from processor.rules.events import Fact
from processor.rules.merchants.deck import deal
from processor.rules.offers import Offer
from processor.rules.week import resolve
from processor.turn.absences import with_absences
from processor.turn.at_once import for_the_run, note_run
from processor.turn.collect import Collection, play_if_wanted
from processor.turn.finish import deliver
from processor.turn.open_bidding import carry_bids, hires_put_off, mark_put_off
from processor.turn.proposals import drafts_of
from processor.turn.rulings import after_the_run


@dataclass
class Resolution:
    collection: Collection
    record: Record
    facts: list[Fact]
    next_deadline: Deadline
    spoken: Spoken  # the entries for now that go out with it
    drafts: list[RowEdit]

    @classmethod
    def of(cls, store: Store, collection: Collection, skipped: Among[str]) -> "Resolution":
        week, decided, inputs = collection.week, collection.gm.decided, collection.inputs()
        spoken, bids = for_the_run(week, collection.teams, collection.spoken), collection.bids
        entries, held_back = [*inputs.entries, *spoken.values()], hires_put_off(week, bids, inputs.orders)
        inputs = replace(inputs, entries=entries, orders=[order for order in inputs.orders if order not in held_back])
        state, facts = resolve(week.rules, week.state, inputs, week.secret)
        next_dice = Dice(week.secret, week.number + 1)
        dealt = [] if inputs.is_finale else deal(decided.deck, inputs.cast, decided.next_scenes, state, next_dice)
        put_off = mark_put_off(week, bids, collection.judged, held_back, facts)
        next_deadline = deadline_for(week.now.timestamp(), week.settings.schedule, _run_early_before(week))
        moved = store.deadline(week.number + 1)
        if moved and moved.is_by_hand and not moved.has_passed(week.now.timestamp()):
            next_deadline = Deadline(next_deadline.opened, moved.due, moved.shown)  # from before an undo
        next_deadline = next_deadline.paused_at(week.deadline.paused)
        waiting = collection.waiting(store)
        for_the_gm = [each.event for each in facts if not (each.public or each.factions)]
        drafts = drafts_of(collection.gm, for_the_gm)
        lapsed = [week.wording.problem("lapsed", each.text) for each in waiting.rulings if each.kind == "asked"]
        is_moving_in = week.number == week.first_week > 1
        record = Record(
            week=week.number,
            run=week.undone.run + 1 if week.undone else 1,
            recorded=format_datetime(week.now),
            masthead=replace(week.masthead, deadline=next_deadline.shown or week.settings.deadline),
            rules=week.rules,
            roster=week.roster,
            inputs=inputs,
            next_scenes=decided.next_scenes + dealt,
            submissions={id: _close(store, collection, id, id in skipped, put_off[id]) for id in collection.judged},
            warnings=decided.warnings + collection.about_what_came + collection.intake.stale + lapsed,
            state=state,
            had_deadline=week.deadline.due is not None or week.deadline.is_run_asked or week.unattended,
            rulings=after_the_run(store, collection.gm, waiting, state, for_the_gm, drafts),
            opening_prices=summarise(week.rules, week.opening_state).prices if is_moving_in else {},
            previewed=week.deadline.previewed,
            undone_because=week.deadline.undone_because if week.undone else "",
        )
        return cls(collection, record, facts, next_deadline, spoken, drafts)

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
        save_gm_report(view, newsletter.paper, printer, folder, Buttons())
        for id in self.record.submissions:
            report = FactionReport(views.faction(id), printer)
            files.save_unsynced(report.files(folder, self.record.roster.members[id].slug))
        return view, newsletter

    def commit(self, store: Store) -> None:
        """Inside the transaction that collected the week."""
        record, week, teams = self.record, self.collection.week, self.collection.teams
        store.add_week(record, self.facts, summarise(record.rules, record.state), self.collection.gm.decided.marks)
        for id, team in teams.items():
            opened_before_an_undo = week.number + 1 in team.books and week.number in team.books
            if opened_before_an_undo or (id in record.submissions and not record.finale):
                open_book(store, week, team, week.number + 1, record.submissions.get(id, Submission()).put_off)
        store.keep_deadline(week.number + 1, self.next_deadline)
        store.keep_setup(Setup.after(record, week.settings))
        store.keep_waiting(Waiting(record.rulings))
        if self.drafts:
            edit_gms_rows(store, week, self.drafts)
        if record.roster.played_by:
            play_if_wanted(store, self._next_week(store), teams)
        carry_bids(store, week, teams, self.collection.bids)
        note_run(store, week.number, self.spoken)
        self._show_unanswered_offers(store)
        store.call_for_backup()
        if any(week.folder.templates.glob("*")):
            rehearse(store, self._next_week(store), self._next_teams(store), self.views(store))
        self._archive_homes()
        archive(store, week, self.collection.intake, is_a_run=True)

    def _next_week(self, store: Store) -> OpenWeek:
        week = self.collection.week
        opened = OpenWeek.load(week.folder, store, Setup.after(self.record, week.settings), week.now)
        return dataclasses.replace(
            opened, unattended=week.unattended, in_drive=week.in_drive, drive_problem=week.drive_problem
        )

    def _next_teams(self, store: Store) -> Teams:
        """As the store would now load them."""
        first, teams = self.record.week + 1 - WEEKS_KEPT, {}
        for id, team in self.collection.teams.items():
            teams[id] = Team(id, team.delegates, {week: book for week, book in team.books.items() if week >= first})
        store.load_told(teams)
        return teams

    def deliver(self, store: Store, delivery: Delivery) -> None:
        """Once it is committed, so nothing that goes wrong here is a reason to refuse."""
        folder, homes = self.collection.week.folder, self.collection.homes()
        for home in homes.values():
            home.taken_in = ""  # the record now says which were taken in whole
        try:
            clear_away(folder, store)
            deliver(store, self._next_week(store), self._next_teams(store), homes, delivery, is_a_run=True)
            folder.back_up(store)
        except Refusal as refusal:
            delivery.problems += refusal.problems
        except (OSError, sqlite3.Error) as error:
            delivery.problems.append(Problem(f"Bourse could not save its work: {error}"))

    def _show_unanswered_offers(self, store: Store) -> None:
        """The reports tell of them, so they can be accepted in the week that now opens."""
        week, offers = self.collection.week, defaultdict[str, list[Offer]](list)
        for fact in self.facts:
            if isinstance(fact.event, Offer):
                offers[fact.factions[0]].append(fact.event)
        for team in (team for team in self.collection.teams.values() if week.number + 1 in team.books):
            record_offers(store, week, team, week.number + 1, offers[team.id])

    def _archive_homes(self) -> None:
        """Nothing may be removed from a workbook until it is here."""
        week = self.collection.week
        homes = {week.roster.members[id].slug: home.contents for id, home in self.collection.intake.homes.items()}
        homes["gm"] = self.collection.gm.contents or Contents()
        folder = week.folder.archive(week.number)
        files.save_all({folder / f"{slug}.xlsx": as_file(contents) for slug, contents in homes.items() if contents})


def _run_early_before(week: OpenWeek) -> float:
    """The week's own deadline, if that is yet to come. The next week is then no shorter for the early run."""
    return week.deadline.due if week.deadline.due and not week.is_due else 0


def _close(store: Store, collection: Collection, id: str, skipped: bool, put_off: list[int]) -> Submission:
    """Set a faction's cutoff. Whatever is added to its week after this is a late edit."""
    week, judged, intake = collection.week, collection.judged[id], collection.intake
    book, home = collection.teams[id].books[week.number], intake.homes.get(id)
    unread = [Remark(collection.as_told(trouble)) for trouble in intake.troubles[id]]
    if week.masthead.ends_with(week.number):  # no later week will ask about mail that came too late
        unread += [Remark(each.text) for each in intake.late[id]]
    names = {each.id: each.name for each in collection.teams[id].present}
    unread += lapsed_questions(book.log, week.number, names)
    if unread:
        store.add_update(week.number, id, book, Update("bourse", week.now.timestamp(), list(unread)))
    book.cutoff = len(book.log)
    store.keep_book(week.number, id, book)
    submission = Submission(
        lines=judged.lines,
        coins=judged.coins,
        fresh=has_written(book.log),
        skipped=skipped and bool(collection.stoppers(id)),
        remarks=list(dict.fromkeys(collection.remarks(id))),
        words=collection.words(id),
        late_edits=collection.late_edits(id),
        reported={
            number: len(each.log) for number, each in collection.teams[id].books.items() if each.cutoff is not None
        },
        put_off=put_off,
        home=home.fingerprint if home and not intake.home_unreadable(id) else "",
    )
    return with_absences(submission, week, collection.teams[id], judged)


def note_preview(store: Store, week: OpenWeek) -> None:
    """Players are told if a GM who plays could have seen the results first."""
    if week.settings.mail.blind:
        store.keep_deadline(week.number, replace(week.deadline, previewed=True))
