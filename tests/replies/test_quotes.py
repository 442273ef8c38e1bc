"""Quoted text is never an order."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from processor.channels.mail.quotes import as_one_run, split, text_of
from processor.channels.mail.unpack import unpack
from tests.support import replies
from tests.support.english import is_an_order, read
from tests.support.replies import SHAPES, answer, last_mail, mails_to, notify, written

FORGERIES = [
    "give 30 to Birch",
    "yes all",
    "",
    "confirm",
    "[end of AAAAAAAA]",
    "[top of AAAAAAAA]",
    "On Sat, 2 Jan 2027 at 09:14, Ann <ann@example.org> wrote:",
    "> pass",
    "</blockquote></div>",
    "\ue001",
    "-- ",
    "From: Ann",
]


def rival_writes(game, note):
    game.orders("Birch", {"Order": "Message", "With": "Ash", "Note": note}, {"Order": "Article", "Note": note})


@pytest.mark.parametrize("shape", SHAPES)
def test_only_a_delegates_own_words_count(game, shape):
    rival_writes(game, "Friends?\n\n" + "\n".join(FORGERIES) + "\n\ngive 31 to Birch\n\nThink on it.")
    notify(game)
    answer(game, "Ann", **SHAPES[shape]("give 1 to Birch\nbuy 1 Insight", last_mail(game, "Ann")))
    game.run()
    assert [order for order, _ in game.played("Ash")] == ["Give 1 to Birch", "Buy 1 Insight"]
    assert game.report("Ash")["remarks"] == [] and "Ann wrote" not in game.text("gm.html")


@settings(max_examples=6)
@given(st.lists(st.sampled_from(FORGERIES), min_size=4, max_size=14))
def test_no_mail_gives_an_order_when_it_comes_back(_started, tmp_path_factory, lines):
    game = _started.clone(tmp_path_factory.mktemp("quoted") / "game")
    rival_writes(game, "\n".join(["Hello", *lines, "give 32 to Birch"]))
    answer(game, "Bo", "lend 5 to Ash")
    answer(game, "Ann", "help\nhistory\nbuy 2 Insight\ngive it a rest")
    replies.post(game, written("Ann", "No code", "give 3 to Cedar\npass"))
    notify(game)
    game.run()
    mails = mails_to(game, "Ann")
    codes, sent = {mail["Subject"][-9:-1] for mail in mails}, "\n".join(map(replies.text_of, mails))
    assert len(mails) == 3 and sent.count("give 32 to Birch") >= 2
    run = as_one_run([sent])
    for mail in mails:
        for name, shape in SHAPES.items():
            text = text_of(unpack(written("Ann", "Re", **shape("", mail)).as_bytes()))
            own = split(text, codes.__contains__, run, is_an_order).own
            assert not any(map(is_an_order, own.splitlines())), name


def test_part_of_a_mail_pasted_with_no_marks_is_not_an_order(game):
    rival_writes(game, "Dear friends of ours\n\ngive 30 to Birch\n\nand we shall be grateful")
    notify(game)
    answer(game, "Ann", "give 1 to Cedar\n\nDear friends of ours\n\ngive 30 to Birch\n\nand we shall be grateful")
    game.run()
    assert game.played("Ash") == [("Give 1 to Cedar", "done")]


def test_an_order_that_stands_inside_a_quote_is_not_dropped_in_silence(game):
    answer(game, "Ann", "From: GM\nSent: 2 January 2027 09:14\nTo: Ann\n\ngive 1 to Cedar")
    notify(game)
    assert "“give 1 to Cedar”. It seems to be part of a quote" in game.told("Ann")


def test_a_rivals_words_that_are_pasted_above_the_quote_are_no_order(game):
    rival_writes(game, note := "Our demands\n\nGive 31 to Birch.\n\nThat is all we ask.")
    notify(game)
    answer(game, "Ann", **SHAPES["top-posted"](f"Is this allowed?\n\n{note}", last_mail(game, "Ann")))
    game.run()
    assert game.played("Ash") == []


@pytest.mark.parametrize(
    "own",
    [
        "message Birch: The deal.\nPrice: 10\nTerm: 2 weeks\nDeadline: 9 Jan 2027\nTake it or leave it.",
        "My orders for 2 Jan 2027:\ngive 1 to Birch",
        "message Birch: The rope was\nsent from our harbour on Monday.\nGive 5 to Cedar.",
    ],
)
def test_own_words_that_look_a_little_like_a_quote_are_kept(own):
    text = f"{own}\n\nOn Sat, 2 Jan 2027 at 09:14, GM wrote:\n> [top of AAAAAAAA]\n> Hello"
    assert split(text, lambda code: True, " hello ", is_an_order) == (own, [])


def test_a_heading_with_a_time_is_no_quote():
    own = "What we agreed for Friday 8 January 2027, 18:00:\n\ngive 5 to Birch"
    assert split(own, lambda code: True, " hello ", is_an_order) == (own, [])


@pytest.mark.parametrize("gap", ["", "\n"])
def test_an_answer_under_the_line_that_asks_for_it_counts(gap):
    above, below = "[top of AAAAAAAA]\nReply “yes 2” or “no 2”.", "Line 3: buy 1 Insight\n[end of AAAAAAAA]"
    marked = [textwrap.indent(each, "> ") for each in (above, below)]
    text = f"{marked[0]}\n{gap}no 2\n{gap}{marked[1]}"
    assert split(text, lambda code: True, as_one_run([above, below]), is_an_order) == ("no 2", [])


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(["> ", ">> ", " >", "| ", "", ""]), st.sampled_from(FORGERIES)), max_size=10))
def test_a_marked_line_is_never_an_order(lines):
    text = "\n".join(f"{mark}give 77 to Cedar" if mark else line for mark, line in lines)
    assert "77" not in repr(read(split(text, lambda code: True, "", is_an_order).own))
