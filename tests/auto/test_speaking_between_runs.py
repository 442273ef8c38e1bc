TELL = {"Week": "now", "Entry": "Tell", "Faction": "Ash", "Note": "Your sheds burned."}
ANNOUNCE = {"Week": " Now", "Entry": "Announce", "Note": "The fair is off."}


def test_each_goes_out_once_and_only_to_its_readers(game):
    game.gm(Entries=[TELL, ANNOUNCE])
    for _ in range(2):
        game.do("auto", "--once")
    game.run()
    game.do("check", "--notify")
    told = [
        (game.told(who, "").count("sheds"), game.told(who, "").count("fair is off")) for who in ("Ann", "Di", "Rex")
    ]
    assert told == [(1, 1), (0, 1), (0, 1)]


def test_the_same_words_in_another_row_go_out_again(game):
    for _ in range(2):
        game.gm(Entries=[TELL])
        game.do("check", "--notify")
    assert game.told("Ann").count("sheds") == 2


def test_a_run_that_comes_first_takes_them_along(game):
    game.gm(Entries=[TELL, ANNOUNCE])
    game.do("check")
    game.run()
    game.do("check", "--notify")
    assert "fair is off" in game.text("newsletter.md") and game.told("Ann", "").count("sheds") == 1
    game.do("undo", "--week", 1)
    game.run()
    assert "fair is off" in game.text("newsletter.md")
    game.do("verify")


def test_no_other_entry_is_for_now_and_an_announce_names_no_faction(game):
    game.gm(Entries=[TELL | {"Entry": "Wealth", "Amount": 5}, ANNOUNCE | {"Faction": "Ash"}])
    said = game.do("check", "--notify", code=1)
    assert "cell A4: Week: only a Tell or an Announce" in said and "make it a Tell" in said
