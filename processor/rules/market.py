"""The market rounds: buying points, and outbidding rivals for mercenaries."""

from collections import Counter, defaultdict
from decimal import Decimal
from itertools import groupby

from processor.rules import champions
from processor.rules.auction import Bid, auction
from processor.rules.context import Week, in_rounds
from processor.rules.dice import Check
from processor.rules.events import Event, Outcome
from processor.rules.hires import take_on
from processor.rules.inputs import Order
from processor.rules.money import money
from processor.rules.pricing import Haggle, extra_weeks, going_rate
from processor.rules.state import Boost, Faction

HIRED = ("Production", "Military")


class Negotiated(Event, frozen=True):
    check: Check
    discount: Decimal
    allowance: Decimal | None  # what was left for this line; None is no limit
    extra_weeks: int


class Bought(Event, frozen=True):
    item: str
    prices: list[tuple[int, Decimal]]  # runs of points at one price
    lost: int = 0  # to rivals
    stop: str = ""
    next_price: Decimal | None = None
    had: Decimal | None = None  # of whatever stopped it

    @property
    def outcome(self) -> Outcome:
        if not self.prices:
            return "nothing"
        return "partly" if self.stop or self.lost else "done"


class Shopped(Event, frozen=True):
    """The public side of a faction's Buy lines for one item."""

    faction: str
    item: str
    check: Check
    points: int


class Outbid(Event, frozen=True):
    faction: str
    other: str
    count: int


def hold_market(week: Week) -> None:
    """In round k each faction plays its k-th market line."""
    market, guild = _Market(week), champions.Guild(week)
    sheets = [week.lines(faction, "Buy", "Bribe", *champions.HIRES) for faction in week.factions]
    for order in in_rounds(sheets):
        faction = week[order.faction]
        week.spenders.add(faction.id)
        if order.kind in champions.HIRES:
            guild.hire(order)
        elif faction.frozen:
            week.refuse(order, "frozen")
        elif order.kind == "Bribe":
            champions.bribe(week, faction, order)
        else:
            market.buy(faction, order)
    market.close()


