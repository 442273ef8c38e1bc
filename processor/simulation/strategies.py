"""Plain ways to play, for the simulator, the demo and the factions that Bourse plays."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from random import Random

from msgspec import Struct

from processor.forms.roster import PlainStrategy, buyers
from processor.rules.catalogue import Catalogue
from processor.rules.hires import wages_due
from processor.rules.house_rules import HouseRules
from processor.simulation.judgement import Choice, Intent, Judge
from processor.simulation.sight import Sight

TRADE_PRICE = Decimal("2.50")
_BOOSTS = ("Insight", "Politics", "Espionage")
_MOST_WEIGHED = 12  # rivals

Dealings = Callable[[Sight, Random], Iterator[Intent]]
Aim = Callable[[Judge, Sight, Random], list[Choice]]


def at_a_glance(judge: Judge, sight: Sight, luck: Random) -> list[Choice]:
    """It weighs the leader, and two rivals at random."""
    marks = luck.sample(sight.rivals, min(2, len(sight.rivals)))
    marks += sorted(sight.rivals, key=lambda each: each.score)[-1:]
    return judge.choices(sight, marks) + judge.guard(sight)


def with_care(judge: Judge, sight: Sight, luck: Random) -> list[Choice]:
    """Until the end is near, it would rather invest than play what is worth less than twice its cost."""
    marks = sight.shuffled_rivals(luck)
    marks.sort(key=lambda each: -each.score)
    choices = judge.choices(sight, marks[:_MOST_WEIGHED]) + judge.guard(sight)
    return choices if sight.weeks_left in (0, 1) else [each for each in choices if each.worth > 2 * each.action.cost]


def at_nothing(judge: Judge, sight: Sight, luck: Random) -> list[Choice]:
    return []


class Strategy(Struct, frozen=True):
    about: str
    dealings: Dealings  # its lines, apart from the GM's actions
    aim: Aim = at_a_glance


def buy(item: str, points: int) -> Intent:
    return "Buy", {"item": item, "amount": Decimal(points)}


def _hoard(sight: Sight, luck: Random) -> Iterator[Intent]:
    yield "Pass", {}


def _buyer_of(*items: str) -> Dealings:
    def dealings(sight: Sight, luck: Random) -> Iterator[Intent]:
        yield buy(luck.choice(items), min(8, 2 + int(sight.faction.cash // 25)))

    return dealings


def _can_pay_more_wages(sight: Sight) -> bool:
    """It keeps half of its income for other things."""
    faction = sight.faction
    return 2 * wages_due(faction, sight.week + 2) < faction.base["Commerce"] + faction.investment_return


def _employ(sight: Sight, luck: Random) -> Iterator[Intent]:
    if sight.faction.riot:
        yield "Negotiate riot", {"amount": Decimal(min(10, int(sight.faction.cash // 4)))}
    elif _can_pay_more_wages(sight):
        yield buy("Production", 2)


def _arm(sight: Sight, luck: Random) -> Iterator[Intent]:
    if sight.faction.riot:
        yield "Break strike", {}
    if sight.faction.mutineers:
        yield "Fight mutineers", {}
    elif _can_pay_more_wages(sight):
        yield buy("Military", 1)
        yield "Outbid", {"amount": Decimal(1), "price": Decimal("9.00")}


def _trade(sight: Sight, luck: Random) -> Iterator[Intent]:
    if not sight.rivals:
        return
    item = luck.choice(_BOOSTS)
    customer = max(sight.shuffled_rivals(luck), key=lambda each: each.stats[item]).id
    amount = Decimal(max(1, sight.faction.base[item] // 3))
    yield "Sell to", {"item": item, "amount": amount, "price": TRADE_PRICE, "other": customer}
    if luck.random() < 0.25:
        yield "Swindle", {"other": customer}


def keep_three_workers(sight: Sight, luck: Random) -> Iterator[Intent]:
    if (wanted := 3 - len(sight.faction.workers)) > 0:
        yield buy("Production", wanted)


_PLAIN: dict[str, Strategy] = {
    PlainStrategy.HOARDER: Strategy("Spends nothing, so that it always rolls for a better return.", _hoard, at_nothing),
    PlainStrategy.STEADY_BUYER: Strategy(
        "Buys a few points of Insight, Politics or Espionage every week.", _buyer_of(*_BOOSTS)
    ),
    PlainStrategy.INDUSTRIALIST: Strategy(
        "Hires workers until their wages take half of its income, and talks riots down.", _employ
    ),
    PlainStrategy.WARLORD: Strategy(
        "Hires mercenaries likewise, outbids others for them, and answers all trouble with force.", _arm
    ),
    PlainStrategy.TRADER: Strategy(
        "Offers a third of a stat to whoever has the most of it, and now and then swindles them.", _trade
    ),
    PlainStrategy.OPPORTUNIST: Strategy(
        "Keeps 3 workers, weighs every action against every rival, and plays only the best.",
        keep_three_workers,
        with_care,
    ),
}


def strategy_named(name: str) -> Strategy:
    """One of those that forms/roster.py lists."""
    item = name.removesuffix(" buyer")
    return _PLAIN.get(name) or Strategy(f"Buys a few points of {item} every week.", _buyer_of(item))


def strategies_for(rules: HouseRules, catalogue: Catalogue) -> list[str]:
    """Those that the simulator compares. Where actions roll stats that are for sale, it has a buyer of each."""
    rolled = {action.stat for action in catalogue.actions}
    steady, hoarder, *others = map(str, PlainStrategy)
    if not catalogue.actions:
        others.remove(PlainStrategy.OPPORTUNIST)
    return [hoarder, *([name for item, name in buyers(rules).items() if item in rolled] or [steady]), *others]
