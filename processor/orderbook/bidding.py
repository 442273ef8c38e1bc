"""Open bidding: what rivals are told of a faction's hires, and which lines have to wait for them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from processor.rules.champions import HIRES
from processor.rules.events import Event
from processor.rules.inputs import Order


class OpenBid(Event, frozen=True):
    """All that the other factions learn. It stands for the week, whatever becomes of the lines behind it."""

    faction: str
    champion: str  # blank: mercenaries
    count: int  # of all its lines together, so that they show no more than the total
    since: float  # when the others were told


def _hires_mercenaries(order: Order) -> bool:
    return order.kind == "Buy" and order.item == "Military"


def _most_mercenaries(bids: Iterable[OpenBid], faction: str) -> int:
    return max((bid.count for bid in bids if bid.faction == faction and not bid.champion), default=0)


def new_bids(orders: Sequence[Order], told: Sequence[OpenBid], now: float) -> list[OpenBid]:
    """What these lines add to the bids that have been told already."""
    mercenaries: Counter[str] = Counter()
    for order in filter(_hires_mercenaries, orders):
        mercenaries[order.faction] += order.points
    bids = [OpenBid(id, "", count, now) for id, count in mercenaries.items() if count > _most_mercenaries(told, id)]
    courted = {bid.champion for bid in told}
    suitors = {(order.faction, order.item) for order in orders if order.kind in HIRES and order.item not in courted}
    bids += [OpenBid(id, champion, 1, now) for id, champion in suitors]
    return sorted(bids, key=lambda bid: (bid.champion, bid.faction))


def standing_bids(bids: Sequence[OpenBid], told_by: float) -> list[OpenBid]:
    """The bids that no larger one has replaced. One told after `told_by` counts only the mercenaries that it adds."""
    in_time, standing = [bid for bid in bids if bid.since <= told_by], []
    for bid in bids:
        if bid.champion:
            standing.append(bid)
            continue
        told_in_time = _most_mercenaries(in_time, bid.faction)
        if bid.since <= told_by:
            if bid.count == told_in_time:
                standing.append(bid)
        elif bid.count == _most_mercenaries(bids, bid.faction):
            standing.append(replace(bid, count=bid.count - told_in_time))
    return standing


def put_off(orders: Sequence[Order], bids: Sequence[OpenBid], told_by: float) -> list[Order]:
    """The lines that must wait a week, if only the bids that were `told_by` then are played."""
    in_time = [bid for bid in bids if bid.since <= told_by]
    courted, hired, waiting = {bid.champion for bid in in_time}, Counter[str](), []
    for order in orders:
        if order.kind in HIRES and order.item not in courted:
            waiting.append(order)
        elif _hires_mercenaries(order):
            if hired[order.faction] + order.points > _most_mercenaries(in_time, order.faction):
                waiting.append(order)
            else:
                hired[order.faction] += order.points
    return waiting


def answers_to(orders: Sequence[Order], bids: Sequence[OpenBid], told_by: float) -> list[Order]:
    """The Outbid lines that may be meant for mercenaries who are not hired until next week."""
    hirers = {bid.faction for bid in bids if not bid.champion and bid.since > told_by}
    outbids = (order for order in orders if order.kind == "Outbid")
    return [order for order in outbids if any(id != order.faction and order.other in ("", id) for id in hirers)]


def next_bids(orders: Sequence[Order], bids: Sequence[OpenBid], told_by: float, now: float) -> list[OpenBid]:
    """For the week that opens with these lines in it. Notice that was given this week still counts."""
    champions = [bid for bid in bids if bid.champion and bid.since > told_by]
    carried = []
    for bid in new_bids(orders, champions, now):
        covering = [each for each in bids if (each.faction, each.champion) == (bid.faction, bid.champion)]
        since = min((each.since for each in covering if each.count >= bid.count), default=now)
        carried.append(replace(bid, since=since))
    return champions + carried
