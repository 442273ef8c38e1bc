"""Who can open a Sheet in the Drive folder, and holding back one that is not private."""

from math import inf

import pytest

from processor.channels.google.drive import Drive
from tests.support.drive_model import OWNER, Refused
from tests.support.folder_game import CEDAR, FolderGame
from tests.support.game import give, person
from tests.support.replies import answer

pytest_plugins = ["tests.support.sheets_fixtures"]
pytestmark = pytest.mark.usefixtures("short_tabs")


def test_a_leaver_is_unshared_before_anything_more_is_written(game, google):
    game.move("Di", "Birch")
    could_open = []
    google.inject("write", lambda: could_open.append(game.file("Cedar").who()), game.file("Cedar").book)
    told = game.run()
    assert could_open == [{"cy@example.org"}] and "di@example.org" in game.file("Birch").who()
    assert "unshare it" not in told and "can still open" not in told


def test_a_leaver_is_known_by_id_whichever_address_drive_shows(google, tmp_path):
    google.drive.aliases = {"di@example.org": "diana@example.net", "d@example.com": "diana@example.net"}
    game = FolderGame.made(google, tmp_path / "game")
    assert "not one of its delegates" not in game.do("check")
    game.retype("GM", "People", {"Name": "Di"}, Email="d@example.com")
    game.do("check")
    assert "diana@example.net" in game.file("Cedar").who() and google.count("permissions.delete") == 0
    game.retype("GM", "People", {"Name": "Di"}, Email="new@example.com")
    game.do("check")
    assert game.file("Cedar").who() == {"cy@example.org", "new@example.com"}


def test_a_delegate_who_was_removed_by_hand_is_let_in_again(game, google):
    del game.file("Cedar").grants[google.drive.id_of("di@example.org")]
    google.drive.let_in(game.file("Cedar"), "cy@example.org", "reader")
    game.do("check")
    roles = {each["emailAddress"]: each["role"] for each in game.file("Cedar").grants.values()}
    assert roles == dict.fromkeys(CEDAR, "writer") | {OWNER: "owner"}


def test_a_gm_who_plays_is_neither_shared_with_nor_a_rival(game, google):
    game.gm(People=[{"Name": "Gil", "Email": OWNER, "Faction": "Ash", "Votes": "No"}])
    assert "Warnings" not in game.do("check") and google.count(status=403) == 0


def test_a_delegate_with_no_google_account_is_told_once_and_plays_by_mail(google, tmp_path):
    google.drive.no_account = {"bo@example.org"}
    game = FolderGame.made(google, tmp_path / "game")
    welcome = game.told("Bo", "welcome")
    assert "no account for bo@example.org" in welcome and "docs.google.com" not in welcome
    game.sends("Bo", give(4, "Ash"))
    assert "bo@example.org has no Google account" in game.run()
    assert game.played("Birch") == [("Give 4 to Ash", "done")] and game.told("Bo", "").count("no account for") == 1
    google.drive.no_account.clear()
    game.do("check", "--notify")
    assert game.file("Birch").who() == {"bo@example.org"} and "Sign in to Google as bo@" in game.told("Bo")


def test_a_guest_is_reported_and_holds_nothing_back(game, google):
    google.drive.let_in(game.file("Ash"), "friend@example.net")
    assert "Ash: friend@example.net can open it, but is not one of its delegates" in game.run()
    assert "Orders week 2" in game.file("Ash").book.titles() and "friend@example.net" in game.file("Ash").who()


def a_domain(drive, file):
    file.grants["1"] = {"type": "domain", "role": "reader", "domain": "example.org"}


def a_leaver_who_cannot_be_removed(drive, file):
    file.writers_can_share = False


BREACHES = {
    "anyone with the link can open it": lambda drive, file: drive.open_link(file),
    "Stop publishing": lambda drive, file: drive.publish(file),
    "anyone at example.org": a_domain,
    "the group club@example.org": lambda drive, file: drive.let_in(file, "club@example.org", type="group"),
    "Bo, of Birch, can open it": lambda drive, file: drive.let_in(file, "BO@example.org", "reader"),
    "Di, of Cedar, can open it as didi@gmail.com": lambda drive, file: drive.let_in(file, "didi@gmail.com"),
    "make you its owner": lambda drive, file: drive.let_in(file, "bo@example.org", "owner"),
    "Zed can still open it": a_leaver_who_cannot_be_removed,
}


