"""bourse invite"""

from processor import console
from processor.campaign.folder import Folder
from processor.commands.screens import show
from processor.commands.start import starting
from processor.forms.cells import Unclear
from processor.forms.english.joining import people_in
from processor.intake.gm import GmSide
from processor.outbox.delivery import Delivery
from processor.problems import Refusal
from processor.turn.check import check_week
from processor.turn.collect import prepare
from processor.turn.finish import after_finishing
from processor.turn.joining import invite as add_invitees
from processor.turn.no_open_week import check_with_no_week


def invite(folder: Folder, typed: tuple[str, ...]) -> int:
    try:
        people = people_in(" ".join(typed))
    except Unclear as mistake:
        raise Refusal(f"Nobody was invited: {mistake}") from None
    with starting(folder, GmSide.sound, signing_up=True) as store:
        folder.inbox.mkdir(exist_ok=True)
        delivery = Delivery()
        week = after_finishing(folder, store, delivery).sound().week
        if week.over:
            raise Refusal(f"The game is over. For another: bourse new DIR --from {folder.root}")
        with store.transaction():
            lines = add_invitees(store, week, people)
        for label, line in lines:
            console.say(f"{label}: {line}")
        gm = prepare(folder, store)
        if gm.week.is_signing_up:
            check_with_no_week(store, gm, delivery)
        else:
            check_week(store, gm, delivery, {}, notify=None)
        code = delivery.report(folder)
        show("invited", folder=folder, week=gm.week)
        return code
