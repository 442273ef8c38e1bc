"""What holds for any reply."""

import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from processor.forms.schema import MOST_LINES, ORDERS
from processor.forms.sentences import sentence
from processor.forms.statements import Asked, Misread, Ordered, Words
from processor.forms.typed import Typed
from tests.support.english import SITUATIONS, read
from tests.support.lines import NAMES, reader_among, sound_lines

READER = reader_among()


@settings(max_examples=600)
@given(sound_lines())
def test_every_line_prints_to_a_sentence_that_reads_back_as_itself(cells):
    assert READER.read(Typed(cells)).order
    (said,) = read(sentence(cells), READER)
    if isinstance(said, Asked):  # such a Note might be meant as a term, or for the GM
        assert cells["Note"] == "every week" or "note to GM" in cells["Note"]
        said = said.meant
    assert READER.meaning(said.typed) == READER.meaning(Typed(cells))


def test_a_name_that_could_be_part_of_the_sentence_is_not_guessed_at():
    (said,) = read("lend 10 to Birch for 12", READER)
    assert "more than one way" in said.why


_PIECES = [word for form in ORDERS.values() for each in form.says for word in each.strip("[]()").split()]
_PIECES += [*NAMES, "yes", "no", "all", "coin", "withdraw"]
_PIECES += ["1", "2-9", "7,50", "²", "9" * 30, ":", "“", "-", "\n", "\n\n"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=12), st.sampled_from(list(SITUATIONS)))
def test_the_reader_never_raises_and_gives_only_sound_orders(words, situation):
    for said in read(" ".join(words), READER, situation):
        said = said.meant if isinstance(said, Asked) else said
        assert not isinstance(said, Ordered) or said.typed.kind == "Accept" or READER.read(said.typed).order


# Each # becomes a word that only its own line has.
_STARTS = ["message Birch: ", "article: ", "rumour: ", "give 1 to Cedar: ", "tell Birch ", "for Birch: ", "", "", "- "]
_MIDDLES = ["#", "# and", "we will # the", "# " * 12, "raid Birch #", "(#", "Thanks #", "not #", "# message Cedar: #"]
_LINES = ["".join(parts) for parts in product(_STARTS, _MIDDLES, ["", ".", ",", ":", "?"])]
_MAILS = st.lists(st.sampled_from(_LINES) | st.sampled_from(["", "Ann", "raid Birch", "message Birch:"]), max_size=6)


def _marks(text):
    return set(re.findall(r"zq[a-f]", text))


@settings(max_examples=1500)
@given(_MAILS)
def test_no_words_are_dropped_in_silence_or_reach_a_rival_unless_they_were_one_typed_line(lines):
    lines = [line.replace("#", f"zq{letter}") for line, letter in zip(lines, "abcdef", strict=False)]
    text = "\n".join(lines)
    statements = read(text)
    assert _marks(repr(statements)) == _marks(text)
    for said in statements:
        if isinstance(said, Ordered) and said.typed.form and said.typed.form.told and "Note" in said.typed.cells:
            assert any(said.typed.cells["Note"] in line.partition(":")[2] for line in lines), said


@pytest.mark.parametrize("line", ["give {} to Birch", "buy {} cabbages", "give {} to Birch or maybe not"])
def test_orders_past_the_limit_are_told_of_and_passed_on(line):
    said = read("\n\n".join(line.format(number) for number in range(1, MOST_LINES + 10)))
    assert sum(isinstance(each, Misread) and f"limit is {MOST_LINES}" in each.why for each in said) == 1
    assert said[-1] == Words(line.format(MOST_LINES + 9))


def test_a_mail_that_is_too_long_is_read_up_to_a_line_and_the_rest_is_passed_on():
    said = read("\n".join(["give 5 to Birch", "", *(f"The gull {number} flew." for number in range(10_100))]))
    assert isinstance(said[0], Ordered) and sum(isinstance(each, Words) for each in said) == 10_100
    assert [each.line for each in said if isinstance(each, Misread)] == ["The gull 10000 flew."]


def test_an_address_is_one_word():
    assert read("Is flo.smith@example.org right?") == [Words("Is flo.smith@example.org right?")]
