"""bourse run"""

from contextlib import suppress
from dataclasses import dataclass, field

import click

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Kind
from processor.campaign.settings import load_settings
from processor.campaign.store import Store
from processor.commands.check import check_and_tell, say_other_words, say_who_wrote
from processor.commands.screens import say_what_waits, show
from processor.intake.gm import GmSide
from processor.orderbook.copies import Answer
from processor.orderbook.history import has_written
from processor.outbox.delivery import Delivery
from processor.outbox.findings import Advice, line_remarks
from processor.problems import Refusal, counted, did_you_mean
from processor.turn.collect import Collection, collect, fetch_mail, must_be_open, prepare
from processor.turn.early_mail import hear_early_mail
from processor.turn.finish import finish, is_unfinished
from processor.turn.playable import changes_since, must_be_playable
from processor.turn.run import Resolution, note_preview


@dataclass
class Options:
    week: int | None = None
    dry_run: bool = False
    skip: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    accept_changes: bool = False
    fetch: bool = True
    answers: dict[str, Answer] = field(default_factory=dict)


def run(folder: Folder, options: Options) -> int:
    only_reads = options.dry_run and not load_settings(folder.root)[0].mail.blind  # a preview is then put on record
    with folder.locked(), folder.reading() if only_reads else folder.writing() as store:
        last = store.last_week()
        if options.week is not None and options.week > last + 1:
            raise Refusal(f"Week {options.week} is not open yet. The open week is {last + 1}.")
        if options.week is not None and options.week < store.first_week():
            raise Refusal(f"This campaign began with week {store.first_week()}.")
        gm = prepare(folder, store, may_write=not options.dry_run)
        named = options.week if options.week and options.week <= last else None  # a week that is played already
        unsent = any(each.key.kind in (Kind.REPORT, Kind.NEWSLETTER) for each in store.unsent())
        if options.dry_run and (named or is_unfinished(store, gm.week)):
            raise Refusal(f"Week {named or last} is already recorded, so there is nothing to preview yet.")
        if not options.dry_run and (named or unsent or is_unfinished(store, gm.week)):
            code = _finish_earlier_week(store, gm, named or last, plays_on=options.week == last + 1)
            if options.week != last + 1 or is_unfinished(store, gm.week):
                return code
            gm = prepare(folder, store)
        return _play(store, gm, options)


def _finish_earlier_week(store: Store, gm: GmSide, earlier: int, plays_on: bool) -> int:
    folder, week, delivery = gm.week.folder, gm.week, Delivery()
    finish(store, gm, delivery)
    state = "is recorded" if delivery.problems else "is recorded and delivered"
    console.heading(f"Week {earlier} {state}.")
    code = delivery.report(folder)
    if not plays_on and not code:
        _mention_late_edits(folder, store)
    elif not plays_on and not is_unfinished(store, week):
        console.say(f"To play on and leave this mail waiting: {folder.command('run')} --week {week.number}")
    return code


def _mention_late_edits(folder: Folder, store: Store) -> None:
    """Whatever is wrong with the open week is for its own run to say."""
    with suppress(Refusal), store.transaction(keep=False):
        console.warnings(collect(prepare(folder, store, may_write=False).sound(), store, {}).warnings)


def _after_the_mail(store: Store, gm: GmSide, fetch: bool) -> GmSide:
    """A reply of the GM's may mend a mistake."""
    before = gm.week.run_name
    if fetch:
        fetch_mail(store, gm)
    gm = hear_early_mail(store, gm)
    if gm.week.run_name != before:
        raise Refusal(
            f"A reply of yours has undone week {gm.week.number}. Next: {gm.week.folder.command('check')} --notify"
        )
    return gm


