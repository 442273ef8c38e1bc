"""Writing the orders and coins of the factions that Bourse plays. They stand until a delegate writes any."""

from decimal import Decimal
from functools import cached_property
from random import Random

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.campaign.team import Team, Teams
from processor.forms.grid.contents import digest
from processor.forms.lines import as_row
from processor.forms.typed import Typed, TypedCell, scene_of
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Add, Change, Coin, Mend, Update, Withdraw
from processor.rules.dice import dice_key
from processor.rules.inputs import Order
from processor.simulation.players import Players, coin_for, offers_taken
from processor.simulation.sight import Sight, sights
from processor.simulation.strategies import strategy_named


def play_for_factions(store: Store, week: OpenWeek, teams: Teams) -> None:
    """Inside a transaction. It writes as the week opens, so that rivals see its offers and its bids in time."""
    playing = [team for team in teams.values() if week.is_playing(team)]
    played = [each for each in playing if _is_or_was_played(week, each)]
    writer = _Writer(store, week, [each.id for each in played])
    for team in played:
        _record(store, week, team, writer.orders(team) + _coins(week, team), writer.basis(team))
    offers = [order for team in playing for order in _sales(week, team)]
    for team in (each for each in played if any(order.other == each.id for order in offers)):
        if any(line.is_played for line in OrderBook(team.books[week.number].log).lines):
            answers = offers_taken(week.judge(team, {}).orders, (each for each in offers if each.other == team.id))
            accepted = _added(week, team, [Order(kind, team.id, 0, **terms) for kind, terms in answers])
            _record(store, week, team, accepted, writer.basis(team))


def _is_or_was_played(week: OpenWeek, team: Team) -> bool:
    return team.id in week.roster.played_by or any(each.channel == "played" for each in team.books[week.number].log)


def _record(store: Store, week: OpenWeek, team: Team, changes: list[Change], basis: str) -> None:
    if changes:
        update = Update("played", week.now.timestamp(), changes, file=basis)
        store.add_update(week.number, team.id, team.books[week.number], update)


class _Writer:
    def __init__(self, store: Store, week: OpenWeek, ids: list[str]) -> None:
        self.store, self.week, self.ids = store, week, ids
        self.players = Players(week.rules, week.directory.catalogue)
        self.rivals = digest([f"{each.id} {each.name}" for each in week.roster.active])

    @cached_property
    def sights(self) -> dict[str, Sight]:
        week, facts = self.week, self.store.facts(self.week.number - 1)
        seen = sights(
            week.rules, week.directory.catalogue, week.opening_state, facts, self.ids, week.masthead.last_week
        )
        return dict(zip(self.ids, seen, strict=True))

    def basis(self, team: Team) -> str:
        """If this changes, as it does when the week before is run again, the lines are written afresh."""
        return f"{self.week.roster.played_by.get(team.id, '')} {self.week.run_name} {self.rivals}"

    def orders(self, team: Team) -> list[Change]:
        week = self.week
        log, name = team.books[week.number].log, week.roster.played_by.get(team.id)
        withdrawals: list[Change] = [Withdraw(line.number) for line in OrderBook(log).lines if line.is_played]
        theirs = (change for update in log if update.channel not in ("standing", "played") for change in update.changes)
        if not name or any(
            isinstance(each, Add | Mend) and (each.typed.needs_vote or each.typed.kind == "Pass") for each in theirs
        ):
            return withdrawals
        if [update.file for update in log if update.channel == "played"][-1:] == [self.basis(team)]:
            return []
        luck = Random(dice_key(week.secret, week.number, f"strategy of {team.id}"))
        orders = self.players.orders_of(self.sights[team.id], strategy_named(name), luck) if week.rules.commerce else []
        return withdrawals + _added(week, team, orders or [Order("Pass", team.id, 0)])


def _added(week: OpenWeek, team: Team, orders: list[Order]) -> list[Change]:
    """The changes that add these orders, leaving out any that a standing order already covers."""
    book = OrderBook(team.books[week.number].log)
    standing = {line.typed.subject for line in book.lines if line.standing and not line.withdrawn}
    rows = (
        as_row(replace(each, other=week.names.get(each.other, "")), week.directory.orders[each.kind]) for each in orders
    )
    lines = (Typed({header: _as_typed(cell) for header, cell in row.items()}) for row in rows)
    new = (each for each in lines if each.subject not in standing)
    return [Add(number, typed) for number, typed in enumerate(new, book.next_number)]


def _as_typed(cell: str | Decimal) -> TypedCell:
    return float(cell) if isinstance(cell, Decimal) else cell


def _coins(week: OpenWeek, team: Team) -> list[Change]:
    chosen, changes = OrderBook(team.books[week.number].log).parts, list[Change]()
    for brief in week.briefs(team.id) if team.id in week.roster.played_by else ():
        row: dict[str, TypedCell] = {"Scene": brief.terms.title, "Merchant": brief.terms.merchant}
        if brief.purse and (scene_of(row), "Coin") not in chosen:
            changes.append(
                Coin(scene_of(row), Typed(row | {"Coin": float(coin_for(week.rules, brief.terms, brief.purse))}))
            )
    return changes


def _sales(week: OpenWeek, team: Team) -> list[Order]:
    """A faction's offers to sell that have passed their vote, and so have been shown to the other side."""
    changes = (change for update in team.books[week.number].log for change in update.changes)
    if any(isinstance(each, Add | Mend) and each.typed.kind == "Sell to" for each in changes):
        return [order for order in week.judge(team, {}).orders if order.kind == "Sell to"]
    return []
