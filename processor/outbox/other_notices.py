"""The notices that are for no faction: those of the GM, and of invitees."""

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Kind
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.outbox.delivery import Delivery
from processor.outbox.format_2 import adopt_old_notes
from processor.outbox.notices import can_wait_for_the_gm
from processor.outbox.wanted import wanted_by_invitees, wanted_by_the_gm


def write_notices(store: Store, week: OpenWeek, teams: Teams, delivery: Delivery, notify: bool) -> None:
    """Only once what waits for the GM has been brought up to date, since their receipts list it."""
    waiting, now = store.waiting(), week.now.timestamp()
    wanted = wanted_by_the_gm(week, waiting)
    adopt_old_notes(store, week, teams, wanted)
    left = set() if notify else {Kind.RULING}
    if week.last and not notify:
        left.add(Kind.WELCOME)
    keys = [key for key in store.without_envelopes(wanted) if key.kind not in left]
    told = {each.key: each for each in store.envelopes(week.number - 1, week.number, "")} if keys else {}
    the_gms = {key: wanted[key] for key in keys if not can_wait_for_the_gm(key, wanted[key], wanted, told, now)}
    invitations = wanted_by_invitees(week)
    invitees = {key: invitations[key] for key in store.without_envelopes(invitations)}
    if not (the_gms or invitees):
        return
    from processor.outbox.gm_mails import GmMails
    from processor.outbox.invitations import Invitations

    with store.transaction():
        for mails in (GmMails(week).notices(store, teams, the_gms, waiting), Invitations(week).write(store, invitees)):
            store.add_envelopes(mails.save())
            delivery.note_filed(mails.envelopes)
