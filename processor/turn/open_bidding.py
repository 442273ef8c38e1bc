"""Open bidding at a run: holding back the hires that rivals had too little notice of, and carrying them over."""

from collections import defaultdict
from collections.abc import Mapping

from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.orderbook.bidding import OpenBid, answers_to, next_bids, put_off
from processor.orderbook.book import OrderBook
from processor.orderbook.verdicts import Judged, judge
from processor.rules.events import Fact, Refused
from processor.rules.inputs import Order


def _told_by(week: OpenWeek) -> float:
    return week.bids_told_by(played=week.now.timestamp())


def hires_put_off(week: OpenWeek, bids: list[OpenBid], orders: list[Order]) -> set[Order]:
    return set(put_off(orders, bids, _told_by(week))) if week.rules.open_bidding else set()


def mark_put_off(
    week: OpenWeek, bids: list[OpenBid], books: Mapping[str, Judged], hires: set[Order], facts: list[Fact]
) -> dict[str, list[int]]:
    """Say so on each line that waits. Returns their numbers, by faction."""
    numbers, is_finale = defaultdict[str, list[int]](list), week.masthead.ends_with(week.number)
    if not week.rules.open_bidding:
        return numbers
    sequel = "There is no later week to play it in." if is_finale else "It stays in your order book for next week."
    refused = {(*fact.factions, fact.line) for fact in facts if isinstance(fact.event, Refused)}
    for id, judged in books.items():
        answers = answers_to(judged.orders, bids, _told_by(week))
        for order in judged.orders:
            line = judged.lines[order.line]
            if order in hires:
                line.verdict = "put off"
                line.remarks.append(f"Rivals have not yet had their chance to outbid it. {sequel}")
                numbers[id].append(line.number)
            elif order in answers and (id, order.line) in refused:
                line.remarks.append(f"A hire that was announced late may yet be played. {sequel}")
                numbers[id].append(line.number)
    return numbers


def carry_bids(store: Store, week: OpenWeek, teams: Teams, bids: list[OpenBid]) -> None:
    """The week's mail tells rivals of the hires that the next week opens with."""
    orders: list[Order] = []
    for charter in week.roster.active:
        if week.rules.open_bidding and (book := teams[charter.id].books.get(week.number + 1)):
            voters = teams[charter.id].voters(book, week.away(teams[charter.id]))
            orders += judge(OrderBook(book.log), voters, week.reader(charter.id), [], {}).orders
    store.keep_bids(week.number + 1, next_bids(orders, bids, _told_by(week), week.now.timestamp()))
