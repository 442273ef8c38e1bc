"""What check tells players of their lines, without playing any."""

import re

import pytest

from processor.campaign.folder import Folder
from processor.rules import dice
from tests.support.game import buy, editing, give
from tests.support.replies import without_code


def subjects(game):
    return sorted(
        f"{mail['To'].addresses[0].username}: {without_code(mail).partition(': ')[2]}" for mail in game.mails("notices")
    )


def test_check_touches_no_dice_and_changes_no_result(game, tmp_path, monkeypatch):
    game.orders("Ash", buy("Insight", 2), {"Order": "Message", "With": "Birch", "Note": "hello"})
    unchecked = game.clone(tmp_path / "unchecked")
    with monkeypatch.context() as patch:
        patch.setattr(dice, "throw", None)
        game.do("check", "--notify")
    with Folder(game.root).reading() as store:
        assert not store.played_weeks()
    for each in (game, unchecked):
        each.do("run")
    assert game.result() == unchecked.result()


def test_what_check_approves_the_run_accepts(game):
    lines = [
        buy("insight ", "2"),
        buy("Insight", 0),
        buy("Commerce", 1),
        give("1,5", "BIRCH"),
        give(1.005, "Birch"),
        {"Note": "?"},
    ]
    game.orders("Ash", *lines)
    game.do("check", code=1)
    checked = [row["Result"].partition(": ") for row in game.rows("Ash", "Orders week 1")]
    game.do("run")
    ran = [row["Result"].partition(": ") for row in game.rows("Ash", "Orders week 1")]
    assert [verdict for verdict, *_ in checked] == ["Ready", "Mistake", "Mistake", "Ready", "Mistake", "Mistake"]
    assert [why for verdict, _, why in checked if verdict == "Mistake"] == [
        why for verdict, _, why in ran if verdict == "Skipped"
    ]


def test_a_second_check_writes_nothing(game):
    game.orders("Ash", give(1, "Birch", Repeat="Yes"), {"Order": "Message", "With": "Birch", "Note": "a\nb"})
    game.gm(Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}])
    game.do("check")
    inodes = {path: path.stat().st_ino for path in game.root.rglob("*.xlsx")}
    assert "up to date" not in game.do("check")
    assert {path: path.stat().st_ino for path in inodes} == inodes
    game.do("run")
    assert "up to date" not in game.do("check")


def test_it_warns_of_what_is_legal_but_probably_unintended(game):
    game.orders(
        "Ash",
        {"Order": "Lend", "Amount": 5, "With": "Birch", "Price": 6},
        {"Order": "Swindle", "With": "Birch"},
        {"Order": "Wait"},
    )
    game.orders("Birch", {"Order": "Borrow", "Amount": 5, "With": "Ash"})
    game.orders("Cedar", give(1, "Ash", Cy="Yes"), give(2, "Ash", Cy="Yes", Di="Yes", Ed="abstain"))
    game.do("check")
    assert [row["Result"] for name in ("Ash", "Cedar") for row in game.rows(name, "Orders week 1")] == [
        "Check: The Borrow line from Birch differs, so there is no deal: their Price is 5.00 and yours 6.00.",
        "Check: A swindle needs a trade with Birch this week, and you have none.",
        "Check: You have no riot to answer at present, so this does nothing unless that changes.",
        "Needs votes: 1 Yes and 0 No from 3 voters; it needs 2 Yes.",
        'Check: Cell K5, Ed: "abstain" is neither Yes nor No.',
    ]


def test_only_offers_that_passed_their_vote_are_posted(game):
    offer = {"Order": "Lend", "With": "Ash", "Cy": "Yes"}
    game.orders(
        "Cedar",
        offer | {"Amount": 11},
        offer | {"Amount": 22, "Di": "Yes"},
        {"Order": "Message", "With": "Ash", "Note": "psst"},
    )
    game.do("check")
    post = game.cells("Ash", "Post")
    assert "11.00" not in post
    assert "22.00" in post and "psst" in post
    assert "psst" not in game.cells("Birch")


def test_notify_tells_each_thing_once_and_never_nags_a_faction_that_passed(game):
    game.orders("Ash", {"Order": "Pass"})
    game.do("check", "--notify")
    reminded = ["bo: a reminder for Birch", *(f"{name}: a reminder for Cedar" for name in ("cy", "di", "ed"))]
    assert subjects(game) == reminded
    game.orders("Birch", {"Order": "Message", "With": "Ash", "Note": "hello"}, buy("Gold", 1))
    for _ in range(2):
        game.do("check", "--notify", code=1)
    assert subjects(game) == sorted([*reminded, "ann: news for Ash", "bo: please check Birch’s orders"])


def test_feedback_follows_a_line_that_is_mended_or_deleted(game):
    game.orders("Ash", buy("Gold", 1), buy("Silver", 1, Result="ask Bo about this"))
    game.do("check", code=1)
    with editing(game.book("Ash")) as workbook:
        sheet = workbook["Orders week 1"]
        sheet["A4"] = sheet["B4"] = sheet["C4"] = None
        sheet["B5"] = "Insight"
    game.do("check")
    assert [row["Result"] for row in game.rows("Ash", "Orders week 1")] == [
        "Ready: it will run as written.\nYou wrote here: ask Bo about this"
    ]


def test_status_shows_the_week_and_the_standings(game):
    game.settings(deadline="Friday", last_week=9)
    game.run()
    said = game.do("status")
    assert "week 2 of 9 is open, due Friday" in said
    assert said.index("52.00") < said.index("50.00") < said.index("48.00")


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ([give(5000, "Birch")], "you will have 52.00 in cash"),
        ([give(50, "Birch"), give(3, "Cedar")], "you will have 2.00 in cash"),
        ([{"Order": "Petition", "With": "Birch"}], "no dispute against them"),
        ([buy("Insight", 2, Price=2.09)], "best roll it costs 2.10"),
        ([{"Order": "Outbid", "Amount": 1, "Price": 1}], "best roll it costs 4.20"),
        ([{"Order": "Hire for tournament", "Item": "Brass Ida", "Price": 20}], "best roll it costs 27.00"),
        ([give(50, "Birch"), {"Order": "Bribe", "Item": "Pike"}], "your credit will be 14.00"),
        ([{"Order": "Dismiss", "Item": "Military", "Amount": 1}], "nobody of that kind"),
        ([{"Order": "Wait"}, {"Order": "Break strike"}], "first answer to a riot"),
    ],
)
def test_a_line_that_its_faction_can_see_is_hopeless_is_not_called_ready(game, lines, why):
    game.orders("Ash", *lines)
    game.do("check")
    assert re.fullmatch(f"Check: .*{why}.*", game.rows("Ash", "Orders week 1")[-1]["Result"])


def test_a_line_that_can_just_succeed_is_ready(game):
    game.gm(Rolls=[{"Week": 1, "Owner": "Ash", "Roll": "buy Insight", "Result": 20}])
    game.orders("Ash", give(52, "Birch"), buy("Insight", 1, Price=2.1))
    game.do("check")
    assert [row["Result"][:5] for row in game.rows("Ash", "Orders week 1")] == ["Ready", "Ready"]
    game.do("run")
    assert [status for _, status in game.played("Ash")] == ["done", "done"]
