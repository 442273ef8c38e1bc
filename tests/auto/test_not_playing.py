"""Nobody is left to wonder why their orders are not played."""


def test_a_retired_faction_is_told_once_and_welcomed_back(unattended):
    table = unattended()
    table.game.gm(Factions=[{"Faction": "Cedar", "Active": "No"}])
    assert table.passes() == ["cy", "di"]
    assert "your faction is retired" in table.last("Cy") and "is open" not in table.last("Cy")
    for deadline in ("03-05 18:01", "03-12 18:01"):
        assert "cy" not in table.at(deadline).passes()
    table.game.gm(Factions=[{"Faction": "Cedar", "Active": "Yes"}])
    assert table.passes() == ["cy", "di"] and "welcome, Cedar" in table.last("Cy") and table.nobody_got_a_mail_twice()
    table.at("03-19 18:01").passes()
    table.game.gm(Factions=[{"Faction": "Cedar", "Active": "No"}])
    assert table.passes() == ["cy", "di"]


def test_orders_after_the_finale_are_answered_once(unattended):
    table = unattended(last_week=1)
    table.at("03-05 18:01").passes()
    assert table.says("Bo", "Another season?\n\nbuy 2 Insight").passes() == ["bo", "gm"]
    assert "after the finale: the game is over" in table.last("Bo") and "Another season?" in table.last("gm")
    assert table.passes() == [] and table.says("Bo", "buy 3 Insight").passes() == ["gm"]


def test_a_retired_players_words_reach_the_gm_even_beside_orders(unattended):
    table = unattended()
    table.game.gm(Factions=[{"Faction": "Cedar", "Active": "No"}])
    table.passes()
    assert table.says("Di", "Why are we out?\nbuy 2 Insight\nmessage Ash: Avenge me").passes() == ["gm"]
    assert "Why are we out?" in table.last("gm")
