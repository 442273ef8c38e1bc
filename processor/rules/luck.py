"""Profit and loss, trade wars and market shocks."""

from decimal import Decimal

from processor.rules.context import Week
from processor.rules.dice import Check
from processor.rules.events import Event, Outcome
from processor.rules.names import WORLD
from processor.rules.offers import once_each
from processor.rules.state import Markup


class Windfall(Event, frozen=True):
    faction: str
    face: int
    amount: Decimal


class Mishap(Event, frozen=True):
    faction: str
    face: int
    called_for: Decimal


class TradeWar(Event, frozen=True):
    faction: str
    other: str
    check: Check
    factor: Decimal

    @property
    def outcome(self) -> Outcome:
        return "done" if self.check.margin > 0 else "failed"


class MarketShock(Event, frozen=True):
    item: str
    shortage: bool
    factor: Decimal


def profit_and_loss(week: Week) -> None:
    """A natural 1 is a mishap, and any other success a windfall."""
    if not week.rules.profit_and_loss:
        return
    rules = week.rules.fortune
    for faction in week.factions:
        check = week.check(faction, "fortune", "Commerce", rules.difficulty)
        if not (check.carried or check.critical_failure):
            continue
        table = rules.windfalls if check.carried else rules.mishaps
        face = week.roll(faction.id, "fortune table", len(table))
        amount = table[face.result - 1]
        week.show(check.roll, face)
        if check.carried:
            week.gain(faction, amount, "windfall")
            week.announce(Windfall(faction.id, face.result, amount))
        else:
            week.force_loss(faction, amount, "mishap")
            week.announce(Mishap(faction.id, face.result, amount))


def wage_trade_wars(week: Week) -> None:
    """On a positive margin, all the target's prices rise next week."""
    rules = week.rules.trade_war
    for order in once_each(week, "Trade war"):
        attacker, target = week[order.faction], week[order.other]
        week.spenders.add(attacker.id)
        if rules.cost > attacker.credit:
            week.refuse(order, "frozen" if attacker.frozen else "credit", rules.cost, attacker.credit)
            continue
        week.pay(attacker, rules.cost, "trade war", other=target.id)
        check = week.contest(target, f"resist {attacker.id}", attacker, f"trade war {target.id}", public=True)
        if check.margin > 0:
            week.state.markups += (Markup(rules.multiplier, week.next, week.next, faction=target.id),)
        war = TradeWar(attacker.id, target.id, check, rules.multiplier)
        week.answer(order, war)
        week.announce(war)


def shock_market(week: Week) -> None:
    """The die's lowest face is a shortage next week, and its highest a surplus."""
    if not week.rules.market_shocks:
        return
    rules = week.rules.shock
    face = week.roll(WORLD, "shock", rules.die).result
    if face in (1, rules.die):
        items = list(week.rules.market)
        item = items[week.roll(WORLD, "shock item", len(items)).result - 1]
        factor = rules.shortage if face == 1 else rules.surplus
        week.state.markups += (Markup(factor, week.next, week.next, item),)
        week.announce(MarketShock(item, face == 1, factor))
