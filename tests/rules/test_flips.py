"""The merchants' odds, by playing every way that the coins can fall, and the corners of a scene."""

from decimal import Decimal
from fractions import Fraction
from itertools import product

import pytest

from processor.rules.catalogue import BASE_STATS
from processor.rules.dice import SetRoll
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Charter, Inputs, Merchant, Pick, Scene
from processor.rules.merchants import flip
from processor.rules.state import Coins, State
from processor.rules.week import resolve
from tests.support.random_campaign import events

TAILS, HEADS = 1, 2
FULL = (1, 1, 1, 1, 1, 2, 2, 2, 5, 5, 10)
EMPTY = Coins((), FULL)
FACTIONS = [Charter(name, name, dict.fromkeys(BASE_STATS, 5), Decimal(10)) for name in ("Ash", "Birch")]


def play(scene, *picks, rolls=None, advantage="", mara=None, nico=None, nicos="Birch", **rules):
    """Mara is Ash's, and Hardy. Rolls are given as {"<flip> <who> <coin>": face}, all for the first try."""
    cast = Cast(FACTIONS, merchants=[Merchant("Mara", "Ash", advantage, ("Hardy",)), Merchant("Nico", nicos)])
    set_rolls = [
        SetRoll(nicos if "Nico" in key else "Ash", "S flip {} try 1 {}".format(*key.split(" ", 1)), face)
        for key, face in (rolls or {}).items()
    ]
    before = State(coins={"mara": mara or Coins(FULL), "nico": nico or Coins(FULL)})
    inputs = Inputs(cast, scenes=[scene], picks=list(picks), rolls=set_rolls)
    state, facts = resolve(HouseRules(commerce=False, **rules), before, inputs, b"secret")
    return state, facts, events(facts, "ScenePlayed")[0]


def odds(scene, coin, parts=("coin",), advantage="", big_spend=False, **rules):
    """The chance that the week gives, which the chance that players are quoted must equal."""
    pick, keys = Pick("S", "Mara", coin, big_spend=big_spend), [*(f"1 Mara {part}" for part in parts), "1 GM coin"]
    flips = [
        play(scene, pick, rolls=dict(zip(keys, faces, strict=True)), advantage=advantage, **rules)[2].flips[0]
        for faces in product((TAILS, HEADS), repeat=len(keys))
    ]
    settled = [each.verdict for each in flips if each.tries == 1]  # a second try has the same odds afresh
    played, house = Fraction(settled.count("first"), len(settled)), HouseRules(**rules)
    hand = flip.merchant_hand(house, scene, Merchant("Mara", "Ash", advantage, ("Hardy",)), FULL, pick)
    assert flip.chance(house, scene, hand, flip.gm_hand(house, scene)) == played
    return str(played)


@pytest.mark.parametrize(("gm_coin", "chances"), [(1, "1/2 3/4 3/4 3/4"), (10, "1/4 1/4 1/4 1/2")])
def test_odds_against_the_environment(gm_coin, chances):
    assert [odds(Scene("S", "Mara", gm_coin=gm_coin), coin) for coin in (1, 2, 5, 10)] == chances.split()


@pytest.mark.parametrize(("ties", "chances"), [("player", "3/4 3/4 3/4 3/4"), ("heads", "2/3 3/4 3/4 3/4")])
def test_odds_of_an_easy_challenge(ties, chances):
    assert [odds(Scene("S", "Mara", easy=True), coin, easy_ties=ties) for coin in (1, 2, 5, 10)] == chances.split()


def test_odds_with_ties_traits_and_bonus_coins():
    assert odds(Scene("S", "Mara", character="Duke", gm_coin=2), 2) == "1/4"
    assert odds(Scene("S", "Mara", gm_coin=2, traits=("Hardy",)), 2) == "3/4"
    assert odds(Scene("S", "Mara", gm_coin=10, flair="Merchant"), 5, ("coin", "flair")) == "3/8"
    assert odds(Scene("S", "Mara", gm_coin=1, risking=True), 10, ("coin", "gambler"), "High Stakes Gambler") == "7/8"
    assert odds(Scene("S", "Mara", gm_coin=1), 10, ("coin", "gambler"), "High Stakes Gambler") == "3/4"
    assert odds(Scene("S", "Mara", gm_coin=1), 2, ("coin", "again"), "Big Spender", big_spend=True) == "7/8"
    risking = Scene("S", "Mara", gm_coin=1, risking=True)
    assert odds(risking, 2, ("coin", "again"), "Big Spender", big_spend=True) == "3/4"