def as_zed_leaves_ash(google, root):
    """Drive is three minutes late. Di could not be shared with, so she is known only by a Gmail address."""
    game = FolderGame.made(google, root)
    google.drive.lag, google.drive.no_account = 180, {"di.di+game@googlemail.com"}
    game.gm(People=[person("Zed", "Ash", Votes="No")])
    game.retype("GM", "People", {"Name": "Di"}, Email="di.di+game@googlemail.com")
    game.do("check")
    game.move("Zed", None)
    return game


@pytest.mark.parametrize("words", BREACHES)
def test_a_sheet_that_is_not_private_is_held_back_and_nobody_elses_week_is(built_once, google, words):
    game = built_once(as_zed_leaves_ash)
    ash = game.file("Ash")
    grants = {id: each for id, each in ash.grants.items() if id != google.drive.id_of("zed@example.org")}
    BREACHES[words](google.drive, ash)
    game.orders("Ash", give(1, "Birch"))
    writes = google.count("write", ash.book)
    assert words in game.run()
    assert google.count("write", ash.book) == writes and "Orders week 2" in game.file("Birch").book.titles()
    mail = game.told("Ann", "week-001")
    assert "NOT BE PRIVATE" in mail and ash.book.key not in mail and "ash-week-2" in mail
    answer(game, "Ann", "give 2 to Birch")
    game.do("run")
    assert game.played("Ash") == [("Give 2 to Birch", "done")] and "NOT BE PRIVATE" not in game.told("Ann", "week-002")
    ash.grants, ash.writers_can_share = grants, True
    assert words not in game.do("check", "--notify")
    assert "Orders week 3" in ash.book.titles() and ash.book.key in game.told("Ann", "notices/week-003")


def test_access_through_the_folder_is_mended_there(game, google):
    google.drive.let_in(game.folder, "di@example.org")
    game.move("Di", None)
    told = game.run()
    assert "Cedar: Di can still open it" in told and "the folder that it is in, then Share, and remove" in told
    assert "Orders week 2" not in game.file("Cedar").book.titles() and "Orders week 2" in game.file("Ash").book.titles()


def test_a_blank_sheet_with_an_open_link_gets_nothing_but_its_players_are_welcomed(google, tmp_path):
    game = FolderGame.made(google, tmp_path / "game", start=False)
    google.drive.open_link(game.folder)
    assert "set General access to Restricted" in game.do("start")
    assert google.count("write") == 0 and "NOT BE PRIVATE" in game.told("Ann", "welcome")
    game.sends("Ann", give(1, "Birch"))
    game.do("run")
    del game.folder.grants["anyoneWithLink"]
    game.do("check")
    assert game.amounts("Ash", 1) == [1] and "Orders week 2" in game.file("Ash").book.titles()


def test_the_gms_own_sheet_is_guarded_too(game, google):
    gms = google.drive.sheet(game.folder)
    game.settings(google={"gm_sheet": gms.book.url})
    google.drive.open_link(gms)
    assert "was not copied in" in game.do("check", code=1) and google.count("write", gms.book) == 0
    del gms.grants["anyoneWithLink"]
    game.do("check")
    google.drive.let_in(gms, "ann@example.org")
    writes = google.count("write", gms.book)
    assert "the GM: Ann, of Ash, can open it" in game.run() and google.count("write", gms.book) == writes


def test_while_someone_may_be_leaving_their_sheet_is_not_written(game, google):
    game.move("Di", "Birhc")
    game.orders("Cedar", give(1, "Ash"))
    writes = google.count("write", game.file("Cedar").book)
    assert "waits until the mistakes" in game.do("check", "--notify", code=1)
    assert google.count("write", game.file("Cedar").book) == writes


@pytest.mark.parametrize("kind", ["permissions.list", "files.get"])
def test_no_sheet_is_written_while_drive_will_not_say_who_can_open_it(game, google, kind):
    google.inject(kind, 503, times=inf)
    writes = google.count("write")
    assert "Google did not answer" in game.run(code=3) and google.count("write") == writes
    google.faults.clear()
    game.do("run")
    assert "Orders week 2" in game.file("Ash").book.titles() and game.week == 2


OVER_THE_RATE = Refused(403, "userRateLimitExceeded", "User rate limit exceeded.", "usageLimits")


@pytest.mark.parametrize("fault", [503, "drop", "unsure", pytest.param(OVER_THE_RATE, id="rate")])
def test_passing_faults_of_drives_are_ridden_out(google, tmp_path, fault):
    for kind in ("files.list", "files.update", "permissions.list", "permissions.create", "permissions.delete"):
        google.inject(kind, fault, times=2)
    game = FolderGame.made(google, tmp_path / "game")
    game.move("Di", "Ash")
    assert "Google" not in game.do("check") and game.file("Cedar").who() == {"cy@example.org"} and not google.faults


