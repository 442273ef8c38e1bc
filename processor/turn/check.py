"""Going over the open week without playing it: feedback, the post between factions, and notices."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from processor.campaign.open_week import scene_note
from processor.campaign.store import Store
from processor.intake.gm import GmSide
from processor.intake.intake import archive, clear_away
from processor.orderbook.copies import Answer
from processor.outbox.delivery import Delivery, deliver, send_waiting
from processor.outbox.jobs import Job
from processor.outbox.notices import Findings, notice_for
from processor.outbox.outbox import needs_welcome
from processor.outbox.reminders import Remind, note_wanted
from processor.outbox.workbooks.faction_workbook import Advice, FactionWorkbook, HeldWorkbook, to_issue
from processor.outbox.workbooks.gm_workbook import gm_outdated
from processor.rules.names import GM
from processor.turn.advice import advise
from processor.turn.at_once import mark_spoken
from processor.turn.collect import Collection, collect
from processor.turn.quiet_homes import QuietHomes


def check_week(
    store: Store,
    gm: GmSide,
    delivery: Delivery,
    answers: Mapping[str, Answer],
    notify: bool,
    reissue: bool = False,
    then: Callable[[], None] | None = None,
    remind: Remind = "daily",
) -> tuple[Collection, dict[str, Advice]]:
    """`then` may add to the order books, once all that has arrived is in them."""
    quiet = QuietHomes(gm)
    with store.transaction():
        collection = collect(gm, store, answers, reissue, quiet)
        if then:
            then()
        advice = advise(store, collection)
        archive(store, gm.week, collection.intake)
    clear_away(gm.week.folder, store)
    up_to_date = {id for id in collection.judged if _is_up_to_date(store, collection, quiet, id, advice[id])}
    quiet.note(collection.intake, advice, up_to_date)
    if jobs := _jobs(store, collection, advice, up_to_date, notify, remind):
        deliver(store, gm.week, gm.week.last_views(store), jobs, delivery)
    week = gm.week
    if notify and not gm.mistakes:
        mark_spoken(store, week, gm.decided.at_once, delivery)
    note_wanted(store, week, collection.judged)
    send_waiting(week.folder, store, week.settings, delivery)
    # If Bourse sends the mail, a bid in a workbook is not notice enough.
    if week.bids and (not week.settings.mail.smtp_host or (notify and not delivery.mail_is_down)):
        store.keep_bids(week.number, week.bids)
    return collection, advice


def _jobs(
    store: Store,
    collection: Collection,
    advice: Mapping[str, Advice],
    up_to_date: set[str],
    notify: bool,
    remind: Remind,
) -> list[Job]:
    """Only workbooks that would change are written."""
    week, intake, chores, homes = collection.week, collection.intake, store.chores(), store.homes()
    welcomed = {envelope.path for envelope in store.mail(week=0)}
    left_to_the_run = chores if store.unfinished() == "run" else set()
    is_gm_outdated = GM in chores or gm_outdated(collection.gm.contents, week)
    jobs = [Job(GM)] if is_gm_outdated and GM not in left_to_the_run else []
    told = defaultdict[str, set[str]](set)
    for id, note in collection.told:
        told[id].add(note)
    for id, judged in collection.judged.items():
        leave_home = intake.home_unreadable(id) or id in left_to_the_run
        job = Job(id, advice[id], leave_home=leave_home, taken_in=intake.home_fingerprint(id))
        if notify:
            news = Findings(judged, advice[id], collection.notes_for(id), intake.troubles[id], collection.unspoken)
            job.notice = notice_for(store, week, id, news, told[id], remind)
        new = week.roster.homes[id] not in homes.get(id, ()) or needs_welcome(week, id, welcomed)
        unposted = any((id, scene_note(brief)) not in collection.told for brief in week.briefs(id))
        if job.notice or (not job.leave_home and (new or unposted or id in chores or id not in up_to_date)):
            jobs.append(job)
    for job in jobs:
        job.as_read = collection.as_read.get(job.id)
    return jobs


def _is_up_to_date(store: Store, collection: Collection, quiet: QuietHomes, id: str, advice: Advice) -> bool:
    """Whether a faction's home workbook already shows all that it should, and so need not be written."""
    week, home = collection.week, collection.intake.homes.get(id)
    if id in collection.intake.unchanged:
        return quiet.is_up_to_date(id, advice)
    issued = store.issued(home.stamp.token) if home and not collection.intake.home_unreadable(id) else None
    if not (home and home.contents and issued == to_issue(week, id, None)):
        return False
    held = HeldWorkbook(home.contents, issued, taken_in=True)
    return not FactionWorkbook(week, None, id, held, home.stamp.token, advice).outdated()
