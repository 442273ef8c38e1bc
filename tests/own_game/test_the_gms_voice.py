def entry(kind, week=1, **cells):
    return {"Week": week, "Entry": kind, **cells}


def test_a_reason_reaches_whoever_is_told_of_the_entry_and_a_note_does_not(game):
    game.gm(
        Entries=[
            entry("Wealth", Faction="Ash", Amount=-5, Reason="Your sheds burned in the night", Note="arson"),
            entry("War", Faction="Birch", With="Cedar", Reason="It was over a pig!"),
        ]
    )
    game.run()
    assert "Your sheds burned in the night. You lost 5.00 Wealth." in game.told("Ann", "week-001")
    assert "sheds" not in game.told("Bo", "") and "arson" not in game.told("Ann", "")
    assert "It was over a pig!" in game.text("newsletter.html")


def test_checks_are_numbered_and_the_faction_owns_both_rolls(game):
    checks = [entry("Check", Faction="Ash", Item="Strength", **cells) for cells in ({"Amount": 0}, {"With": "Birch"})]
    set_rolls = [("check 2", 3), ("check 2 resist", 9)]
    game.gm(Entries=checks, Rolls=[{"Week": 1, "Owner": "Ash", "Roll": at, "Result": roll} for at, roll in set_rolls])
    assert "Warnings" not in game.run()
    assert "made it 8 against 14: a failure, by 6" in game.told("Ann", "week-001")
    assert "Ash’s Strength was put to the test against Birch’s" in game.text("gm.html")


def test_a_twist_stays_on_the_gms_report_until_it_is_told(game):
    game.gm(
        Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 10, "Risking": "Yes"}],
        Rolls=[{"Week": 1, "Owner": "Ash", "Roll": "Ford flip 1 try 1 GM coin", "Result": 2}],
        Entries=[entry("Twist", 3, Item="Mara", Note="The ferryman is her cousin.")],
    )
    game.do("check")
    game.coins("Ash", {"Scene": "Ford", "Merchant": "Mara", "Coin": 1, "Bounce": 5})
    for _ in range(3):
        game.run()
    assert ["Twist owed." in game.text("gm.html", week) for week in (1, 2, 3)] == [True, True, False]
    assert "her cousin" in game.told("Ann", "week-003") and "her cousin" not in game.told("Bo", "")
