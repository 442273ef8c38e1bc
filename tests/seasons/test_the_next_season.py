"""What follows a finale: a second season, or more weeks of the first."""

from tests.support.game import Game, cli, editing, faction


def test_a_second_season_shares_no_workbook_and_keeps_the_gms_own_tabs(tmp_path):
    game = Game.new(tmp_path / "first", [faction("Ash", 77, Sheet=str(tmp_path / "shared.xlsx"))], first_week=9)
    with editing(game.book("GM")) as workbook:
        workbook.create_sheet("Plots")["A1"] = "A storm is coming."
    cli("new", tmp_path / "second", "--from", game.root)
    second = Game(tmp_path / "second")
    assert "Week 1 of" in second.do("start") and second.book("Ash").exists()
    assert "A storm is coming." in second.cells("GM") and "Starting wealth" not in second.rows("GM", "Factions")[0]
    assert "no campaign" in cli("new", tmp_path / "third", "--from", tmp_path / "nowhere", code=1).output


def test_a_second_season_takes_no_reply_to_the_first_and_knows_a_faction_by_its_last_name(unattended, tmp_path):
    table = unattended(last_week=1)
    table.game.gm(Factions=[{"Faction": "Ash", "Formerly": "Ash"}])
    with editing(table.game.book("GM")) as workbook:
        next(row[0] for row in workbook["Factions"].iter_rows() if row[0].value == "Ash").value = "Alder"
    table.at("03-05 17:00").says("Bo", "give 5 to Cedar").at("03-05 18:01").passes()
    cli("new", tmp_path / "second", "--from", table.game.root)
    table.game = Game(tmp_path / "second")
    table.at("03-05 19:00").passes()
    assert "welcome, Alder" in table.last("Ann")
    table.at("03-12 18:01").passes()
    assert table.game.played("Birch", 1) == []


def test_playing_on_past_a_finale_calls_no_workbook_stale(game):
    game.settings(last_week=1)
    game.run()
    game.settings(last_week=2)
    assert "stale" not in game.do("check", "--notify") + game.run() + game.text("gm.html")