def test_past_the_limit_on_sharing_the_rest_get_a_file_and_are_shared_with_later(google, tmp_path):
    google.drive.shares_left = 2
    game = FolderGame.made(google, tmp_path / "game", start=False)
    assert "no more sharing just now" in game.do("start") and google.count("permissions.create") == 3
    assert "cedar-week-1-cy.xlsx" in game.told("Cy", "welcome")
    google.drive.shares_left = inf
    game.do("check", "--notify")
    assert game.file("Cedar").who() == CEDAR and game.file("Cedar").book.key in game.told("Cy")


def test_a_command_that_dies_after_sharing_and_before_noting_it_leaves_nobody_behind(game, monkeypatch):
    share = Drive.share
    game.gm(People=[person("Zed", "Ash")])

    def share_and_die(*args):
        share(*args)
        raise RuntimeError("died")

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="died"):
        patch.setattr(Drive, "share", share_and_die)
        game.do("check")
    game.move("Zed", None)
    game.do("check")
    assert game.file("Ash").who() == {"ann@example.org"}


@pytest.mark.parametrize("what", ["a copy", "the listing is down", "the listing is late"])
def test_a_sheet_in_the_folder_that_is_named_by_its_address_is_guarded_from_the_first(game, google, monkeypatch, what):
    listing = google.drive.files_list({"q": "trashed=false"}, {})
    google.drive.open_link(new := google.drive.sheet(game.folder))
    if what == "a copy":
        new.book.sheets = [tab.copy() for tab in game.file("Ash").book.sheets]
    elif what == "the listing is down":
        google.inject("files.list", 503, times=inf)
    else:
        monkeypatch.setattr(google.drive, "files_list", lambda *_: listing)
    game.gm(Factions=[{"Faction": "Ash", "Sheet": new.book.url}])
    game.run(code=3 if what == "the listing is down" else 0)
    assert google.count("write", new.book) == 0


def test_deleting_the_folders_setting_does_not_release_a_sheet(game, google):
    google.drive.open_link(game.file("Ash"))
    game.run()
    game.settings(google={"folder": ""})
    game.do("check", "--notify", code=1)
    assert "Orders week 2" not in game.file("Ash").book.titles()


def test_a_leaver_who_is_let_in_again_is_removed_and_reported(google, tmp_path):
    google.drive.aliases = {"di@example.org": "diana@example.net"}
    game = FolderGame.made(google, tmp_path / "game")
    game.move("Di", None)
    assert "let in again" not in game.do("check")
    google.drive.let_in(game.file("Cedar"), "di@example.org")
    assert "Di, who is no longer its delegate, had been let in again" in game.run()
    assert game.file("Cedar").who() == {"cy@example.org"}


def test_a_rival_is_still_known_by_their_id_once_their_faction_has_moved_to_a_file(google, tmp_path):
    google.drive.aliases = {"bo@example.org": "robert@example.net"}
    game = FolderGame.made(google, tmp_path / "game")
    game.gm(Factions=[{"Faction": "Birch", "Sheet": None}])
    game.do("check")
    google.drive.let_in(game.file("Ash"), "bo@example.org")
    assert "Bo, of Birch, can open it" in game.run() and not game.file("Birch").who()


def test_what_is_typed_in_a_sheet_that_is_held_back_is_mailed_to_its_delegates(game, google):
    google.drive.let_in(game.file("Cedar"), "bo@example.org")
    game.do("check", "--notify")
    game.orders("Cedar", give(40, "Birch"))
    for _ in range(2):
        game.do("check", "--notify")
    assert "40 to Birch" in game.told("Cy") and len([m for m in game.mails("notices") if "cy@" in m["To"]]) == 2


@pytest.mark.parametrize("whole_folder", [False, True])
def test_if_drive_refuses_to_say_who_can_open_a_sheet_it_is_held_back_and_the_game_goes_on(game, google, whole_folder):
    if whole_folder:
        game.settings(google={"folder": google.drive.folder(shared=False).url})
    else:
        google.inject(
            "permissions.list", Refused(403, "insufficientFilePermissions", "No."), game.file("Ash").book, inf
        )
    told = game.run()
    assert ("the Drive folder: Bourse cannot edit" if whole_folder else "Ash: Bourse may not see") in told
    assert "Orders week 2" not in game.file("Ash").book.titles() and "ash-week-2" in game.told("Ann", "week-001")
    game.run()
