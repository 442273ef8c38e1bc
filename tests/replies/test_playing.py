"""Orders, votes, deals and coins, sent as replies."""

import pytest

from processor.campaign.records import Kind
from processor.outbox.notices import LIMITS
from tests.support.game import give
from tests.support.replies import answer, last_mail, links, mails_to, notify, post, tapped, text_of, written


def test_a_receipt_says_what_was_understood_and_what_was_not(game):
    answer(game, "Ann", "Hello!\n\n- Give 5 to birch.\n- buy 3 cabbages\n\nSent from my phone")
    assert "Ash: Ann wrote: Hello!" in notify(game)
    receipt = text_of(last_mail(game, "Ann"))
    assert "Understood: Line 1. Added: give 5 to Birch" in receipt and "Line 1: give 5 to Birch" in receipt
    assert "Not taken: Ann wrote “buy 3 cabbages”" in receipt and "Insight" in receipt.partition("cabbages”")[2]
    assert "Wanted from you: a correction" in receipt
    assert game.amounts("Ash", 1) == [5] and not list((game.root / "inbox").iterdir())
    game.run()
    assert game.wealth()["Birch"] == "55.00" and "Ash: Ann wrote: Hello!" in game.text("gm.html")


def test_a_line_sent_again_is_not_doubled_and_other_terms_replace_it(game):
    for text in ("give 5 to Birch\narticle: One", "give 5 to Birch", "give 6 to Birch\narticle: Two"):
        answer(game, "Ann", text)
    game.run()
    assert [order for order, _ in game.played("Ash")] == ["Give 6 to Birch", "Article · “One”", "Article · “Two”"]


def test_a_mail_that_turns_up_again_or_late_revives_nothing(game):
    first = answer(game, "Ann", "give 5 to Birch").read_bytes()
    late = written("Ann", last_mail(game, "Ann")["Subject"], "Give 5 to Birch.")
    answer(game, "Ann", "withdraw 1")
    notify(game)
    post(game, first)
    post(game, late)
    game.run()
    assert game.played("Ash") == []


def test_a_vote_is_one_tap(game):
    answer(game, "Cy", "give 5 to Birch\ngive 6 to Ash")
    notify(game)
    asked = last_mail(game, "Di")
    assert "Wanted from you: your vote on lines 1 and 2." in text_of(asked).splitlines()[2]
    assert "Yes" not in links(last_mail(game, "Cy"))
    post(game, tapped("Di", asked, "Yes"))
    post(game, tapped("Di", asked, "No", 1))
    game.run()
    assert game.played("Cedar") == [("Give 5 to Birch", "done"), ("Give 6 to Ash", "outvoted")]


def test_all_is_only_what_the_mail_showed_and_a_vote_does_not_pass_to_new_terms(game):
    answer(game, "Cy", "give 5 to Birch\ngive 1 to Ash")
    notify(game)
    seen = last_mail(game, "Di")
    answer(game, "Cy", "give 30 to Birch\nbuy 1 Insight")
    answer(game, "Di", "yes all", to=seen)
    game.run()
    assert [order for order, status in game.played("Cedar") if status != "outvoted"] == ["Give 1 to Ash"]


@pytest.mark.parametrize("how", ["accept Birch", "Accept A.", "link", "workbook"])
def test_accepting_writes_the_other_half(game, how):
    answer(game, "Bo", "lend 10 to Ash for 12 over 2 weeks")
    notify(game)
    if how == "link":
        post(game, tapped("Ann", last_mail(game, "Ann"), "Accept"))
    elif how == "workbook":
        game.orders("Ash", {"Order": "Accept", "With": "Birch"})
    else:
        answer(game, "Ann", how)
    game.do("check")
    game.run()
    assert game.result()["loans"] == [{"lender": "Birch", "borrower": "Ash", "owed": "12.00", "due": 3}]
    assert len(game.played("Ash")) == 1


def test_terms_that_were_changed_after_an_offer_was_shown_are_not_accepted(game):
    answer(game, "Bo", "lend 10 to Ash for 12 over 2 weeks")
    notify(game)
    seen = last_mail(game, "Ann")
    answer(game, "Bo", "lend 10 to Ash for 40 over 2 weeks")
    notify(game)
    answer(game, "Ann", "accept Birch", to=seen)
    game.run()
    assert game.result()["loans"] == []


def test_an_offer_in_last_weeks_report_can_be_taken_up(game):
    answer(game, "Bo", "lend 10 to Ash for 12 over 2 weeks")
    game.run()
    answer(game, "Ann", "accept Birch")
    notify(game)
    answer(game, "Bo", "accept Ash")
    game.run()
    assert [loan["lender"] for loan in game.result()["loans"]] == ["Birch"]


def test_a_mail_with_no_code_is_held_until_it_is_confirmed(game):
    post(game, written("Ann", "my orders", "give 5 to Birch"))
    assert "has no code, and is held" in notify(game) and game.amounts("Ash", 1) == []
    post(game, written("Ann", "my orders", "confirm"))
    prompt = last_mail(game, "Ann")
    notify(game)
    assert game.amounts("Ash", 1) == []
    post(game, tapped("Ann", prompt, "Confirm"))
    game.run()
    assert game.played("Ash") == [("Give 5 to Birch", "done")]


def test_an_answer_to_a_closed_week_is_held_and_its_votes_never_cross(game):
    old = last_mail(game, "Di")
    game.run()
    answer(game, "Cy", "give 9 to Birch")
    answer(game, "Di", "yes 1\narticle: Late news", to=old)
    notify(game)
    answer(game, "Di", "confirm")
    game.run()
    assert game.played("Cedar") == [("Give 9 to Birch", "outvoted"), ("Article · “Late news”", "done")]


