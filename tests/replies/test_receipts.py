"""Answers that lean on the mail that they answer, and receipts that tell the truth."""

from tests.support.replies import SHAPES, last_mail, links, mails_to, notify, post, tapped, text_of, writes

LOAN = "lend 10 to Ash for 12 over 2 weeks"


def test_a_line_is_shown_as_its_sentence_and_a_sound_offer_needs_no_correction(game):
    receipt = writes(game, "Bo", f"{LOAN} every week")
    assert f"Added: {LOAN} every week" in receipt and "Nothing more is needed from you." in receipt


def test_a_bare_yes_is_a_vote_and_a_vote_is_not_the_weeks_orders(game):
    writes(game, "Cy", "give 1 to Birch every week")
    assert "Di’s vote is Yes on: give 1 to Birch every week" in writes(game, "Di", "Yes")
    game.run()
    assert "Wanted from you: your orders." in writes(game, "Ed", "no 1")


def test_a_defeated_line_needs_no_correction(game):
    writes(game, "Cy", "give 1 to Birch")
    writes(game, "Di", "no")
    writes(game, "Ed", "no")
    assert "Nothing more is needed from you." in text_of(last_mail(game, "Cy"))


def test_a_no_holds_wherever_it_stands_beside_yes_all(game):
    writes(game, "Cy", "give 1 to Birch\ngive 30 to Ash")
    writes(game, "Di", "no 2\nyes all")
    game.run()
    assert [status for _, status in game.played("Cedar")] == ["done", "outvoted"]


def test_declining_tells_the_other_side_and_can_be_thought_better_of(game):
    writes(game, "Bo", LOAN)
    post(game, tapped("Ann", last_mail(game, "Ann"), "Decline"))
    notify(game)
    assert "Ash has declined it." in text_of(last_mail(game, "Bo")) and "Accept" not in links(last_mail(game, "Ann"))
    writes(game, "Ann", "accept Birch")
    game.run()
    assert len(game.result()["loans"]) == 1


def test_each_accept_is_a_line_of_its_own_but_one_offer_is_accepted_once(game):
    writes(game, "Bo", f"{LOAN}\nlend 5 to Ash for 6")
    assert "more than one thing" in writes(game, "Ann", "deal")
    writes(game, "Ann", "Accept A. Yes, accept A!")
    writes(game, "Ann", "accept B")
    assert game.amounts("Ash", 1) == [10, 5]


def test_an_accept_that_is_asked_about_shows_its_terms(game):
    writes(game, "Bo", "sell 2 Politics to Ash at 3")
    assert "Asked: accept Birch (buy 2 Politics from Birch at 3)" in writes(game, "Ann", "We accept Birch's loan")
    writes(game, "Ann", "confirm")
    assert game.amounts("Ash", 1) == [2]


def test_a_loan_is_accepted_by_that_name(game):
    writes(game, "Bo", LOAN)
    writes(game, "Ann", "We accept Birch's loan")
    assert game.amounts("Ash", 1) == [10]


def test_an_offer_that_has_gone_enters_nothing(game):
    writes(game, "Bo", LOAN)
    offer = last_mail(game, "Ann")
    writes(game, "Bo", "cancel the loan")
    before = len(mails_to(game, "Bo"))
    assert "Offer A has gone" in writes(game, "Ann", "deal", to=offer)
    assert game.amounts("Ash", 1) == [] and len(mails_to(game, "Bo")) == before


def test_a_late_vote_is_given_no_button(game):
    old = last_mail(game, "Di")
    game.run()
    assert "another week’s numbers" in writes(game, "Di", "yes 1", to=old)
    assert "Confirm" not in links(last_mail(game, "Di"))


def test_same_as_last_week_leaves_out_the_letters(game):
    writes(game, "Ann", "give 2 to Birch\narticle: Old news.")
    game.run()
    writes(game, "Ann", "Same as last week, please")
    game.run()
    assert game.played("Ash") == [("Give 2 to Birch", "done")]


def test_a_colleague_who_replaces_a_coin_is_named(game):
    scene = {"Week": 1, "Scene": "Ford", "Merchant": "Oda", "GM coin": 5}
    game.gm(Merchants=[{"Merchant": "Oda", "Faction": "Cedar"}], Scenes=[scene])
    notify(game)
    assert "Wanted from you: your orders." in writes(game, "Cy", "coin 10")
    writes(game, "Di", "coin 2")
    assert "Di chose “coin 2” in place of your “coin 10”." in text_of(last_mail(game, "Cy"))


def test_someone_who_replies_is_told_of_no_cell(game):
    writes(game, "Ann", "give 2 to Birch")
    game.retype("GM", "Factions", {"Faction": "Birch"}, Active="No")
    game.do("check", "--notify", code=None)
    told = text_of(last_mail(game, "Ann"))
    assert "a correction" in told and "Cell" not in told


def test_what_could_matter_only_after_the_finale_is_pointed_out_to_both_sides(game):
    game.settings(last_week=1)
    assert "before this loan would be repaid" in writes(game, "Bo", LOAN)
    assert "before this loan would be repaid" in text_of(last_mail(game, "Ann"))
    assert "would take effect only after that" in writes(game, "Ann", "buy 1 Insight")


def test_long_words_are_said_to_be_passed_on_whole(game):
    assert "passed on whole, and begins" in writes(game, "Ann", "The gulls are loud. " * 30 + "Farewell.")
    game.run()
    assert "Farewell." in game.text("gm.html")


def test_only_a_spokesperson_withdraws_anothers_line_by_reply(game):
    game.gm(People=[{"Name": "Al", "Email": "al@example.org", "Faction": "Ash", "Votes": "No"}])
    writes(game, "Ann", "give 2 to Birch")
    assert "not theirs to withdraw" in writes(game, "Al", "withdraw 1")
    writes(game, "Al", "withdraw all")
    assert game.amounts("Ash", 1) == [2]


def test_an_acceptance_whose_offer_goes_is_told_of_and_not_offered_back(game):
    writes(game, "Bo", LOAN)
    writes(game, "Ann", "deal")
    writes(game, "Bo", "withdraw 1")
    assert "Birch has withdrawn or changed the offer" in text_of(last_mail(game, "Ann"))
    assert "Accept" not in links(last_mail(game, "Bo"))


def test_an_offer_that_was_declined_does_not_come_back_next_week(game):
    writes(game, "Bo", LOAN)
    writes(game, "Ann", "no deal")
    game.run()
    assert "Accept" not in links(last_mail(game, "Ann"))


def test_buttons_in_an_unmarked_quote_are_not_their_words(game):
    game.gm(Scenes=[{"Week": 1, "Scene": "Ford", "Merchant": "Mara", "GM coin": 5}])
    writes(game, "Bo", LOAN)
    assert "Not taken" not in writes(game, "Ann", None, **SHAPES["HTML, unmarked"]("pass", last_mail(game, "Ann")))


def test_words_that_a_receipt_repeated_are_still_their_own(game):
    writes(game, "Ann", "give 6 to brich\nnot give 5 to Cedar\nKind regards from the harbour")
    writes(game, "Ann", "give 5 to Cedar\nKind regards from the harbour")
    assert game.amounts("Ash", 1) == [5]


def test_a_late_coin_is_not_staked_in_the_next_scene(game):
    old = last_mail(game, "Ann")
    game.gm(Scenes=[{"Week": 2, "Scene": "Duel", "Merchant": "Mara", "GM coin": 5}])
    game.run()
    assert "another week’s mail" in writes(game, "Ann", "coin 10", to=old)
    assert "Confirm" not in links(last_mail(game, "Ann"))
