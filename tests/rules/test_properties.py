"""What holds in every week of seeded random campaigns."""

from collections import Counter
from copy import deepcopy
from decimal import Decimal
from random import Random

from msgspec.structs import replace

from processor.reports.wording import Wording
from processor.rules.merchants.briefs import briefs
from processor.rules.names import fold
from processor.rules.state import Coins
from processor.rules.week import resolve
from tests.support.random_campaign import corpus, events

FROM_CASH = {"gift", "loan", "theft", "loot", "swindle", "stake"}
PUBLIC = {
    *("CommerceOrder", "Shopped", "Outbid", "Courted", "ChampionHired", "Traded", "Petitioned", "Decreed"),
    *("RiotBrokeOut", "RiotWaited", "RiotTalks", "StrikeFought", "Mutiny", "MutineersFought", "Looted"),
    *("Windfall", "Mishap", "TradeWar", "MarketShock", "ScenePlayed", "Article", "Rumour", "Rolled", "SetByHand"),
    *("Joined", "Retired", "Renamed", "Attempted"),
}
REASONS = {
    *("frozen", "cash", "credit", "price", "outbid", "war", "no match", "other side", "second line", "second answer"),
    *("no trade", "no dispute", "no riot", "no mutineers", "no strength", "no hirer", "nobody to dismiss"),
    *("has champion", "champion taken", "limit"),
}


def ledgers(week):
    return {fact.factions[0]: fact.event for fact in week.facts if fact.event.kind == "Ledger"}


def test_each_ledger_sums_to_its_balance_in_whole_pence():
    for week in corpus():
        assert set(ledgers(week)) == {each.id for each in week.inputs.cast.factions if each.active}
        for id, ledger in ledgers(week).items():
            balance = ledger.opening
            if id in week.before.factions:
                assert balance == week.before.factions[id].balance
            for posting in ledger.postings:
                balance += posting.amount
                assert posting.balance == balance
                assert posting.amount and posting.amount % Decimal("0.01") == 0
            assert balance == ledger.closing == week.after.factions[id].balance <= 10**12


def test_no_payment_passes_the_debt_limit_and_some_stop_at_zero():
    at_the_limit = 0
    for week in corpus():
        for id, ledger in ledgers(week).items():
            limit = -week.after.factions[id].base["Commerce"]
            for posting in (each for each in ledger.postings if each.amount < 0):
                assert posting.balance >= (0 if posting.what in FROM_CASH else limit), posting
                at_the_limit += posting.balance == limit
    assert at_the_limit


def test_what_one_faction_pays_another_receives():
    for week in corpus():
        moved = Counter()
        for id, ledger in ledgers(week).items():
            for posting in ledger.postings:
                if posting.other and posting.what in ("gift", "loan", "repayment", "trade", "stake"):
                    moved[posting.what, frozenset((id, posting.other))] += posting.amount
        assert not any(moved.values())


def test_the_mercenary_pool_is_conserved():
    def out(state):
        return state.dead + sum(len(each.mercenaries) + each.mutineers for each in state.factions.values())

    for week in corpus():
        assert week.after.pool(week.rules) == 5 * len(week.after.arc) - out(week.after)
        by_decree = any(entry.kind in ("New arc", "Rout mutineers") for entry in week.inputs.entries)
        if by_decree or not all(each.active for each in week.inputs.cast.factions):
            continue
        bought = [each for each in events(week.facts, "Bought") if each.item == "Military"]
        hired = sum(count for each in bought for count, _ in each.prices)
        left = sum(each.count for each in events(week.facts, "Dismissed", "Unpaid") if each.item == "Military")
        battles = [each.battle for each in events([f for f in week.facts if f.public], "MutineersFought")]
        beaten = sum(battle.enemies - battle.killed for battle in battles if battle.won)
        assert out(week.after) == out(week.before) + hired - left - beaten


def test_purse_plus_vault_never_changes():
    for week in corpus():
        for merchant in week.inputs.cast.merchants:
            coins = week.after.coins[fold(merchant.name)]
            ones = 7 if merchant.advantage == "Bottomless Pockets" else 5
            assert Counter(coins.purse + coins.vault) == {1: ones, 2: 3, 5: 2, 10: 1}
            assert (list(coins.purse), list(coins.vault)) == (sorted(coins.purse), sorted(coins.vault))


def test_an_inactive_faction_is_left_alone():
    for week in corpus():
        for id in (each.id for each in week.inputs.cast.factions if not each.active):
            assert not any(id in fact.factions and fact.event.kind != "Decreed" for fact in week.facts)
            before, after = week.before.factions[id], week.after.factions[id]
            assert (after.balance, after.investment_return) == (before.balance, before.investment_return)
            assert not (after.mercenaries or after.mutineers)


