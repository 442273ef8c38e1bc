"""The dice of rule 1.7, against the formula written out."""

import hashlib
import hmac

import pytest

from processor.rules.dice import Dice, SetRoll, dice_key, seal
from tests.support.random_campaign import corpus, events

SECRET = bytes(range(32))


def by_the_book(secret, week, owner, label, count, sides):
    key = hmac.new(secret, f"{week}:{owner}".encode(), hashlib.sha256).digest()
    digests = [hmac.new(key, f"{label}:{i}".encode(), hashlib.sha256).hexdigest() for i in range(count)]
    return sum(1 + int(digest, 16) % sides for digest in digests)


@pytest.mark.parametrize("owner", ["Ash", "world", "Élan", "北の国"])
@pytest.mark.parametrize(("count", "sides"), [(1, 2), (1, 20), (1, 100), (13, 6)])
def test_a_roll_follows_the_formula(owner, count, sides):
    for week in (1, 2, 31):
        roll = Dice(SECRET, week).roll(owner, "sell to Élan", count, sides)
        assert roll.result == by_the_book(SECRET, week, owner, "sell to Élan", count, sides)


def test_the_key_and_its_seal():
    key = hmac.new(SECRET, b"3:Ash", hashlib.sha256).digest()
    assert dice_key(SECRET, 3, "Ash") == key
    assert seal(key) == hashlib.sha256(key).hexdigest()


def test_every_roll_in_play_follows_it_under_the_names_that_factions_joined_with():
    renamed = 0
    for week in corpus()[::5]:
        rolls = [roll for each in events(week.facts, "Rolled") for roll in each.rolls]
        names = [each.name for each in week.inputs.cast.factions if each.name != each.id]
        renamed += len(names)
        assert len({(roll.owner, roll.label) for roll in rolls}) == len(rolls)
        for roll in (each for each in rolls if not each.by_hand):
            assert not any(name == roll.owner or roll.label.endswith(name) for name in names)
            assert roll.result == by_the_book(
                week.secret, week.after.week, roll.owner, roll.label, roll.count, roll.sides
            )
    assert renamed


def test_a_set_roll_is_its_owners_alone_and_is_reported_if_unused():
    spare = SetRoll("Ash", "bribe", 20)
    dice = Dice(SECRET, 1, [SetRoll("Ash", "BUY  insight", 7), spare])
    ours, theirs = (dice.roll(owner, "buy Insight", 1, 20) for owner in ("Ash", "Birch"))
    assert (ours.result, ours.by_hand) == (7, True)
    assert (theirs.result, theirs.by_hand) == (by_the_book(SECRET, 1, "Birch", "buy Insight", 1, 20), False)
    assert dice.unused() == [spare]
