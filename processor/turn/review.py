"""Going over the open week without playing it: feedback, the post between factions, and notices."""

from processor.campaign.store import Store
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
        reviews[id].round = max((copy.stamp.issue(sitting.week).round for copy in reading.current), default=0)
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
        errand = Errand(id, review, notice=notice_for(collection, id, review, told) if notify else None)
        settled = errand.unreadable = id not in collection.readings
        if reading := collection.readings.get(id):
            home = [copy for copy in collection.found.copies[id] if copy.home]
            copies = [copy for copy in (*home, *reading.current[::-1]) if copy.home or copy.returned]
            # The best copy is written last, so that its votes are never stamped as older than another's.
            places = [copy.label if copy.returned else sitting.roster.homes[id] for copy in copies]
            errand.copies = list(dict.fromkeys([*places[::-1], sitting.roster.homes[id]]))[::-1]
            posted = all((id, posting(brief)) in told for brief in sitting.outlook.briefs.get(id, ()))
            settled = bool(home) and posted and id not in due and sitting.roster.homes[id] in homes.get(id, ())
            distinct = {copy.label: copy.contents for copy in copies}.values()
            settled = settled and not any(FactionBook(sitting, None, id, each, review).outdated() for each in distinct)
        if errand.notice or not settled:
            errands.append(errand)
    if errands:
        serve(store, sitting, sitting.press(store), errands, delivery)
