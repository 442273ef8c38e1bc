"""One unattended pass: fetch, run the week if it is due, and then answer, post and remind."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from processor import console
from processor.campaign.deadlines import SHORTEST_WEEK
from processor.campaign.folder import Folder
from processor.campaign.gm_log import gm_readers
from processor.campaign.needs import last_moment, needs_of_faction
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Key, Kind
from processor.campaign.scenes import not_posted
from processor.campaign.schedule import HOUR
from processor.campaign.store import Store
from processor.forms.grid.contents import digest
from processor.intake.gm import GmSide
from processor.outbox.agenda import gms_agenda
from processor.outbox.delivery import Delivery
from processor.outbox.drain import unwritten
from processor.outbox.findings import Occasion
from processor.problems import OUTAGE, BrokenTemplate, Problem, Refusal, Stop
from processor.rules.names import GM
from processor.turn.check import check_week
from processor.turn.collect import Collection, collect, fetch_mail, prepare
from processor.turn.early_mail import hear_early_mail
from processor.turn.finish import finish
from processor.turn.no_open_week import check_with_no_week, may_open
from processor.turn.playable import changes_since, dropped_tracks, must_be_playable
from processor.turn.readiness import is_everyone_ready

if TYPE_CHECKING:
    from processor.turn.run import Resolution


R = TypeVar("R")

TO_CONFIRM = 3 * HOUR  # how long a week that is due waits, if the GM has only just been asked something


class _NotYet(Exception):
    """A faction still has time, and is using it."""


@dataclass
class Pass:
    """What it finds is kept as it goes, so that an error loses none of it."""

    folder: Folder
    store: Store
    delivery: Delivery = field(default_factory=Delivery)
    problems: list[Problem] = field(default_factory=list)  # which stop it from doing all that it should
    warnings: list[Problem] = field(default_factory=list)
    saw_everything: bool = False  # so whatever it did not find is no longer there

    def make(self) -> None:
        self.folder.inbox.mkdir(exist_ok=True)
        gm = self._gm_side()
        fetched = self._fetch(gm)  # before anything is sent, since the mailbox may show that this is an old copy
        gm = self._despite_a_broken_template(gm, partial(hear_early_mail, self.store))
        self.problems += gm.mistakes
        if gm.week.is_signing_up:
            self._answer(gm, fetched)
            if not (fetched and may_open(gm)):
                self.saw_everything = fetched
                return
            self.store.keep_signing_up(False)
            console.say(f"Everyone has answered, so week {gm.week.number} opens.")
            gm = self._afresh(gm)
        is_unheard_of = _wait_for_the_mail(self.store, gm)
        if is_unheard_of or gm.week.over or unwritten(self.store, gm.week):
            finish(self.store, gm, self.delivery)
            if is_unheard_of and self.delivery.mail_is_down:
                self.warnings += gm.warnings
                return  # any notice would be out of date by the time it went
            gm = self._afresh(gm)
        if (gm.week.is_due or gm.week.deadline.is_run_asked) and fetched:
            gm = self._after_a_run(gm)
        if self._answer(gm, fetched) and fetched:
            gm = self._after_a_run(gm)
            self._answer(gm, fetched)
        self.saw_everything = fetched

    def _gm_side(self) -> GmSide:
        gm = prepare(self.folder, self.store)
        gm.change_week(unattended=True)
        return gm

    def _despite_a_broken_template(self, gm: GmSide, step: Callable[[GmSide], R]) -> R:
        try:
            return step(gm)
        except BrokenTemplate as broken:
            self.problems += broken.problems
            gm.use_built_in_templates()
            return step(gm)

    def _afresh(self, gm: GmSide) -> GmSide:
        self.warnings += gm.warnings
        gm = self._gm_side()
        self.problems += gm.mistakes
        return gm

    def _after_a_run(self, gm: GmSide) -> GmSide:
        if gm.mistakes or unwritten(self.store, gm.week):
            return gm
        self._run(gm)
        return self._afresh(gm)

    def _fetch(self, gm: GmSide) -> bool:
        try:
            fetch_mail(self.store, gm)
        except Stop:
            raise
        except Refusal as refusal:
            self.problems += refusal.problems
            return False
        return True

    def _is_held_up(self, gm: GmSide) -> bool:
        """Whether the players are to be told that the week waits. If so, it will wait for their votes too."""
        week, deadline = gm.week, gm.week.deadline
        if not week.is_due or deadline.has_passed(deadline.undone or 0):  # they were told of the undo
            return False
        causes = self.problems + (self.delivery.problems if unwritten(self.store, week) else [])
        has_lasted = deadline.has_passed(week.now.timestamp() - HOUR)
        if not any(has_lasted or each.kind != OUTAGE for each in causes):
            return False
        gm.change_week(deadline=replace(deadline, waited=True))
        return True

    def _answer(self, gm: GmSide, fetched: bool) -> bool:
        """Returns whether everyone is ready for the week to be run."""
        if gm.week.over or gm.week.is_signing_up:
            self._despite_a_broken_template(gm, partial(check_with_no_week, self.store, delivery=self.delivery))
            self.warnings += gm.warnings
            return False
        occasion = Occasion("before the deadline" if fetched else "never", self._is_held_up(gm))
        check = partial(check_week, self.store, delivery=self.delivery, answers={}, notify=occasion)
        collection, _ = self._despite_a_broken_template(gm, check)
        self.warnings += gm.warnings + collection.about_what_came + collection.absences
        self.problems += collection.intake.unknown + dropped_tracks(gm)
        for trouble in (each for troubles in collection.intake.troubles.values() for each in troubles):
            (self.warnings if trouble.is_the_players else self.problems).append(trouble.problem)
        return not gm.week.is_due and is_everyone_ready(collection, self.store.waiting())

    def _run(self, gm: GmSide) -> None:
        store, week = self.store, gm.week
        try:
            if week.settings.schedule.approve and not week.deadline.is_run_asked:
                self._mail_preview(gm)
                return
            with store.transaction():
                resolution = _resolved(store, gm)
                resolution.commit(store)
        except _NotYet:
            return
        except Stop:
            raise
        except Refusal as refusal:
            self.problems += refusal.problems or [Problem(str(refusal))]
            return
        resolution.deliver(store, self.delivery)
        ending = f": {self.delivery.headline}" if self.delivery.headline else "."
        console.say(f"Week {week.number} is played{ending}")

    def _mail_preview(self, gm: GmSide) -> None:
        from processor.outbox.gm_mails import GmMails
        from processor.outbox.mails import News
        from processor.turn.run import note_preview

        store, week = self.store, gm.week
        readers = gm_readers(week.settings.mail) or [GM]
        occasion = str(week.deadline.due) if week.is_due else f"ready {week.since_name}"
        keys = [Key(Kind.PREVIEW, week.number, "", reader, occasion) for reader in readers]
        if not (keys := store.without_envelopes(keys)):
            return
        with store.transaction(keep=False):
            view, newsletter = _resolved(store, gm).preview(store)
        with store.transaction():
            note_preview(store, week)
            mails, agenda = GmMails(week), gms_agenda(store, week.settings, week.number)
            news = News.of(newsletter)
            for key in keys:
                mails.report(key, view, news, agenda)
            store.add_envelopes(mails.save())
        self.delivery.note_filed(mails.envelopes)
        console.say(f"Week {week.number} waits for you. Its preview starts at {week.folder.preview / 'gm.html'}")


def _wait_for_the_mail(store: Store, gm: GmSide) -> bool:
    """Whether most of the mail that opens this week is still unsent.

    If so the week has not really opened, so this also keeps its deadline at least a day away.
    """
    week, now = gm.week, gm.week.now.timestamp()
    last = week.last.week if week.last else 0
    before = (each for each in store.envelopes(last, last) if each.key.faction and each.path)
    mails = [each for each in before if each.key.kind in (Kind.REPORT, Kind.WELCOME)]
    unrendered = any(key.kind is Kind.REPORT for key in unwritten(store, week)) if not mails else False
    is_unheard_of = unrendered or 2 * sum(each.status == "waiting" for each in mails) > len(mails)
    if is_unheard_of and week.settings.schedule.deadline and week.deadline.has_passed(now + SHORTEST_WEEK):
        gm.change_week(deadline=week.deadline.started_again(week.settings.schedule, now))
        store.keep_deadline(week.number, gm.week.deadline)
    return is_unheard_of


def _resolved(store: Store, gm: GmSide) -> "Resolution":
    from processor.turn.run import Resolution  # most passes run no week, and it brings in all the reports

    collection, week = collect(gm, store, {}), gm.week
    if not week.deadline.is_run_asked:
        _must_not_wait_for_the_gm(collection)
        if _has_just_asked_the_gm(week):
            raise _NotYet
        if week.is_due and any(_is_waited_for(collection, id) for id in collection.judged):
            raise _NotYet
    must_be_playable(collection, ())
    if week.undone and not week.deadline.accepts_changes and (changes := changes_since(week.undone, collection)):
        shown, run = [] if week.settings.mail.blind else changes, week.folder.command("run")
        raise Refusal(
            "", [week.wording.problem("changed_since_the_undo", week.number, shown, run, about=digest(changes))]
        )
    return Resolution.of(store, collection, skipped=[id for id in collection.judged if collection.intake.troubles[id]])


def _has_just_asked_the_gm(week: OpenWeek) -> bool:
    """Whether the GM has lately been asked to confirm a reply that was only heard after the deadline."""
    asked = [each for each in week.gm_log.to_confirm(week.since_name) if not each.sender]
    lately = (each for each in week.gm_log.updates if each.taken > week.now.timestamp() - TO_CONFIRM)
    return any(week.deadline.has_passed(each.taken) and any(it in asked for it in each.asks) for each in lately)


def _is_waited_for(collection: Collection, id: str) -> bool:
    """Whether a faction still has time, and has sent nothing or has a new line that would not run."""
    week, team, judged = collection.week, collection.teams[id], collection.judged[id]
    is_unsettled = any(line.verdict != "ready" and not line.carried for line in judged.lines)
    has_time = week.now.timestamp() < last_moment(week, team)
    return has_time and (is_unsettled or needs_of_faction(week, team, judged).orders)


def _must_not_wait_for_the_gm(collection: Collection) -> None:
    week, deadline, gm = collection.week, collection.week.deadline, collection.gm
    ways_on = week.folder.command("run"), week.folder.command("deadline")
    if deadline.undone and deadline.has_passed(deadline.undone):
        raise Refusal("", [week.wording.problem("undone_after_the_deadline", week.number, *ways_on)])
    if titles := not_posted(week, collection.teams, by=deadline.due or inf):
        late = ((title, week.wording.problem("late_scene", title, *ways_on)) for title in titles)
        raise Refusal("", [gm.about_scene(title, "Scene", problem) for title, problem in late])
