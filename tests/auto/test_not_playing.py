"""Nobody is left to wonder why their orders are not played."""


def test_a_retired_faction_is_told_once(unattended):
    table = unattended()
    table.game.gm(Factions=[{"Faction": "Cedar", "Active": "No"}])
    assert table.passes() == ["cy", "di"]
    assert "your faction is retired" in table.last("Cy") and "is open" not in table.last("Cy")
    for deadline in ("03-05 18:01", "03-12 18:01"):
        assert "cy" not in table.at(deadline).passes()
    table.game.gm(Factions=[{"Faction": "Cedar", "Active": "Yes"}])
    table.at("03-19 18:01").passes()
    table.game.gm(Factions=[{"Faction": "Cedar", "Active": "No"}])
    assert table.passes() == ["cy", "di"]


def test_orders_after_the_finale_are_answered_once(unattended):
    table = unattended(last_week=1)
    table.at("03-05 18:01").passes()
    assert table.says("Bo", "buy 2 Insight").passes() == ["bo", "gm"] and "the game is over" in table.last("Bo")
    assert table.says("Bo", "buy 3 Insight").passes() == []
