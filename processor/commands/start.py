"""bourse start"""

import secrets
from datetime import date

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.problems import Refusal, counted
from processor.turn.collect import collect, read_frame
from processor.turn.delivery import finish, send_waiting
from processor.turn.review import post_reviews, review_week


def start(folder: Folder) -> int:
    """On a campaign that has started, it issues again whatever workbook or tab has gone missing."""
    with folder.locked():
        if not folder.database.exists():
            with folder.any_store() as nothing:
                read_frame(folder, nothing)  # so that a mistake leaves no database behind
        with folder.store(create=True) as store:
            if not store.format:
                with store.transaction():
                    store.create(secrets.token_bytes(32), date.today().isoformat())
            return _issue(folder, store)


def _issue(folder: Folder, store: Store) -> int:
    frame, first = read_frame(folder, store), not store.homes()
    sitting = frame.sitting
    delivery = finish(folder, store, sitting.settings)
    if store.chores():
        return delivery.report(folder)
    folder.inbox.mkdir(exist_ok=True)
    collection = collect(frame, store, reissue=True)
    post_reviews(store, collection, review_week(collection), notify=False, delivery=delivery)
    delivery.problems += collection.faults
    send_waiting(folder, store, sitting.settings, delivery)
    if not (first or delivery.filed or delivery.workbooks or delivery.sent or delivery.problems):
        raise Refusal(f"This campaign has already started, and week {sitting.week} is open. No workbook is missing.")
    console.heading(f"Week {sitting.week} of {sitting.masthead.name} is open.")
    console.say(f"Issued {counted(delivery.workbooks, 'workbook')}.")
    code = delivery.report(folder)
    console.bullets("Next", folder.next_steps())
    return code