def _play(store: Store, gm: GmSide, options: Options) -> int:
    if not options.dry_run:
        gm = _after_the_mail(store, gm, options.fetch)
    week, folder = gm.sound().week, gm.week.folder
    must_be_open(week)
    skipped, delivery = {_faction_named(week, name) for name in options.skip}, Delivery()
    if store.highest_week() < week.number and not week.over and options.week is None and not options.dry_run:
        console.say(f"last_week has been raised, so week {week.number} is now opened.")
        return check_and_tell(store, gm, delivery, options.answers, notify=True)
    if not (week.is_due or week.over or week.deadline.is_run_asked or options.week or options.dry_run):
        now = f"{folder.command('run')} --week {week.number}"
        if week.deadline.paused:
            raise Refusal(f"The game is paused. To run week {week.number} all the same: {now}")
        if week.deadline.due:
            raise Refusal(f"Week {week.number}'s deadline is not until {week.deadline.shown}. To run it early: {now}")
    if options.dry_run:
        note_preview(store, week)
    with store.transaction(keep=not options.dry_run):
        collection = collect(gm, store, options.answers)
        console.heading(f"Week {week.number} of {week.masthead.name}")
        say_who_wrote(collection, skipped)
        console.warnings(collection.warnings)
        say_other_words(collection)
        say_what_waits(folder, collection.waiting(store), week.wording)
        _guard(collection, options, skipped)
        resolution = Resolution.of(store, collection, skipped)
        console.bullets("Lines skipped for mistakes; their players are told why", _mistakes(collection), "yellow")
        if options.dry_run:
            resolution.preview(store)
            if week.settings.mail.imap_host:
                console.say(f"\nA preview fetches no mail. To take that in first: {folder.command('check')}")
            console.say(f"\nNothing was changed or sent. The preview starts at {folder.preview / 'gm.html'}")
            return console.DONE
        resolution.commit(store)
    resolution.deliver(store, delivery)
    return _sum_up(folder, resolution, delivery)


def _faction_named(week: OpenWeek, name: str) -> str:
    slugs = {member.slug: member.id for member in week.roster.members.values()}
    if id := week.directory.factions.find(name) or slugs.get(name):
        return id
    raise Refusal(f'--skip: "{name}" is not a faction.{did_you_mean(name, week.names.values())}')


def _guard(collection: Collection, options: Options, skipped: set[str]) -> None:
    """Everything that must hold before a week is played."""
    week = collection.week
    must_be_playable(collection, skipped, options.drop)
    if week.undone and (changes := changes_since(week.undone, collection)):
        console.bullets(f"Changed since week {week.number} was first run", changes, "yellow")
        if not (options.accept_changes or week.deadline.accepts_changes or options.dry_run):
            raise Refusal("Players have seen this week's dice. To run it with these changes, add --accept-changes.")
    if options.week is None and not (options.dry_run or week.is_due or week.deadline.is_run_asked):
        _guard_against_accidents(collection)


def _guard_against_accidents(collection: Collection) -> None:
    week, number = collection.week, collection.week.number
    written = [
        has_written(collection.teams[id].books[number].log)
        for id in collection.judged
        if id not in week.roster.played_by
    ]
    if written and not any(written):
        advice = f"To run it anyway: {week.folder.command('run')} --week {number}"
        raise Refusal(f"Nobody has written anything new for week {number}, so it was not run. {advice}")
    if not all(written) and console.at_terminal():
        click.confirm(f"\nOnly {sum(written)} of {len(written)} factions have written. Run week {number}?", abort=True)


def _mistakes(collection: Collection) -> list[str]:
    remarks = ((id, line_remarks(judged, Advice())) for id, judged in collection.judged.items())
    return [f"{collection.week.names[id]}: {text}" for id, lines in remarks for mistake, text in lines if mistake]


def _sum_up(folder: Folder, resolution: Resolution, delivery: Delivery) -> int:
    record = resolution.record
    state = "re-run and recorded" if record.run > 1 else "recorded"
    ending = f": {delivery.headline}" if delivery.headline else "."
    console.heading(f"\nWeek {record.week} is {state}{ending}")
    console.say(f"Wrote the reports, and {counted(delivery.workbooks, 'workbook')}.")
    code = delivery.report(folder)
    if not code:
        show("next_steps", folder=folder, played=record, deadline=resolution.next_deadline.shown)
    return code
