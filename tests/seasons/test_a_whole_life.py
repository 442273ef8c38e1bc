from datetime import timedelta

from tests.support.game import Game, cli


def renown_won(game, name):
    """In the last week, by a faction that sent no orders: only what its scene and its rivals gave it."""
    won = 0
    for event in (told["event"] for told in game.report(name)["news"]):
        its_side = "first" if event.get("faction") == name else "second"
        if event.get("verdict") == its_side:
            won += event["prize"]
        if event.get("action") and event["landed"]["item"] == "Renown":
            won += int(event["landed"]["amount"])
    return won


def test_a_season_with_comings_and_goings_runs_to_its_finale_and_into_a_second(inviting, tmp_path):
    table = inviting("Ann", "Bo", "Cy", "Di")
    table.says("Ann", "join Ash").says("Bo", "join Birch").says("Cy", "join Cedar").says("Di", "join Cedar").passes()
    table.says("gm", "approve Di").passes()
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

    first.do("templates")
    cli("new", tmp_path / "second", "--from", first.root)
    table.game = second = Game(tmp_path / "second")
    assert table.passes() == ["ann", "cy", "di", "ed", "gm"] and "welcome, Elm" in table.last("Ed")
    table.says("Cy", "pass").says("Di", "yes 1", to=-2)
    table.now = friday
    table.passes()
    assert second.played("Ash", 1) == [] and second.played("Birch", 1) and "at war" not in second.text("newsletter.md")
    assert second.rows("GM", "Entries") == []
    assert second.result()["factions"]["Ash"]["tracks"] == {"Renown": renown_won(second, "Ash"), "Plunder": 0}
    assert second.rows("GM", "Actions") == first.rows("GM", "Actions")
    assert (second.root / "templates/style.css").exists()
    assert 'href="earlier/index.html"' in (second.root / "site/index.html").read_text("utf-8")
    assert (second.root / "site/earlier/week-012.html").exists() and len(table.mails("Bo")) == mailed_to_bo
    assert "held up" not in table.told("gm")
