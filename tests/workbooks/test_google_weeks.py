"""Weeks played on Google Sheets, through the real commands."""

import json
from datetime import date
from math import inf

import openpyxl
import pytest

from tests.support.drive_model import ACCOUNT
from tests.support.game import buy, editing, give
from tests.support.sheets_game import GM, NAMES, SheetGame, table

pytest_plugins = ["tests.support.sheets_fixtures"]

SCENE = {"Week": 1, "Scene": "The ford", "Story": "A flood.", "Merchant": "Mara", "GM coin": 2}


def lines_of(game, name, week):
    return [(row["Order"], float(row["Amount"])) for row in game.rows(name, f"Orders week {week}")]


def test_a_blank_sheet_is_built_with_tabs_dropdowns_and_formats(google, tmp_path):
    game = SheetGame.on(google, tmp_path / "game", ["Ash"])
    sheet, tab = game.online["Ash"], game.online["Ash"]["Orders week 1"]
    top, columns, rows = table(tab)
    assert sheet.titles()[0] == "Orders week 1" and "Sheet1" not in sheet.titles() and not rows
    assert [each.title for each in sheet.sheets if each.properties.get("hidden")][:2] == ["Lists", "Bourse"]
    assert sheet.choices(tab.title, top + 1, columns["With"]) == ["Birch", "Cedar"]
    assert "Buy" in sheet.choices(tab.title, top + 200, columns["Order"])
    assert tab.number_format(top + 1, columns["Amount"]) == "TEXT"
    assert tab.properties["gridProperties"]["frozenRowCount"] == top + 1
    assert (sheet["Status"].protection, tab.protection) == ("warning", "")
    (mail,) = (mail for mail in game.mails("") if "ann@" in mail["To"])
    assert sheet.key in mail.get_body(("plain",)).get_content()
    assert not game.book("Ash").exists()


def test_a_normal_week_takes_one_read_and_one_write_for_each_sheet(sheet_game, google):
    game = sheet_game(GM, *NAMES)
    game.orders("Ash", give(2, "Birch", Repeat="Yes"))
    for command in ("check", "run"):
        google.calls.clear()
        game.do(command)
        for kind in ("read", "write"):
            assert max(google.count(kind, sheet) for sheet in game.online.values()) == 1
        assert google.count() == google.count(status=200)
    assert game.wealth() == {"Ash": "50.00", "Birch": "52.00", "Cedar": "48.00"}


def test_text_stays_text(sheet_game):
    game, note = sheet_game("Ash", "Birch"), '=IMPORTRANGE("x", "A1")'
    game.orders("Ash", {"Order": "Message", "With": "Birch", "Note": note, "Repeat": "Yes"})
    game.run()
    assert game.rows("Ash", "Orders week 2")[0]["Note"] == note
    cells = [cell for book in game.online.values() for tab in book.sheets for cell in tab.cells.values()]
    assert not any("formulaValue" in cell.get("userEnteredValue", ()) for cell in cells)


@pytest.mark.parametrize("locale", ["en_US", "de_DE"])
def test_numbers_are_the_same_in_any_locale(sheet_game, locale):
    game = sheet_game("Ash", locale=locale)
    game.orders("Ash", give(2.5, "Birch"), give("1,25", "Birch"), give(1.1 * 3, "Cedar"))
    game.run()
    assert game.wealth() == {"Ash": "44.95", "Birch": "53.75", "Cedar": "51.30"}


def test_dates_errors_and_formulas(sheet_game):
    game = sheet_game("Ash")
    game.orders("Ash", *[give(date(2030, 5, 3), "Birch")] * 4)
    tab = game.online["Ash"]["Orders week 1"]
    top, columns, _ = table(tab)
    results = [{"errorValue": {"type": "DIVIDE_BY_ZERO"}}, {"errorValue": {"type": "LOADING"}}, 3]
    for row, result in enumerate(results, top + 2):
        tab.cells.pop((row, columns["Amount"]))
        tab.type(row, columns["Amount"], "=Sums!A1", result)
    game.run()
    dated, error, loading, formula = game.rows("Ash", "Orders week 1")
    assert f"C{top + 2}" in dated["Result"] and "into a date" in dated["Result"]
    assert "#DIV/0!" in error["Result"] and "no saved value" in loading["Result"]
    assert formula["Amount"] == "=Sums!A1" and game.wealth()["Birch"] == "53.00"


