"""bourse check"""

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.problems import counted
from processor.turn.collect import Collection, collect, read_frame
from processor.turn.delivery import Delivery, finish, send_waiting, set_aside
from processor.turn.notices import line_remarks
from processor.turn.review import post_reviews, review_week


def check(folder: Folder, notify: bool, fetch: bool) -> int:
    with folder.locked(), folder.store() as store:
        frame, delivery = read_frame(folder, store), Delivery()
        set_aside(folder, store)
        if store.unfinished() == "run":
            console.say(f"Finishing the delivery of week {store.last_week()} first.")
            delivery = finish(folder, store, frame.sitting.settings)
            if store.chores():
                return delivery.report(folder)
            frame = read_frame(folder, store)
        return check_week(store, collect(frame, store, fetch=fetch), notify, delivery)


def check_week(store: Store, collection: Collection, notify: bool, delivery: Delivery) -> int:
    sitting, reviews = collection.sitting, review_week(collection)
    new_scenes = collection.unposted(store)
    post_reviews(store, collection, reviews, notify, delivery)
    send_waiting(sitting.folder, store, sitting.settings, delivery)
    console.heading(f"Week {sitting.week} of {sitting.masthead.name}")
    say_who_wrote(collection)
    remarks = [
        (bad, f"{sitting.names[id]}: {text}") for id, review in reviews.items() for bad, text in line_remarks(review)
    ]
    mistakes = [text for bad, text in remarks if bad]
    console.bullets("Workbooks that cannot be read; these would stop the run", collection.faults, "red")
    console.bullets("Lines with mistakes; these would be skipped", mistakes, "red")
    console.warnings([*collection.warnings, *(text for bad, text in remarks if not bad)])
    console.say()
    if posted := len(new_scenes) - len(collection.unposted(store)):
        console.say(
            f"Posted {counted(posted, 'new scene')}." + ("" if notify else " Add --notify to mail the players.")
        )
    if delivery.workbooks:
        console.say(f"Brought {counted(delivery.workbooks, 'workbook')} up to date.")
    undelivered = delivery.report(sitting.folder)
    console.say(f"To play the week: {sitting.folder.command('run')}")
    return console.REFUSED if collection.faults or mistakes else undelivered


def say_who_wrote(collection: Collection) -> None:
    groups: dict[str, list[str]] = {
        title: [] for title in ("Ready", "Passing", "Standing orders only", "Nothing yet", "Skipped")
    }
    for id, reading in collection.readings.items():
        sent = reading.submission
        passing = [order.kind for order in reading.orders] == ["Pass"] and not sent.coins
        written = "Ready" if sent.fresh else "Standing orders only" if sent.lines else "Nothing yet"
        groups["Skipped" if sent.skipped else "Passing" if passing else written].append(collection.sitting.names[id])
    for title, names in groups.items():
        if names:
            console.say(f"  {title} ({len(names)}): {console.some(names)}")
