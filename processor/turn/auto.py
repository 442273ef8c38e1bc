"""One unattended pass: fetch, run the week if it is due, and then answer, post and remind."""

from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import format_datetime
from typing import TYPE_CHECKING

from processor import clock, console
from processor.campaign.deadlines import SHORTEST_WEEK
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek, scene_note
from processor.campaign.store import Store
from processor.forms.grid.contents import digest
from processor.intake.gm import GmSide, settings_of
from processor.intake.lateness import last_moment
from processor.outbox.delivery import Delivery, set_aside
from processor.outbox.reminders import Remind, wants_orders
from processor.problems import Problem, Refusal
from processor.rules.names import GM
from processor.turn.check import check_week
from processor.turn.claims import claims_to_grant
from processor.turn.collect import Collection, collect, fetch_mail, prepare, unposted_briefs
from processor.turn.finish import finish
from processor.turn.guards import changes_since, must_be_playable

if TYPE_CHECKING:
    from processor.turn.run import Resolution


@dataclass
class Pass:
    delivery: Delivery = field(default_factory=Delivery)
    problems: list[Problem] = field(default_factory=list)  # which stop it from doing all that it should
    warnings: list[Problem] = field(default_factory=list)
    saw_everything: bool = False  # so whatever it did not find is no longer there


class _InGrace(Exception):
    """A faction that had sent nothing by the deadline is still being waited for."""


def make_pass(folder: Folder, store: Store, found: Pass) -> None:
    """What it finds is put in `found` as it goes, so that an error loses none of it."""
    is_unheard_of = _wait_for_the_mail(folder, store)
    set_aside(folder, store)
    folder.inbox.mkdir(exist_ok=True)
    if is_unheard_of or store.unfinished() == "run" or settings_of(folder).masthead.ends_with(store.last_week()):
        found.delivery.add(finish(folder, store))
    if is_unheard_of and found.delivery.mail_is_down:
        return  # any notice would be out of date by the time it went
    gm = prepare(folder, store, despite_rulings=True)
    found.problems += gm.mistakes
    if gm.week.over:
        found.saw_everything = True
        return
    fetched = _fetch(store, gm, found)
    if fetched and gm.week.is_due and not (gm.mistakes or store.unfinished()):
        with suppress(_InGrace):
            _run(store, gm, found)
        found.warnings += gm.warnings
        gm = prepare(folder, store, despite_rulings=True)
        found.problems += gm.mistakes
    if not gm.week.over:
        remind: Remind = "before the deadline" if fetched else "never"
        collection, _ = check_week(store, gm, found.delivery, {}, notify=True, remind=remind)
        found.warnings += gm.warnings + collection.intake.warnings + claims_to_grant(gm, collection.judged)
        found.problems += collection.intake.unknown
        for id in collection.judged:
            found.problems += [trouble.problem for trouble in collection.stoppers(id) if not trouble.delegate]
    found.saw_everything = fetched


def _wait_for_the_mail(folder: Folder, store: Store) -> bool:
    """Whether most of the mail that opens this week is still unsent.

    If so the week has not really opened, so this also keeps its deadline at least a day away.
    """
    mails = [each for each in store.mail(week=store.last_week()) if each.faction and "/notices/" not in each.path]
    waiting = sum(each.status == "waiting" for each in mails)
    is_unheard_of = 2 * waiting > len(mails) if mails else store.unfinished() == "run"
    if is_unheard_of:
        schedule, now = settings_of(folder).schedule, clock.now().timestamp()
        deadline = store.open_deadline(schedule, now)
        if schedule.deadline and deadline.has_passed(now + SHORTEST_WEEK):
            store.keep_deadline(store.last_week() + 1, deadline.started_again(schedule, now))
    return is_unheard_of


def _fetch(store: Store, gm: GmSide, found: Pass) -> bool:
    try:
        fetch_mail(store, gm)
    except Refusal as refusal:
        found.problems += refusal.problems
        return False
    return True


def _run(store: Store, gm: GmSide, found: Pass) -> None:
    week = gm.week
    try:
        _must_not_wait_for_the_gm(store, gm)
        if week.settings.schedule.approve:
            _mail_preview(store, gm, found.delivery)
            return
        with store.transaction():
            resolution = _resolved(store, gm)
            resolution.commit(store)
    except Refusal as refusal:
        found.problems += refusal.problems or [Problem(str(refusal))]
        return
    delivery = resolution.deliver(store)
    console.say(f"Week {week.number} is played" + (f": {delivery.headline}" if delivery.headline else "."))
    found.delivery.add(delivery)


def _resolved(store: Store, gm: GmSide) -> "Resolution":
    from processor.turn.run import Resolution  # most passes run no week, and it brings in all the reports

    collection, week = collect(gm, store, {}), gm.week
    if any(_is_waited_for(collection, id) for id in collection.judged):
        raise _InGrace
    must_be_playable(collection, ())
    if (undone := store.undone(week.number)) and changes_since(undone, collection):
        again = f"{week.folder.command('run')} --accept-changes"
        raise Refusal(f"Players have changed week {week.number} since they saw its dice. To allow that: {again}")
    return Resolution.of(store, collection, ())


def _is_waited_for(collection: Collection, id: str) -> bool:
    """Whether a faction is still in its grace, and has sent nothing or has a new line that would not run."""
    week, judged = collection.week, collection.judged[id]
    is_unsettled = any(line.verdict != "ready" and not line.carried for line in judged.lines)
    return week.now.timestamp() < last_moment(week, id) and (wants_orders(week, id, judged) or is_unsettled)


def _must_not_wait_for_the_gm(store: Store, gm: GmSide) -> None:
    week, deadline = gm.week, gm.week.deadline
    ways_on = f"Play it with {week.folder.command('run')}, or give it more time with {week.folder.command('deadline')}"
    if deadline.undone and deadline.has_passed(deadline.undone):
        raise Refusal(f"Week {week.number} was undone after its deadline, so it waits for you. {ways_on}")
    if titles := _late_scenes(store, week):
        text = (
            f"reached its players only after the deadline. Move it to a later week, or else the week waits. {ways_on}"
        )
        raise Refusal("", [gm.about_scene(title, "Scene", f"{title} {text}") for title in titles])


def _late_scenes(store: Store, week: OpenWeek) -> list[str]:
    """The titles of scenes not posted by the deadline. Each is noted, or the next pass would find it posted."""

    def mark(note: str) -> str:
        return f"late scene {digest([week.deadline.due, note])}"

    unposted = unposted_briefs(week, store.notes(week.number))
    store.note(week.number, GM, [mark(scene_note(brief)) for brief in unposted])
    notes, briefs = store.notes(week.number), (each for briefs in week.outlook.briefs.values() for each in briefs)
    return sorted({brief.terms.title for brief in briefs if (GM, mark(scene_note(brief))) in notes})


def _mail_preview(store: Store, gm: GmSide, delivery: Delivery) -> None:
    from processor.outbox.mails import Mails, News

    week, note = gm.week, f"previewed {gm.week.deadline.due}"
    if (GM, note) in store.notes(week.number):
        return
    with store.transaction(keep=False):
        view, newsletter = _resolved(store, gm).preview(store)
    mails = Mails(week, format_datetime(week.now))
    mails.to_gm(view, newsletter.paper, News.of(newsletter))
    with store.transaction():
        store.add_mail(mails.save())
        store.note(week.number, GM, [note])
    delivery.filed += [envelope for envelope in mails.envelopes if envelope.status == "filed"]
    console.say(f"Week {week.number} waits for you. Its preview starts at {week.folder.preview / 'gm.html'}")
