"""No number in the house rules is a dead setting."""

from decimal import Decimal

import pytest
from msgspec import Struct
from msgspec.structs import asdict, replace

from processor.rules.house_rules import HouseRules
from processor.rules.week import resolve
from tests.support.random_campaign import corpus

# The others are halved, or raised by 1 where half is no whole number above 0.
CHANGES = {
    "investment_cap": Decimal(10),
    "prices.diminishing_returns": ((10, Decimal(3)),),
    "fortune.windfalls": (Decimal(1),) * 6,
    "fortune.mishaps": (Decimal(1),) * 6,
    "merchants.purse": (1, 2),
    "merchants.pockets": (5,),
    "merchants.flair_coin": 10,
    "merchants.easy_coin": 10,
    "merchants.empty_coin": 10,
    "merchants.gambler_coin": 10,
}


def parts(value):
    return asdict(value) if isinstance(value, Struct) else value


def numbers(value, path=()):
    if isinstance(value, Struct | dict):
        return [each for key, part in parts(value).items() for each in numbers(part, (*path, key))]
    return [] if isinstance(value, bool | str) else [".".join(path)]


def changed(value, path, keys):
    if keys:
        part = {keys[0]: changed(parts(value)[keys[0]], path, keys[1:])}
        return replace(value, **part) if isinstance(value, Struct) else value | part
    if path in CHANGES:
        return CHANGES[path]
    return value / 2 if isinstance(value, Decimal) else value // 2 or value + 1


APPLIED_BEFORE_THE_WEEK = ("merchants.traits", "bidding_hours")


@pytest.mark.parametrize("path", [path for path in numbers(HouseRules()) if path not in APPLIED_BEFORE_THE_WEEK])
def test_each_number_changes_how_some_week_ends(path):
    assert any(
        resolve(changed(week.rules, path, path.split(".")), week.before, week.inputs, week.secret)[0] != week.after
        for week in corpus()
    )
