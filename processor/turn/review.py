"""Going over the open week without playing it: feedback, the post between factions, and notices."""

from processor.campaign.store import Store
from processor.sheets.contents import Contents
from processor.turn import advice
from processor.turn.collect import Collection, posting
from processor.turn.delivery import Delivery, serve
from processor.turn.faction_book import FactionBook
from processor.turn.gm_book import gm_outdated
from processor.turn.notices import notice_for
from processor.turn.open_tabs import Review
from processor.turn.outbox import unwelcomed
from processor.turn.publish import THE_GM, Errand
from processor.turn.sitting import Sitting


def open_week(store: Store, sitting: Sitting) -> None:
    """Keep the newcomers, new names and seats that the sitting has found."""
    seats = sitting.seats[sitting.week]
    if sitting.roster.members != store.members() or seats != store.seats(sitting.week, sitting.week)[sitting.week]:
        with store.transaction():
            store.enrol(sitting.roster.members.values())
            store.seat(sitting.week, seats)


def review_week(collection: Collection) -> dict[str, Review]:
    sitting, orders = collection.sitting, collection.inputs().orders
    doubts, post = advice.doubts(sitting, orders), advice.post(sitting, orders)
    reviews = {each.id: Review(doubts=doubts.get(each.id, {}), post=post[each.id]) for each in sitting.roster.active}
    for id, reading in collection.readings.items():
        reviews[id].sent = reading.submission
        reviews[id].rounds = {fingerprint: round for fingerprint, (round, _) in reading.rounds.items()}
    return reviews


def post_reviews(
    store: Store, collection: Collection, reviews: dict[str, Review], notify: bool, delivery: Delivery
) -> None:
    """Only workbooks that would change are read again and written."""
    sitting, told, homes = collection.sitting, store.notes(collection.sitting.week), store.homes()
    open_week(store, sitting)
    due = unwelcomed(sitting, {envelope.path for envelope in store.mail(week=0)}) | store.chores()
    errands = [Errand(THE_GM)] if THE_GM in due or gm_outdated(collection.frame.contents, sitting) else []
    for id, review in reviews.items():
        notice = notice_for(collection, id, review, told) if notify else None
        if id not in collection.readings:
            errands += [Errand(id, review, notice=notice, unreadable=True)] if notice else []
            continue
        copies = _to_refresh(collection, id)
        issued = sitting.roster.homes[id] in homes.get(id, ()) and id not in due
        posted = all((id, posting(brief)) in told for brief in sitting.outlook.briefs.get(id, ()))
        outdated = (not each or FactionBook(sitting, None, id, each, review).outdated() for each in copies.values())
        if notice or not (issued and posted) or any(outdated):
            errands.append(Errand(id, review, list(copies), notice))
    if errands:
        with store.transaction():
            for id, reading in collection.readings.items():
                store.date_rounds(sitting.week, id, dict(reading.rounds.values()))
        serve(store, sitting, sitting.press(store), errands, delivery)


def _to_refresh(collection: Collection, id: str) -> dict[str, Contents | None]:
    """A faction's home and returned copies, by where they are.

    The best comes last, so that its votes are never stamped as older than another's.
    """
    home = collection.sitting.roster.homes[id]
    ranked = [copy for copy in collection.readings[id].current if copy.home or copy.returned]
    copies: dict[str, Contents | None] = {home if copy.home else copy.label: copy.contents for copy in ranked}
    copies.setdefault(home, next((copy.contents for copy in collection.found.copies[id] if copy.home), None))
    return dict(reversed(copies.items()))
