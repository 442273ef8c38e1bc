"""What `check` adds by looking at everyone's lines: how offers stand, and the post between factions."""

from collections.abc import Iterator

from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams
from processor.forms.grid.contents import digest
from processor.intake.opening import record_offers
from processor.orderbook.bidding import OpenBid, new_bids, put_off
from processor.orderbook.changes import Offered
from processor.orderbook.offers import acceptances, answer_to, offers_shown
from processor.outbox.findings import Advice, with_rivals_bids
from processor.problems import Problem
from processor.reports.shapes import Told
from processor.rules.events import Event
from processor.rules.inputs import Order
from processor.rules.letters import Message
from processor.rules.obstacles import obstacles
from processor.rules.offers import ANSWERS, Offer, as_offer, asking, first_to_each, pair
from processor.turn.collect import Collection


def advise(store: Store, collection: Collection) -> dict[str, Advice]:
    """Inside a transaction. Each faction's draws only on what that faction may see."""
    week, teams, orders = collection.week, collection.teams, collection.inputs().orders
    if week.rules.open_bidding:
        collection.bids += new_bids(orders, collection.bids, week.now.timestamp())
    advice, unanswered = with_rivals_bids(week, collection.judged, collection.bids), _unanswered(orders)
    stranded = [order for order in unanswered if _is_an_acceptance(collection, order)]
    orders, unanswered = ([each for each in some if each not in stranded] for some in (orders, unanswered))
    doubts = [*_offers(week, teams, unanswered), *_bids(week, orders, collection.bids)]
    doubts += [(order, week.wording.problem("offer_gone", week.names[order.other])) for order in stranded]
    for judged in collection.judged.values():
        found = obstacles(
            week.rules, week.directory.catalogue, week.opening_state, week.masthead.last_week, judged.orders
        )
        doubts += [(line, week.wording.problem(it.kind, line, week.names.get(line.other), it)) for line, it in found]
    for order, doubt in doubts:
        number = collection.judged[order.faction].lines[order.line].number
        advice[order.faction].doubts.setdefault(number, []).append(doubt)
    offers = _open_offers(unanswered)
    for id in advice:
        record_offers(store, week, teams[id], week.number, offers.get(id, []))
    for order, id, told in _post(week, teams, orders, set(unanswered)):
        advice[order.other].post[id] = told
    return advice


def _of(orders: list[Order], *kinds: str) -> list[Order]:
    return [order for order in orders if order.kind in kinds]


def _unanswered(orders: list[Order]) -> list[Order]:
    sales = first_to_each(_of(orders, "Sell to"))[0]
    return pair(_of(orders, "Lend"), _of(orders, "Borrow"))[1] + pair(sales, _of(orders, "Buy from"))[1]


def _is_an_acceptance(collection: Collection, order: Order) -> bool:
    week, line = collection.week, collection.judged[order.faction].lines[order.line]
    log = collection.teams[order.faction].books[week.number].log
    return line.number in acceptances(log, week.reader(order.faction))


def _open_offers(unanswered: list[Order]) -> dict[str, list[Offer]]:
    """By the faction that they are made to."""
    found: dict[str, list[Offer]] = {}
    for order in unanswered:
        found.setdefault(order.other, []).append(as_offer(order))
    return found


def _offers(week: OpenWeek, teams: Teams, alone: list[Order]) -> Iterator[tuple[Order, Problem]]:
    halves = {(order.faction, order.other, order.kind): order for order in reversed(alone)}
    for order in alone:
        other, answer = week.names[order.other], ANSWERS[order.kind]
        if half := halves.get((order.other, order.faction, answer)):
            terms = zip(("Item", "Amount", "Price", "Weeks"), _terms(half), _terms(order), strict=True)
            differences = [(name, theirs, ours) for name, theirs, ours in terms if theirs != ours]
            yield order, week.wording.problem("terms_differ", answer, other, differences, about=digest(_terms(half)))
        elif (offer := _as_shown(week, teams[order.other], order)) and offer.declined:
            yield order, week.wording.problem("declined", other)
        else:
            yield order, week.wording.problem("no_match", answer, other)


def _bids(week: OpenWeek, orders: list[Order], bids: list[OpenBid]) -> Iterator[tuple[Order, Problem]]:
    for order in put_off(orders, bids, week.bids_told_by()) if week.rules.open_bidding else ():
        yield order, week.wording.problem("put_off", week.rules.bidding_hours, week.masthead.ends_with(week.number))


def _terms(order: Order) -> tuple[object, ...]:
    return order.item, order.amount, asking(order), order.weeks


def _post(
    week: OpenWeek, teams: Teams, orders: list[Order], unanswered: set[Order]
) -> Iterator[tuple[Order, str, Told]]:
    """Messages and offers that have passed their vote, each with an id."""
    unconsidered = set(first_to_each(_of(orders, "Sell to"))[1])
    for order in _of(orders, "Message", *ANSWERS):
        if order not in unconsidered:
            event: Event = Message(order.faction, order.note) if order.kind == "Message" else as_offer(order)
            event = week.outlook.named(event)
            macro = event.kind if order.kind == "Message" or order in unanswered else "agreed"
            text = week.wording.say(macro, event, week.names[order.other])
            if macro == "Offer" and (offer := _as_shown(week, teams[order.other], order)):
                text = f"Offer {offer.letter}: {text}"
            shown = [order.note] if order.kind == "Message" else _terms(order)  # an offer's note is private
            yield order, digest([order.faction, order.kind, macro, *shown]), Told(text, event)


def _as_shown(week: OpenWeek, team: Team, order: Order) -> Offered | None:
    """An offer as `team`, to whom it is made, was shown it."""
    answer, book = answer_to(as_offer(order), week.names[order.faction]), team.books.get(week.number)
    return next((offer for offer in offers_shown(book.log if book else []).values() if offer.answer == answer), None)
