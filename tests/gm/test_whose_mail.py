"""Only the GM's own words to Bourse are commands."""

from tests.support.replies import written

WEALTH = {"Week": 1, "Entry": "Wealth", "Faction": "Birch", "Amount": -5, "Reason": "Your sheds burned."}


def test_no_player_speaks_as_the_gm_with_any_code(table):
    subjects = [table.mails(who)[-1]["Subject"] for who in ("gm", "Ann", "Bo")]
    for subject in [*subjects, " ".join(subjects[:2]), " ".join(subjects[1::-1]), "The Bourse"]:
        for words in ("wealth Ash 500", "pause", "confirm"):
            table.receives(written("Ann", f"Re: {subject}", words))
        table.passes()
    assert table.entries() == [] and "paused" not in table.game.do("status")
    assert "came from Ann, of Ash. It was refused" in table.told("gm")


def test_the_gms_code_from_another_address_is_held_for_them(table):
    table.says("gm", "wealth Birch -5: Your sheds burned.", sender="work")
    assert table.passes() == ["gm"] and "came from work@example.org" in table.last("gm")
    table.says("gm", "confirm", sender="work")
    table.passes()
    assert table.entries() == []
    table.says("gm", "confirm", to=-2).passes()
    assert table.entries() == [WEALTH]


def test_bourses_own_mail_a_draft_and_a_private_answer_are_no_commands(table):
    table.says("gm", "help").passes()
    subject = f"Re: {table.mails('gm')[-1]['Subject']}"
    for mail in table.mails("gm"):
        table.receives(mail)
    private = written("gm", subject, "pause")
    private.replace_header("To", "ann@example.org")
    table.receives(private)
    with table.servers.imap.client() as client:
        client.append("INBOX", written("gm", subject, "pause").as_bytes(), flags=[rb"\Draft"], msg_time=table.now)
    assert table.passes() == []
    table.says("gm", "pause", Cc="ann@example.org")
    assert table.passes() == ["gm"] and "it is private" in table.last("gm") and "paused" not in table.game.do("status")


def test_several_gms_each_get_their_mail_and_one_who_plays_is_told_apart_by_the_code(table):
    table.game.settings(mail={"gm": ["gm@example.org", "Ann <ann@example.org>"]})
    assert table.passes() == ["ann"] and "welcome, GM" in table.last("Ann")
    assert table.says("Ann", "give Birch 5", to=0).passes() == ["ann"] and table.entries() == []
    assert table.says("Ann", "give Birch 5", to=1).passes() == ["ann"] and len(table.entries()) == 1
    assert table.says("Bo", "Why?").passes() == ["ann", "bo", "gm"]
    table.game.gm(Entries=[{"Week": 1, "Entry": "Wor"}])
    assert table.passes(code=1) == ["ann", "gm"]


def test_a_word_to_another_gm_and_a_playing_gms_own_order_reach_no_player(table):
    table.game.settings(mail={"gm": ["gm@example.org", "sue@example.org", "ann@example.org"]})
    table.says("Bo", "Who is broke?").passes()
    forward = written("gm", f"Fwd: {table.mails('gm')[-1]['Subject']}", "Sue, it is Cedar.")
    forward.replace_header("To", "sue@example.org")
    table.receives(forward)
    assert table.says("Ann", "buy 3 politics").passes() == ["ann"] and "Asked: answer Bo" in table.last("Ann")
    table.game.settings(mail={"gm": ["ann@example.org", "sue@example.org", "gm@example.org"]})
    assert table.passes() == []
