from datetime import timedelta

from tests.support.game import Game, cli, editing, faction


def test_a_season_with_comings_and_goings_runs_to_its_finale_and_into_a_second(inviting, tmp_path):
    table = inviting("Ann", "Bo", "Cy", "Di")
    table.says("Ann", "join Ash").says("Bo", "join Birch").says("Cy", "join Cedar").says("Di", "join Cedar").passes()
    table.says("gm", "approve Di").passes()
    table.game.do("templates")
    friday = table.at("03-05 18:01").now
    for week in range(1, 13):
        table.now = friday - timedelta(days=3)
        if week == 1:
            table.says("Ann", "buy 2 Politics every week").says("gm", "war between Ash and Birch")
        table.says("Ann", "race Cedar").says("Cy", "buy 2 Insight").passes()  # Di has vanished
        if week == 4:
            table.says("Bo", "leave").passes()
            mailed_to_bo = len(table.mails("Bo"))
            table.taps("gm", "Let Bourse play it").passes()
        if week == 6:
            table.says("gm", "invite ed@example.org").passes()
            table.says("Ed", "join Elm: Military 13").passes()
        if week > 6:
            table.says("Ed", "raid Birch")
        table.now, friday = friday, friday + timedelta(days=7)
        table.passes()
        assert table.game.week == week + 1
    first = table.game
    assert [first.played("Cedar", week)[0][1] == "outvoted" for week in (2, 3)] == [True, False]
    assert first.played("Birch", 12) and "Bourse plays Birch." in first.text("newsletter.md")
    assert set(first.wealth()) == {"Ash", "Birch", "Cedar", "Elm"}
    first.do("verify")

    cli("new", tmp_path / "second", "--from", first.root)
    table.game = second = Game(tmp_path / "second")
    assert table.passes() == ["ann", "cy", "di", "ed", "gm"] and "welcome, Elm" in table.last("Ed")
    table.says("Cy", "pass").says("Di", "yes 1", to=-2).now = friday
    table.passes()
    assert second.played("Ash", 1) == [] and second.played("Birch", 1) and "at war" not in second.text("newsletter.md")
    assert second.rows("GM", "Entries") == []
    # Nobody wrote for Ash, so its score is only what its scene and its rivals gave it.
    news = [told["event"] for told in second.report("Ash")["news"]]
    prizes = sum(
        each["prize"] for each in news if each.get("verdict") == ("first" if each.get("faction") == "Ash" else "second")
    )
    given = sum(
        int(each["landed"]["amount"]) for each in news if each.get("action") and each["landed"]["item"] == "Renown"
    )
    assert second.result()["factions"]["Ash"]["tracks"] == {"Renown": prizes + given, "Plunder": 0}
    assert (
        second.rows("GM", "Actions") == first.rows("GM", "Actions") and (second.root / "templates/style.css").exists()
    )
    assert 'href="earlier/index.html"' in (second.root / "site/index.html").read_text("utf-8")
    assert (second.root / "site/earlier/week-012.html").exists() and len(table.mails("Bo")) == mailed_to_bo
    assert "held up" not in table.told("gm")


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
