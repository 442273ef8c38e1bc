"""Lines that did not run are kept, and said not to have run. Those that did are never said not to."""

import pytest

from processor.turn import run
from tests.support.game import editing, give, rewrite


@pytest.mark.parametrize("from_inbox", [False, True])
def test_a_line_typed_while_the_week_is_running_is_kept_and_reported(game, monkeypatch, from_inbox):
    game.orders(game.returned("Ash", "reply.xlsx") if from_inbox else "Ash", give(5, "Birch"))
    deliver = run.deliver

    def typing_meanwhile(*args, **options):
        game.orders("Ash", give(6, "Cedar"), week=1)
        deliver(*args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(run, "deliver", typing_meanwhile)
        game.do("run")
    assert game.wealth()["Ash"] == "47.00"
    for command in (["check"], ["run", "--week", 1], ["run", "--week", 2]):
        assert "Cedar. This reached the week 1 tab too late" in game.do(*command)
    assert "too late" in game.text("factions/ash.html")


def test_a_line_removed_too_late_is_reported(game):
    game.orders("Ash", give(5, "Birch"))
    game.do("run")
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 1"].delete_rows(4)
    assert "it had already run" in game.do("check")


def test_the_lines_of_a_workbook_that_was_skipped_are_kept_and_not_run(game):
    game.orders("Ash", give(5, "Birch"))
    with editing(game.book("Ash")) as workbook:
        workbook.active["K3"] = "Amount"
    game.run("--skip", "Ash")
    assert game.wealth()["Ash"] == "52.00"
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 1"]["K3"] = None
    assert "played without reading the workbook" in game.do("check")
    assert game.rows("Ash", "Orders week 1")[0]["Result"].startswith("Not run: the week was played without")


def test_a_late_line_in_a_delegates_workbook_shows_at_home_and_runs_after_an_undo(game):
    mailed = game.mailed("Ann")
    game.run()
    game.sends("Ann", give(5, "Birch"), content=mailed, week=1)
    game.do("check")
    assert game.rows("Ash", "Orders week 1")[0]["Result"].startswith("Too late")
    game.do("undo", "--week", 1)
    game.run("--accept-changes")
    assert game.wealth()["Ash"] == "47.00"


def test_a_late_vote_leaves_the_result_as_it_was(game):
    game.orders("Cedar", give(5, "Birch", Cy="Yes", Di="Yes"))
    game.run()
    game.retype("Cedar", "Orders week 1", {"Amount": 5}, Ed="Yes")
    assert "A vote on this line of week 1 was changed too late" in game.do("check")
    assert game.rows("Cedar", "Orders week 1")[0]["Result"].startswith("Done")


def test_a_formula_that_recalculates_is_no_late_edit(game):
    game.orders("Ash", give("=Status!B2/4", "Birch"))
    rewrite(game.book("Ash"), rb"/4</f>(<v ?/>|<v></v>)?", b"/4</f><v>10</v>")
    game.run()
    assert game.wealth()["Ash"] == "42.00"
    rewrite(game.book("Ash"), rb"/4</f><v>[\d.]+", b"/4</f><v>10.5")
    assert "Warnings" not in game.do("check")


def test_a_late_edit_after_the_finale_is_reported(game):
    game.settings(last_week=1)
    game.run()
    game.orders("Ash", give(5, "Birch"), week=1)
    assert "Give 5 to Birch. This reached the week 1 tab too late" in game.do("check", code=1)


def test_a_retired_factions_lines_do_not_go_on_saying_that_they_will_run(game):
    game.orders("Ash", give(5, "Birch"))
    game.do("check")
    game.gm(Factions=[{"Faction": "Ash", "Active": "No"}])
    game.run()
    game.gm(Factions=[{"Faction": "Ash", "Active": "Yes"}])
    game.do("check")
    assert game.rows("Ash", "Orders week 1")[0]["Result"].startswith("Not run")
