"""The worked cases, played through real workbooks and the real commands."""

import tomllib
from pathlib import Path

import pytest

from tests.support.game import Game

CASES = sorted(Path(__file__).with_name("cases").glob("*.toml"))


def part_of(actual, expected):
    """As much of a result as the case speaks of."""
    if isinstance(expected, dict):
        return {key: part_of(actual[key], value) for key, value in expected.items()}
    return "" if actual is None else actual


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path, tmp_path):
    case = tomllib.loads(path.read_text("utf-8"))
    cast = [case.get(tab, ()) for tab in ("factions", "people", "champions", "merchants")]
    game = Game.new(tmp_path, *cast, rules=case.get("house_rules", {}))
    for number, week in enumerate(case["week"], start=1):
        dated = {
            tab.title(): [{"Week": number, **row} for row in week.get(tab, ())]
            for tab in ("entries", "scenes", "rolls")
        }
        game.gm(Factions=week.get("factions", ()), **dated)
        if "scenes" in week or "factions" in week:
            game.do("check")
        for name, rows in week.get("orders", {}).items():
            game.orders(name, *rows)
        for name, rows in week.get("coins", {}).items():
            game.coins(name, *rows)
        game.run()
        assert part_of(game.result(), week["expect"]) == week["expect"], f"week {number}"
    game.do("verify")
