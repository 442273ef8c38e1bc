import pytest

from tests.support.game import editing, headers

QUEST = {"Action": "Quest", "Stat": "Insight", "Against": 15}


@pytest.mark.parametrize(
    ("tabs", "message"),
    [
        ({"Stats": [{"Stat": "strength"}]}, "tab Stats, cell A4: Stat: Bourse already uses"),
        ({"Stats": [{"Stat": "Spice", "Difficulty": 12}]}, "tab Stats, cell D4: Base cost: this is blank"),
        ({"Stats": [{"Stat": "Spice", "Secret": "Yes"}]}, "cell E4: Secret: everyone sees a stat"),
        ({"Stats": [{"Stat": f"S{at}"} for at in range(21)]}, "The limit is 20"),
        ({"Actions": [{"Action": "buy FROM"}]}, "tab Actions, cell A4: Action: buy FROM is already an order"),
        ({"Actions": [{"Action": "Help out"}]}, 'starts with "help" means something else'),
        ({"Actions": [QUEST, QUEST]}, "cell A5: Action: Quest is already on row 4"),
        ({"Actions": [QUEST | {"Against": None}]}, "cell E4: Against: this is blank"),
        ({"Actions": [QUEST | {"Against": "Politcs"}]}, "Did you mean Politics?"),
        ({"Actions": [QUEST], "Effects": [{"Action": "Qest", "Effect": "Reveal"}]}, "tab Effects, cell A4"),
        ({"Actions": [QUEST], "Effects": [{"Action": "Quest", "Effect": "Track", "Item": "Insight"}]}, "not a track"),
        ({"Actions": [QUEST], "Effects": [{"Action": "Quest", "Effect": "Wealth", "Amount": 0.125}]}, "two decimals"),
        ({"Actions": [QUEST], "Effects": [{"Action": "Quest", "Effect": "Tell", "Note": "{target}"}]}, "has no target"),
        ({"Entries": [{"Week": 1, "Entry": "Check", "Faction": "Ash", "Item": "Strength"}]}, "needs a Difficulty"),
    ],
)
def test_a_mistake_names_its_cell(game, tabs, message):
    game.gm(**tabs)
    assert message in game.do("check", code=1)


def test_the_score_must_be_a_track(game):
    game.gm(Stats=[{"Stat": "Renown", "Kind": "track"}])
    game.settings(rules={"score": "Reknown"})
    assert "Did you mean Renown?" in game.do("check", code=1)


def test_an_older_workbook_gains_the_tabs_and_its_own_are_not_mistaken_for_them(game):
    with editing(game.book("GM")) as workbook:
        for name in ("Stats", "Actions", "Effects"):
            del workbook[name]
        workbook.create_sheet("Stats").append(["Stat", "Mean", "Best"])
        top, columns = headers(workbook["Entries"])
        workbook["Entries"].cell(top, columns["Reason"], "My comments")
    game.gm(Entries=[{"Week": 1, "Entry": "Wealth", "Faction": "Ash", "Amount": 5, "My comments": "To shut her up"}])
    game.run()
    assert "shut her up" not in game.told("Ann", "") and game.cells("GM", "Stats") == "Stat\nMean\nBest"
    game.gm(Bourse_Stats=[{"Stat": "Spice"}], Actions=[QUEST], Entries=[{"Week": 9, "Entry": "New arc", "Reason": "x"}])
    game.run()
    assert game.result()["factions"]["Ash"]["next_week"]["Spice"] == 0
    with editing(game.book("GM")) as workbook:
        workbook["Actions"].title = "Deeds"
    assert "there is no tab called Actions" in game.run(code=1)