def test_check_writes_feedback_and_posts_scenes_and_messages(sheet_game, google):
    game = sheet_game(GM, "Ash", "Birch")
    game.gm(Scenes=[SCENE])
    game.orders("Ash", buy("Insigt", 1), {"Order": "Message", "With": "Birch", "Note": "Meet at dawn"})
    assert "Posted 1 new scene" in game.do("check", code=1)
    mistake, message = game.rows("Ash", "Orders week 1")
    assert "mean Insight" in mistake["Result"] and message["Result"].startswith("Ready")
    assert [row["Story"] for row in game.rows("Ash", "Scenes week 1")] == ["A flood."]
    assert "Meet at dawn" in str(game.sheets()["Birch"])
    scenes = game.online["Ash"]["Scenes week 1"]
    top, columns, _ = table(scenes)
    assert scenes.number_format(top + 1, columns["Coin"]) == "TEXT"
    google.calls.clear()
    game.do("check", code=1)
    assert (google.count("read"), google.count("write")) == (3, 0)


def test_a_line_typed_during_the_run_is_kept_and_reported_late(sheet_game, google):
    game = sheet_game("Ash")
    game.orders("Ash", give(2, "Birch"))
    google.inject("write", lambda: game.orders("Ash", give(7, "Cedar"), week=1))
    game.do("run")
    assert lines_of(game, "Ash", 1) == [("Give", 2), ("Give", 7)] and game.wealth()["Cedar"] == "48.00"
    warned = game.do("check")
    assert "Cedar" in warned.partition("Ash: ")[2] and "late" in warned
    assert game.rows("Ash", "Orders week 1")[1]["Result"].startswith("Too late")


def test_rows_added_to_the_grid_during_the_write_are_not_cut_off(sheet_game, google):
    game = sheet_game("Ash")
    game.orders("Ash", give(2, "Birch"))

    def add_rows():
        game.online["Ash"]["Orders week 1"].resize(2000, 30)
        game.online["Ash"]["Orders week 1"].type(1999, 29, "far down")

    google.inject("write", add_rows)
    game.do("check")
    assert game.online["Ash"]["Orders week 1"].values()[1999, 29] == "far down"


def test_a_tab_deleted_during_the_write_is_made_again(sheet_game, google):
    game = sheet_game("Ash")
    sheet = game.online["Ash"]
    google.inject("write", lambda: sheet.sheets.remove(sheet["Help"]))
    game.run()
    assert {"Help", "Orders week 2"} <= set(sheet.titles())


@pytest.mark.parametrize("fault", ["hang", "unsure", "late"])
def test_a_write_that_was_made_but_not_answered_adds_nothing_twice(sheet_game, google, fault):
    game = sheet_game("Ash")
    game.gm(Scenes=[SCENE])
    game.orders("Ash", give(2, "Birch", Repeat="Yes"))
    for command in ("check", "run"):
        google.inject("write", fault)
        game.do(command)
        assert not google.faults
    assert [row["Scene"] for row in game.rows("Ash", "Scenes week 1")] == ["The ford"]
    assert lines_of(game, "Ash", 2) == [("Give", 2)]


def test_an_outage_after_the_week_is_recorded_is_finished_by_the_next_run(sheet_game, google):
    game = sheet_game("Ash", "Birch")
    game.orders("Ash", give(2, "Birch", Repeat="Yes"))
    google.inject("write", 503, game.online["Ash"], times=inf)
    assert "the Google Sheet of Ash: Google did not answer" in game.do("run", code=3)
    google.faults.clear()
    assert "Week 1 is recorded and delivered" in game.do("run")
    assert game.week == 2 and lines_of(game, "Ash", 2) == [("Give", 2)]