def test_the_same_inputs_give_the_same_result_and_are_left_alone():
    for week in corpus()[::7]:
        before, inputs = deepcopy((week.before, week.inputs))
        assert resolve(week.rules, before, inputs, week.secret) == (week.after, week.facts)
        assert (before, inputs) == (week.before, week.inputs)


def test_the_order_of_the_factions_changes_nothing():
    for number, week in enumerate(corpus()[::3]):
        cast = week.inputs.cast
        factions = Random(number).sample(cast.factions, len(cast.factions))
        orders = [order for each in factions for order in week.inputs.orders if order.faction == each.id]
        inputs = replace(week.inputs, cast=replace(cast, factions=factions), orders=orders)
        assert resolve(week.rules, week.before, inputs, week.secret) == (week.after, week.facts)


def test_splitting_a_buy_line_gains_nothing():
    def outcome(week, orders):
        state, facts = resolve(week.rules, week.before, replace(week.inputs, orders=orders), week.secret)
        faction = state.factions[orders[0].faction]
        return faction.balance, faction.stats(state.week + 1), faction.stats(state.week + 2), events(facts, "Rolled")

    tried = 0
    for week in corpus()[::2]:
        line = next((order for order in week.inputs.orders if order.kind == "Buy" and order.amount > 1), None)
        # Half of an odd number of pence is rounded line by line, and a faction frozen on the way misses free points.
        if line and week.rules.market[line.item].base_cost in (2, 3, 4, 5, 6):
            singles = [replace(line, line=place, amount=Decimal(1)) for place in range(line.points)]
            assert outcome(week, singles) == outcome(week, [line])
            tried += 1
    assert tried > 100


def test_a_brief_does_not_depend_on_the_other_sides_coins():
    tried = 0
    for week in corpus():
        cast, state = week.inputs.cast, week.after
        for scene in week.inputs.scenes:
            if scene.rival:
                poorer = replace(state, coins=state.coins | {fold(scene.rival): Coins((5,), (1, 10))})
                pair = briefs(week.rules, state, cast, [scene]), briefs(week.rules, poorer, cast, [scene])
            elif not scene.open:
                pair = [briefs(week.rules, state, cast, [replace(scene, gm_coin=coin)]) for coin in (1, 10)]
            else:
                continue
            one, other = (
                [b for own in each.values() for b in own if b.terms.merchant == scene.merchant] for each in pair
            )
            assert one == other
            tried += len(one)
    assert tried > 100


def test_every_line_is_answered_and_only_to_its_writer():
    for week in corpus():
        answers = [fact for fact in week.facts if fact.line is not None]
        assert not any(fact.public for fact in answers)
        assert {(*fact.factions, fact.line) for fact in answers} == {(o.faction, o.line) for o in week.inputs.orders}


def test_nothing_private_is_announced():
    for week in corpus():
        public = [fact for fact in week.facts if fact.public]
        assert {fact.event.kind for fact in public} <= PUBLIC
        assert not any(each.private for each in events(public, "ScenePlayed"))
        assert not {each.entry for each in events(public, "Decreed")} & {"Wealth", "Theft", "Spoils", "Cancel loans"}
        assert not {each.roll.label for each in events(public, "SetByHand")} & {"bribe", "invest"}
        for fact in week.facts:
            if fact.event.kind == "Rolled":
                assert all((roll.owner,) == (fact.factions or ("world",)) for roll in fact.event.rolls)


def test_every_fact_that_is_told_has_words(tmp_path):
    wording, examples = Wording(tmp_path), {}
    for fact in (fact for week in corpus() for fact in week.facts if not fact.public):
        event = fact.event
        if event.kind == "Ledger":
            examples.update({("Posting", each.what, each.amount > 0): (each, "") for each in event.postings})
        elif event.kind != "Rolled":
            variety = [getattr(event, field, "") for field in ("reason", "stop", "entry", "order", "outcome")]
            for you in fact.factions or ("",):
                examples[event.kind, *variety, you == getattr(event, "faction", "")] = event, you
    assert {key[1] for key in examples if key[0] == "Refused"} == REASONS
    for key, (event, you) in examples.items():
        text = wording.posting(event) if key[0] == "Posting" else wording.result(event, you)
        # A line whose roll was too low is told so by the Negotiated event before it.
        assert text or (event.kind, event.stop) == ("Bought", "margin"), key
        assert "None" not in text, key
