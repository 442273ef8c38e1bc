"""People who go away, fall silent or leave."""

import pytest

from processor.forms.statements import Ordered, Requested
from tests.support.english import read
from tests.support.replies import post, written


def people(table):
    return [row["Name"] for row in table.game.rows("GM", "People")]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("away", "away"),
        ("I'm away", "away"),
        ("I'm back!", "back"),
        ("Leave", "leave"),
        ("unsubscribe", "leave"),
        ("Too busy, sorry. Please stop mailing me.", "leave"),
        ("I want to leave the game", "leave"),
        ("Hang on, we are not ready yet", "not ready"),
        ("buy 2 insight. That's us done, we're ready!", "ready"),
        ("Take it or leave it", None),
        ("I don't want to leave the game", None),
        ("Should I leave the game?", None),
        ("buy 2 Insight\n\nUnsubscribe", None),
        ("Birch got away", None),
        ("Pay us back", None),
        ("I'll be back", None),
        ("I'm out", None),
        ("I'm out of money", None),
        ("I quit", None),
        ("Leave this week", None),
        ("I'll leave", None),
    ],
)
def test_what_is_a_word_of_absence(text, word):
    assert {each.word for each in read(text) if isinstance(each, Requested)} == ({word} if word else set())


def test_someone_who_is_away_is_not_counted_or_asked_until_they_are_back(table):
    assert table.says("Di", "away").passes() == ["cy", "di"] and "Di is away" in table.last("Cy")
    assert table.says("Cy", "give 5 to Ash").passes() == ["cy"]
    assert "di" not in table.at("03-04 19:00").passes()
    table.at("03-05 18:01").passes()
    table.says("Cy", "give 6 to Ash").passes()
    table.says("Di", "back").passes()
    assert "your vote on line 1" in table.last("Di")
    table.at("03-12 18:01").passes()
    assert [table.game.played("Cedar", week)[0][1] for week in (1, 2)] == ["done", "outvoted"]


@pytest.mark.parametrize(("weeks", "third"), [(2, "done"), (0, "outvoted")])
def test_two_silent_weeks_of_votes_make_someone_away_until_they_write(unattended, weeks, third):
    table = unattended({"absent_weeks": weeks})
    for day in ("05", "12", "19"):
        table.says("Cy", "give 5 to Ash").passes()
        table.at(f"03-{day} 18:01").passes()
    assert [table.game.played("Cedar", week)[0][1] for week in (1, 2, 3)] == ["outvoted", "outvoted", third]
    times = 1 if weeks else 0
    assert table.told("Di").count("TAKEN TO BE AWAY") == table.told("Cy").count("Di has gone quiet") == times
    assert table.told("gm").count("Di sent nothing") == table.told("gm").count("Ash: nobody has") == times
    table.says("Cy", "give 5 to Ash").says("Di", "Hello again").at("03-26 18:01").passes()
    assert table.game.played("Cedar", 4)[0][1] == "outvoted"


def test_an_undo_gives_the_week_its_own_voters_again(game):
    for _ in range(2):
        game.do("enter", "--as", "Cy", "give 5 to Ash")
        game.run()
    game.do("undo", "--week", 2)
    game.run()
    assert game.played("Cedar", 2)[0][1] == "outvoted"


@pytest.mark.parametrize(("sent", "fetched"), [("03-02 09:00", "03-02 09:00"), ("03-05 17:59", "03-05 18:01")])
def test_a_leaver_gets_no_more_mail_and_the_others_are_told(table, sent, fetched):
    table.game.gm(People=[{"Name": "Di", "Email": "di@example.org"}])
    table.at(sent).says("Di", "Please stop mailing me").says("Cy", "give 5 to Ash")
    table.at(fetched).passes()
    table.says("gm", "announce: The fair is off.").at("03-05 18:02").passes()
    table.says("Di", "status").at("03-12 18:01").passes()
    assert len(table.mails("Di")) == 1 and table.game.played("Cedar", 1)[0][1] == "done"
    assert "Di has left" in table.told("Cy")
    assert "Di has asked to leave" in table.told("gm")
    assert "Di" not in people(table)
    table.game.gm(People=[{"Name": "Di", "Email": "di@example.org", "Faction": "Cedar"}])
    assert "di" in table.passes()


def test_a_reader_can_leave_too(table):
    table.at("03-05 18:01").passes()
    assert table.says("Rex", "Please stop mailing me").passes() == ["gm"]
    assert "Rex has asked to leave" in table.last("gm")
    assert "rex" not in table.at("03-12 18:01").passes()


def test_after_the_finale_a_leaver_is_heard_and_the_gm_is_told_of_other_mail(unattended):
    table = unattended(last_week=1)
    table.at("03-05 18:01").passes()
    assert table.says("Di", "leave").says("Ann", "Good game, all").says("Bo", "buy 2 Insight").passes() == ["bo", "gm"]
    assert table.passes() == []
    assert "wrote: “Good game, all”" in table.last("gm")
    assert "Di has asked to leave" in table.last("gm") and "since the finale" in table.last("gm")
    assert "Di" not in people(table)


def test_a_mistake_in_the_cast_does_not_bring_a_leaver_back(table):
    table.says("Di", "leave").passes()
    table.game.gm(Factions=[{"Faction": "Dogwood", "Commerce": "lots"}])
    assert "di" not in table.passes(code=1) + table.at("03-04 19:00").passes(code=1)


@pytest.mark.parametrize(
    "text", ["I'm out of the deal", "Back away from the deal", "leave the deal", "Yes, I'm away", "Yes. I'm back"]
)
def test_words_of_absence_beside_an_offer_neither_accept_it_nor_leave_the_game(text):
    said = read(text, given="a sale")
    assert not any(isinstance(each, Ordered) for each in said) and Requested("leave") not in said


def test_a_yes_beside_a_word_of_absence_makes_no_deal(table):
    table.says("Bo", "sell 2 Insight to Ash at 2").passes()
    table.says("Ann", "Yes, I'm away").at("03-05 18:01").passes()
    assert table.game.played("Ash", 1) == [] and "Ann" in people(table)


def test_the_gm_is_told_of_a_leaver_though_a_readers_mail_is_heard_first(game):
    game.retype("GM", "People", {"Name": "Ed"}, Name=None, Email=None, Faction=None)
    post(game, written("Rex", "Hello", "Lovely newsletter this week."))
    assert "Ed has left" in game.do("check")
