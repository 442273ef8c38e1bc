"""bourse deadline"""

from processor import console
from processor.campaign.folder import Folder
from processor.forms.cells import Unclear
from processor.outbox.delivery import Delivery
from processor.outbox.findings import Occasion
from processor.problems import Refusal
from processor.turn.check import check_week
from processor.turn.finish import after_finishing


def deadline(folder: Folder, when: str) -> int:
    with folder.locked(), folder.writing() as store:
        delivery = Delivery()
        gm = after_finishing(folder, store, delivery).sound()
        week, schedule, now = gm.week, gm.week.settings.schedule, gm.week.now.timestamp()
        try:
            gm.change_week(deadline=week.deadline.moved_to(when, schedule, now))
        except Unclear as mistake:
            why = str(mistake)
            to_run = f"To play the week now: {folder.command('run')} --week {week.number}"
            raise Refusal(f"{why[0].upper()}{why[1:]} The deadline was not moved. {to_run}") from None
        check_week(store, gm, delivery, {}, Occasion())
        console.heading(f"Week {week.number}'s deadline is {gm.week.deadline.shown}.")
        return delivery.report(folder)
