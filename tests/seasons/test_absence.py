import pytest

from processor.forms.statements import Requested
from tests.support.english import read
from tests.support.replies import text_of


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
    ],
)
def test_what_is_a_word_of_absence(text, word):
    assert {each.word for each in read(text) if isinstance(each, Requested)} == {word} - {None}


def test_someone_who_is_away_is_not_counted_or_asked_until_they_are_back(unattended):
    table = unattended()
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
    told = {who: "".join(map(text_of, table.mails(who))) for who in ("Di", "Cy", "gm")}
    words = [
        ("Di", "TAKEN TO BE AWAY"),
        ("Cy", "Di has gone quiet"),
        ("gm", "Di sent nothing"),
        ("gm", "Ash: nobody has"),
    ]
    assert [told[who].count(text) for who, text in words] == [bool(weeks)] * 4
    table.says("Cy", "give 5 to Ash").says("Di", "Hello again").at("03-26 18:01").passes()
    assert table.game.played("Cedar", 4)[0][1] == "outvoted"


def test_an_undo_gives_the_week_its_own_voters_again(game):
    for _ in range(2):
        game.do("enter", "--as", "Cy", "give 5 to Ash")
        game.run()
    game.do("undo", "--week", 2)
    game.run()
    assert game.played("Cedar", 2)[0][1] == "outvoted"


@pytest.mark.parametrize("when", ["03-02 09:00", "03-05 17:59"])
def test_a_leaver_gets_no_more_mail_and_the_others_are_told(unattended, when):
    table = unattended()
    table.game.gm(People=[{"Name": "Di", "Email": "di@example.org"}])
    table.at(when).says("Di", "Please stop mailing me").says("Cy", "give 5 to Ash")
    table.at(when.replace("17:59", "18:01")).passes()
    table.says("gm", "announce: The fair is off.").at("03-05 18:02").passes()
    table.says("Di", "status").at("03-12 18:01").passes()
    assert len(table.mails("Di")) == 1 and table.game.played("Cedar", 1)[0][1] == "done"
    assert "Di has left" in "".join(map(text_of, table.mails("Cy")))
    assert "Di has asked to leave" in "".join(map(text_of, table.mails("gm")))
    assert "Di" not in [row["Name"] for row in table.game.rows("GM", "People")]
    table.game.gm(People=[{"Name": "Di", "Email": "di@example.org", "Faction": "Cedar"}])
    assert "di" in table.passes()
