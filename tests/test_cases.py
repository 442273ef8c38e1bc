"""The worked cases, played through the real commands: in workbooks, and as replies."""

import tomllib
from pathlib import Path

import pytest

from processor.forms.patterns import pattern, printed
from processor.forms.schema import ENGLISH
from processor.forms.sentences import sentence
from processor.forms.typed import TERMS
from tests.support.game import Game, person
from tests.support.replies import answer

CASES = sorted(Path(__file__).with_name("cases").glob("*.toml"))


def part_of(actual, expected):
    """As much of a result as the case speaks of."""
    if isinstance(expected, dict):
        return {key: part_of(actual[key], value) for key, value in expected.items()}
    return "" if actual is None else actual


def by_workbook(game, people, name, orders, coins):
    if orders:
        game.orders(name, *orders)
    if coins:
        game.coins(name, *coins)


def by_reply(game, people, name, orders, coins):
    """Where there are votes, each line is sent by someone who is for it, and the others vote by its number.

    One that nobody is for cannot be sent.
    """
    voters = [each["Name"] for each in people if each.get("Faction") == name]
    texts = ({header: str(cell) for header, cell in row.items() if cell != "No"} for row in coins)
    answer(game, voters[0], "\n".join(printed(pattern(ENGLISH.answers["coin"].says[0]), each) for each in texts))
    by_author, balloted = {}, any(voter in row for row in orders for voter in voters)
    for row in (row for row in orders if not balloted or "Yes" in map(row.get, voters)):
        by_author.setdefault(max(voters, key=lambda voter: row.get(voter) == "Yes"), []).append(row)
    for author, rows in by_author.items():
        lines = (sentence({header: cell for header, cell in row.items() if header in TERMS}) for row in rows)
        answer(game, author, "\n\n".join(lines))
    for number, row in enumerate((row for rows in by_author.values() for row in rows), 1):
        for voter in (voter for voter in voters if voter in row):
            answer(game, voter, f"{row[voter]} {number}")


@pytest.mark.parametrize("write", [by_workbook, by_reply])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path, write, tmp_path):
    case = tomllib.loads(path.read_text("utf-8"))
    people = case["people"] = [person(each["Name"]) | each for each in case.get("people", ())]
    for at, name in enumerate(each["Faction"] for each in case["factions"]):
        if write is by_reply and not any(each["Faction"] == name for each in people):
            people.append(person(f"Player{at}", name))
    cast = [case.get(tab, ()) for tab in ("factions", "people", "champions", "merchants")]
    own_game = {tab.title(): case.get(tab, ()) for tab in ("stats", "actions", "effects")}
    ending = {"last_week": case["last_week"]} if "last_week" in case else {}
    game = Game.new(tmp_path, *cast, tabs=own_game, rules=case.get("house_rules", {}), **ending)
    for number, week in enumerate(case["week"], start=1):
        dated = {
            tab.title(): [{"Week": number, **row} for row in week.get(tab, ())]
            for tab in ("entries", "scenes", "rolls")
        }
        if "factions" in week or any(dated.values()):
            game.gm(Factions=week.get("factions", ()), **dated)
        if "scenes" in week or "factions" in week:
            game.do("check")
        orders, coins = week.get("orders", {}), week.get("coins", {})
        for name in orders | coins:
            write(game, people, name, orders.get(name, []), coins.get(name, []))
        game.run()
        assert part_of(game.result(), week["expect"]) == week["expect"], f"week {number}"
    game.do("verify")
