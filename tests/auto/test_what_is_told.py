"""Who hears of what, and how often, while nobody is watching."""

import errno
import os

import pytest

from processor import files
from processor.campaign.records import Kind
from processor.outbox.notices import LIMITS
from tests.support.replies import text_of
from tests.support.typist import Text

PLAYERS = ["ann", "bo", "cy", "di"]


def times_told(table, who, words):
    return sum(words in text_of(mail) for mail in table.mails(who))


def test_a_receipt_threads_under_the_mail_that_it_answers(table):
    table.says("Cy", "give 5 to Birch", Message_ID="<gift@example.org>").passes()
    receipt, request = table.mails("Cy")[-1], table.mails("Di")[-1]
    assert (receipt["In-Reply-To"], receipt["Auto-Submitted"]) == ("<gift@example.org>", "auto-replied")
    assert "<gift@example.org>" in receipt["References"] and request["In-Reply-To"] is None


def test_several_letters_come_as_one_mail(table):
    letters = ["Tea on Monday?", "Or on Tuesday.", "Bring the ledger."]
    for letter in letters:
        table.says("Bo", f"message Ash: {letter}")
    assert table.passes() == ["ann", "bo"]
    assert all(letter in table.last("Ann") for letter in letters)


def test_a_flood_of_letters_is_held_back_but_no_request_for_a_vote_is(table):
    most, before = LIMITS[Kind.LETTER][0], len(table.mails("Di"))
    for number in range(most + 2):
        table.says("Bo", f"message Cedar: Pamphlet {number}.").passes()
    assert len(table.mails("Di")) == before + most
    assert table.says("Cy", "give 3 to Ash").passes() == ["cy", "di"]
    assert "your vote on line 1" in table.last("Di")
    assert [times_told(table, "Di", f"Pamphlet {number}.") for number in range(most + 2)] == [1] * (most + 2)


def in_a_stat(game):
    game.gm(Factions=[{"Faction": "Ash", "Military": Text("5o")}])


def in_the_settings(game):
    with (game.root / "campaign.toml").open("a") as file:
        file.write("\n[rules\n")


def in_a_template(game):
    (game.root / "templates").mkdir()
    (game.root / "templates" / "receipt.txt.j2").write_text("{% for %}")


@pytest.mark.parametrize(
    ("typo", "where"), [(in_a_stat, "Factions"), (in_the_settings, "campaign.toml"), (in_a_template, "receipt.txt.j2")]
)
def test_a_typo_of_the_gms_stops_no_answers(table, typo, where):
    typo(table.game)
    assert table.says("Cy", "give 3 to Ash").passes(code=1) == ["cy", "di", "gm"]
    assert "Understood: Line 1" in table.last("Cy") and "your vote on line 1" in table.last("Di")
    assert where in table.last("gm")


@pytest.mark.parametrize(("votes", "status"), [(True, "done"), (False, "outvoted")])
def test_a_week_that_had_to_wait_gives_voters_a_day_from_being_asked(table, votes, status):
    in_a_stat(table.game)
    table.at("03-05 17:00").says("Cy", "give 3 to Ash").at("03-06 12:00").passes(code=1)
    assert "your vote on line 1" in table.last("Di")
    table.game.gm(Factions=[{"Faction": "Ash", "Military": 5}])
    table.at("03-07 11:59").passes()
    assert table.game.week == 1
    if votes:
        table.says("Di", "yes 1")
    else:
        table.at("03-07 12:00")
    table.passes()
    assert table.game.played("Cedar") == [("Give 3 to Ash", status)]
    assert times_told(table, "Ann", "cannot be played just yet") == 1


def test_when_no_voter_remains_the_newcomers_vote_at_once(table):
    for old, new in (("Cy", "Flo"), ("Di", "Gus")):
        table.game.retype("GM", "People", {"Name": old}, Name=new, Email=f"{new.lower()}@example.org")
    table.passes()
    assert table.says("Flo", "give 3 to Ash").passes() == ["flo", "gus"]
    assert "your vote on line 1" in table.last("Gus")
    table.says("Gus", "yes 1").at("03-05 18:00").passes()
    assert table.game.played("Cedar") == [("Give 3 to Ash", "done")]


def test_a_moved_deadline_has_a_reminder_of_its_own(table):
    assert table.at("03-04 19:00").passes() == PLAYERS
    table.game.do("deadline", "2027-03-10 18:00")
    assert [table.at(when).passes() for when in ("03-05 19:00", "03-09 19:00", "03-10 17:00")] == [[], PLAYERS, []]
    assert "a reminder" in table.last("Ann") and "Wednesday 10 March" in table.last("Ann")


def test_only_the_silent_hear_of_their_grace_and_only_once(unattended):
    table = unattended({"grace_hours": 12})
    table.says("Ann", "pass").passes()
    assert [table.at(when).passes() for when in ("03-05 18:01", "03-06 05:00")] == [["bo", "cy", "di"], []]
    assert "arrive by Saturday 6 March 2027, 06:00" in table.last("Bo")


def test_the_deadline_of_a_week_that_was_run_early_plays_no_other(table):
    table.at("03-02 09:00").game.run()
    assert (table.at("03-05 18:00").passes(), table.game.week) == ([], 2)
    table.at("03-12 18:00").passes()
    assert table.game.week == 3


def test_an_undo_repeats_no_receipt_request_letter_or_reminder(table):
    table.says("Cy", "give 3 to Ash").says("Bo", "message Ash: Tea on Monday?").passes()
    table.at("03-04 19:00").passes()
    table.game.run()
    table.game.do("undo", "--week", 1)
    assert (table.passes(), table.at("03-05 09:00").passes()) == (PLAYERS, [])
    for who in PLAYERS:
        assert "has undone" in table.last(who)
        assert not any(words in table.last(who) for words in ("Understood", "a reminder"))
    assert "Tea on Monday" not in table.last("Ann")
    assert sum("needs your vote" in mail["Subject"] for mail in table.mails("Di")) == 1


def test_a_full_disk_is_mailed_once_and_loses_no_reply(table, monkeypatch):
    def no_room(path, *_, **_options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    table.says("Ann", "give 5 to Birch")
    with monkeypatch.context() as patch:
        patch.setattr(files, "_write", no_room)
        assert [table.passes(code=1) for _ in range(3)] == [["gm"], [], []]
    assert "no space left" in table.last("gm")
    assert table.passes() == ["ann"] and table.game.amounts("Ash", 1) == [5]


def test_an_outage_of_the_mailbox_is_mailed_once_it_has_lasted_six_hours(table, monkeypatch):
    def hangs_up(*_, **__):
        raise ConnectionResetError

    def passes_in_an_outage(*times):
        with monkeypatch.context() as patch:
            patch.setattr("processor.channels.mail.fetch.IMAPClient", hangs_up)  # mail can still be sent
            return [table.at(when).passes(code=1) for when in times]

    assert passes_in_an_outage("03-01 10:00", "03-01 15:59") == [[], []]
    assert table.at("03-01 16:00").passes() == []
    assert passes_in_an_outage("03-02 10:00", "03-02 15:59", "03-02 16:00", "03-03 10:00") == [[], [], ["gm"], []]
    assert "hung up" in table.last("gm") and table.passes() == []
