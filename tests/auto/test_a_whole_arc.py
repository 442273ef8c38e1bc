"""Twelve weeks, from the first to the finale, with no command but `auto`."""

from datetime import date


def roll(week, owner, label, result):
    return {"Week": week, "Owner": owner, "Roll": label, "Result": result}


def test_twelve_weeks_run_themselves(unattended, discord):
    schedule = {"holidays": [date(2027, 3, 19)], "grace_hours": 3, "absent_weeks": 0}
    table = unattended(schedule, last_week=12, rules={"open_bidding": True})
    game, everyone = table.game, ["ann", "bo", "cy", "di", "gm", "rex"]
    game.gm(Rolls=[roll(4, "Ash", "buy Military", 15), roll(4, "Birch", "buy Military", 15)])

    def all_pass(when, *who):
        for name in who or ("Ann", "Bo", "Cy"):
            table.at(when).says(name, "pass")

    # Week 1: one reminder, to those who have sent nothing.
    assert "Friday 5 March 2027, 18:00 GMT" in table.last("Ann")
    assert table.at("03-02 10:00").says("Ann", "give 5 to Birch").passes() == ["ann"]
    assert table.at("03-04 17:59").passes() == []
    assert table.at("03-04 18:00").passes() == ["bo", "cy", "di"]
    assert table.at("03-05 09:00").passes() == []
    all_pass("03-05 10:00", "Bo", "Cy")
    table.at("03-05 17:59").passes()
    assert game.week == 1
    assert table.at("03-05 18:00").passes() == everyone
    assert game.played("Ash") == [("Give 5 to Birch", "done")]

    # Week 2: the laptop is shut at the deadline. One reply is in time, and one is late.
    all_pass("03-08 10:00")
    table.at("03-12 18:00").says("Ann", "give 1 to Birch")
    table.at("03-12 18:01").says("Bo", "give 2 to Ash")
    table.at("03-13 08:00").passes()
    assert (game.played("Ash"), game.played("Birch")) == (
        [("Pass", "done"), ("Give 1 to Birch", "done")],
        [("Pass", "done")],
    )
    assert "Held: give 2 to Ash" in table.last("Bo")
    table.at("03-13 09:00").says("Bo", "confirm").passes()

    # Week 3: a holiday, and then Cedar is given grace until its line has its votes.
    assert "Friday 26 March 2027, 18:00 GMT" in table.last("Bo")
    all_pass("03-15 10:00", "Ann")
    assert table.at("03-19 18:05").passes() == ["ann"]
    table.at("03-26 18:00").passes()
    table.at("03-26 19:00").says("Cy", "give 3 to Ash").passes()
    assert game.week == 3
    table.at("03-26 19:30").says("Di", "yes 1").passes()
    assert (game.played("Cedar", 3), game.played("Birch")) == ([("Give 3 to Ash", "done")], [("Give 2 to Ash", "done")])

    # Week 4: the clocks change, and a hire is outbid after its notice.
    assert "Friday 2 April 2027, 18:00 BST" in table.last("Ann")
    all_pass("03-29 09:00", "Cy")
    assert table.at("03-29 10:00").says("Ann", "buy 1 Military at 7").passes() == ["ann", "bo", "cy", "di"]
    assert "Ash moved to hire 1 mercenary" in table.last("Bo")
    table.at("03-30 10:00").says("Bo", "outbid 1 at 9 against Ash").passes()
    table.at("04-02 17:59").passes()
    assert game.week == 4
    table.at("04-02 18:00").passes()
    assert [game.result(4)["factions"][name]["mercenaries"] for name in ("Ash", "Birch")] == [0, 1]

    # Week 5: a sleep of three weeks runs one.
    all_pass("04-05 10:00")
    assert table.at("04-24 12:00").passes() == everyone
    assert (table.passes(), game.week) == ([], 6)
    assert "Friday 30 April 2027" in table.last("Ann")

    # Week 6: the mail is down across the deadline, with an order in it.
    all_pass("04-26 10:00", "Bo", "Cy")
    table.at("04-30 17:00").says("Ann", "give 6 to Cedar")
    with table.servers.outage():
        for when in ("04-30 17:30", "04-30 18:00", "04-30 23:00", "05-01 06:00"):
            assert table.at(when).passes(code=1) == []
    assert game.week == 6
    assert table.at("05-01 07:00").passes() == sorted([*everyone, "gm"])
    assert game.played("Ash") == [("Give 6 to Cedar", "done")]
    assert sum("is held up" in mail["Subject"] for mail in table.mails("gm")) == 1

    for week, friday in enumerate(("05-07", "05-14", "05-21", "05-28", "06-04", "06-11"), start=7):
        table.at(f"{friday} 20:59").passes()
        assert game.week == week
        assert table.at(f"{friday} 21:00").passes() == everyone
    assert "final edition" in table.last("Rex")
    assert (table.at("06-18 21:00").passes(), table.said, game.week) == ([], "", 13)
    assert table.nobody_got_a_mail_twice()
    assert sum("GM’s report" in mail["Subject"] for mail in table.mails("gm")) == 12
    assert [len(post["files"]) for post in discord.posts].count(1) == discord.text.count("# The Bourse") == 12
    game.do("verify")
