"""bourse deadline"""

from processor import console
from processor.campaign.folder import Folder
from processor.forms.cells import Unclear
from processor.outbox.delivery import Delivery
from processor.outbox.findings import Occasion
from processor.problems import Refusal
from processor.turn.check import check_week
from processor.turn.finish import after_finishing

_FURTHEST = 366 * 24 * 3600


def deadline(folder: Folder, when: str) -> int:
    with folder.locked(), folder.writing() as store:
        delivery = Delivery()
        gm = after_finishing(folder, store, delivery).sound()
        week, schedule, now = gm.week, gm.week.settings.schedule, gm.week.now.timestamp()
        try:
            due = schedule.moment_of(when, now)
        except Unclear as mistake:
            raise Refusal(f"The deadline was not moved: {mistake}") from None
        if due <= now:
            raise Refusal(f"That time has passed. To play the week now: {folder.command('run')} --week {week.number}")
        if due > now + _FURTHEST:
            raise Refusal("That is more than a year away, so the deadline was not moved.")
        if due != week.deadline.due:
            gm.change_week(deadline=week.deadline.moved_to(due, schedule, now))
        check_week(store, gm, delivery, {}, Occasion())
        console.heading(f"Week {week.number}'s deadline is {gm.week.deadline.shown}.")
        return delivery.report(folder)
