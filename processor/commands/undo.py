"""bourse undo"""

import click

from processor import console
from processor.campaign.folder import Folder
from processor.intake.gm import settings_of
from processor.outbox.delivery import set_aside
from processor.problems import Refusal
from processor.turn.finish import finish
from processor.turn.undo import reopen, week_to_undo


def undo(folder: Folder, week: int | None) -> int:
    with folder.locked(), folder.writing() as store:
        settings_of(folder)  # so that a mistake in them stops it before anything has changed
        unfinished = week is None and store.unfinished() == "undo"
        if not (unfinished or (week is not None and week > store.last_week() and store.undone(week))):
            set_aside(folder, store)
            record = week_to_undo(store, week)
            if week is None:
                _confirm(record.week)
            reopen(store, record)
        delivery = finish(folder, store)
        console.heading(f"Week {store.last_week() + 1} is open again.")
        console.say("Its order books are as the players left them, and what was typed for the week after is kept.")
        code = delivery.report(folder)
        console.bullets("Next", [f"Mend what was wrong, and play it again with the same dice: {folder.command('run')}"])
        return code


def _confirm(week: int) -> None:
    try:
        click.confirm(f"Reopen week {week}? Mail that has gone out cannot be called back.", abort=True)
    except click.Abort:
        raise Refusal(f"Nothing was changed. To undo without being asked, add: --week {week}") from None
