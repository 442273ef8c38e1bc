"""Scores are never lost to a change of name."""

import pytest

from tests.support.replies import answer


@pytest.fixture
def honoured(game):
    """Ash parades every week, for 2 Honour, and has done so once."""
    game.gm(
        Stats=[{"Stat": "Honour", "Kind": "Track"}],
        Actions=[{"Action": "Parade"}],
        Effects=[{"Action": "Parade", "Effect": "Track", "Item": "Honour", "Amount": 2}],
    )
    answer(game, "Ann", "parade every week")
    game.run()
    return game


def rename(game, name, **cells):
    game.retype("GM", "Stats", {"Stat": "Honour"}, Stat=name, **cells)
    game.retype("GM", "Effects", {"Item": "Honour"}, Item=name)


def tracks(game):
    return game.result()["factions"]["Ash"]["tracks"]


@pytest.mark.parametrize(("name", "cells"), [("Glory", {"Formerly": "Honour"}), ("HONOUR", {})])
def test_a_track_keeps_its_scores_through_formerly_or_another_letter_case(honoured, name, cells):
    rename(honoured, name, **cells)
    honoured.run()
    assert tracks(honoured) == {name: 4}
    honoured.do("verify")


def test_a_track_with_scores_is_dropped_only_when_the_gm_names_it(honoured):
    rename(honoured, "Glory")
    said = honoured.run(code=1)
    assert "under Formerly" in said and '--drop "Honour"' in said
    honoured.run("--drop", "Glory", code=1)
    honoured.run("--drop", "honour")
    assert tracks(honoured) == {"Glory": 2}
    honoured.run()
    assert tracks(honoured) == {"Glory": 4}
