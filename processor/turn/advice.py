"""What `check` adds by looking at everyone's lines: how offers stand, and the post between factions."""

from collections.abc import Iterator

from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.intake.opening import record_offers
from processor.orderbook.bidding import new_bids, put_off
from processor.orderbook.offers import answer_to, offers_shown
from processor.outbox.workbooks.faction_workbook import Advice
from processor.reports.shapes import Told
from processor.rules.events import Event
from processor.rules.inputs import Order
from processor.rules.letters import Message
from processor.rules.offers import ANSWERS, Offer, as_offer, asking, first_to_each, pair
from processor.turn.collect import Collection
from processor.turn.obstacles import obstacles


def advise(store: Store, collection: Collection) -> dict[str, Advice]:
    """Inside a transaction. Each faction's draws only on what that faction may see."""
    week, orders = collection.week, collection.inputs().orders
    advice = {id: Advice() for id in collection.judged}
    unanswered = _unanswered(orders)
    doubts = [*_offers(week, unanswered), *_bids(week, orders)]
    for id, judged in collection.judged.items():
        doubts += obstacles(week, id, judged.orders)
    for order, text in doubts:
        number = collection.judged[order.faction].lines[order.line].number
        advice[order.faction].doubts.setdefault(number, []).append(text)
    offers = _open_offers(unanswered)
    for id in advice:
        record_offers(store, week, id, week.number, offers.get(id, []))
    for to, told in _post(week, orders, set(unanswered)):
        advice[to].post.append(told)
    return advice


def _of(orders: list[Order], *kinds: str) -> list[Order]:
    return [order for order in orders if order.kind in kinds]


def _unanswered(orders: list[Order]) -> list[Order]:
    sales = first_to_each(_of(orders, "Sell to"))[0]
    return pair(_of(orders, "Lend"), _of(orders, "Borrow"))[1] + pair(sales, _of(orders, "Buy from"))[1]


def _open_offers(unanswered: list[Order]) -> dict[str, list[Offer]]:
    """By the faction that they are made to."""
    found: dict[str, list[Offer]] = {}
    for order in unanswered:
        found.setdefault(order.other, []).append(as_offer(order))
    return found


def _offers(week: OpenWeek, alone: list[Order]) -> Iterator[tuple[Order, str]]:
    halves = {(order.faction, order.other, order.kind): order for order in reversed(alone)}
    for order in alone:
        other, answer = week.names[order.other], ANSWERS[order.kind]
        if half := halves.get((order.other, order.faction, answer)):
            terms = zip(("Item", "Amount", "Price", "Weeks"), _terms(half), _terms(order), strict=True)
            differences = "; ".join(
                f"their {name} is {theirs} and yours {ours}" for name, theirs, ours in terms if theirs != ours
            )
            yield order, f"The {answer} line from {other} differs, so there is no deal: {differences}."
        else:
            yield order, f"There is no matching {answer} line from {other} yet."


def _bids(week: OpenWeek, orders: list[Order]) -> Iterator[tuple[Order, str]]:
    """Adds the new ones to the week's, and says which lines they come too late for."""
    if week.rules.open_bidding:
        week.bids += new_bids(orders, week.bids, week.now.timestamp())
        sequel = "it is too late for the finale" if week.masthead.ends_with(week.number) else "it waits for next week"
        for order in put_off(orders, week.bids, week.bids_told_by()):
            yield order, f"Rivals must have {week.rules.bidding_hours} hours to outbid it, so {sequel}."


def _terms(order: Order) -> tuple[object, ...]:
    return order.item, order.amount, asking(order), order.weeks


def _post(week: OpenWeek, orders: list[Order], unanswered: set[Order]) -> Iterator[tuple[str, Told]]:
    """Messages and offers that have passed their vote, each with the faction that it is for."""
    unconsidered = set(first_to_each(_of(orders, "Sell to"))[1])
    for order in _of(orders, "Message", *ANSWERS):
        if order not in unconsidered:
            event: Event = Message(order.faction, order.note) if order.kind == "Message" else as_offer(order)
            event = week.outlook.named(event)
            macro = event.kind if order.kind == "Message" or order in unanswered else "agreed"
            text = week.wording.say(macro, event, week.names[order.other])
            yield order.other, Told(f"Offer {_letter(week, order)}: {text}" if macro == "Offer" else text, event)


def _letter(week: OpenWeek, order: Order) -> str:
    answer, log = answer_to(as_offer(order), week.names[order.faction]), week.books[order.other][week.number].log
    return next(letter for letter, offer in offers_shown(log).items() if offer.answer == answer)
