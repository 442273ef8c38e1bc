"""bourse undo"""

import click

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.problems import Refusal
from processor.turn.collect import settings_of
from processor.turn.delivery import finish, set_aside
from processor.turn.publish import THE_GM

MOST_WEEKS = 3


def undo(folder: Folder, week: int | None) -> int:
    with folder.locked(), folder.store() as store:
        settings, last = settings_of(folder), store.last_week()
        unfinished = week is None and store.unfinished() == "undo"
        if not (unfinished or (week is not None and week > last and store.undone(week))):
            set_aside(folder, store)
            _reopen(store, last, week)
        delivery = finish(folder, store, settings)
        console.heading(f"Week {store.last_week() + 1} is open again.")
        console.say("Its tabs are as the players left them, and what was typed for the week after is kept.")
        code = delivery.report(folder)
        console.bullets("Next", [f"Mend what was wrong, and play it again with the same dice: {folder.command('run')}"])
        return code


def _reopen(store: Store, last: int, week: int | None) -> None:
    if not (record := store.record(last)):
        raise Refusal("No week has been run, so there is nothing to undo.")
    if week not in (None, last):
        raise Refusal(f"Weeks are undone one at a time, from the last that was run, which is week {last}.")
    if last <= store.furthest_week() - MOST_WEEKS:
        raise Refusal(f"Week {last} cannot be undone: the limit is {MOST_WEEKS} weeks back. An entry can put it right.")
    try:
        if week is None:
            click.confirm(f"Reopen week {last}? Mail that has gone out cannot be called back.", abort=True)
    except click.Abort:
        raise Refusal(f"Nothing was changed. To undo without being asked, add: --week {last}") from None
    with store.transaction():
        store.undo(record)
        store.set_chores("undo", [THE_GM, *record.submissions])
