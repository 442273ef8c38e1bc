from tests.support.replies import written


def test_a_delegates_reply_is_fetched_from_the_spam_folder_and_nothing_else_is(unattended):
    table = unattended()
    table.passes()
    with table.servers.imap.client() as client:
        client.create_folder("Junk")
    for who, words in (("Ann", "give 5 to Birch"), ("gm", "wealth Ash 100")):
        table.servers.imap.receive(written(who, f"Re: {table.mails(who)[-1]['Subject']}", words), table.now, "Junk")
    table.servers.imap.receive(written("Bo", "The Bourse", "give 5 to Ash"), table.now, "Junk")
    assert table.passes() == ["ann"] and "give 5 to Birch" in table.last("Ann")