def test_undo_keeps_what_was_typed_and_does_not_double_carried_lines(sheet_game):
    game = sheet_game(GM, "Ash")
    game.orders("Ash", give(2, "Birch", Repeat="Yes"))
    game.run()
    first = game.wealth()
    game.orders("Ash", give(5, "Cedar"))
    game.do("undo", "--week", 1)
    assert game.online["Ash"].titles()[0] == "Orders week 1"
    game.run()
    assert game.wealth() == first and sorted(lines_of(game, "Ash", 2)) == [("Give", 2), ("Give", 5)]


def test_a_blank_gm_sheet_is_seeded_from_gm_xlsx_and_gets_ventures(google, tmp_path):
    game = SheetGame.on(google, tmp_path / "game", [GM, "Ash"])
    assert [row["Faction"] for row in game.rows(GM, "Factions")] == list(NAMES)
    assert game.rows(GM, "Factions")[0]["Commerce"] == 12
    top, columns, _ = table(game.online[GM]["People"])
    assert game.online[GM].choices("People", top + 1, columns["Faction"]) == list(NAMES)
    (game.root / "gm.xlsx").unlink()
    game.orders("Ash", {"Order": "Venture", "Item": "Mara", "Note": "Cross the pass"})
    game.run()
    game.do("check")
    assert [(row["Merchant"], row["Story"]) for row in game.rows(GM, "Scenes")] == [("Mara", "Cross the pass")]
    assert "Factions" in openpyxl.load_workbook(game.root / "archive/week-001/gm.xlsx")


def test_columns_hidden_for_merchants_alone_come_back_with_commerce(sheet_game):
    game = sheet_game(GM, start=False)
    hidden = []
    for commerce, command in ((False, "start"), (True, "check")):
        game.settings(rules={"commerce": commerce})
        game.do(command)
        tab = game.online[GM]["Scenes"]
        hidden.append(tab.columns[table(tab)[1]["Stake"]]["hiddenByUser"])
    assert hidden == [True, False]


def test_a_faction_moves_from_xlsx_to_a_sheet(sheet_game, google):
    game, sheet = sheet_game(), google.blank()
    game.orders("Ash", give(2, "Birch", Repeat="Yes"))
    game.run()
    game.orders("Ash", give(5, "Cedar"))
    with editing(game.book("Ash")) as workbook:
        workbook.create_sheet("Plans")["B2"] = "ours"
    game.gm(Factions=[{"Faction": "Ash", "Sheet": sheet.url}])
    game.run()
    game.online["Ash"] = sheet
    assert lines_of(game, "Ash", 2) == [("Give", 2), ("Give", 5)] and lines_of(game, "Ash", 3) == [("Give", 2)]
    assert sheet["Plans"].values() == {(1, 1): "ours"}
    game.orders("Ash", give(1, "Cedar"))
    assert "late" not in game.run()
    assert [row["Result"].partition(":")[0] for row in game.rows("Ash", "Orders week 3")] == ["Done", "Done"]


def test_a_faction_moves_from_a_sheet_to_xlsx_and_the_gm_the_other_way(sheet_game, google):
    game, sheet = sheet_game("Ash"), google.blank()
    game.orders("Ash", give(2, "Birch", Repeat="Yes"))
    game.gm(Factions=[{"Faction": "Ash", "Sheet": None}])
    game.settings(google={"gm_sheet": sheet.url})
    game.do("check")
    game.run()
    game.online = {GM: sheet}
    assert lines_of(game, "Ash", 1) == lines_of(game, "Ash", 2) == [("Give", 2)] and game.wealth()["Birch"] == "52.00"
    assert "Standings" in sheet.titles()


@pytest.mark.parametrize("other", ["Ash", GM])
def test_two_workbooks_in_one_sheet_is_a_mistake(sheet_game, google, other):
    game = sheet_game(other)
    game.gm(Factions=[{"Faction": "Birch", "Sheet": f"docs.google.com/spreadsheets/u/1/d/{game.online[other].key}"}])
    google.calls.clear()
    assert "Each faction needs its own" in game.run(code=1)
    assert google.count("write") == 0


def test_an_address_that_is_not_a_sheets(sheet_game):
    game = sheet_game()
    game.gm(Factions=[{"Faction": "Ash", "Sheet": "https://drive.google.com/file/d/abcdefghijkl/view"}])
    assert "is not the address of a Google Sheet" in game.run(code=1)


