"""bourse check"""

from collections.abc import Collection as Among
from collections.abc import Mapping

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.commands.screens import say_what_waits, say_who_has_joined
from processor.intake.gm import GmSide
from processor.intake.reading import PLAYED_HERE
from processor.orderbook.copies import Answer
from processor.orderbook.history import has_written
from processor.outbox.delivery import Delivery
from processor.outbox.findings import Occasion, line_remarks
from processor.problems import counted, shorten
from processor.rules.names import tidy
from processor.turn.check import check_week
from processor.turn.collect import Collection, fetch_mail
from processor.turn.early_mail import hear_early_mail
from processor.turn.finish import after_finishing, is_unfinished
from processor.turn.no_open_week import check_with_no_week
from processor.turn.playable import dropped_tracks


def check(folder: Folder, notify: bool, fetch: bool, answers: Mapping[str, Answer], play_here: bool = False) -> int:
    with folder.locked(), folder.writing() as store:
        delivery = Delivery()
        if play_here:
            store.remember(PLAYED_HERE, str(store.last_week() + 1))
        gm = after_finishing(folder, store, delivery)
        if is_unfinished(store, gm.week):
            return delivery.report(folder)
        if fetch:
            fetch_mail(store, gm)
        gm = hear_early_mail(store, gm)
        if not notify:  # a mistake of the GM's stops no answers, but there are none to give
            gm.sound()
        if gm.week.is_signing_up:
            check_with_no_week(store, gm, delivery)
            say_who_has_joined(gm.week)
            console.bullets("Problems", gm.mistakes, "red")
            console.warnings(gm.warnings)
            say_what_waits(folder, store.waiting(), gm.week.wording)
            return delivery.report(folder)
        return check_and_tell(store, gm, delivery, answers, notify)


def check_and_tell(store: Store, gm: GmSide, delivery: Delivery, answers: Mapping[str, Answer], notify: bool) -> int:
    week = gm.week
    collection, advice = check_week(store, gm, delivery, answers, Occasion("daily") if notify else None)
    new_scenes = len(collection.unposted())
    if new_scenes or collection.set_aside:  # which they may just have been told of
        store.load_told(collection.teams)
    console.heading(f"Week {week.number} of {week.masthead.name}")
    say_who_wrote(collection)
    remarks = [
        (bad, f"{week.names[id]}: {text}")
        for id, judged in collection.judged.items()
        for bad, text in line_remarks(judged, advice[id])
    ]
    mistakes = [text for bad, text in remarks if bad]
    stoppers = [each for id in collection.judged for each in collection.stoppers(id)]
    stoppers += gm.mistakes + collection.intake.unknown + dropped_tracks(gm)
    console.bullets("These would stop the run", stoppers, "red")
    console.bullets("Lines with mistakes; these would be skipped", mistakes, "red")
    console.warnings([*collection.warnings, *(text for bad, text in remarks if not bad)])
    say_other_words(collection)
    say_what_waits(week.folder, store.waiting(), week.wording)
    console.say()
    if posted := new_scenes - len(collection.unposted()):
        hint = "" if notify else " Add --notify to mail the players."
        console.say(f"Posted {counted(posted, 'new scene')}.{hint}")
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
    titles = ("Ready", "Passing", "Played by Bourse", "Standing orders only", "Nothing yet", "Held up", "Skipped")
    groups: dict[str, list[str]] = {title: [] for title in titles}
    for id, judged in collection.judged.items():
        if collection.stoppers(id):
            title = "Skipped" if id in skipped else "Held up"
        elif any(line.is_played for line in judged.lines):
            title = "Played by Bourse"
        elif [order.kind for order in judged.orders] == ["Pass"] and not judged.coins:
            title = "Passing"
        elif has_written(collection.teams[id].books[week.number].log):
            title = "Ready"
        else:
            title = "Standing orders only" if judged.lines else "Nothing yet"
        groups[title].append(week.names[id])
    for title, names in groups.items():
        if names:
            console.say(f"  {title} ({len(names)}): {console.some(names)}")
