"""Ways of playing to win that have broken games, to try a GM's own against."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random

from msgspec import Struct

from processor.forms.roster import PlainStrategy
from processor.simulation.judgement import Choice, Intent, Judge
from processor.simulation.sight import Sight
from processor.simulation.strategies import (
    Dealings,
    Strategy,
    at_nothing,
    buy,
    keep_three_workers,
    strategy_named,
    with_care,
)


class SharpPlay(Struct, frozen=True):
    about: str
    strategies: tuple[Strategy, ...]  # one for each faction that is in on it
    stats: dict[str, int] = {}  # what it adds to the first one's base


def _deal(kind: str, item: str, sight: Sight) -> Intent:
    return kind, {"item": item, "amount": Decimal(3), "price": Decimal(0), "other": sight.friend}


def _swap(given: str, taken: str) -> Dealings:
    def dealings(sight: Sight, luck: Random) -> Iterator[Intent]:
        yield _deal("Sell to", given, sight)
        yield _deal("Buy from", taken, sight)
        yield buy(taken, 2)

    return dealings


def _at_the_friend(judge: Judge, sight: Sight, luck: Random) -> list[Choice]:
    """Aim at the friend each action in which it has the higher stat, and the others where they are worth most."""
    friend = next(each for each in sight.rivals if each.id == sight.friend)
    farmed = [
        each
        for each in judge.choices(sight, [friend])
        if each.action.resisted_by and sight.own.stats[each.action.stat] > friend.stats[each.action.resisted_by]
    ]
    names = {each.action.name for each in farmed}
    others = (each for each in with_care(judge, sight, luck) if each.target != friend.id)
    return farmed + [each for each in others if each.action.name not in names]


def _is_early(sight: Sight) -> bool:
    return sight.week <= (sight.weeks_left or 0)


def _spend_late(sight: Sight, luck: Random) -> Iterator[Intent]:
    if _is_early(sight):
        yield "Pass", {}
        return
    points = max(1, int(sight.faction.cash / 15 / max(1, sight.weeks_left or 0)))
    yield from (buy(item, min(8, 2 * points)) for item in ("Insight", "Politics", "Espionage"))
    if len(sight.faction.workers) < 5:
        yield buy("Production", 3)
    if len(sight.faction.mercenaries) < 6:
        yield buy("Military", points)


def _late(judge: Judge, sight: Sight, luck: Random) -> list[Choice]:
    return [] if _is_early(sight) else with_care(judge, sight, luck)


def _spend_at_the_end(sight: Sight, luck: Random) -> Iterator[Intent]:
    yield from keep_three_workers(sight, luck)
    if sight.weeks_left in (1, 2, 3) and (points := min(8, int(sight.faction.cash // 12))):
        yield from (buy(item, points) for item in ("Politics", "Insight"))


def _at_sure_things(judge: Judge, sight: Sight, luck: Random) -> list[Choice]:
    choices = judge.choices(sight, sight.shuffled_rivals(luck)) + judge.guard(sight)
    return (
        choices if sight.weeks_left in (0, 1, 2, 3) else [each for each in choices if each.worth > 5 * each.action.cost]
    )


def _keep_to_habit(sight: Sight, luck: Random) -> Iterator[Intent]:
    yield from keep_three_workers(sight, luck)
    yield buy("Politics", 4)


def _at_the_lowest(judge: Judge, sight: Sight, luck: Random) -> list[Choice]:
    choices = [each for each in judge.choices(sight, []) if not each.target]
    for action in (each for each in judge.aimed if each.resisted_by and sight.rivals):
        lowest = min(sight.shuffled_rivals(luck), key=lambda each: each.stats[action.resisted_by])
        edge = sight.own.stats[action.stat] - lowest.stats[action.resisted_by]
        choices += [Choice(4 * edge + 1, action, lowest.id)] if edge >= 0 else []
    return choices


def _give_all(sight: Sight, luck: Random) -> Iterator[Intent]:
    faction = sight.faction
    if (cash := faction.balance + faction.investment_return + faction.base["Commerce"]) > 0:
        yield "Give", {"amount": cash, "other": sight.friend}
    yield _deal("Sell to", "Politics", sight)


def _take_all(sight: Sight, luck: Random) -> Iterator[Intent]:
    yield _deal("Buy from", "Politics", sight)
    yield from (buy(item, 1 + int(sight.faction.cash // 12)) for item in ("Politics", "Insight"))


SHARP_PLAYS = {
    "specialist": SharpPlay(
        "Moves 3 points from Espionage to Politics, and then plays as an opportunist does.",
        (strategy_named(PlainStrategy.OPPORTUNIST),),
        {"Politics": 3, "Espionage": -3},
    ),
    "swappers": SharpPlay(
        "Two friends swap 3 Insight for 3 Politics at no price, and attack each other.",
        (
            Strategy("", _swap("Insight", "Politics"), _at_the_friend),
            Strategy("", _swap("Politics", "Insight"), _at_the_friend),
        ),
    ),
    "late spender": SharpPlay(
        "Passes for half of the game, and then buys everything.", (Strategy("", _spend_late, _late),)
    ),
    "sniper": SharpPlay(
        "Keeps 3 workers, plays only sure things, and spends what it saves in the last four weeks.",
        (Strategy("", _spend_at_the_end, _at_sure_things),),
    ),
    "creature of habit": SharpPlay(
        "Keeps 3 workers, buys 4 Politics, and attacks the lowest stat, week after week.",
        (Strategy("", _keep_to_habit, _at_the_lowest),),
    ),
    "favourite": SharpPlay(
        "A friend gives it all their cash and 3 Politics every week, and lets it attack them.",
        (Strategy("", _take_all, _at_the_friend), Strategy("", _give_all, at_nothing)),
    ),
}