def test_a_renamed_tab_or_an_unshared_sheet_stops_the_run_until_skipped(sheet_game, google):
    game = sheet_game("Ash", "Birch")
    game.online["Ash"].rename("Orders week 1", "Mine")
    game.online["Birch"].role = None
    google.calls.clear()
    refusal = game.run(code=1)
    assert 'Sheet of Ash: the tab "Orders week 1" was renamed' in refusal
    assert "Birch: the Sheet is not shared" in refusal
    assert game.week == 1 and google.count("write") == 0
    game.online["Ash"].rename("Mine", "ORDERS WEEK 1")
    game.run("--skip", "Birch")
    assert game.week == 2 and "Orders week 2" in game.online["Ash"].titles()


def test_tables_charts_short_grids_and_huge_cells_do_not_stop_the_write_back(sheet_game):
    game = sheet_game("Ash", "Birch")
    game.orders("Ash", give(2, "Birch", Result="x" * 50_000))
    game.online["Ash"]["Orders week 1"].table = True
    game.online["Ash"].add("Chart", sheetType="OBJECT", index=0)
    game.online["Ash"].add("Plans: A/B [and a name too long for Excel]").type(0, 0, "=1+1", 2)
    game.online["Birch"]["Orders week 1"].resize(4, 9)
    game.run()
    assert game.rows("Ash", "Orders week 1")[0]["Result"] == "x" * 50_000
    assert "Chart" in game.online["Ash"].titles() and game.wealth()["Birch"] == "52.00"


def test_setup_saves_the_key_and_tries_each_sheet(sheet_game, google):
    game = sheet_game(*NAMES, start=False)
    game.settings(google={"key_file": ""})
    game.online["Birch"].role, game.online["Cedar"].role = "reader", None
    before = game.sheets()
    told = game.do("setup", input=f'n\ny\n"{google.key_file}"\n', code=1)
    assert "serviceaccounts/create" in told and f"add {ACCOUNT} as an Editor" in told
    assert "can read and write the Google Sheet of Ash" in told
    assert "Birch: Bourse may read the Sheet, but not edit it" in told and "Cedar: the Sheet is not shared" in told
    game.online["Birch"].role = game.online["Cedar"].role = "writer"
    assert "All set" in game.do("setup", input="n\ny\n\n")
    secret = json.loads(google.key_file.read_text())["private_key"][40:60].encode()
    assert game.sheets() == before and not any(secret in data for data in game.files().values())


def test_setup_refuses_a_bad_key_and_one_inside_the_campaign(sheet_game, google):
    game = sheet_game(start=False)
    before = (game.root / "campaign.toml").read_text()
    for key, words in ((game.root / "gm.xlsx", "not a service"), (google.write_key(game.root / "k.json"), "move it")):
        assert words in game.do("setup", input=f"n\ny\n{key}\n", code=1)
    assert (game.root / "campaign.toml").read_text() == before


def test_a_cell_merged_down_counts_on_each_line(sheet_game):
    game = sheet_game("Ash", "Birch")
    game.orders("Ash", give(2, "Birch"), {"Amount": 3, "With": "Birch"})
    game.online["Ash"]["Orders week 1"].merges = [{"startRowIndex": 3, "endRowIndex": 5, "endColumnIndex": 1}]
    game.run()
    assert game.wealth()["Birch"] == "55.00"


def test_a_struck_line_is_withdrawn_and_a_hidden_one_says_so(sheet_game):
    game = sheet_game("Ash")
    game.orders("Ash", give(30, "Birch"), give(2, "Birch"))
    tab = game.online["Ash"]["Orders week 1"]
    tab.strike(3)
    tab.hidden_rows = {4}
    game.do("check")
    game.do("run")
    struck, hidden = (row["Result"] for row in game.rows("Ash", "Orders week 1"))
    assert game.wealth()["Birch"] == "52.00" and struck.startswith("Withdrawn") and "hidden" in hidden


def test_the_gm_is_reminded_to_unshare_a_sheet_when_a_delegate_leaves(sheet_game):
    game = sheet_game("Cedar")
    game.retype("GM", "People", {"Name": "Di"}, Faction="Birch")
    assert "unshare" in game.do("check")
