"""No mail, from a player or a stranger, keeps a week from its deadline."""

import threading

import pytest

from processor.channels.mail.quotes import text_of
from processor.intake import mails, reading
from tests.support.game import give
from tests.support.replies import filled_in, post, written

ODD_LIST = '<ol><li value="³">Candles</li></ol>'


def never_ends_for_ann(parcel):
    text = text_of(parcel)
    if "Birch" in text:
        threading.Event().wait()
    return text


@pytest.mark.parametrize("road", ["mailbox", "inbox"])
def test_a_strangers_bill_is_not_answered_and_stops_nothing(table, road):
    bill = written("Chandler", "Amount due", markup=ODD_LIST, files={"bill.pdf": b"%PDF-1.4"})
    if road == "mailbox":
        table.receives(bill)
    else:
        post(table.game, bill)
    table.says("Ann", "give 5 to Birch").passes()
    table.at("03-05 18:00").passes()
    assert table.game.played("Ash") == [("Give 5 to Birch", "done")] and not table.mails("Chandler")


@pytest.mark.parametrize("markup", [ODD_LIST, '<div style="margin-top:88888em">hm</div>' * 60], ids=["list", "margins"])
def test_a_players_odd_html_gets_one_answer_and_stops_nothing(table, monkeypatch, markup):
    monkeypatch.setattr(reading, "SECONDS", 2)
    assert table.says("Ann", markup=markup).passes().count("ann") == 1
    monkeypatch.setattr(reading, "SECONDS", 60)
    table.at("03-05 18:00").passes()
    assert table.game.week == 2


def test_a_mail_that_is_never_read_to_the_end_is_set_aside_and_the_next_is_read(table, monkeypatch):
    table.says("Ann", "give 5 to Birch").says("Bo", "give 1 to Ash")
    with monkeypatch.context() as patch:
        patch.setattr(reading, "SECONDS", 2)
        patch.setattr(mails, "text_of", never_ends_for_ann)
        assert (table.passes(), table.passes()) == (["ann", "bo", "gm"], [])
    assert "takes too long" in table.last("Ann") and "takes too long" in table.last("gm")
    table.at("03-05 18:00").passes()
    assert (table.game.played("Ash"), table.game.played("Birch")) == ([], [("Give 1 to Ash", "done")])


@pytest.mark.parametrize("step", [1, -1])
def test_of_two_workbooks_in_one_mail_the_one_saved_later_counts(table, step):
    files = [(f"ash {amount}.xlsx", filled_in(table.game, "Ann", give(amount, "Birch"))) for amount in (8, 3)]
    assert table.says("Ann", files=dict(files[::step])).passes() == ["ann"]
    table.at("03-05 18:00").passes()
    assert table.game.played("Ash") == [("Give 3 to Birch", "done")]


def test_a_workbook_that_overfills_the_order_book_stops_nothing(table):
    full = filled_in(table.game, "Ann", *(give(cents / 100, "Birch") for cents in range(1, 201)))
    table.says("Ann", "buy 1 Military").passes()
    assert "ann" in table.at("03-02 09:00").says("Ann", files={"ash.xlsx": full}).passes()
    assert "200" in table.last("Ann")
    table.at("03-05 18:00").passes()
    assert "Military" in table.game.played("Ash")[0][0]


def test_a_second_copy_that_came_by_a_slower_road_does_not_undo_its_correction(table):
    mail = written("Ann", table.mails("Ann")[-1]["Subject"], "give 40 to Birch", Message_ID="<slip@example.org>")

    def arrives(relay):
        hop = f"Received: from {relay}.example.org; {table.now:%a, %d %b %Y %H:%M:%S %z}\n"
        table.receives(hop.encode() + mail.as_bytes())
        post(table.game, b"X-Saved-By: the GM\n" + hop.encode() + mail.as_bytes())
        return table.passes()

    assert arrives("quick") == ["ann"]
    table.at("03-01 10:00").says("Ann", "give 4 to Birch").passes()
    table.at("03-01 11:00")
    assert arrives("slow") == [] and table.game.amounts("Ash", 1) == [4]


def from_the_mail_server(table, subject, words):
    quoted = f"Subject: {table.mails('Bo')[-1]['Subject']}"
    mail = written("Mailer-Daemon", subject, f"{words}\n\n--- Below is your message.\n\n{quoted}\n")
    table.receives(mail)


def test_a_bounce_that_quotes_only_the_subject_names_whose_mail_it_was(table):
    from_the_mail_server(table, "failure notice", "Giving up.\n\n550 Mailbox unknown")
    assert (table.passes(), table.passes()) == (["gm"], [])
    assert "Bo (bo@example.org) came back (550 Mailbox unknown)" in table.last("gm")


@pytest.mark.parametrize("subject", ["Warning: message delayed 4 hours", "Delivery Status Notification (Delay)"])
def test_word_of_a_delay_is_no_bounce(table, subject):
    from_the_mail_server(table, subject, "Still trying bo@example.org.\n\n451 Greylisted")
    assert table.passes() == []
    table.at("03-05 18:00").passes()
    assert "came back" not in table.game.text("gm.html")


def test_a_delegates_reply_is_fetched_from_the_spam_folder_and_nothing_else_is(table):
    table.passes()
    with table.servers.imap.client() as client:
        client.create_folder("Junk")
    for who, words in (("Ann", "give 5 to Birch"), ("gm", "wealth Ash 100")):
        table.receives(written(who, f"Re: {table.mails(who)[-1]['Subject']}", words), "Junk")
    table.receives(written("Bo", "The Bourse", "give 5 to Ash"), "Junk")
    assert table.passes() == ["ann"] and "give 5 to Birch" in table.last("Ann")
