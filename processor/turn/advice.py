"""What `check` adds to a reading: doubts about lines that are legal, and the post between factions."""

from collections import defaultdict
from collections.abc import Iterator

from processor.reports.shapes import Position, Told
from processor.rules.events import Event
from processor.rules.inputs import Order
from processor.rules.letters import Message
from processor.rules.offers import ANSWERS, as_offer, asking, first_to_each, pair
from processor.turn.sitting import Sitting


def doubts(sitting: Sitting, orders: list[Order]) -> dict[str, dict[int, list[str]]]:
    """By faction and line. Each draws only on what that faction may see."""
    found: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for order, text in (*_offers(sitting, orders), *_swindles(sitting, orders)):
        found[order.faction][order.line].append(text)
    for order in orders:
        if order.kind in _NEEDS and not (need := _NEEDS[order.kind])[0](
            sitting.outlook.position(order.faction, False), order
        ):
            found[order.faction][order.line].append(
                f"You have {need[1]} at present, so this does nothing unless that changes."
            )
    return {id: dict(lines) for id, lines in found.items()}


def _rioting(position: Position, order: Order) -> bool:
    return position.riot > 0


def _in_mutiny(position: Position, order: Order) -> bool:
    return position.mutineers > 0


def _employing(position: Position, order: Order) -> bool:
    return (position.workers if order.item == "Production" else position.mercenaries) > 0


_NEEDS = {
    **dict.fromkeys(("Wait", "Negotiate riot", "Break strike"), (_rioting, "no riot to answer")),
    "Fight mutineers": (_in_mutiny, "no mutineers to fight"),
    "Dismiss": (_employing, "nobody of that kind to dismiss"),
}


def _of(orders: list[Order], *kinds: str) -> list[Order]:
    return [order for order in orders if order.kind in kinds]


def _unanswered(orders: list[Order]) -> list[Order]:
    sales = first_to_each(_of(orders, "Sell to"))[0]
    return pair(_of(orders, "Lend"), _of(orders, "Borrow"))[1] + pair(sales, _of(orders, "Buy from"))[1]


def _offers(sitting: Sitting, orders: list[Order]) -> Iterator[tuple[Order, str]]:
    for order in first_to_each(_of(orders, "Sell to"))[1]:
        yield order, f"Only your first Sell to line for {sitting.names[order.other]} is considered."
    alone = _unanswered(orders)
    halves = {(order.faction, order.other, order.kind): order for order in reversed(alone)}
    for order in alone:
        other, answer = sitting.names[order.other], ANSWERS[order.kind]
        if half := halves.get((order.other, order.faction, answer)):
            terms = zip(("Item", "Amount", "Price", "Weeks"), _terms(half), _terms(order), strict=True)
            differences = "; ".join(
                f"their {name} is {theirs} and yours {ours}" for name, theirs, ours in terms if theirs != ours
            )
            yield order, f"The {answer} line from {other} differs, so there is no deal: {differences}."
        else:
            yield order, f"{other} has no matching {answer} line yet."
    for order in _of(orders, "Lend"):
        if (last := sitting.masthead.last_week) and sitting.week + order.weeks > last:
            yield order, f"The game ends with week {last}, before this loan would be repaid."
    for order in _of(orders, *ANSWERS, "Give"):
        if sitting.state.at_war(order.faction, order.other):
            yield order, f"You are at war with {sitting.names[order.other]}, which stops this."


def _terms(order: Order) -> tuple[object, ...]:
    return order.item, order.amount, asking(order), order.weeks


def _swindles(sitting: Sitting, orders: list[Order]) -> Iterator[tuple[Order, str]]:
    trading = {(order.faction, order.other) for order in _of(orders, "Sell to", "Buy from")}
    for order in _of(orders, "Swindle"):
        if (order.faction, order.other) not in trading:
            yield order, f"A swindle needs a trade with {sitting.names[order.other]} this week, and you have none."


def post(sitting: Sitting, orders: list[Order]) -> dict[str, list[Told]]:
    """Messages and offers that have passed their vote, under the faction that they are for."""
    unconsidered, unanswered = set(first_to_each(_of(orders, "Sell to"))[1]), set(_unanswered(orders))
    found: dict[str, list[Told]] = defaultdict(list)
    for order in _of(orders, "Message", *ANSWERS):
        if order not in unconsidered:
            event: Event = Message(order.faction, order.note) if order.kind == "Message" else as_offer(order)
            event = sitting.outlook.named(event)
            macro = event.kind if order.kind == "Message" or order in unanswered else "agreed"
            found[order.other].append(Told(sitting.wording.say(macro, event, sitting.names[order.other]), event))
    return found
