"""Draining the outbox: writing what is wanted and has not gone out, and recording that it has."""

import shutil
from collections.abc import Mapping
from contextlib import closing

from processor import files
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Key, Kind
from processor.campaign.scenes import ids_that_count
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.forms.homes import GOOGLE
from processor.orderbook.changes import Request
from processor.outbox.agenda import agendas, gms_agenda
from processor.outbox.delivery import Delivery
from processor.outbox.findings import Findings
from processor.outbox.format_2 import adopt_old_notes
from processor.outbox.index import write_index
from processor.outbox.jobs import Home, Job, JobOutcome, Worker, noting_faults
from processor.outbox.notices import brings_a_workbook, can_wait
from processor.outbox.paths import clear_old_mail
from processor.outbox.receipts import past_of
from processor.outbox.sending import withdraw
from processor.outbox.wanted import Wanted, by_faction, files_of_the_last_command
from processor.outbox.workbooks.faction_workbook import to_issue
from processor.reports.documents import Newsletter
from processor.reports.views import CHARTED_WEEKS, WeekViews
from processor.workers import on_cores_or_threads

_NOT_NOTICES = (Kind.WELCOME, Kind.REPORT, Kind.NEWSLETTER, Kind.WORKBOOK)
_LAPSING = (Kind.REMINDER, Kind.GRACE, Kind.WAITING, Kind.MOVED, Kind.VOTE)  # these are no use once the moment is past


def unwritten(store: Store, week: OpenWeek) -> list[Key]:
    """The files that the last run or undo has yet to write."""
    return store.without_envelopes(files_of_the_last_command(week))


def drain(
    store: Store,
    week: OpenWeek,
    teams: Teams,
    wanted: Wanted,
    findings: Mapping[str, Findings],
    homes: Mapping[str, Home],
    delivery: Delivery,
    notify: bool,
) -> None:
    """`homes` has what is known of the workbooks, the GM's under a blank. Without `notify`, notices are left."""
    adopt_old_notes(store, week, teams, wanted)
    _withdraw_lapsed(store, week, wanted, notify)
    due = by_faction({key: wanted[key] for key in store.without_envelopes(wanted)})
    jobs = [Job(id, homes.get(id, Home()), due[id], findings.get(id)) for id in sorted({*due, *homes})]
    _follow_sharing(store, week, teams, jobs, delivery)
    written_to = store.homes()
    for job in jobs:
        job.home.was_written = week.homes[job.id] in written_to.get(job.id, ())
        urgent = (key for key in job.due if key.reader and key.kind not in _NOT_NOTICES)
        job.notify = {key.reader for key in urgent if notify and not (job.id and can_wait(week, teams[job.id], key))}
        if job.id:
            notices = ((key, content) for key, content in job.due.items() if key.reader in job.notify)
            job.attach = {key.reader for key, content in notices if brings_a_workbook(teams[job.id], key, content)}
    if jobs := [job for job in jobs if job.has_work]:
        _do(store, week, teams, jobs, delivery)
    write_index(store, week)
    if week.settings.google.folder and _has_anyone_moved(written_to, store.homes()):
        _follow_sharing(store, week, teams, [], delivery)  # so that their old Sheet is closed


def _has_anyone_moved(before: Mapping[str, list[str]], now: Mapping[str, list[str]]) -> bool:
    return any(id in before and homes[-1] != before[id][-1] for id, homes in now.items())


def _follow_sharing(store: Store, week: OpenWeek, teams: Teams, jobs: list[Job], delivery: Delivery) -> None:
    if week.settings.google.folder:
        from processor.outbox.sharing import follow_sharing

        delivery.warnings += follow_sharing(store, week, teams, {job.id: job for job in jobs})


def _withdraw_lapsed(store: Store, week: OpenWeek, wanted: Wanted, notify: bool) -> None:
    """An unsent notice with nothing left to say. Only a command that notifies knows all that the open week wants."""

    def has_lapsed(key: Key) -> bool:
        return key.kind is Kind.NOTICE or (
            key.kind in _LAPSING and key not in wanted and (notify or key.week < week.number)
        )

    unsent = store.unsent()
    still_wanted = {each.path for each in unsent if not has_lapsed(each.key)}
    withdraw(week.folder, store, [each for each in unsent if each.path not in still_wanted])


def _headlines(store: Store, newsletter: Newsletter | None) -> list[tuple[int, str]]:
    """The latest weeks' headlines. `newsletter` has that of the week being delivered, which is not stored yet."""
    from processor.outbox.chronicle import stored_issues

    headlines = {each.week: each.headline for each in stored_issues(store, store.played_weeks()[-CHARTED_WEEKS:])}
    if newsletter:
        headlines[store.last_week()] = newsletter.paper.headline
    return list(headlines.items())


