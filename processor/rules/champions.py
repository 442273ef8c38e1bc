"""Hiring independent champions, and bribing other factions' champions."""

from decimal import Decimal

from processor.rules.auction import Bid, auction
from processor.rules.context import Week
from processor.rules.dice import Check
from processor.rules.events import Event, Outcome
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Order
from processor.rules.money import money
from processor.rules.names import fold
from processor.rules.pricing import discount, extra_weeks
from processor.rules.state import Engagement, Faction, Secret, State

HIRES = {"Hire for matches": "matches", "Hire for tournament": "tournament"}


class FellThrough(Event, frozen=True):
    """A critical failure in any Negotiation."""

    check: Check
    called_for: Decimal
    lost: Decimal

    @property
    def outcome(self) -> Outcome:
        return "nothing"


class Approached(Event, frozen=True):
    """The roll for a hire or a bribe."""

    check: Check
    discount: Decimal
    list_price: Decimal

    @property
    def outcome(self) -> Outcome:
        return "nothing"


class Courted(Event, frozen=True):
    """The public side of a hire roll."""

    faction: str
    check: Check


class Engaged(Event, frozen=True):
    champion: str
    event: str
    price: Decimal
    last: int


class ChampionHired(Event, frozen=True):
    faction: str
    champion: str


class Bribed(Event, frozen=True):
    champion: str
    price: Decimal
    last: int


def fall_through(week: Week, order: Order, check: Check, base_cost: Decimal, item: str) -> None:
    """A critical failure costs a share of the base cost, with no modifiers."""
    loss = money(base_cost, week.rules.negotiation.critical_loss)
    week.answer(order, FellThrough(check, loss, week.force_loss(week[order.faction], loss, "bad deal", item)))


def _approach(week: Week, order: Order, check: Check, base_cost: Decimal) -> Decimal | None:
    """The list price, if the roll succeeds."""
    if check.critical_failure:
        fall_through(week, order, check, base_cost, order.item)
        return None
    off = discount(week.rules, check)
    price = money(base_cost, 1 - off)
    week.answer(order, Approached(check, off, price))
    return price if check.carried else None


def cost_of_a_hire(rules: HouseRules, order: Order) -> Decimal:
    return rules.champions.matches_cost if HIRES[order.kind] == "matches" else rules.champions.tournament_cost


def _last_week(week: Week, check: Check) -> int:
    return week.number + week.rules.negotiation.weeks + extra_weeks(week.rules, check)


class Guild:
    """Where independent champions are hired. Lines for one champion are played together."""

    def __init__(self, week: Week) -> None:
        self.week = week
        self.unplayed = {faction.id: lines for faction in week.factions if (lines := week.lines(faction, *HIRES))}
        self.checks: dict[str, Check] = {}

    def hire(self, order: Order) -> None:
        week = self.week
        if order not in self.unplayed[order.faction] or not self.play(order):
            return
        rivals = [lines[0] for id, lines in self.unplayed.items() if lines and id != order.faction]
        suitors = [order, *(line for line in rivals if line.item == order.item and self.play(line))]
        bids = [bid for line in suitors if (bid := self.bid(line))]
        if not bids:
            return
        winner, price = auction(week.rules, bids)
        for bid in bids:
            if bid.order is not winner:
                week.refuse(bid.order, "outbid", had=bid.ceiling)
        faction = week[winner.faction]
        week.pay(faction, price, "champion", winner.item)
        faction.engagement = Engagement(winner.item, HIRES[winner.kind], _last_week(week, self.checks[faction.id]))
        week.answer(winner, Engaged(winner.item, faction.engagement.event, price, faction.engagement.last))
        week.announce(ChampionHired(faction.id, winner.item))

    def play(self, order: Order) -> bool:
        """Use up a line, and say whether it gets as far as a roll."""
        week, faction = self.week, self.week[order.faction]
        self.unplayed[faction.id].remove(order)
        if faction.frozen:
            week.refuse(order, "frozen")
        elif faction.champion(week.next):
            week.refuse(order, "has champion")
        elif fold(order.item) in employers(week.state, week.next):
            week.refuse(order, "champion taken")
        else:
            return True
        return False

    def bid(self, order: Order) -> Bid | None:
        week, faction, rules = self.week, self.week[order.faction], self.week.rules.champions
        if faction.id not in self.checks:
            self.checks[faction.id] = check = week.check(faction, "hire champion", "Commerce", rules.hire_difficulty)
            week.show(check.roll)
            week.announce(Courted(faction.id, check))
        price = _approach(week, order, self.checks[faction.id], cost_of_a_hire(week.rules, order))
        if price is None:
            return None
        bid = Bid.of(order, price, faction.credit)
        if bid.stands:
            return bid
        week.refuse(order, "price" if bid.ceiling == order.price else "credit", price, bid.ceiling)
        return None


def bribe(week: Week, faction: Faction, order: Order) -> None:
    """Each bribe pays or loses on its own, so a briber learns nothing of other bribes."""
    check = week.check(faction, "bribe", "Commerce", week.rules.champions.bribe_difficulty)
    price = _approach(week, order, check, week.rules.champions.bribe_cost)
    if price is None:
        return
    if price > faction.credit:
        week.refuse(order, "credit", price, faction.credit)
        return
    week.pay(faction, price, "bribe", order.item)
    secret = Secret(faction.id, order.item, week.number, _last_week(week, check))
    week.state.secrets += (secret,)
    week.answer(order, Bribed(order.item, price, secret.last))


def employers(state: State, week: int) -> dict[str, str]:
    """Who each hired champion serves in a week, by folded name."""
    return {fold(name): faction.id for faction in state.factions.values() if (name := faction.champion(week))}


def missing_champions(state: State) -> list[str]:
    """Those who will be missing next week: once each, A to Z."""
    missing = {fold(secret.champion): secret.champion for secret in state.secrets if secret.last > state.week}
    return sorted(missing.values(), key=str.casefold)