def test_the_code_says_whose_reply_it_is_but_a_rival_cannot_use_it(game):
    answer(game, "Ann", "give 1 to Birch")
    answer(game, "Ann", "give 30 to Cedar", sender="Bo")
    assert "this is Ann's, of Ash, but came from Bo, of Birch" in notify(game)
    game.run()
    assert game.played("Ash") == [("Give 1 to Birch", "done")] and "came from Bo" in game.text("gm.html")
    assert "Bo answered a mail that was sent to someone else" in game.told("Bo")


def test_a_delegate_who_has_left_gives_no_orders(game):
    game.retype("GM", "People", {"Name": "Ann"}, Faction="Birch")
    answer(game, "Ann", "give 30 to Birch")
    assert "who has left Ash" in game.run()
    assert game.played("Ash") == game.played("Birch") == []


def test_a_machine_or_a_stranger_gives_no_order_and_gets_no_answer(game):
    notify(game)
    before = len(game.mails("notices"))
    answer(game, "Ann", "give 5 to Birch", Auto_Submitted="auto-replied")
    post(game, written("Nobody", "hello", "give 5 to Birch"))
    said = notify(game)
    assert "automatic reply" in said and "nobody who is playing" in said
    assert len(game.mails("notices")) == before and game.amounts("Ash", 1) == []


def test_a_robot_that_does_not_say_so_is_soon_not_answered(game):
    for _ in range(LIMITS[Kind.RECEIPT][0] + 2):
        answer(game, "Ann", "I am away until Monday.")
        notify(game)
    assert len(mails_to(game, "Ann")) == 1 + LIMITS[Kind.RECEIPT][0]


def test_status_help_and_history(game):
    game.orders("Ash", give(4, "Birch"))
    game.run()
    answer(game, "Ann", "help\nhistory\nstatus")
    notify(game)
    told = text_of(last_mail(game, "Ann"))
    assert "Write “give " in told and "Week 1: Give 4 to Birch." in told and "YOUR ORDER BOOK FOR WEEK 2" in told


def test_the_gm_enters_what_came_some_other_way(game):
    assert "Line 1. Added: give 5 to Birch" in game.do("enter", "--as", "cy", "give 5 to Birch")
    game.do("enter", "--as", "di@example.org", "yes all")
    assert "There is no line 7" in game.do("enter", "--as", "Ed", "yes 7", code=1)
    assert "not a delegate" in game.do("enter", "--as", "Rex", "pass", code=1)
    notify(game)
    assert "ENTERED FOR YOU BY THE GM" in game.told("Di") and "Entered by the GM" in game.cells("Cedar", "History")
    game.run()
    assert game.played("Cedar") == [("Give 5 to Birch", "done")]


def test_a_busy_mail_is_cut_and_has_the_whole_attached(game):
    answer(game, "Cy", "\n".join(f"give {amount} to Birch" for amount in range(1, 201)))
    notify(game)
    game.run()
    for mail in mails_to(game, "Di")[1:]:
        assert len(text_of(mail, "html").encode()) < 90_000
    notice = mails_to(game, "Di")[1]
    (whole,) = [part.get_content() for part in notice.iter_attachments() if part.get_filename() == "whole-mail.html"]
    assert "give 200 to Birch" in whole and "[end of " in text_of(notice, "html")


@pytest.mark.parametrize("first", ["status", "give 5 to Birch every week"])
def test_a_standing_order_on_new_terms_replaces_the_old(game, first):
    answer(game, "Ann", "give 5 to Birch every week")
    game.run()
    answer(game, "Ann", first)
    answer(game, "Ann", "give 7 to Birch every week")
    game.run()
    assert game.played("Ash") == [("Give 7 to Birch", "done")]


def test_a_held_mail_is_as_old_as_it_was_and_is_dropped_once_it_is_sent_again(game):
    post(game, written("Ann", "no code", "give 20 to Birch"))
    post(game, written("Bo", "no code", "give 20 to Ash"))
    post(game, written("Di", "no code", "yes all"))
    answer(game, "Ann", "give 2 to Birch")
    answer(game, "Bo", "give 20 to Ash")
    answer(game, "Cy", "give 30 to Ash")
    notify(game)
    assert "Confirm" not in links(last_mail(game, "Bo"))
    answer(game, "Ann", "confirm")
    answer(game, "Di", "confirm")
    game.run()
    assert game.played("Ash") + game.played("Cedar") == [("Give 2 to Birch", "done"), ("Give 30 to Ash", "outvoted")]


def test_an_offer_that_was_changed_is_not_accepted_from_a_mail_that_showed_none(game):
    welcome = last_mail(game, "Ann")
    for price in (12, 30):
        answer(game, "Bo", f"lend 10 to Ash for {price}")
        notify(game)
    answer(game, "Ann", "accept Birch", to=welcome)
    game.run()
    assert game.played("Ash") == []


def test_a_rivals_words_do_not_count_for_coming_with_the_workbook(game):
    post(game, written("Bo", "Orders", "give 30 to Cedar", files={"orders.xlsx": game.mailed("Ann")}))
    game.run()
    assert game.played("Ash") == game.played("Birch") == []


def test_a_reply_for_a_week_that_an_undo_has_closed_is_not_called_old(game):
    game.run()
    report = last_mail(game, "Ann")
    game.do("undo", "--week", 1)
    answer(game, "Ann", "give 1 to Birch", to=report)
    notify(game)
    assert "was for a later week" in text_of(last_mail(game, "Ann"))


def test_a_delegate_who_is_moved_back_is_welcomed_back(game):
    for faction in ("Birch", "Ash"):
        game.retype("GM", "People", {"Name": "Ann"}, Faction=faction)
        game.do("check")
    assert "welcome, Ash" in last_mail(game, "Ann")["Subject"]
