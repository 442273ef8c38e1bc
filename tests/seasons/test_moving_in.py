import pytest

from tests.support.game import Game, faction, person

FACTS = [
    {"Entry": "Loan", "Faction": "Ash", "With": "Birch", "Amount": 12, "Weeks": 3},
    {"Entry": "Workers", "Faction": "Ash", "Amount": 2},
    {"Entry": "Mercenaries", "Faction": "Birch", "Amount": 3},
    {"Entry": "Bought", "Item": "Insight", "Amount": 10},
    {"Entry": "Riot", "Faction": "Ash", "Amount": 4},
    {"Entry": "War", "Faction": "Ash", "With": "Birch"},
    {"Entry": "Vault", "Item": "Mara", "Amount": "10p"},
    {"Entry": "Dispute", "Faction": "Birch", "With": "Ash"},
]


@pytest.fixture
def under_way(tmp_path):
    return Game.new(
        tmp_path / "game",
        [faction("Ash", 60), faction("Birch", 45)],
        [person("Ann", "Ash"), person("Bo", "Birch")],
        merchants=[{"Merchant": "Mara", "Faction": "Ash"}],
        tabs={"Entries": [{"Week": 9} | fact for fact in FACTS]},
        rules={"profit_and_loss": False, "merchants": {"rest": 0}},
        first_week=9,
        last_week=10,
    )


def test_a_game_in_week_9_comes_in_with_a_row_for_each_fact_and_undoes_and_verifies(under_way):
    game = under_way
    assert "week 9 of 10 is open" in game.do("status") and "4.5" in game.cells("Ash", "Quotes")
    game.do("enter", "--as", "Ann", "negotiate riot with 1")
    assert "no riot" not in game.do("check")
    game.do("run")
    result, first = game.result(9), game.text("newsletter.md", 9)
    assert result["loans"] == [{"lender": "Birch", "borrower": "Ash", "owed": "12.00", "due": 11}]
    assert (result["factions"]["Birch"]["mercenaries"], result["merchants"]["Mara"]["vault"]) == (3, [10])
    assert result["disputes"] == [{"by": "Birch", "against": "Ash", "public": False}]
    assert "Ash and Birch are at war." in first and "Insight: 4.50 next week (steady)" in first
    assert "## Feuds" not in first and "opened with a riot" not in first
    assert not any("gained" in told["text"] for told in game.report("Birch", 9)["news"])
    game.do("undo", "--week", 9)
    assert "nothing to undo" in game.do("undo", code=1) and "began with week 9" in game.do("run", "--week", 1, code=1)
    game.do("run", "--week", 9)
    game.do("run", "--week", 10)
    assert game.result(9) == result and "Replayed 2 weeks" in game.do("verify")
    pages = "".join(path.read_text("utf-8") for path in game.root.glob("**/*.html") if "undone" not in str(path))
    assert "week-008" not in pages and "week-001" not in pages
    (game.root / "campaign.db").unlink()
    assert "Week 11" in game.do("restore")


def test_a_reason_makes_an_entry_news(under_way):
    under_way.retype("GM", "Entries", {"Entry": "War"}, Reason="Birch burned a ship.")
    under_way.do("run", "--week", 9)
    assert "Birch burned a ship." in under_way.text("newsletter.md", 9)


def test_a_change_to_what_is_read_once_is_pointed_out(game):
    game.gm(Stats=[{"Stat": "Fame", "Kind": "Track"}], Factions=[{"Faction": "Ash", "Fame": 3}])
    assert "read once" not in game.run()
    game.gm(Factions=[{"Faction": "Ash", "Fame": 9, "Starting wealth": 99}])
    game.settings(first_week=5)
    said = game.do("check")
    assert all(words in said for words in ("when it was 40", "when it was 3", "began with week 1"))
