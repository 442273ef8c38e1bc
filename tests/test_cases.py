"""The worked cases, played in workbooks through the real commands. Written as replies, they give the same orders."""

import tomllib
from pathlib import Path

import pytest
from msgspec.structs import replace

from processor import clock
from processor.campaign.copies import shown_now
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.forms.patterns import pattern, printed
from processor.forms.schema import ENGLISH
from processor.forms.sentences import sentence
from processor.forms.typed import TERMS
from processor.intake.replies import Reply, understand
from processor.orderbook.changes import Update
from processor.rules.week import resolve
from tests.support.game import Game, person
from tests.support.replies import answer

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize("name", sorted(path.stem for path in CASES.glob("*.toml")))
def test_a_case_is_played_in_workbooks_and_its_replies_mean_the_same(name, tmp_path):
    case = load(name)
    game = start(case, tmp_path)
    for week in case["week"]:
        type_the_gms_rows(game, week)
        by_reply = understood(game, replies(case, week))
        for faction, rows in week.get("orders", {}).items():
            game.orders(faction, *rows)
        for faction, rows in week.get("coins", {}).items():
            game.coins(faction, *rows)
        run_as_expected(game, week)
        assert_same_as_played(game, *by_reply)
    game.do("verify")


@pytest.mark.parametrize("name", ["1.6-votes", "3.3-loan-and-shortfall", "9.3-choosing-a-coin", "12.2-a-heist"])
def test_a_case_is_played_by_mail(name, tmp_path):
    """One each with votes, a deal, coins and an action of the GM's own."""
    case = load(name)
    game = start(case, tmp_path)
    for week in case["week"]:
        type_the_gms_rows(game, week)
        for who, text in replies(case, week):
            answer(game, who, text)
        run_as_expected(game, week)
    game.do("verify")


def load(name):
    """A faction with no people is given one, to write its replies."""
    case = tomllib.loads((CASES / f"{name}.toml").read_text("utf-8"))
    case["people"] = [person(each["Name"]) | each for each in case.get("people", ())]
    for number, faction in enumerate(row["Faction"] for row in case["factions"]):
        if not people_of(case, faction):
            case["people"].append(person(f"Player{number}", faction))
    return case


def people_of(case, faction):
    return [each["Name"] for each in case["people"] if each["Faction"] == faction]


def start(case, root):
    cast = [case.get(tab, ()) for tab in ("factions", "people", "champions", "merchants")]
    own_game = {tab.title(): case.get(tab, ()) for tab in ("stats", "actions", "effects")}
    ending = {"last_week": case["last_week"]} if "last_week" in case else {}
    return Game.new(root, *cast, tabs=own_game, rules=case.get("house_rules", {}), **ending)


def type_the_gms_rows(game, week):
    tabs = ("entries", "scenes", "rolls")
    dated = {tab.title(): [{"Week": game.week, **row} for row in week.get(tab, ())] for tab in tabs}
    if "factions" in week or any(dated.values()):
        game.gm(Factions=week.get("factions", ()), **dated)
    if "scenes" in week or "factions" in week:
        game.do("check")


def run_as_expected(game, week):
    game.run()
    assert part_of(game.result(), week["expect"]) == week["expect"], f"week {game.week - 1}"


def part_of(actual, expected):
    """As much of a result as the case speaks of."""
    if isinstance(expected, dict):
        return {key: part_of(actual[key], value) for key, value in expected.items()}
    return "" if actual is None else actual


def replies(case, week):
    """Who writes what, to give a week's coins and orders in words."""
    coin = pattern(ENGLISH.answers["coin"].says[0])
    for faction, rows in week.get("coins", {}).items():
        choices = [{header: str(cell) for header, cell in row.items() if cell != "No"} for row in rows]
        yield people_of(case, faction)[0], "\n".join(printed(coin, cells) for cells in choices)
    for faction, rows in week.get("orders", {}).items():
        yield from replies_with_orders(people_of(case, faction), rows)


def replies_with_orders(people, rows):
    """Where there are votes, each line is sent by someone who is for it, and the others vote by its number."""
    has_votes = any(name in row for row in rows for name in people)
    by_author = {}
    for row in rows:
        authors = [name for name in people if row.get(name) == "Yes"] if has_votes else people
        if authors:  # a line that nobody is for cannot be sent
            by_author.setdefault(authors[0], []).append(row)
    for author, own in by_author.items():
        terms = [{header: cell for header, cell in row.items() if header in TERMS} for row in own]
        yield author, "\n\n".join(map(sentence, terms))
    as_sent = [row for own in by_author.values() for row in own]
    for number, row in enumerate(as_sent, start=1):
        for voter in people:
            if voter in row:
                yield voter, f"{row[voter]} {number}"


def understood(game, replies):
    """The open week, with the orders and coins that replies would give in it. Nothing is saved."""
    folder = Folder(game.root)
    with folder.reading() as store:
        week = OpenWeek.load(folder, store, store.setup(), clock.now())
        teams = store.teams(each.id for each in week.roster.active)
    playing = [team for team in teams.values() if week.is_playing(team)]
    writers = {each.name: (team, each, shown_now(week, team, each)) for team in playing for each in team.present}
    for second, (who, text) in enumerate(replies):
        team, delegate, shown = writers[who]
        update = Update("reply", second, delegate=delegate.id, written=second)
        changes, _ = understand(week, Reply(team, delegate, update, shown, text))
        team.books[week.number].log.append(replace(update, changes=changes))
    judged = [week.judge(team, {}) for team in playing]
    orders = [order for each in judged for order in each.orders]
    return week, orders, [pick for each in judged for pick in each.picks]


def assert_same_as_played(game, week, orders, picks):
    with Folder(game.root).reading() as store:
        played = store.record(week.number)
    assert in_any_order(orders) == in_any_order(played.inputs.orders), f"week {week.number}"
    assert picks == played.inputs.picks, f"week {week.number}"
    state, _ = resolve(played.rules, week.state, replace(played.inputs, orders=orders), week.secret)
    assert state == played.state, f"week {week.number}"


def in_any_order(orders):
    """Replies put each author's lines together."""
    return sorted(repr(replace(order, line=0)) for order in orders)
