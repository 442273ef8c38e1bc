"""The GM makes entries by answering their mail."""

import shutil

import pytest

from tests.support.game import editing
from tests.support.replies import links, text_of

WEALTH = {"Week": 1, "Entry": "Wealth", "Faction": "Birch", "Amount": -5, "Reason": "Your sheds burned."}


def test_an_entry_is_on_the_tab_at_once_and_can_be_withdrawn_by_its_number(table):
    assert table.mails("gm")[0]["Subject"].startswith("The Bourse: welcome, GM [")
    assert table.says("gm", "wealth Birch -5: Your sheds burned.\nwar between Ash and Birch").passes() == ["gm"]
    assert table.entries() == [WEALTH, {"Week": 1, "Entry": "War", "Faction": "Ash", "With": "Birch"}]
    table.taps("gm", "Withdraw", 1).passes()
    assert table.entries() == [WEALTH] and "Entry 1: wealth Birch -5: Your sheds burned." in table.last("gm")
    table.says("gm", "withdraw 2").passes()
    assert table.entries() == [WEALTH] and "has no entry 2" in table.last("gm")
    table.at("03-05 18:01").passes()
    assert "Your sheds burned. You lost 5.00" in table.last("Bo")
    table.says("gm", "withdraw 1", to=-2).passes()
    assert "Those were week 1's numbers" in table.last("gm") and table.entries() == [WEALTH]


def test_what_is_in_doubt_waits_for_a_confirm_and_the_report_says_if_it_lapsed(table):
    assert table.says("gm", "anounce: The fair is off.").passes() == ["gm"]
    assert table.says("gm", "yes").passes() == ["ann", "bo", "cy", "di", "gm", "rex"]
    assert table.says("gm", "confirm", to=-2).passes() == ["gm"] and "waits for that now" in table.last("gm")
    table.says("gm", "wealth Brich 5").passes()
    table.at("03-05 18:01").passes()
    assert "“wealth Birch 5”. It was not confirmed, and lapsed" in table.last("gm") and len(table.entries()) == 1


def test_what_is_sent_twice_is_asked_about(table):
    assert table.says("Bo", "Why?").passes() == ["bo", "gm"]
    for words, to in (("Because.", 1), ("wealth Birch -5: Your sheds burned.", 0), ("announce: Fair on Tuesday.", 0)):
        table.says("gm", words, to=to).says("gm", words, to=to).passes()
        assert "already." in table.last("gm")
    told = table.told("Bo")
    assert (told.count("Because."), told.count("Fair on Tuesday."), len(table.entries())) == (1, 1, 2)


def test_another_command_drops_no_question_in_silence(table):
    table.says("gm", "welth Ash -5: Fire.").passes()
    table.says("gm", "wealth Ash 20: A prize.", to=0).passes()
    assert "Not confirmed. wealth Ash -5: Fire." in table.last("gm")
    table.says("gm", "wealth Ash -6: Fire.", to=1).passes()
    assert "takes the place of “wealth Ash -5: Fire.”" in table.last("gm") and "Not confirmed" not in table.last("gm")


@pytest.mark.parametrize(
    ("answer", "row", "wealth"),
    [
        ("confirm", WEALTH, "114.00"),
        ("yes", WEALTH, "114.00"),
        ("discard", WEALTH | {"Week": "skip", "Faction": "Brich"}, "119.00"),
    ],
)
def test_a_mistake_comes_with_its_mending(unattended, answer, row, wealth):
    table = unattended(rules={"profit_and_loss": False})
    table.game.gm(Entries=[WEALTH | {"Faction": "Brich"}])
    table.at("03-05 18:01").passes(code=1)
    assert "Did you mean Birch?" in table.last("gm") and "Put Birch under Faction" in links(table.mails("gm")[-1])
    table.says("gm", "no").passes(code=1)
    table.says("gm", answer).passes()
    assert table.entries() == [row] and table.game.wealth(1)["Birch"] == wealth


def test_an_entry_counts_while_the_workbook_is_open_and_survives_an_older_copy(table, tmp_path):
    book, lock = table.game.book("GM"), table.game.root / "~$gm.xlsx"
    older = shutil.copy(book, tmp_path / "older.xlsx")
    lock.write_bytes(b"x")
    assert table.says("gm", "wealth Birch -5: Your sheds burned.\ntell Ash: Smoke.").passes(code=3)[0] == "ann"
    assert table.entries() == [] and "Entry 1: wealth Birch -5" in text_of(table.mails("gm")[1])
    lock.unlink()
    for _ in range(2):
        assert table.passes() == [] and len(table.entries()) == 2
        shutil.copy(older, book)
    table.passes()
    with editing(book) as workbook:
        workbook["Entries"].delete_rows(4)
        del workbook["Bourse"]
    assert table.passes() == [] and [row["Entry"] for row in table.entries()] == ["Tell"]


def test_the_gms_other_mistakes_stop_no_answers(table):
    table.game.gm(Entries=[{"Week": 1, "Entry": "Welth"}])
    with editing(table.game.book("GM")) as workbook:
        workbook["Rolls"].title = "Dice"
    (table.game.root / "templates").mkdir()
    (table.game.root / "templates/gm_words.txt.j2").write_text("{% macro paused(item) %}{{ nothing }}{% endmacro %}")
    table.says("gm", "pause: I am ill.").says("Bo", "pass").passes(code=1)
    assert all(words in table.last("Bo") for words in ("PAUSED", "I am ill.", "Added: pass"))


def test_enter_takes_the_same_words(game):
    said = game.do("enter", "--as", "GM", "wealth Birch -5: Your sheds burned.")
    assert "Your entries\n  - 1. wealth Birch -5" in said
    assert game.rows("GM", "Entries") == [WEALTH]
    assert 'enter "confirm"' in game.do("enter", "--as", "gm", "run", code=1)
    assert "Week 1 is recorded" in game.do("enter", "--as", "GM", "confirm") and game.wealth()["Birch"] == "45.00"
    assert "rout mutineers FACTION" in game.do("enter", "--as", "GM", "help")
