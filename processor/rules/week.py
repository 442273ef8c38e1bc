"""The twelve steps of a week."""

from processor.rules import actions, entries, finale, finance, hires, letters, luck, market, riots, roster, trades
from processor.rules.context import Week
from processor.rules.dice import Dice
from processor.rules.events import Fact
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Inputs
from processor.rules.merchants import scenes
from processor.rules.mutinies import face_mercenaries
from processor.rules.state import State

STEPS = (
    (entries.apply_entries, roster.fix_commerce_order),
    (finance.earn,),
    (finance.make_loans, finance.repay_loans, finance.give),
    (hires.run_payroll,),
    (riots.face_workers,),
    (face_mercenaries,),
    (luck.profit_and_loss,),
    (scenes.play_scenes, actions.play_actions),
    (hires.dismiss, market.hold_market),
    (trades.trade_and_swindle, trades.petition),
    (luck.wage_trade_wars, luck.shock_market),
    (finance.invest,),
)
MERCHANTS_ALONE = ((entries.apply_entries,), (scenes.play_scenes, actions.play_actions))


def resolve(rules: HouseRules, before: State, inputs: Inputs, secret: bytes) -> tuple[State, list[Fact]]:
    """Play the week that follows `before`, which is left as it was."""
    week = play(rules, before, inputs, Dice(secret, before.week + 1, inputs.rolls))
    letters.deliver_letters(week)
    week.close_books()
    return week.state, week.facts


def play(rules: HouseRules, before: State, inputs: Inputs, dice: Dice, kind: type[Week] = Week) -> Week:
    """All that changes the state. The simulator needs no more."""
    state = roster.admit(rules, before, inputs.cast)
    state.week += 1
    week = kind(rules, state, inputs, dice, bool(before.week and not before.factions))
    roster.announce_changes(week, before)
    for step in STEPS if rules.commerce else MERCHANTS_ALONE:
        for rule in step:
            rule(week)
    finale.count_tracks_in(week)
    _forget_what_ended(week)
    return week


def _forget_what_ended(week: Week) -> None:
    state = week.state
    state.markups = tuple(markup for markup in state.markups if markup.last >= week.next)
    for faction in state.factions.values():
        if faction.boosts:
            faction.boosts = tuple(boost for boost in faction.boosts if boost.last >= week.next)
    points = dict.fromkeys(week.rules.market, 0)
    for (_, item), bought in week.bought.items():
        points[item] += bought
    state.purchases = (*state.purchases, points)[-max(1, week.rules.prices.demand_weeks) :]
