"""Many arcs, played by strategies."""

import re

from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Charter
from processor.simulation.arcs import play_arcs
from processor.simulation.table import GameTable
from tests.support.game import STATS


def test_a_cap_on_investment_is_compared_side_by_side_and_the_campaign_is_untouched(game):
    before = game.files()
    said = game.do("simulate", "--arcs", 20, "--set", "investment_cap=20")
    uncapped, capped = (int(figure.replace(",", "")) for figure in re.findall(r"hoarder +\d+% +([\d,]+)", said))
    assert uncapped > 3 * capped
    after = game.files()
    assert after.pop("simulation.html").count(b"<svg") == 10
    assert after == before


def test_an_unknown_house_rule_gets_a_suggestion(game):
    assert "Did you mean investment_cap?" in game.do("simulate", "--set", "invesment_cap=20", code=1)


def test_the_seed_alone_decides_the_result(two_cores, monkeypatch):
    cast = Cast([Charter(name, name, STATS) for name in "ABC"])
    shared_out = play_arcs(GameTable(HouseRules(), cast, [], 3), 80, seed=1)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    assert play_arcs(GameTable(HouseRules(), cast, [], 3), 80, seed=1) == shared_out
    assert play_arcs(GameTable(HouseRules(), cast, [], 3), 80, seed=2) != shared_out


def test_a_hoarder_with_no_luck_compounds_as_worked_by_hand():
    rules = HouseRules(profit_and_loss=False, check_die=2)
    wealth = play_arcs(GameTable(rules, Cast([Charter("A", "A", STATS)]), [], 4), 1, seed=1).curves["Wealth"]["hoarder"]
    assert [week.median for week in wealth] == [10, 22, 36, 53]
