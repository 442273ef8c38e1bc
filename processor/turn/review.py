"""Going over the open week without playing it: feedback, the post between factions, and notices."""

from processor.campaign.store import Store
from processor.turn import advice
from processor.turn.collect import Collection, posting
from processor.turn.delivery import Delivery, serve
from processor.turn.faction_book import FactionBook
from processor.turn.gm_book import gm_plan
from processor.turn.notices import notice_for
from processor.turn.open_tabs import Review
from processor.turn.outbox import unwelcomed
from processor.turn.publish import GM, Errand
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
    return reviews


def post_reviews(
    store: Store, collection: Collection, reviews: dict[str, Review], notify: bool, delivery: Delivery
) -> None:
    """Only workbooks that would change are read again and written."""
    sitting, told, homes = collection.sitting, store.notes(collection.sitting.week), store.homes()
    open_week(store, sitting)
    press = sitting.press(store)
    due = unwelcomed(sitting, {envelope.path for envelope in store.mail(week=0)}) | store.chores()
    errands = [Errand(GM)] if GM in due or gm_plan(collection.frame.contents, sitting, press) else []
    for id, review in reviews.items():
        reading = collection.readings.get(id)
        chosen = reading.chosen if reading else None
        errand = Errand(id, review, chosen.label if chosen and chosen.returned else "", unreadable=not reading)
        errand.notice = notice_for(collection, id, review, told) if notify else None
        settled = id not in due and sitting.roster.homes[id] in homes.get(id, ())
        settled = settled and all((id, posting(brief)) in told for brief in sitting.outlook.briefs.get(id, ()))
        shown = [copy for copy in collection.found.copies[id] if copy.home or copy is chosen]
        current = any(copy.home for copy in shown) and not any(
            FactionBook(sitting, press, id, copy.contents, review).outdated() for copy in shown if reading
        )
        if errand.notice or (reading and not (settled and current)):
            errands.append(errand)
    if errands:
        serve(store, sitting, press, errands, delivery)
