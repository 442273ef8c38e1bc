"""Anyone in a faction may change a line in its home workbook, and nobody's Yes is for terms that they never saw."""

import pytest

from tests.support.game import give


@pytest.fixture
def table(unattended):
    table = unattended()
    table.game.orders("Cedar", give(8, "Birch", Cy="Yes", Di="Yes"))
    table.passes()
    table.game.retype("Cedar", "Orders week 1", {"Order": "Give"}, Amount=80)
    return table


def test_a_pass_asks_again_when_the_terms_change(table):
    assert table.passes() == ["cy", "di"] and "Cy and Di must vote on it again" in table.last("Di")
    assert not {"Cy", "Di"} & table.game.rows("Cedar", "Orders week 1")[0].keys()
    table.says("Cy", "yes").at("03-05 18:01").passes()
    assert table.game.played("Cedar") == [("Give 80 to Birch", "outvoted")]


def test_votes_that_are_typed_again_count(table):
    table.passes()
    table.game.retype("Cedar", "Orders week 1", {"Order": "Give"}, Cy="Yes", Di="Yes")
    table.passes()
    table.at("03-05 18:01").passes()
    assert table.game.played("Cedar") == [("Give 80 to Birch", "done")] and table.game.report("Cedar")["remarks"] == []


def test_a_run_has_no_time_to_ask_and_takes_the_row_as_it_stands(table):
    table.at("03-05 18:01").passes()
    assert table.game.played("Cedar") == [("Give 80 to Birch", "done")]
