"""Reading a line of a reply, and printing one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from processor.forms.schema import ORDERS
from processor.forms.sentences import sentence
from processor.forms.statements import Asked, Misread, Ordered, Voted, Words
from processor.forms.typed import Typed
from tests.support.english import READER, read
from tests.support.lines import NAMES, sound_lines


@pytest.mark.parametrize(
    "text, cells",
    [
        ("buy 3 Insight", {"Order": "Buy", "Amount": 3, "Item": "Insight"}),
        ("- Buy three insight.", {"Order": "Buy", "Amount": 3, "Item": "Insight"}),
        ("2) BUY 2 Military @ 7,50", {"Order": "Buy", "Amount": 2, "Item": "Military", "Price": 7.5}),
        ("Please buy 3 Insight\nat 4", {"Order": "Buy", "Amount": 3, "Item": "Insight", "Price": 4}),
        ("Buy 3 Politics, max 5 each", {"Order": "Buy", "Amount": 3, "Item": "Politics", "Price": 5}),
        ("“give 5 to birch every week”", {"Order": "Give", "Amount": 5, "With": "Birch", "Repeat": "Yes"}),
        (
            "lend 10 to Birch for 13 over 2 weeks",
            {"Order": "Lend", "Amount": 10, "With": "Birch", "Price": 13, "Weeks": 2},
        ),
    ],
)
def test_an_order_as_people_write_it(text, cells):
    assert read(text) == [Ordered(Typed(cells))]


def test_a_note_runs_to_a_blank_line_and_an_order_inside_it_is_pointed_out():
    message, inside, order = read("message Birch: Friends?\ngive 9 to Birch\nGive it some thought.\n\npass")
    assert message.typed.cells["Note"] == "Friends?\ngive 9 to Birch\nGive it some thought."
    assert (inside.line, order.typed.kind) == ("give 9 to Birch", "Pass") and "blank line" in inside.why


def test_one_letter_never_carries_off_the_next():
    said = read("message Birch: Peace?\nnote to GM: We mean war.")
    assert [each.typed.cells["Note"] for each in said] == ["Peace?", "We mean war."]


def test_the_end_of_a_wrapped_sentence_is_no_order():
    said = read("I talked it over with the others last night and we decided we will not\ngive 5 to Birch.")
    assert [type(each) for each in said] == [Words, Misread]


def test_votes_questions_and_chat():
    assert read("Yes 1, 3 no 2\nyes all\nStatus?\nNo problem, see you Friday") == [
        Voted("yes", (1, 3)),
        Voted("no", (2,)),
        Voted("yes", None),
        Asked("status"),
        Words("No problem, see you Friday"),
    ]


@pytest.mark.parametrize(
    "text, hint",
    [
        ("buy 3 Insigt", "Insight"),
        ("give me a minute", "Write it like: give"),
        ("give 5 to Birch if they are nice", "Write it like: give"),
        ("give 1,000 to Birch", "Amount"),
        ("biuy 3 Insight", "buy"),
        ("yes", "yes 1 3"),
        ("yes 1 5-3", "yes 1 3"),
        ("yes" + " 1-999" * 200, "1000 characters"),
        ("lend 10 to Birch for 12", "more than one way"),
    ],
)
def test_nothing_is_guessed(text, hint):
    (said,) = read(text)
    assert isinstance(said, Misread) and hint in said.why


@settings(max_examples=600)
@given(sound_lines())
def test_every_line_prints_to_a_sentence_that_reads_back_as_itself(cells):
    assert READER.read(Typed(cells)).order
    (said,) = read(sentence(cells))
    assert READER.meaning(said.typed) == READER.meaning(Typed(cells))


_PIECES = [word for form in ORDERS.values() for each in form.says for word in each.strip("[]()").split()]
_PIECES += [
    *NAMES,
    "yes",
    "no",
    "all",
    "coin",
    "withdraw",
    "1",
    "2-9",
    "7,50",
    "²",
    "9" * 30,
    ":",
    "“",
    "-",
    "\n",
    "\n\n",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=12))
def test_the_reader_never_raises_and_gives_only_sound_orders(words):
    for said in read(" ".join(words)):
        assert not isinstance(said, Ordered) or said.typed.kind == "Accept" or READER.read(said.typed).order
