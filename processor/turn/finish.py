"""Finishing the delivery that an earlier command left undone."""

from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.intake.gm import read_gm_side, settings_of
from processor.intake.intake import clear_away
from processor.intake.people import follow_people
from processor.outbox.delivery import Delivery, do_chores, send_waiting
from processor.problems import Refusal


def finish(folder: Folder, store: Store) -> Delivery:
    """People may have left since, so no mail is written or sent until the People tab has been read again."""
    settings, left = settings_of(folder), []
    clear_away(folder, store)
    if store.unfinished() == "run" or store.mail(status="waiting"):
        try:
            week = read_gm_side(folder, store, None).week
        except Refusal as refusal:
            delivery = do_chores(folder, store, settings, {}) if store.unfinished() == "undo" else Delivery()
            delivery.problems += refusal.problems
            return delivery
        with store.transaction():
            left = follow_people(store, week)
    delivery = do_chores(folder, store, settings, {})
    delivery.warnings += left
    send_waiting(folder, store, settings, delivery)
    return delivery
