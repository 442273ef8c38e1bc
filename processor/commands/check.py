"""bourse check"""

from collections.abc import Collection as Among
from collections.abc import Mapping

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.intake.gm import GmSide
from processor.orderbook.copies import Answer
from processor.orderbook.history import has_written
from processor.outbox.delivery import Delivery, set_aside
from processor.outbox.notices import line_remarks
from processor.problems import counted, shorten
from processor.rules.names import tidy
from processor.turn.check import check_week
from processor.turn.collect import Collection, prepare
from processor.turn.finish import finish


def check(folder: Folder, notify: bool, fetch: bool, answers: Mapping[str, Answer]) -> int:
    with folder.locked(), folder.writing() as store:
        delivery = Delivery()
        set_aside(folder, store)
        if store.unfinished() == "run":
            console.say(f"Finishing the delivery of week {store.last_week()} first.")
            delivery = finish(folder, store)
            if store.chores():
                return delivery.report(folder)
        return check_and_tell(store, prepare(folder, store, fetch), delivery, answers, notify)


def check_and_tell(store: Store, gm: GmSide, delivery: Delivery, answers: Mapping[str, Answer], notify: bool) -> int:
    week = gm.week
    collection, advice = check_week(store, gm, delivery, answers, notify)
    new_scenes = len(collection.unposted())
    collection.note_what_was_told(store)
    console.heading(f"Week {week.number} of {week.masthead.name}")
    say_who_wrote(collection)
    remarks = [
        (bad, f"{week.names[id]}: {text}")
        for id, judged in collection.judged.items()
        for bad, text in line_remarks(judged, advice[id].doubts)
    ]
    mistakes = [text for bad, text in remarks if bad]
    stoppers = [
        each.problem for id in collection.judged for each in collection.stoppers(id)
    ] + collection.intake.unknown
    console.bullets("These would stop the run", stoppers, "red")
    console.bullets("Lines with mistakes; these would be skipped", mistakes, "red")
    console.warnings([*collection.warnings, *(text for bad, text in remarks if not bad)])
    say_other_words(collection)
    console.say()
    if posted := new_scenes - len(collection.unposted()):
        console.say(
            f"Posted {counted(posted, 'new scene')}." + ("" if notify else " Add --notify to mail the players.")
        )
    if delivery.workbooks:
        console.say(f"Brought {counted(delivery.workbooks, 'workbook')} up to date.")
    undelivered = delivery.report(week.folder)
    when = f" after {week.deadline.shown}" if week.deadline.due and not week.is_due else ""
    console.say(f"To play the week{when}: {week.folder.command('run')}")
    return console.REFUSED if stoppers or mistakes else undelivered


def say_other_words(collection: Collection) -> None:
    words = ((collection.week.names[id], text) for id in collection.judged for text in collection.words(id))
    console.bullets("Also in the mail", (f"{name}: {shorten(tidy(text), 300)}" for name, text in words))


def say_who_wrote(collection: Collection, skipped: Among[str] = ()) -> None:
    week = collection.week
    titles = ("Ready", "Passing", "Standing orders only", "Nothing yet", "Held up", "Skipped")
    groups: dict[str, list[str]] = {title: [] for title in titles}
    for id, judged in collection.judged.items():
        if collection.stoppers(id):
            title = "Skipped" if id in skipped else "Held up"
        elif [order.kind for order in judged.orders] == ["Pass"] and not judged.coins:
            title = "Passing"
        elif has_written(week.books[id][week.number].log):
            title = "Ready"
        else:
            title = "Standing orders only" if judged.lines else "Nothing yet"
        groups[title].append(week.names[id])
    for title, names in groups.items():
        if names:
            console.say(f"  {title} ({len(names)}): {console.some(names)}")
