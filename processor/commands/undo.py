"""bourse undo"""

import click

from processor import console
from processor.campaign.folder import Folder
from processor.intake.gm import settings_of
from processor.outbox.delivery import Delivery
from processor.outbox.drain import unwritten
from processor.problems import Refusal
from processor.rules.names import prose
from processor.turn.collect import prepare
from processor.turn.finish import finish
from processor.turn.undo import reopen, week_to_undo


def undo(folder: Folder, week: int | None, reason: str) -> int:
    with folder.locked(), folder.writing() as store:
        settings_of(folder)  # so that a mistake in them stops it before anything has changed
        gm, delivery = prepare(folder, store), Delivery()
        unfinished = week is None and gm.week.deadline.undone and unwritten(store, gm.week)
        if not (unfinished or (week is not None and week > store.last_week() and store.undone(week))):
            record = week_to_undo(store, week)
            if week is None:
                _confirm(record.week)
            reopen(store, record, prose(reason))
            gm = prepare(folder, store)
        finish(store, gm, delivery)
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