class _Market:
    def __init__(self, week: Week) -> None:
        self.week = week
        self.pool = week.state.pool(week.rules)
        self.haggles: dict[tuple[str, str], Haggle] = {}
        self.shoppers: set[tuple[str, str]] = set()
        self.outbid: Counter[tuple[str, str]] = Counter()
        self.live: dict[str, list[Order]] = defaultdict(list)  # Outbid lines, in Commerce order
        for faction, order in week.orders("Outbid"):
            self.live[faction.id].append(order)
        self.won: dict[Order, list[Decimal]] = {}  # by each Outbid line that has challenged
        self.beaten: dict[Order, tuple[str, Decimal | None, Decimal | None]] = {}  # why it last got nothing

    def haggle(self, faction: Faction, item: str) -> Haggle:
        """One Negotiation for each item, however the faction splits its lines."""
        if (faction.id, item) not in self.haggles:
            week = self.week
            check = week.check(faction, f"buy {item}", "Commerce", week.rules.market[item].difficulty)
            rate = going_rate(week.rules, week.state, week.number, item, faction.id)
            self.haggles[faction.id, item] = Haggle.open(week.rules, check, rate, faction.level(item, week.next))
        return self.haggles[faction.id, item]

    def negotiate(self, faction: Faction, order: Order, item: str) -> bool:
        """Tell a line its terms. After a critical failure it takes its loss, and is over."""
        haggle = self.haggle(faction, item)
        if haggle.check.critical_failure:
            cost = self.week.rules.market[item].base_cost * order.points
            champions.fall_through(self.week, order, haggle.check, cost, item)
            return False
        allowance = haggle.allowance if haggle.allowance.is_finite() else None
        extra = extra_weeks(self.week.rules, haggle.check)
        self.week.answer(order, Negotiated(haggle.check, haggle.discount, allowance, extra))
        return True

    def buy(self, faction: Faction, order: Order) -> None:
        """Points are bought one at a time until the Amount is reached or something stops the line."""
        item, haggle = order.item, self.haggle(faction, order.item)
        self.shoppers.add((faction.id, item))
        if not self.negotiate(faction, order, item):
            return
        prices, lost, stop = [], 0, ""
        for _ in range(order.points):
            stop = haggle.obstacle(order.price, faction.credit)
            if item == "Military" and not self.pool and stop != "margin":
                stop = "pool"
            if stop:
                break
            winner, price = self.contest(faction, order) if item == "Military" else (order, haggle.price)
            self.sell(self.week[winner.faction], item, price)
            if winner is order:
                prices.append(price)
            else:
                lost += 1
                self.won_by_challenger(winner, faction, price)
        if prices and item not in HIRED:
            weeks = self.week.rules.negotiation.weeks + extra_weeks(self.week.rules, haggle.check)
            faction.boosts += (Boost(item, len(prices), self.week.next, self.week.number + weeks),)
        had = _means(haggle, faction, order).get(stop)
        self.week.answer(order, Bought(item, _runs(prices), lost, stop, haggle.price if stop else None, had))

    def sell(self, faction: Faction, item: str, price: Decimal) -> None:
        haggle = self.haggles[faction.id, item]
        self.week.pay(faction, price, "purchase", item)
        self.week.bought[faction.id, item] += 1
        haggle.count_point(price)
        if item in HIRED:
            take_on(self.week, faction, item, price, extra_weeks(self.week.rules, haggle.check))
        if item == "Military":
            self.pool -= 1

    def contest(self, hirer: Faction, order: Order) -> tuple[Order, Decimal]:
        """Auction the next mercenary between its hirer and each rival's first live Outbid line."""
        bids = [self.bid(hirer, order)]
        for id, lines in self.live.items():
            rival = self.week[id]
            line = next((line for line in lines if line.other in ("", hirer.id)), None)
            if rival is hirer or not line:
                continue
            if rival.frozen:
                self.beaten[line] = ("frozen", None, None)
            if rival.frozen or not self.challenge(rival, line):
                continue
            haggle = self.haggles[id, "Military"]
            obstacle = haggle.obstacle(line.price, rival.credit)
            self.beaten[line] = (obstacle or "outbid", haggle.price, _means(haggle, rival, line).get(obstacle))
            if not obstacle:
                bids.append(self.bid(rival, line))
        return auction(self.week.rules, bids)

    def bid(self, faction: Faction, order: Order) -> Bid:
        haggle = self.haggles[faction.id, "Military"]
        return Bid.of(order, haggle.price, haggle.allowance, faction.credit)

    def challenge(self, rival: Faction, line: Order) -> bool:
        if line not in self.won:
            self.week.spenders.add(rival.id)
            if not self.negotiate(rival, line, "Military"):
                self.live[rival.id].remove(line)
                return False
            self.won[line] = []
        return True

    def won_by_challenger(self, line: Order, hirer: Faction, price: Decimal) -> None:
        self.won[line].append(price)
        del self.beaten[line]
        self.outbid[line.faction, hirer.id] += 1
        if len(self.won[line]) == line.points:
            self.live[line.faction].remove(line)

    def close(self) -> None:
        """Public results go out summed and sorted, so that they give away nothing of the rounds."""
        week = self.week
        for line, prices in self.won.items():
            stop, price, had = self.beaten.get(line, ("" if len(prices) == line.points else "no hirer", None, None))
            week.answer(line, Bought("Military", _runs(prices), 0, stop, price, had))
        for line in (line for lines in self.live.values() for line in lines if line not in self.won):
            week.refuse(line, "frozen" if line in self.beaten else "no hirer")
        for id, item in sorted(self.shoppers):
            check = self.haggles[id, item].check
            week.show(check.roll)
            week.announce(Shopped(id, item, check, week.bought[id, item]))
        for (winner, hirer), count in sorted(self.outbid.items()):
            week.announce(Outbid(winner, hirer, count))


def _means(haggle: Haggle, faction: Faction, order: Order) -> dict[str, Decimal | None]:
    """For each obstacle that can stop a line, the sum that fell short of the price."""
    return {"price": order.price, "allowance": haggle.allowance, "credit": faction.credit}


def _runs(prices: list[Decimal]) -> list[tuple[int, Decimal]]:
    return [(len(list(run)), money(price)) for price, run in groupby(prices)]
