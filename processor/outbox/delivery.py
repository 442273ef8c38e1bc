"""Doing the jobs that a command has for the factions and the GM, and then sending what is waiting."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import format_datetime

from msgspec.structs import replace

from processor import clock, console, files
from processor.campaign.folder import Folder, week_name
from processor.campaign.open_week import OpenWeek, gm_home, scene_note
from processor.campaign.records import Envelope
from processor.campaign.settings import Settings
from processor.campaign.store import Store
from processor.channels.settings import Mail
from processor.forms.grid.contents import Contents
from processor.forms.homes import GOOGLE
from processor.outbox.agenda import agendas
from processor.outbox.jobs import Job, Outcome, Worker, noting_faults
from processor.outbox.notices import bids_note
from processor.outbox.outbox import clear_old_mail, needs_welcome
from processor.outbox.reminders import note_wanted
from processor.outbox.workbooks.faction_workbook import to_issue
from processor.problems import Problem, counted
from processor.reports.views import WeekViews
from processor.rules.names import GM
from processor.workers import on_cores_or_threads


@dataclass
class Delivery:
    problems: list[Problem] = field(default_factory=list)  # why something is still not delivered
    warnings: list[Problem] = field(default_factory=list)
    workbooks: int = 0
    sent: int = 0
    posted: int = 0
    mail_is_down: bool = False
    filed: list[Envelope] = field(default_factory=list)
    headline: str = ""

    def add(self, other: "Delivery") -> None:
        self.problems += other.problems
        self.warnings += other.warnings
        self.workbooks += other.workbooks
        self.sent += other.sent
        self.posted += other.posted
        self.filed += other.filed
        self.mail_is_down |= other.mail_is_down

    def say_what_went(self, folder: Folder) -> None:
        if self.sent:
            console.say(f"Sent {counted(self.sent, 'mail')}.")
        if self.posted:
            console.say(f"Made {counted(self.posted, 'post')} on Discord.")
        for place in dict.fromkeys(envelope.path.rpartition("/")[0] for envelope in self.filed):
            count = sum(envelope.path.startswith(f"{place}/") for envelope in self.filed)
            console.say(f"{counted(count, 'mail is', 'mails are')} ready to send by hand in {folder.root / place}.")

    def report(self, folder: Folder) -> int:
        """Tell the GM, and give the exit code."""
        self.say_what_went(folder)
        console.warnings(self.warnings)
        console.bullets(
            "Not yet delivered. Mend this, and repeat the command", dict.fromkeys(map(str, self.problems)), "red"
        )
        return console.UNDELIVERED if self.problems else console.DONE


def deliver(
    store: Store, week: OpenWeek, views: WeekViews | None, jobs: list[Job], delivery: Delivery, run: bool = False
) -> None:
    """Record what each workbook is to hold, do the jobs, and then note what was done."""
    welcomed = {envelope.path for envelope in store.mail(week=0)}
    with store.transaction():
        for job in (job for job in jobs if job.id != GM):
            job.home_token = store.issue(to_issue(week, job.id, None))
            job.tokens = {each.id: store.issue(to_issue(week, job.id, each.id)) for each in week.present(job.id)}
            if run or job.notice or needs_welcome(week, job.id, welcomed):
                job.agendas = agendas(store, week, job.id, job.advice.doubts)
    date = week.last.recorded if run and week.last else format_datetime(week.now)
    worker = Worker(week, views, date, welcomed)
    if run and views:
        from processor.outbox.chronicle import newsletter_of
        from processor.outbox.mails import News

        worker.newsletter = newsletter_of(store, views, week.wording)
        worker.news, delivery.headline = News.of(worker.newsletter), worker.newsletter.paper.headline
    homes = week.roster.homes | {GM: gm_home(week.settings)}
    outcomes = on_cores_or_threads("Writing", worker, jobs, lambda job: homes[job.id].startswith(GOOGLE))
    gm_outcome = next((each for each in outcomes if each.id == GM), None)
    if gm_outcome and store.unfinished():  # only a run or an undo changes the site
        from processor.outbox.chronicle import publish

        with noting_faults(gm_outcome):
            publish(week.folder, store, week.wording, worker.newsletter)
    by_id = {job.id: job for job in jobs}
    with store.transaction():
        for outcome in outcomes:
            _note(store, week, by_id[outcome.id], outcome, run)
            delivery.problems += outcome.problems
            delivery.warnings += outcome.warnings
            if outcome.up_to_date and outcome.written:
                delivery.workbooks += 1
            delivery.filed += [envelope for envelope in outcome.envelopes if envelope.status == "filed"]
        if run or store.unfinished() != "run":
            store.did(outcome.id for outcome in outcomes if not outcome.problems)


def _note(store: Store, week: OpenWeek, job: Job, outcome: Outcome, run: bool) -> None:
    store.add_mail(outcome.envelopes)
    if outcome.up_to_date:
        store.keep_home(job.id, week.roster.homes[job.id], only=run)
        scenes = [scene_note(brief) for brief in week.briefs(job.id)]
        mailed = any(envelope.week < week.number for envelope in outcome.envelopes) and (run or not week.last)
        store.forget_old_scenes(week.number, job.id, scenes)
        told = [f"told {scene}" for scene in scenes] if mailed else []
        store.note(week.number, job.id, scenes + told)
    if run and outcome.mailed and (bids := week.rivals_bids(job.id)):
        store.note(week.number, job.id, [bids_note(bids)])
    if job.notice and outcome.mailed:
        store.note(week.number, job.id, job.notice.notes)


def do_chores(folder: Folder, store: Store, settings: Settings, as_read: Mapping[str, Contents | None]) -> Delivery:
    """Write what a run or an undo has left to write. `as_read` has the workbooks that this command has read."""
    delivery, chores = Delivery(), sorted(store.chores())
    last = store.record(store.last_week()) if chores else None
    if store.unfinished() == "undo" and (undone := store.undone(store.last_week() + 1)):
        set_aside(folder, store)
        moved = {id: homes[-1] for id, homes in store.homes().items()}
        roster = replace(undone.roster, homes=undone.roster.homes | moved)
        week = OpenWeek.load(folder, store, settings, clock.now(), last, undone, roster, undone.inputs.scenes)
        _note_wanted(store, week)
        deliver(store, week, week.last_views(store), [Job(id) for id in chores], delivery)
    elif last:
        week = OpenWeek.load(folder, store, settings, clock.now(), last, last, last.roster, last.next_scenes)
        if views := week.last_views(store):
            week.outlook = views.outlook  # the same state, so its quotes need not be worked out twice
        jobs = [
            Job(id, taken_in=last.submissions[id].home if id != GM else "", as_read=as_read.get(id)) for id in chores
        ]
        _note_wanted(store, week)
        deliver(store, week, views, jobs, delivery, run=True)
        if settings.mail.smtp_host:
            clear_old_mail(folder, store)
    return delivery


def _note_wanted(store: Store, week: OpenWeek) -> None:
    playing = [charter.id for charter in week.roster.active if week.number in week.books[charter.id]]
    note_wanted(store, week, {} if week.over else {id: week.judge(id, {}) for id in playing})


def set_aside(folder: Folder, store: Store) -> None:
    """Move an undone week's files into the archive, so that the re-run starts from none."""
    if store.unfinished() != "undo" or not (undone := store.undone(store.last_week() + 1)):
        return
    week, aside = undone.week, folder.undone(undone.week, undone.run)
    moves = {f"workbooks/{path.name}": path for path in folder.archive(week).glob("*.xlsx")}
    moves["reports"] = folder.reports(week)
    moves["outbox"] = folder.outbox / week_name(week)
    moves["notices"] = folder.outbox / "notices" / week_name(week + 1)
    moves["discord"] = folder.outbox / "discord" / week_name(week)
    for name, path in moves.items():
        if path.exists() and not (aside / name).exists():
            files.move(path, aside / name)


