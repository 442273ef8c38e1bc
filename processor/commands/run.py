"""bourse run"""

import shutil
import sqlite3
from dataclasses import dataclass

import click

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.commands.check import check_week, say_who_wrote
from processor.problems import Problem, Refusal, counted
from processor.turn.collect import GM_MISTAKES, Collection, collect, read_frame, settings_of
from processor.turn.delivery import Delivery, finish, set_aside
from processor.turn.notices import line_remarks
from processor.turn.open_tabs import Review
from processor.turn.record import Resolution, changes_since


@dataclass
class Options:
    week: int | None = None
    dry_run: bool = False
    skip: tuple[str, ...] = ()
    accept_changes: bool = False
    fetch: bool = True


def run(folder: Folder, options: Options) -> int:
    with folder.locked(), folder.store() as store:
        last = store.last_week()
        if options.week is not None and options.week > last + 1:
            raise Refusal(f"Week {options.week} is not open yet. The open week is {last + 1}.")
        code = _finish_earlier_week(folder, store, options)
        return _play(folder, store, options) if code is None else code


def _finish_earlier_week(folder: Folder, store: Store, options: Options) -> int | None:
    """An exit code, if this run is to go no further."""
    last = store.last_week()
    named = options.week is not None and options.week <= last
    unwritten = store.unfinished() == "run"
    unsent = bool(last) and any(envelope.path.startswith("outbox/week-") for envelope in store.mail(status="waiting"))
    if options.dry_run:
        if named or unwritten:
            raise Refusal(
                f"Week {options.week if named else last} is already recorded, so there is nothing to preview yet."
            )
        return None
    set_aside(folder, store)
    if not (named or unwritten or unsent):
        return None
    delivery = finish(folder, store, settings_of(folder))
    state = "is recorded" if delivery.problems else "is recorded and delivered"
    console.heading(f"Week {options.week if named else last} {state}.")
    code = delivery.report(folder)
    if options.week == last + 1 and not store.chores():
        return None
    if unsent and code and not store.chores():
        console.say(f"To play on and leave this mail waiting: {folder.command('run')} --week {last + 1}")
    if not code:
        _mention_late_edits(folder, store)
    return code


def _mention_late_edits(folder: Folder, store: Store) -> None:
    try:
        console.warnings(collect(read_frame(folder, store, may_write=False), store).warnings)
    except Refusal:
        return  # whatever is wrong with the open week is for its own run to say


def _play(folder: Folder, store: Store, options: Options) -> int:
    frame = read_frame(folder, store, may_write=not options.dry_run)
    collection = collect(frame, store, options.skip, fetch=options.fetch and not options.dry_run)
    sitting = collection.sitting
    if store.highest_week() < sitting.week and options.week is None and not options.dry_run:
        console.say(f"last_week has been raised, so week {sitting.week} is now opened.")
        return check_week(store, collection, notify=True, delivery=Delivery())
    console.heading(f"Week {sitting.week} of {sitting.masthead.name}")
    say_who_wrote(collection)
    console.warnings(collection.warnings)
    _guard(store, collection, options)
    resolution = Resolution.of(collection, store.undone(sitting.week))
    console.bullets("Lines skipped for mistakes; their players are told why", _mistakes(collection), "yellow")
    if options.dry_run:
        shutil.rmtree(folder.preview, ignore_errors=True)
        resolution.preview(store, folder.preview)
        console.say(f"\nNothing was changed or sent. The preview starts at {folder.preview / 'gm.html'}")
        return console.DONE
    if any(folder.templates.glob("*")):
        resolution.rehearse(store)
    resolution.commit(store)
    try:
        delivery = finish(folder, store, sitting.settings)
    except (OSError, sqlite3.Error, Refusal) as error:
        delivery = Delivery(problems=getattr(error, "problems", [Problem(f"Bourse could not save its work: {error}")]))
    return _sum_up(folder, resolution, delivery)


def _guard(store: Store, collection: Collection, options: Options) -> None:
    """Everything that must hold before a week is played."""
    sitting, week = collection.sitting, collection.sitting.week
    if problems := collection.faults + collection.unposted(store):
        stuck = [
            f'--skip "{sitting.names[id]}"'
            for id, faults in collection.found.faults.items()
            if id and faults and id not in collection.readings
        ]
        raise Refusal(
            GM_MISTAKES + (f" To go on without their orders, add: {' '.join(stuck)}" if stuck else ""), problems
        )
    undone = store.undone(week)
    if undone and (changes := changes_since(undone, collection)):
        console.bullets(f"Changed since week {week} was first run", changes, "yellow")
        if not (options.accept_changes or options.dry_run):
            raise Refusal("Players have seen this week's dice. To run it with these changes, add --accept-changes.")
    if options.week is not None or options.dry_run:
        return
    written = [reading.submission.fresh for reading in collection.readings.values()]
    if not any(written):
        again = f"{sitting.folder.command('run')} --week {week}"
        raise Refusal(f"Nobody has written anything new for week {week}, so it was not run. To run it anyway: {again}")
    if not all(written) and console.at_terminal():
        click.confirm(f"\nOnly {sum(written)} of {len(written)} factions have written. Run week {week}?", abort=True)


def _mistakes(collection: Collection) -> list[str]:
    remarks = ((id, line_remarks(Review(reading.submission))) for id, reading in collection.readings.items())
    return [f"{collection.sitting.names[id]}: {text}" for id, lines in remarks for mistake, text in lines if mistake]


def _sum_up(folder: Folder, resolution: Resolution, delivery: Delivery) -> int:
    record = resolution.record
    console.heading(
        f"\nWeek {record.week} is {'re-run and ' * (record.run > 1)}recorded"
        + (f": {delivery.headline}" if delivery.headline else ".")
    )
    console.say(f"Wrote the reports, and {counted(delivery.workbooks, 'workbook')}.")
    code = delivery.report(folder)
    steps = [
        f"Read {folder.reports(record.week) / 'gm.html'}, which starts with what needs your ruling.",
        f"The newsletter is {folder.reports(record.week) / 'newsletter.html'}.",
        *(
            ["That was the finale. To play on, raise last_week in campaign.toml."]
            if record.finale
            else folder.next_steps()
        ),
    ]
    console.bullets("Next", () if code else steps)
    return code