def last_views(store: Store, week: OpenWeek) -> WeekViews | None:
    if not (last := week.last):
        return None
    history = store.history(last.week - CHARTED_WEEKS + 1, last.week)
    views = WeekViews(last, store.facts(last.week), history, week.secret, week.wording)
    as_recorded = (last.rules, last.roster, last.next_scenes, last.finale)
    if (week.rules, week.roster, week.setup.scenes, week.over) == as_recorded:
        views.outlook = week.outlook  # so that its quotes are not worked out twice
    return views


def _worker_for(store: Store, week: OpenWeek, teams: Teams, jobs: list[Job]) -> Worker:
    """Inside a transaction, since it keeps what each workbook and mail is to show. A worker has no database."""
    worker = Worker(week, teams, last_views(store, week))
    for job in jobs:
        if job.id:
            team = teams[job.id]
            job.home_token = store.token_for(to_issue(week, team, None))
            job.tokens = {each.id: store.token_for(to_issue(week, team, each.id)) for each in team.present}
            job.agendas = agendas(store, week, team, job.found) if job.has_mail else {}
            replies = (update for key, update in job.due.items() if key.kind is Kind.RECEIPT)
            if any(Request("history") in update.changes for update in replies):
                job.past = past_of(store, week, job.id)
        else:
            job.buttons = gms_agenda(store, week.settings, week.number)
    is_a_run = any(key.kind in (Kind.REPORT, Kind.NEWSLETTER) for job in jobs for key in job.due)
    if is_a_run and worker.views and not week.deadline.undone:
        from processor.outbox.chronicle import newsletter_of
        from processor.outbox.mails import News

        worker.newsletter = newsletter_of(store, worker.views, week.wording)
        worker.news = News.of(worker.newsletter)
    for job in (each for each in jobs if week.last and each.id and any(key.kind is Kind.WELCOME for key in each.due)):
        job.story = _headlines(store, worker.newsletter)
    return worker


def _do(store: Store, week: OpenWeek, teams: Teams, jobs: list[Job], delivery: Delivery) -> None:
    with store.transaction():
        worker = _worker_for(store, week, teams, jobs)
    outcomes = []
    with closing(
        on_cores_or_threads("Writing", worker, jobs, lambda job: week.homes[job.id].startswith(GOOGLE))
    ) as done:
        for outcome in done:
            with noting_faults(outcome):
                envelopes, outcome.envelopes = outcome.envelopes, []  # none counts unless its file is on the disk
                files.sync(outcome.unsynced)
                outcome.envelopes = envelopes
            outcomes.append(outcome)
            if outcome.to_publish:  # the GM's comes first, so this is done while the factions' are
                _publish(store, week, worker, outcome)
    files.sync_folders_of(path for outcome in outcomes for path in outcome.unsynced)
    if worker.newsletter:
        delivery.headline = worker.newsletter.paper.headline
    with store.transaction():
        for outcome in outcomes:
            _record(store, week, teams, outcome, delivery)


def _publish(store: Store, week: OpenWeek, worker: Worker, outcome: JobOutcome) -> None:
    from processor.outbox.chronicle import publish

    with noting_faults(outcome):
        publish(store, week, worker.newsletter)
        write_index(store, week)
        clear_old_mail(week.folder, store)
        shutil.rmtree(week.folder.preview, ignore_errors=True)
        outcome.envelopes += outcome.to_publish


def _record(store: Store, week: OpenWeek, teams: Teams, outcome: JobOutcome, delivery: Delivery) -> None:
    id, envelopes = outcome.id, outcome.envelopes
    if outcome.has_the_edits:
        store.note_edits_written(week.gm_log)
    if outcome.up_to_date:
        home, last = week.roster.homes[id], week.last
        is_a_run = any(each.key.kind is Kind.WORKBOOK and each.key.week < week.number for each in envelopes)
        store.keep_home(id, home, only=bool(is_a_run and last and last.roster.homes[id] == home))
        # If a scene goes back to terms that it once had, it is posted again.
        current = {each for brief in week.briefs(id) for each in ids_that_count(brief)}
        scenes = (each for key, each in teams[id].told.items() if (key.kind, key.week) == (Kind.SCENE, week.number))
        store.forget(each for each in scenes if each.key.subject not in current)
    store.add_envelopes(envelopes)
    delivery.problems += outcome.problems
    delivery.warnings += outcome.warnings
    delivery.workbooks += outcome.up_to_date and outcome.written
    delivery.note_filed(envelopes)
