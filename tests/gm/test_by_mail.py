"""The GM answers their mail, under `auto`."""

import shutil

import pytest

from tests.support.game import editing
from tests.support.replies import SHAPES, links, text_of, written

WEALTH = {"Week": 1, "Entry": "Wealth", "Faction": "Birch", "Amount": -5, "Reason": "Your sheds burned."}
FORD = {"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 2}


@pytest.fixture
def table(unattended):
    return unattended()


def entries(table):
    return table.game.rows("GM", "Entries")


def test_an_entry_is_on_the_tab_at_once_and_can_be_withdrawn_by_its_number(table):
    assert table.mails("gm")[0]["Subject"].startswith("The Bourse: welcome, GM [")
    assert table.says("gm", "wealth Birch -5: Your sheds burned.\nwar between Ash and Birch").passes() == ["gm"]
    assert entries(table) == [WEALTH, {"Week": 1, "Entry": "War", "Faction": "Ash", "With": "Birch"}]
    table.taps("gm", "Withdraw", 1).passes()
    assert entries(table) == [WEALTH] and "Entry 1: wealth Birch -5: Your sheds burned." in table.last("gm")
    table.says("gm", "withdraw 2").passes()
    assert entries(table) == [WEALTH] and "has no entry 2" in table.last("gm")
    table.at("03-05 18:01").passes()
    assert "Your sheds burned. You lost 5.00" in table.last("Bo")
    table.says("gm", "withdraw 1", to=-2).passes()
    assert "Those were week 1's numbers" in table.last("gm") and entries(table) == [WEALTH]


def test_what_is_in_doubt_waits_for_a_confirm_and_the_report_says_if_it_lapsed(table):
    assert table.says("gm", "anounce: The fair is off.").passes() == ["gm"]
    assert table.says("gm", "yes").passes() == ["ann", "bo", "cy", "di", "gm", "rex"]
    assert table.says("gm", "confirm", to=-2).passes() == ["gm"] and "waits for that now" in table.last("gm")
    table.says("gm", "wealth Brich 5").passes()
    table.at("03-05 18:01").passes()
    assert "“wealth Birch 5”. It was not confirmed, and lapsed" in table.last("gm") and len(entries(table)) == 1


@pytest.mark.parametrize("shape", SHAPES)
def test_a_plain_answer_goes_to_the_asker_alone_and_nothing_quoted_is_a_command(table, shape):
    table.says("Cy", "Hi Sam!\n\nMay we swap merchants?\n\nwealth Cedar 500\n\npause").passes()
    question = table.mails("gm")[-1]
    assert "a question from Cy, of Cedar" in question["Subject"]
    table.servers.imap.receive(
        written("gm", f"Re: {question['Subject']}", **SHAPES[shape]("Not this week.", question)), at=table.now
    )
    assert table.passes() == ["cy", "gm"] and entries(table) == []
    told = table.last("Cy")
    assert "\nNot this week.\n" in told and "paused" not in told and "Reply in plain words, and they go" not in told
    assert "ruling" not in table.game.do("status")


def test_a_note_reaches_the_gm_at_once_and_talk_does_not(table):
    assert table.says("Bo", "Hi, how are you? Race you to the pub").passes() == ["bo"]
    table.game.orders("Cedar", {"Order": "Note to GM", "Note": "Answer before Friday."})
    assert table.passes() == ["gm"] and "Answer before Friday." in table.last("gm")
    assert table.says("gm", "Granted.").passes() == ["cy", "di", "gm"]
    table.at("03-05 18:01").passes()
    assert "Nothing needs a ruling" in table.last("gm")


def test_a_flood_of_questions_is_a_few_mails_and_none_is_lost(table):
    for number in range(8):
        table.says("Bo", f"What is rule {number}?").passes()
    assert len(table.mails("gm")) == 1 + 5
    table.at("03-01 10:01").passes()
    assert all(f"rule {number}?" in table.last("gm") for number in (5, 6, 7))


def test_rulings_stay_until_they_have_one(unattended):
    table = unattended({"absent_weeks": 0})
    game = table.game
    game.gm(
        Actions=[{"Action": "Sabotage"}, {"Action": "Insult"}],
        Effects=[{"Action": "Insult", "Effect": "Dispute", "On": "Target"}],
    )
    table.says(
        "Ann", "sabotage\n\ninsult Birch\n\nventure Mara: She buys the ferry.\n\nnew merchant Ines Varga: Hardy"
    ).passes()
    table.at("03-05 18:01").passes()
    table.says("Bo", "petition Ash").passes()
    for week, day in ((2, "12"), (3, "19")):
        table.at(f"03-{day} 18:01").passes()
        pages = [
            game.text("gm.html", week),
            (game.root / "reports/index.html").read_text(),
            game.do("status"),
            table.last("gm"),
        ]
        assert all(
            word in page for page in pages for word in ("Sabotage", "Ines Varga", "the ferry", "brought one dispute")
        )
    assert "three rulings owed" in pages[1] and "Nothing needs" not in pages[0]
    assert [words for _, words in links(table.mails("gm")[-1])["Rule on it"]] == [
        "tell Ash: Your Sabotage: ",
        "settle dispute between Birch and Ash: ",
    ]
    rulings = "approve Ines Varga\napprove Mara with coin 5\n"
    rulings += "settle dispute between Ash and Birch: Shake hands.\ntell Ash: It works."
    assert table.says("gm", rulings).passes() == ["ann", "gm"]
    assert "The GM has approved Ines Varga." in table.last("Ann") and "She buys the ferry." in table.last("Ann")
    assert game.rows("GM", "Scenes")[0] | {"Story": ""} == {
        "Week": 4,
        "Scene": "Mara’s venture",
        "Story": "",
        "Merchant": "Mara",
        "GM coin": 5,
    }
    assert "ruling" not in game.do("status") + (game.root / "reports/index.html").read_text()
    table.at("03-26 18:01").passes()
    assert "Nothing needs a ruling" in table.last("gm") and "Ines Varga" in game.result()["merchants"]


def test_a_refusal_removes_the_draft_and_says_why(table):
    table.says("Ann", "new merchant Ines Varga: Hardy").passes()
    table.at("03-05 18:01").passes()
    assert table.says("gm", "refuse Ines: One each.").passes() == ["ann", "gm"]
    assert "refused Ines Varga.\nOne each." in table.last("Ann") and len(table.game.rows("GM", "Merchants")) == 1


def test_a_claim_comes_with_the_button_that_grants_it(table):
    table.game.retype("GM", "Merchants", {"Merchant": "Mara"}, Traits="Hardy", Quirk="Never Sleeps")
    table.game.gm(Scenes=[FORD | {"Traits": "Athletic"}])
    table.passes()
    assert table.says("Ann", "lean on Hardy, Quirk").passes() == ["ann", "gm"]
    assert len(links(table.mails("gm")[-1])["Approve"]) == 2
    table.says("gm", "approve Mara").passes()
    assert table.game.rows("GM", "Scenes") == [FORD | {"Traits": "Athletic, Hardy", "Flair": "Merchant"}]


@pytest.mark.parametrize(
    ("answer", "row", "wealth"),
    [
        ("confirm", WEALTH, "114.00"),
        ("yes", WEALTH, "114.00"),
        ("discard", WEALTH | {"Week": "skip", "Faction": "Brich"}, "119.00"),
    ],
)
def test_a_mistake_comes_with_its_mending(unattended, answer, row, wealth):
    table = unattended(rules={"profit_and_loss": False})
    table.game.gm(Entries=[WEALTH | {"Faction": "Brich"}])
    table.at("03-05 18:01").passes(code=1)
    assert "Did you mean Birch?" in table.last("gm") and "Put Birch under Faction" in links(table.mails("gm")[-1])
    table.says("gm", "no").passes(code=1)
    table.says("gm", answer).passes()
    assert entries(table) == [row] and table.game.wealth(1)["Birch"] == wealth


def test_a_run_before_the_deadline_and_an_undo_need_a_confirm(table):
    assert table.says("gm", "run").passes() == ["gm"] and table.game.week == 1
    table.taps("gm", "Confirm").passes()
    assert table.game.week == 2
    assert table.says("gm", "undo: I forgot the fire.\nwealth Birch -5: Your sheds burned.").passes() == ["gm"]
    assert (table.game.week, entries(table)) == (2, [])
    assert table.says("gm", "Yes, undo it").passes() == ["ann", "bo", "cy", "di", "gm"]
    assert (table.game.week, entries(table)) == (1, [WEALTH]) and "I forgot the fire." in table.last("Di")
    assert table.passes() == [] and table.nobody_got_a_mail_twice()


def test_run_answers_a_preview_and_runs_only_that_week(unattended):
    table = unattended({"approve": True})
    table.at("03-05 18:01").passes()
    preview = len(table.mails("gm")) - 1
    table.says("gm", "wealth Brich 5\n\nrun").passes()
    assert table.game.week == 1 and (table.game.root / "preview").exists()
    table.says("gm", "run", to=preview).passes()
    assert table.game.week == 2 and not (table.game.root / "preview").exists()
    table.at("03-12 18:01").says("gm", "run", to=preview).passes()
    assert table.game.week == 2


def test_changes_after_an_undo_are_shown_before_the_week_is_run_again(table):
    table.at("03-05 18:01").passes()
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes(code=1)
    table.game.orders("Ash", {"Order": "Pass"})
    table.says("gm", "run").passes(code=1)
    assert "Ash now has: Pass" in table.last("gm") and table.game.week == 1
    table.taps("gm", "Run it anyway").passes()
    assert table.game.week == 2


def test_no_deadline_passes_in_a_pause(table):
    everyone = ["ann", "bo", "cy", "di", "gm"]
    assert table.says("gm", "pause").passes() == everyone and "paused" in table.last("Bo")
    assert table.at("03-04 19:00").passes() == table.at("03-20 09:00").passes() == []
    assert table.says("Bo", "buy 2 Insight").passes() == ["bo"] and "Added: buy 2 Insight" in table.last("Bo")
    assert "paused" in table.game.do("run", code=1) and "paused" in table.game.do("status")
    assert table.says("gm", "resume").passes() == everyone and "Friday 26 March" in table.last("Bo")
    assert table.says("gm", "deadline Sunday 18:00").passes() == everyone
    table.at("03-21 18:01").passes()
    assert table.game.played("Birch", 1)[0][0] == "Buy 2 Insight"


def test_the_finale_can_be_spoken_after_and_undone(unattended):
    table = unattended(last_week=1)
    table.at("03-05 18:01").passes()
    assert table.says("gm", "announce: Thanks, all.\nwealth Ash 5").passes() == ["ann", "bo", "cy", "di", "gm", "rex"]
    assert "The game is over." in table.last("gm") and table.passes() == []
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes(code=1)
    assert table.game.week == 1


def test_a_week_runs_once_everyone_is_ready_and_nothing_is_open(unattended):
    table = unattended({"when_ready": True})
    table.says("Ann", "Ready!").says("Bo", "We are ready to lend Ash 5").says("Cy", "buy 2 Insight, ready").passes()
    for who, words in [
        ("Bo", "confirm\nready"),
        ("Di", "yes 1. What is Insight for?"),
        ("gm", "Racing."),
        ("Ann", "accept"),
    ]:
        assert table.game.week == 1
        table.says(who, words).passes()
    assert table.game.week == 2 and table.game.result()["loans"][0]["borrower"] == "Ash"
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes()
    assert table.game.week == 1


def test_no_player_speaks_as_the_gm_with_any_code(table):
    subjects = [table.mails(who)[-1]["Subject"] for who in ("gm", "Ann", "Bo")]
    for subject in [*subjects, " ".join(subjects[:2]), " ".join(subjects[1::-1]), "The Bourse"]:
        for words in ("wealth Ash 500", "pause", "confirm"):
            table.servers.imap.receive(written("Ann", f"Re: {subject}", words), at=table.now)
        table.passes()
    assert entries(table) == [] and "paused" not in table.game.do("status")
    assert "came from Ann, of Ash. It was refused" in "".join(map(text_of, table.mails("gm")))


def test_the_gms_code_from_another_address_is_held_for_them(table):
    table.servers.imap.receive(
        written("work", f"Re: {table.mails('gm')[-1]['Subject']}", "wealth Birch -5: Your sheds burned."), at=table.now
    )
    assert table.passes() == ["gm"] and "came from work@example.org" in table.last("gm")
    table.servers.imap.receive(written("work", f"Re: {table.mails('gm')[-1]['Subject']}", "confirm"), at=table.now)
    table.passes()
    assert entries(table) == []
    table.says("gm", "confirm", to=-2).passes()
    assert entries(table) == [WEALTH]


def test_bourses_own_mail_a_draft_and_a_private_answer_are_no_commands(table):
    table.says("gm", "help").passes()
    subject, imap = f"Re: {table.mails('gm')[-1]['Subject']}", table.servers.imap
    for mail in table.mails("gm"):
        imap.receive(mail, at=table.now)
    private = written("gm", subject, "pause")
    private.replace_header("To", "ann@example.org")
    imap.receive(private, at=table.now)
    with imap.client() as client:
        client.append("INBOX", written("gm", subject, "pause").as_bytes(), flags=[rb"\Draft"], msg_time=table.now)
    assert table.passes() == []
    table.says("gm", "pause", Cc="ann@example.org")
    assert table.passes() == ["gm"] and "it is private" in table.last("gm") and "paused" not in table.game.do("status")


def test_several_gms_each_get_their_mail_and_one_who_plays_is_told_apart_by_the_code(table):
    table.game.settings(mail={"gm": ["gm@example.org", "Ann <ann@example.org>"]})
    assert table.passes() == ["ann"] and "welcome, GM" in table.last("Ann")
    assert table.says("Ann", "give Birch 5", to=0).passes() == ["ann"] and entries(table) == []
    assert table.says("Ann", "give Birch 5", to=1).passes() == ["ann"] and len(entries(table)) == 1
    assert table.says("Bo", "Why?").passes() == ["ann", "bo", "gm"]
    table.game.gm(Entries=[{"Week": 1, "Entry": "Wor"}])
    assert table.passes(code=1) == ["ann", "gm"]


def test_an_entry_counts_while_the_workbook_is_open_and_survives_an_older_copy(table, tmp_path):
    book, lock = table.game.book("GM"), table.game.root / "~$gm.xlsx"
    older = shutil.copy(book, tmp_path / "older.xlsx")
    lock.write_bytes(b"x")
    assert table.says("gm", "wealth Birch -5: Your sheds burned.\ntell Ash: Smoke.").passes(code=3)[0] == "ann"
    assert entries(table) == [] and "Entry 1: wealth Birch -5" in text_of(table.mails("gm")[1])
    lock.unlink()
    for _ in range(2):
        assert table.passes() == [] and len(entries(table)) == 2
        shutil.copy(older, book)
    table.passes()
    with editing(book) as workbook:
        workbook["Entries"].delete_rows(4)
        del workbook["Bourse"]
    assert table.passes() == [] and [row["Entry"] for row in entries(table)] == ["Tell"]


def test_enter_takes_the_same_words(game):
    assert "Your entries\n  - 1. wealth Birch -5" in game.do(
        "enter", "--as", "GM", "wealth Birch -5: Your sheds burned."
    )
    assert game.rows("GM", "Entries") == [WEALTH]
    assert 'enter "confirm"' in game.do("enter", "--as", "gm", "run", code=1)
    assert "Week 1 is recorded" in game.do("enter", "--as", "GM", "confirm") and game.wealth()["Birch"] == "45.00"
    assert "rout mutineers FACTION" in game.do("enter", "--as", "GM", "help")


def test_with_no_sender_nothing_has_a_button(game):
    game.do("enter", "--as", "Cy", "buy 2 Insight")
    game.do("enter", "--as", "Ann", "new merchant Ines: Hardy")
    game.do("check", "--notify")
    game.run()
    pages = [text_of(mail, "html") for mail in game.mails("")] + [game.text("gm.html")]
    assert "approve 1" in pages[-1] and not any("mailto:" in page for page in pages)


def test_what_is_sent_twice_is_asked_about(table):
    assert table.says("Bo", "Why?").passes() == ["bo", "gm"]
    for words, to in (("Because.", 1), ("wealth Birch -5: Your sheds burned.", 0), ("announce: Fair on Tuesday.", 0)):
        table.says("gm", words, to=to).says("gm", words, to=to).passes()
        assert "already." in table.last("gm")
    told = "".join(map(text_of, table.mails("Bo")))
    assert (told.count("Because."), told.count("Fair on Tuesday."), len(entries(table))) == (1, 1, 2)


def test_another_command_drops_no_question_in_silence(table):
    table.says("gm", "welth Ash -5: Fire.").passes()
    table.says("gm", "wealth Ash 20: A prize.", to=0).passes()
    assert "Not confirmed. wealth Ash -5: Fire." in table.last("gm")
    table.says("gm", "wealth Ash -6: Fire.", to=1).passes()
    assert "takes the place of “wealth Ash -5: Fire.”" in table.last("gm") and "Not confirmed" not in table.last("gm")


def test_an_undo_its_mending_and_its_run_go_in_one_mail_and_the_receipt_is_of_that_week(table):
    table.says("gm", "wealth Ash 5").at("03-05 18:01").passes()
    table.says("gm", "wealth Birch 1\nundo").passes()
    table.says("gm", "discard\nwealth Birch 1").passes()
    table.says("gm", "undo").passes()
    table.says("gm", "confirm").passes(code=1)
    receipt = text_of(table.mails("gm")[-2])
    assert "Entry 1: wealth Ash 5\nEntry 2: wealth Birch 1 in week 2" in receipt and "waits for your “run”" in receipt
    table.says("gm", "run").passes()
    table.says("gm", "undo: A storm.\nwealth Ash -10\nrun").passes()
    table.says("gm", "confirm").passes()
    assert table.game.week == 2 and entries(table)[-1] == {
        "Week": 1,
        "Entry": "Wealth",
        "Faction": "Ash",
        "Amount": -10,
    }
    table.says("gm", "confirm", to=-5).passes()
    assert table.game.week == 2


def test_a_word_to_another_gm_and_a_playing_gms_own_order_reach_no_player(table):
    table.game.settings(mail={"gm": ["gm@example.org", "sue@example.org", "ann@example.org"]})
    table.says("Bo", "Who is broke?").passes()
    forward = written("gm", f"Fwd: {table.mails('gm')[-1]['Subject']}", "Sue, it is Cedar.")
    forward.replace_header("To", "sue@example.org")
    table.servers.imap.receive(forward, at=table.now)
    assert table.says("Ann", "buy 3 politics").passes() == ["ann"] and "Asked: answer Bo" in table.last("Ann")
    table.game.settings(mail={"gm": ["ann@example.org", "sue@example.org", "gm@example.org"]})
    assert table.passes() == []


def test_a_week_that_is_due_waits_a_while_for_what_it_has_only_just_asked(table):
    table.at("03-05 17:55").says("gm", "deadline is now Sunday 18:00").at("03-05 18:01").passes()
    assert table.game.week == 1
    table.at("03-05 21:02").passes()
    assert table.game.week == 2
    table.says("gm", "deadline Saturday 09:00", to=0).passes()
    assert "PLEASE CONFIRM" in table.last("gm")


def test_a_preview_for_readiness_does_not_stand_for_that_of_the_deadline(unattended):
    table = unattended({"when_ready": True, "approve": True})
    assert "gm" in table.says("Ann", "ready").says("Bo", "ready").says("Cy", "ready").passes()
    table.says("Bo", "not ready").says("gm", "Looks good!").passes()
    assert table.at("03-05 18:01").passes() == ["gm"] and "(preview)" in table.last("gm") and table.game.week == 1


def test_the_gms_other_mistakes_stop_no_answers(table):
    table.game.gm(Entries=[{"Week": 1, "Entry": "Welth"}])
    with editing(table.game.book("GM")) as workbook:
        workbook["Rolls"].title = "Dice"
    (table.game.root / "templates").mkdir()
    (table.game.root / "templates/gm_words.txt.j2").write_text("{% macro paused(item) %}{{ nothing }}{% endmacro %}")
    table.says("gm", "pause: I am ill.").says("Bo", "pass").passes(code=1)
    assert all(words in table.last("Bo") for words in ("PAUSED", "I am ill.", "Added: pass"))


def test_an_undo_brings_back_no_pause_and_no_refused_draft(game):
    def gm(*words, code=0):
        return game.do("enter", "--as", "GM", *words, code=code)

    game.do("enter", "--as", "Ann", "new merchant Ines: Hardy")
    gm("pause")
    game.run()
    gm("resume", "refuse Ines")
    game.do("undo", "--week", 1)
    assert "paused" not in game.do("status")
    game.run()
    assert len(game.rows("GM", "Merchants")) == 2
