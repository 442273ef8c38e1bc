"""Sheets from one Drive folder: setting it up, giving them out, and moving between them."""

from math import inf
from types import SimpleNamespace

import pytest

from tests.support.drive_model import ACCOUNT, XLSX
from tests.support.folder_game import CEDAR, FolderGame
from tests.support.game import buy, faction, give, person
from tests.support.replies import answer
from tests.support.sheets_game import SheetGame, put

pytest_plugins = ["tests.support.sheets_fixtures"]
pytestmark = pytest.mark.usefixtures("short_tabs")

SEVEN = ("Ash", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse")


def play_the_arc(game, open_a_link=lambda: None, close_it=lambda: None):
    def a_week(birch="Birch", fir_by_mail=False):
        for name in ("Ash", birch, "Elm"):
            game.orders(name, buy("Insight", game.week), give(2, "Gorse"))
        if fir_by_mail:
            answer(game, "Fay", "give 3 to Ash")
        else:
            game.orders("Fir", give(3, "Ash"))
        game.do("run")

    a_week()
    game.move("Di", "Ash")
    game.gm(People=[person("Hal", "Damson")])
    a_week()
    game.rename("Birch", "Beech")
    open_a_link()
    a_week()
    a_week("Beech", fir_by_mail=True)
    close_it()
    game.do("check")
    a_week("Beech")
    return [game.text("gm.json", week) for week in range(1, 6)]


def test_seven_factions_from_an_empty_folder_play_as_they_do_on_files(google, tmp_path, monkeypatch):
    monkeypatch.setattr("processor.commands.start.secrets", SimpleNamespace(token_bytes=bytes))
    google.drive.lag, google.drive.page = 180, 3
    files = FolderGame.made(google, tmp_path / "files", SEVEN, online=False)
    game = FolderGame.made(google, tmp_path / "online", SEVEN, blanks=0, start=False)
    assert "make 7 more blank Sheets" in game.do("start", code=1) and not (game.root / "campaign.db").exists()
    game.add_blanks(5)
    assert "make 2 more blank Sheets there, with New > Google Sheets, for Fir and Gorse" in game.do("start", code=1)
    game.add_blanks(2)
    game.do("start")
    fir, seen = game.file("Fir"), []

    def close_it():
        seen.extend(fir.book.titles())
        del fir.grants["anyoneWithLink"]

    results = play_the_arc(game, lambda: google.drive.open_link(fir), close_it)
    assert results == play_the_arc(files) and len(set(results)) == 5
    assert "Orders week 3" in seen and "Orders week 4" not in seen and "Orders week 6" in fir.book.titles()
    assert game.file("Ash").who() == {"ann@example.org", "di@example.org"}
    assert game.file("Cedar").who() == {"cy@example.org"}
    assert "hal@example.org" in game.file("Damson").who() and game.file("Beech").who() == {"bo@example.org"}
    assert google.drive.mails == 0 and not list(game.root.glob("orders/*"))
    game.do("verify")


def test_only_blank_sheets_that_are_nobodys_are_given_out(google, tmp_path):
    game = FolderGame.made(google, tmp_path / "game", blanks=0, start=False)
    drive, folder = google.drive, game.folder
    notes, binned, gms = drive.sheet(folder), drive.sheet(folder), drive.sheet(folder)
    upload = drive.sheet(folder, mime_type=XLSX, office_file=True)
    notes.book["Sheet1"].type(0, 0, "The twist")
    binned.trashed = True
    game.settings(google={"gm_sheet": gms.book.url})
    game.add_blanks(3)
    game.do("start")
    assert all(not each.who() and each.name == "Untitled spreadsheet" for each in (notes, binned, upload, gms))
    assert game.file("Cedar").who() == CEDAR and "Factions" in gms.book.titles()
    assert game.file("Ash").book.key in game.told("Ann", "welcome")


def test_on_a_shared_drive_it_makes_them_itself(google, tmp_path):
    game = FolderGame.made(google, tmp_path / "game", blanks=0, shared_drive=True)
    assert game.file("Cedar").who() == CEDAR and google.count("files.create") == 3
    game.move("Di", "Ash")
    game.run()
    assert game.file("Cedar").who() == {"cy@example.org"} and "Orders week 2" in game.file("Cedar").book.titles()


def test_a_latecomer_plays_by_file_until_there_is_a_blank_sheet(game):
    game.gm(Factions=[faction("Damson", Sheet=" Google ")], People=[person("Dot", "Damson")])
    assert "make 1 more blank Sheet there" in game.do("check")
    game.orders(game.book("Damson"), give(1, "Ash"))
    game.add_blanks(1)
    assert "more blank" not in game.do("check", "--notify")
    assert game.amounts("Damson", 1) == [1] and game.file("Damson").book.key in game.told("Dot")


def test_a_sheet_that_was_set_up_by_hand_is_looked_after_once_it_is_in_the_folder(game, google):
    own = google.drive.sheet(google.drive.folder())
    game.gm(Factions=[{"Faction": "Ash", "Sheet": own.book.url}])
    old = game.file("Ash")
    game.do("check")
    assert not own.who() and "Orders week 1" in own.book.titles()
    own.parent = game.folder
    game.retype("GM", "People", {"Name": "Ann"}, Email="anna@example.org")
    game.run()
    assert own.who() == {"anna@example.org"} and not old.who() and "Orders week 2" in own.book.titles()


@pytest.mark.parametrize("is_wiped", [False, True])
def test_a_rivals_old_sheet_is_neither_shared_nor_written_because_its_address_was_pasted(game, google, is_wiped):
    ash = game.file("Ash")
    game.gm(Factions=[{"Faction": "Ash", "Sheet": None}])
    game.run()
    game.run()
    if is_wiped:
        ash.book.sheets = [ash.book.add("Blank")]
    game.gm(Factions=[{"Faction": "Birch", "Sheet": ash.book.url}])
    writes = google.count("write", ash.book)
    assert "Birch: this" in game.do("check", code=3 if is_wiped else 1)
    assert not ash.who() and google.count("write", ash.book) == writes


def test_nobody_is_mailed_a_rivals_link_when_two_cells_are_swapped(game):
    ash, birch = game.file("Ash"), game.file("Birch")
    game.gm(Factions=[{"Faction": "Ash", "Sheet": birch.book.url}, {"Faction": "Birch", "Sheet": ash.book.url}])
    game.do("check", "--notify", code=1)
    game.run("--skip", "Ash", "--skip", "Birch", code=None)
    assert game.told("Bo") and ash.id not in game.told("Bo", "") and ash.who() == {"ann@example.org"}


def test_a_move_to_a_blank_sheet_that_is_held_back_stops_no_week(game, google):
    game.gm(Factions=[faction("Damson")], People=[person("Dot", "Damson")])
    game.do("check")
    game.orders("Damson", give(1, "Ash"))
    google.drive.open_link(blank := google.drive.sheet(game.folder))
    game.gm(Factions=[{"Faction": "Damson", "Sheet": "google"}])
    game.do("check")
    game.run()
    del blank.grants["anyoneWithLink"]
    game.do("check")
    assert game.played("Damson") == [("Give 1 to Ash", "done")] and "Orders week 2" in blank.book.titles()


def test_a_sheet_that_its_faction_has_left_is_closed_to_them_and_they_are_told(game):
    ash = game.file("Ash")
    game.gm(Factions=[{"Faction": "Ash", "Sheet": None}])
    game.run()
    assert not ash.who() and ash.id not in game.told("Ann", "week-001")
    game.do("check", "--notify")
    assert "OLD SHEET IS CLOSED" in game.told("Ann")
    game.gm(Factions=[{"Faction": "Ash", "Sheet": "google"}])
    game.do("check", "--notify")
    assert ash.who() == {"ann@example.org"} and "SHEET IS READY" in game.told("Ann")


def test_a_sheet_that_was_left_because_it_was_open_gives_no_more_orders(game, google):
    google.drive.let_in(ash := game.file("Ash"), "bo@example.org")
    game.orders("Ash", give(1, "Cedar"))
    game.do("check", "--notify")
    game.gm(Factions=[{"Faction": "Ash", "Sheet": None}])
    game.do("check", "--notify")
    put(ash.book["Orders week 1"], give(40, "Birch"))
    game.run()
    assert game.played("Ash") == [("Give 1 to Cedar", "done")] and "SHEET IS READY" not in game.told("Ann")


def test_a_faction_is_not_played_without_the_sheet_that_it_is_moving_from(game, google):
    game.orders("Ash", give(1, "Birch"))
    google.inject("read", 503, game.file("Ash").book, times=inf)
    game.gm(Factions=[{"Faction": "Ash", "Sheet": google.drive.sheet(game.folder).book.url}])
    game.run(code=1)
    google.faults.clear()
    game.run()
    assert game.played("Ash") == [("Give 1 to Birch", "done")]


def test_a_row_that_was_given_a_sheet_and_never_joined_is_forgotten(game, google):
    game.add_blanks(1)
    game.gm(Factions=[faction("Damsin", Sheet="google")])
    game.do("run", code=1)
    game.retype("GM", "Factions", {"Faction": "Damsin"}, Faction="Damson")
    google.inject("files.list", 503, times=4)
    game.do("check")
    game.do("check")
    assert "Orders week 1" in game.file("Damson").book.titles()


def test_a_factions_sheet_is_not_taken_for_the_gms(game):
    game.settings(google={"gm_sheet": game.file("Ash").book.url})
    assert "this is Ash's workbook, and not yours" in game.do("check", code=1)


def test_a_lost_sheet_is_replaced_only_when_the_gm_says_so(game, google):
    ash = game.file("Ash")
    game.add_blanks(1)
    game.orders("Ash", give(1, "Birch"))
    ash.trashed = True
    assert "it is in the bin" in game.do("check")
    del google.drive.files[ash.id], google.books[ash.id]
    assert "no longer in the Drive folder" in game.do("check", code=1)
    game.gm(Factions=[{"Faction": "Ash", "Sheet": None}])
    game.do("start")
    game.gm(Factions=[{"Faction": "Ash", "Sheet": "google"}])
    game.do("check")
    assert game.file("Ash").who() == {"ann@example.org"} and game.amounts("Ash", 1) == [1]


def test_google_with_no_folder_is_a_mistake_that_names_the_cell(sheet_game):
    game = sheet_game(start=False)
    game.gm(Factions=[{"Faction": "Ash", "Sheet": "google"}])
    assert "tab Factions, cell" in (told := game.do("start", code=1)) and "no Drive folder" in told


def test_sheets_that_were_set_up_one_by_one_need_no_drive(google, tmp_path):
    google.drive.enabled = False
    SheetGame.on(google, tmp_path / "game", ["Ash"]).run()
    assert {call.kind for call in google.calls} == {"token", "read", "write"} and "drive" not in "".join(google.scopes)


def test_setup_checks_each_step_and_names_the_one_that_was_missed(google, tmp_path):
    game = FolderGame.made(google, tmp_path / "game", online=False, start=False)
    drive, folder = google.drive, google.drive.folder(shared=False)
    google.enabled = drive.enabled = False
    told = game.do("setup", input=f"n\ny\n{google.key_file}\n", code=1)
    assert told.index("projectcreate") < told.index("serviceaccounts/create") < told.index("Step 4 (enable the Sheets")

    def missed(answers=""):
        return game.do("setup", input=f"n\ny\n\n{answers}", code=1).partition("Still to mend")[2]

    assert "sheets.googleapis.com?project=my-game-123" in missed()
    google.enabled = True
    assert "Step 5" in missed("my folder\n")
    assert "Step 6" in missed(f"{folder.url}\n") and "drive.googleapis.com?project=my-game-123" in missed()
    drive.enabled = True
    assert "Step 7" in missed()
    drive.let_in(folder, ACCOUNT, "reader")
    assert f"add {ACCOUNT} as an Editor" in missed()
    drive.let_in(folder, ACCOUNT)
    drive.let_in(folder, "bo@example.org")
    assert "it is shared with bo@example.org" in missed()
    del folder.grants[drive.id_of("bo@example.org")]
    game.folder = folder
    game.add_blanks(2)
    assert "Step 8" in missed("\ny\n") and "make 1 more blank Sheet" in missed()
    game.add_blanks(1)
    assert "All set" in game.do("setup", input="n\ny\n\n")
    game.do("start")
    assert game.file("Cedar").who() == CEDAR
