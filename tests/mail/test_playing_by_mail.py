"""Whole weeks through the servers, in which nobody opens a spreadsheet."""

from email.message import EmailMessage

from tests.support.replies import SHAPES, tapped, text_of, written


def test_three_weeks_of_proposing_voting_haggling_and_a_scene(game, servers):
    def says(who, text, shape="top-posted"):
        mail = servers.smtp.to(who)[-1]
        servers.imap.receive(written(who, f"Re: {mail['Subject']}", **SHAPES[shape](text, mail)))

    def taps(who, label):
        servers.imap.receive(tapped(who, servers.smtp.to(who)[-1], label))

    game.gm(
        Merchants=[{"Merchant": "Tam", "Faction": "Cedar"}],
        Scenes=[{"Week": 3, "Scene": "The Toll", "Merchant": "Tam", "GM coin": 2}],
    )
    game.do("check", "--notify")
    says("Cy", "Morning!\n\ngive 2 to Ash every week\nbuy 9 Military", "HTML, in a blockquote")
    game.do("check", "--notify")
    taps("Di", "Yes")
    says("Ed", "no 2", "German, unmarked")
    game.do("run")
    assert game.played("Cedar") == [("Give 2 to Ash", "done"), ("Buy 9 Military", "outvoted")]

    says("Bo", "lend 10 to Cedar for 15 over 2 weeks")
    game.do("check", "--notify")
    says("Di", "borrow 10 from Birch for 12 over 2 weeks\nmessage Birch: Too dear.", "bottom-posted")
    game.do("check", "--notify")
    taps("Ed", "Yes")  # the standing order
    says("Cy", "yes all")
    game.do("check", "--notify")
    taps("Bo", "Accept")
    game.do("run")
    assert game.result()["loans"] == [{"lender": "Birch", "borrower": "Cedar", "owed": "12.00", "due": 4}]
    assert [status for _, status in game.played("Birch")] == ["nothing", "done"]  # an Accept is a line of its own

    assert "Wanted from you: a coin" in text_of(servers.smtp.to("Ed")[-1])
    taps("Ed", "10p")
    game.do("run")
    assert game.played("Cedar") == [("Give 2 to Ash", "done")]
    assert [coin["order"] for coin in game.report("Cedar")["coins"]] == ["The Toll: Tam · Coin 10"]
    game.do("verify")


def test_a_delegates_private_mail_is_left_in_the_mailbox(game, servers):
    servers.imap.receive(written("Ann", "Lunch?", "Are you free on Friday?"))
    servers.imap.receive(written("Ann", "this week", "give 5 to Birch"))
    said = game.do("check")
    assert "Fetched 1 mail" in said and "is held" in said and "Friday" not in said


def test_a_bounce_is_shown_to_the_gm_and_never_answered(game, servers):
    game.run()
    bounce = EmailMessage()
    bounce["From"], bounce["Subject"] = "MAILER-DAEMON@example.org", "Undelivered Mail"
    bounce.set_content("Final-Recipient: rfc822; bo@example.org\nDiagnostic-Code: smtp; 550 5.1.1 No such user")
    bounce.add_attachment(servers.smtp.to("Bo")[-1])
    servers.imap.receive(bounce)
    assert "mail to Bo (bo@example.org) came back (550 5.1.1 No such user)" in game.do("check", "--notify")
    assert not any("daemon" in address.lower() for address in servers.smtp.addresses)