@pytest.mark.parametrize(
    ("traits", "maras", "nicos", "coins"),
    [
        ((), (1, 10), (1, 10), (10, 10)),  # 2, 5, 10, and Nico draws level
        ((), (1, 10), (1, 2), (5, 2)),
        (("Hardy",), (1, 10), (2, 2), (2, 2)),  # 2 + 1 is already ahead
        (("Hardy",), (1, 1), (1, 2), (1, 2)),  # Nico can only draw level with 1 + 1
        ((), (1, 2), (5, 0), (1, 5)),  # a raise that leaves her behind is not made
    ],
)
def test_raising_in_an_open_scene(traits, maras, nicos, coins):
    scene = Scene("S", "Mara", rival="Nico", open=True, traits=traits)
    assert play(scene, Pick("S", "Mara", *maras), Pick("S", "Nico", *nicos))[2].flips[0].coins == coins


def test_two_empty_purses_tie_even_where_ties_do_not_stand():
    scene = Scene("S", "Mara", rival="Nico", ties=False, risking=True, stake=Decimal(5))
    state, facts, played = play(scene, mara=EMPTY, nico=EMPTY)
    assert played.verdict == "tie"
    assert (state.coins["mara"], state.factions["Ash"].balance, events(facts, "Captured")) == (EMPTY, 10, [])


def test_an_empty_purse_wins_a_coin_back_from_the_environment():
    scene = Scene("S", "Mara", gm_coin=5, risking=True)
    state, _, _ = play(scene, mara=EMPTY, rolls={"1 Mara coin": HEADS, "1 GM coin": TAILS})
    assert state.coins["mara"].purse == (1,)


def test_a_big_spender_risks_alone():
    picks = Pick("S", "Mara", 5, big_spend=True), Pick("S", "Nico", 1)
    rolls = {"1 Mara coin": TAILS, "1 Mara again": TAILS, "1 Nico coin": HEADS}
    nico = Coins((1,), (10,))
    state, _, _ = play(Scene("S", "Mara", rival="Nico"), *picks, rolls=rolls, advantage="Big Spender", nico=nico)
    assert (state.coins["mara"].vault, state.coins["nico"]) == ((5,), nico)


@pytest.mark.parametrize(("bounce", "lost"), [(10, 10), (5, 2), (2, 2), (1, 2)])
def test_a_bounce_must_be_held_and_higher(bounce, lost):
    state, facts, _ = play(
        Scene("S", "Mara", gm_coin=1, risking=True),
        Pick("S", "Mara", 2, bounce=bounce),
        rolls={"1 Mara coin": TAILS, "1 GM coin": HEADS},
        advantage="Dead Cat Bounce",
        mara=Coins((1, 2, 10)),
    )
    assert (state.coins["mara"].vault, len(events(facts, "TwistOwed"))) == ((lost,), lost == 10)


def test_equal_wins_tie_a_scene_and_move_no_stake():
    rolls = {"1 Mara coin": HEADS, "1 GM coin": TAILS, "2 Mara coin": TAILS, "2 GM coin": HEADS}
    state, _, played = play(Scene("S", "Mara", gm_coin=2, flips=2, stake=Decimal(4)), rolls=rolls)
    assert (played.verdict, state.factions["Ash"].balance) == ("tie", 10)


def test_an_empty_purse_that_loses_the_scene_is_the_gms_to_narrate():
    _, facts, _ = play(Scene("S", "Mara", character="Duke", gm_coin=1, ties=False), mara=EMPTY)
    assert [(fact.public, fact.factions) for fact in facts if fact.event.kind == "Captured"] == [(False, ())]


def test_an_empty_purse_that_wins_the_scene_is_not_captured():
    rolls = {"1 Mara coin": TAILS, "1 GM coin": HEADS}
    rolls |= {"2 Mara coin": HEADS, "2 GM coin": TAILS, "3 Mara coin": HEADS, "3 GM coin": TAILS}
    _, facts, played = play(Scene("S", "Mara", gm_coin=2, flips=3), mara=EMPTY, rolls=rolls)
    assert (played.verdict, events(facts, "Captured")) == ("first", [])


def test_a_set_coin_in_a_private_scene_inside_one_faction_is_told_once():
    _, facts, _ = play(Scene("S", "Mara", rival="Nico", private=True), rolls={"1 Mara coin": HEADS}, nicos="Ash")
    assert [fact.factions for fact in facts if fact.event.kind == "SetByHand"] == [("Ash",)]