def send_waiting(folder: Folder, store: Store, settings: Settings, delivery: Delivery) -> None:
    """The delegates in the database must be those on the People tab, since a faction's mail goes to nobody else."""
    waiting = store.mail(status="waiting")
    present = {(each.faction, each.email.casefold()) for each in store.delegates() if not each.left} if waiting else ()
    to_leavers = [each for each in waiting if each.faction and (each.faction, each.address.casefold()) not in present]
    for envelope in to_leavers:
        (folder.root / envelope.path).unlink(missing_ok=True)
        store.mark(envelope, "withdrawn")
        waiting.remove(envelope)
    send_mail(folder, store, settings.mail, [each for each in waiting if not each.is_post], delivery)
    if posts := [each for each in waiting if each.is_post]:
        from processor.outbox.discord import post

        sent = post(folder, store, settings, posts)
        delivery.posted += sent.count
        delivery.problems += sent.problems
        delivery.warnings += sent.warnings


def send_mail(folder: Folder, store: Store, mail: Mail, envelopes: list[Envelope], delivery: Delivery) -> None:
    if envelopes and not mail.smtp_host:
        for envelope in envelopes:
            store.mark(envelope, "filed")
        delivery.filed += envelopes
    elif envelopes:
        from processor.outbox.sending import send

        sent = send(folder, store, mail, envelopes)
        delivery.sent += sent.count
        delivery.problems += sent.problems
        delivery.warnings += sent.warnings
        delivery.mail_is_down = sent.is_down
