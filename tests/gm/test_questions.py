"""A player's question goes to the GM, and the answer comes back."""

import pytest

from tests.support.replies import SHAPES


@pytest.mark.parametrize("shape", SHAPES)
def test_a_plain_answer_goes_to_the_asker_alone_and_nothing_quoted_is_a_command(table, shape):
    table.says("Cy", "Hi Sam!\n\nMay we swap merchants?\n\nwealth Cedar 500\n\npause").passes()
    question = table.mails("gm")[-1]
    assert "a question from Cy, of Cedar" in question["Subject"]
    table.says("gm", **SHAPES[shape]("Not this week.", question))
    assert table.passes() == ["cy", "gm"] and table.entries() == []
    told = table.last("Cy")
    assert "\nNot this week.\n" in told and "paused" not in told and "Reply in plain words, and they go" not in told
    assert "ruling" not in table.game.do("status")


def test_a_note_reaches_the_gm_at_once_and_talk_does_not(table):
    assert table.says("Bo", "Hi, how are you? Race you to the pub").passes() == ["bo"]
    table.game.orders("Cedar", {"Order": "Note to GM", "Note": "Answer before Friday."})
    assert table.passes() == ["gm"] and "Answer before Friday." in table.last("gm")
    assert table.says("gm", "Granted.").passes() == ["cy", "di", "gm"]
    table.at("03-05 18:01").passes()
    assert "Nothing needs a ruling" in table.last("gm")


def test_a_flood_of_questions_is_a_few_mails_and_none_is_lost(table):
    for number in range(8):
        table.says("Bo", f"What is rule {number}?").passes()
    assert len(table.mails("gm")) == 1 + 5
    table.at("03-01 10:01").passes()
    assert all(f"rule {number}?" in table.last("gm") for number in (5, 6, 7))
