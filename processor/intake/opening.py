"""Opening a faction's order book for a week, with its voters, its standing orders and the offers made to it."""

from collections.abc import Collection

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import FactionWeek
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams, vote_column
from processor.orderbook.book import Line, OrderBook
from processor.orderbook.changes import Update
from processor.orderbook.offers import answer_to, offers_shown, show_offers
from processor.orderbook.standing import carry, to_carry
from processor.rules.offers import Offer
from processor.rules.votes import balloted


def open_books(store: Store, week: OpenWeek, teams: Teams) -> None:
    """For the factions that have none for the open week: at the start, on joining, and on coming back."""
    if week.over or week.is_signing_up:
        return
    store.keep_first_week(week.first_week)
    store.keep_deadline(week.number, week.deadline)
    for charter in week.roster.active:
        if week.number not in teams[charter.id].books:
            open_book(store, week, teams[charter.id], week.number)


def open_book(store: Store, week: OpenWeek, team: Team, number: int, put_off: Collection[int] = ()) -> None:
    """One that was opened before an undo keeps its voters, and gets the standing orders that it should now have."""
    if number not in team.books:
        team.books[number] = FactionWeek(week.voters_now(team.id))
        store.keep_book(number, team.id, team.books[number])
    book = team.books[number]
    if changes := carry(book.log, _standing_orders(store, week, team, number, put_off), week.reader(team.id)):
        store.add_update(number, team.id, book, Update("standing", week.now.timestamp(), changes))


def record_offers(store: Store, week: OpenWeek, team: Team, number: int, offers: list[Offer]) -> None:
    """Label each offer with a letter to accept it by. A run does so in the week that it opens."""
    book, answers = team.books[number], [answer_to(offer, week.names[offer.faction]) for offer in offers]
    if number > week.number and week.number in team.books:
        declined = [each.answer for each in offers_shown(team.books[week.number].log).values() if each.declined]
        answers = [answer for answer in answers if answer not in declined]
    if changes := show_offers(book.log, answers, last_weeks=number > week.number):
        store.add_update(number, team.id, book, Update("bourse", week.now.timestamp(), changes))


def _standing_orders(store: Store, week: OpenWeek, team: Team, number: int, put_off: Collection[int]) -> list[Line]:
    if not (earlier := store.week_before(team.id, number)):
        return []
    before = team.books.get(earlier) or store.books(earlier, team.id)[team.id][earlier]
    voters = team.books[number].voters
    if before.cutoff is None:  # it sat that week out
        updates = [update for update in before.log if update.channel == "standing"]
    else:
        updates = before.log[: before.cutoff]
    columns = None
    if balloted(voters):
        pairs = [(vote_column(each, before.voters), vote_column(each, voters)) for each in team.present]
        columns = {old: new for old, new in pairs if old and new}
    return to_carry(OrderBook(updates), team.voters(before), columns, week.rules, put_off)
