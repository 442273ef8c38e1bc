"""Words that are in doubt are asked about, and count only once they are confirmed."""

import pytest

from tests.support.replies import answer, last_mail, links, post, tapped, writes


@pytest.mark.parametrize("how", ["tap", "confirm", "Yes!"])
def test_the_receipt_leads_with_the_sentence_and_one_tap_enters_it(game, how):
    receipt = writes(game, "Ann", "give 5 to brich every week")
    assert receipt.index("Asked: give 5 to Birch every week") < receipt.index("YOUR REPLY")
    assert game.amounts("Ash", 1) == [] and list(links(last_mail(game, "Ann"))) == ["Confirm"]
    assert "and is asked whether that means: give 5 to Birch" in game.do("check")
    if how == "tap":
        post(game, tapped("Ann", last_mail(game, "Ann"), "Confirm"))
    else:
        answer(game, "Ann", how)
    game.run()
    assert game.played("Ash") == [("Give 5 to Birch", "done")] and game.report("Ash")["remarks"] == []


@pytest.mark.parametrize("words", ["discard", "no", "give 6 to Birch"])
def test_a_question_ends_when_it_is_discarded_or_replaced(game, words):
    writes(game, "Ann", "give 5 to brich")
    asked = last_mail(game, "Ann")
    assert "Put aside: The question about “give 5 to Birch”" in writes(game, "Ann", words)
    assert "that has been settled" in writes(game, "Ann", "confirm", to=asked)
    assert 5 not in game.amounts("Ash", 1)


def test_a_confirm_covers_only_what_its_mail_showed(game):
    writes(game, "Ann", "give 5 to brich")
    first = last_mail(game, "Ann")
    writes(game, "Ann", "give 6 to ceder")
    assert "Asked: give 6 to Cedar" in writes(game, "Ann", "confirm", to=first)
    assert game.amounts("Ash", 1) == [5]


def test_what_was_negated_is_not_confirmed_along_with_a_later_order(game):
    writes(game, "Ann", "Things we are NOT doing:\n- give 30 to Birch")
    writes(game, "Ann", "give 6 to ceder")
    writes(game, "Ann", "confirm")
    assert game.amounts("Ash", 1) == [6]


def test_a_question_lapses_with_its_week_and_the_report_says_so(game):
    writes(game, "Ann", "rumour: Birch is broke.\nThanks,\nAnn")
    asked = last_mail(game, "Ann")
    game.run()
    assert "broke" not in game.text("newsletter.md") and "Confirm" not in links(last_mail(game, "Ann"))
    assert game.report("Ash")["remarks"] == [
        "Bourse was not sure that Ann meant “rumour: Birch is broke.”. It was not confirmed, and lapsed."
    ]
    assert "or has lapsed" in writes(game, "Ann", "confirm", to=asked)


def test_a_letter_of_several_lines_reaches_nobody_until_it_is_confirmed(game):
    writes(game, "Ann", "message Birch: The tide turns.\nMeet us at the ropewalk.\nCheers, Ann")
    assert "tide" not in game.told("Bo")
    writes(game, "Ann", "confirm")
    assert "ropewalk" in game.told("Bo") and "Cheers" not in game.told("Bo")


def test_nobody_is_asked_about_what_is_in_the_book_or_cannot_be_done(game):
    writes(game, "Ann", "give 5 to Birch")
    for words in ("As I said, we give 5 to Birch at dawn", "maybe accept Birch", "perhaps withdraw 7"):
        receipt = writes(game, "Ann", words)
        assert "Asked" not in receipt and f"passed on: “{words}”" in receipt


def test_the_gm_is_asked_too(game):
    assert "give 5 to Birch" in game.do("enter", "--as", "Ann", "give 5 to brich", code=1)
    game.do("enter", "--as", "Ann", "confirm")
    assert game.amounts("Ash", 1) == [5]


def test_a_letter_that_is_readdressed_goes_only_to_the_second(game):
    writes(game, "Ann", "message Birch: We rob Birch tonight\nI am sure of it")
    writes(game, "Ann", "no I meant Cedar")
    writes(game, "Ann", "confirm")
    assert "We rob" in game.told("Cy") and "We rob" not in game.told("Bo")


def test_a_question_says_which_line_would_be_replaced(game):
    writes(game, "Ann", "give 5 to Birch")
    assert "Asked: give 3 to Birch (in place of line 1)" in writes(game, "Ann", "give 3 to brich")


def test_a_letter_that_was_cut_can_be_sent_whole_as_the_question_says(game):
    assert "colon in quotes" in writes(game, "Ann", "message Birch: Be kind, give 5 to Cedar")
    writes(game, "Ann", 'message Birch: "Be kind, give 5 to Cedar"')
    assert "Be kind, give 5 to Cedar" in game.told("Bo")
    assert "colon in quotes" not in writes(game, "Bo", "give 5 to ashe")
