"""Twelve weeks with the GM only answering mail, against the same weeks with the GM at the workbook."""

from datetime import timedelta

ORDERS = {
    1: {"Ann": "new merchant Ines Varga: Hardy\n\nbuy 2 Insight", "Bo": "lend 10 to Ash for 500"},
    2: {"Ann": "borrow 10 from Birch for 500\n\nventure Mara: She buys the ferry.", "Bo": "lend 10 to Ash for 500"},
    3: {"Ann": "coin 5", "Bo": "Can we petition yet?"},
    4: {"Bo": "petition Ash"},
    9: {"Bo": "buy 2 Military"},
}
RULINGS = {
    2: ("wealth Birch -5: Your sheds burned.", {"Entry": "Wealth", "Faction": "Birch", "Amount": -5}),
    5: (
        "settle dispute between Ash and Birch: Pay up.",
        {"Entry": "Settle dispute", "Faction": "Ash", "With": "Birch"},
    ),
    6: ("war between Ash and Cedar", {"Entry": "War", "Faction": "Ash", "With": "Cedar"}),
    10: ("price Military x 1.5 for 2 weeks", {"Entry": "Price", "Item": "Military", "Amount": 1.5, "Weeks": 2}),
}
BOOST = {"Week": 7, "Entry": "Boost", "Faction": "Cedar", "Item": "Commerce", "Amount": 4, "Weeks": 2}
THEFT = {"Week": 12, "Entry": "Theft", "Faction": "Cedar", "Amount": 9, "With": "Birch"}


def players_write(table, week):
    for who, words in ORDERS.get(week, {}).items():
        table.says(who, words)
    table.passes()


def by_mail(table):
    def gm(words, code=0):
        table.says("gm", words).passes(code)

    table.game.gm(Entries=[THEFT | {"With": "Brich"}])  # typed before the GM went away
    friday = table.at("03-05 18:01").now
    for week in range(1, 12):
        if week == 2:
            gm("approve Ines Varga")
        if week == 3:
            gm("approve Mara")
        table.now = friday - timedelta(days=4)
        players_write(table, week)
        if week in RULINGS:
            gm(RULINGS[week][0])
        if week == 3:
            gm("Next week.")
            assert "Next week." in table.last("Bo")
        if week == 6:
            gm("pause")
            table.now = friday + timedelta(days=2)
            table.passes()
            gm("resume")
            friday += timedelta(days=7)
        if week == 9:
            gm("run")
            gm("confirm")
        table.now = friday
        table.passes(code=1 if week == 11 else 0)
        if week == 7:
            gm("undo: I forgot Cedar's windfall.")
            gm("confirm", code=1)
            gm("boost Cedar Commerce 4 for 2 weeks\nrun")
        assert table.game.week == week + 1
        friday += timedelta(days=7)
    table.now = friday
    table.passes(code=1)  # week 12 waits for Brich to be mended
    gm("status", code=1)
    gm("confirm")


def at_the_workbook(table):
    game = table.game
    game.gm(Entries=[BOOST, THEFT, *(row | {"Week": week} for week, (_, row) in RULINGS.items())])
    for week in range(1, 13):
        if week == 2:
            game.retype("GM", "Merchants", {"Merchant": "Ines Varga"}, Draft=None)
        if week == 3:
            game.retype("GM", "Scenes", {"Merchant": "Mara"}, **{"Week": 3, "GM coin": 2})
            table.passes()
        players_write(table, week)
        game.run()


def test_it_gives_the_same_game(unattended, tmp_path):
    results = []
    for play in (by_mail, at_the_workbook):
        table = unattended(root=tmp_path / play.__name__, last_week=12)
        play(table)
        results.append([table.game.result(week) for week in range(1, 13)])
        table.game.do("verify")
    assert results[0] == results[1]
    assert [bool(results[0][week - 1]["disputes"]) for week in (4, 5)] == [True, False]
