import base64
import email.policy
import re
from unittest.mock import patch

import pytest
from aiosmtpd.smtp import SMTP

from processor.channels.mail.send import Bounced, courier
from processor.channels.settings import Mail
from tests.support.game import give, person
from tests.support.mail_servers import ACCOUNT, HANG_UP, PASSWORD
from tests.support.replies import text_of, written

EVERYONE = [f"{name}@example.org" for name in ("ann", "bo", "cy", "di", "ed", "rex")]


def ids(mails):
    return {mail["To"].addresses[0].addr_spec: mail["Message-ID"] for mail in mails}


def sent(servers):
    return [mail for address in EVERYONE for mail in servers.smtp.to(address.partition("@")[0])]


def words(mail):
    texts = [part.get_content() for part in mail.walk() if part.get_content_maintype() == "text"]
    return "\n".join([*map(str, mail.values()), *texts])


def test_each_person_gets_one_mail_with_what_is_theirs(game, servers):
    game.gm(People=[person("Ann")])  # a delegate who is listed as a reader too
    assert "Sent 6 mails." in game.run()
    assert servers.smtp.addresses == EVERYONE
    (ann,), (rex,) = servers.smtp.to("Ann"), servers.smtp.to("Rex")
    files = {part.get_filename(): part.get_payload(decode=True) for part in ann.iter_attachments()}
    assert files.keys() == {"ash-week-2.xlsx", "ash-week-1.json"}
    own = game.cells(game.sends("Ann", content=files["ash-week-2.xlsx"])).splitlines()
    assert len(set(own) - set(game.cells("Ash").splitlines())) == 1  # the token
    assert "52.00" in text_of(ann)
    assert "52.00" in text_of(ann, "html")
    assert [part.get_filename() for part in rex.walk() if part.is_attachment()] == ["rules.html"]
    assert "52.00" not in words(rex)
    for mail in (ann, rex):
        assert mail["From"] == f"The GM <{ACCOUNT}>"
        assert mail["Date"].datetime
        assert not [defect for part in mail.walk() for defect in part.defects]
        shown = re.findall(r'src="cid:([^"]+)"', text_of(mail, "html"))
        assert {f"<{name}>" for name in shown} == {part["Content-ID"] for part in mail.walk()} - {None}


def test_nobody_sees_another_persons_address(game, servers):
    game.orders("Ash", give(5, "Birch"), {"Order": "Message", "With": "Cedar", "Note": "Hello"})
    game.do("check", "--notify")
    game.run()
    for address in EVERYONE:
        for mail in servers.smtp.to(address.partition("@")[0]):
            assert [other for other in EVERYONE if other in words(mail)] == [address]
    assert all(len(recipients) == 1 for recipients, _ in servers.smtp.taken)


def test_an_outage_gives_exit_3_and_the_next_run_only_finishes(game, servers):
    with servers.outage():
        assert "Not yet delivered" in game.run("--no-fetch", code=3)
    assert "Mail to ann@example.org" in game.do("status", code=3)
    assert "Sent 6 mails." in game.do("run")
    game.do("run", "--week", 1)
    assert (servers.smtp.addresses, game.week) == (EVERYONE, 2)


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("stage", "reply"),
    [
        ("DATA", HANG_UP),
        ("RCPT", "421 4.3.2 Shutting down"),
        ("DATA", "451 4.3.0 Try later"),
        ("RCPT", "550 5.4.5 Daily sending quota exceeded"),
    ],
)
def test_an_outage_part_way_is_finished_with_the_same_message_ids(game, servers, stage, reply, command):
    servers.smtp.room, servers.smtp.refusals = 2, {(stage, "*"): reply}
    assert "Sent 2 mails." in game.run(code=3)
    waiting = ids(game.mails("week-001"))
    servers.smtp.refusals = {}
    assert "Sent 4 mails." in game.do(command)
    assert servers.smtp.addresses == EVERYONE
    assert ids(sent(servers)) == waiting
    assert len(set(waiting.values())) == 6


def test_a_server_that_limits_each_connection_is_called_again(game, servers):
    servers.smtp.per_connection = 2
    game.run()
    assert servers.smtp.addresses == EVERYONE


@pytest.mark.parametrize(
    ("stage", "reply", "is_for_good"),
    [
        ("RCPT", "550 No such user", True),
        ("RCPT", "550 5.1.1 <bo@example.org>: User unknown in relay recipient table", True),
        ("DATA", "550 5.1.1 No such user", True),
        ("RCPT", "554 5.7.1 Relay access denied", False),
        ("RCPT", "554 5.2.2 mailbox full", False),
        ("RCPT", "550 Not today", False),
        ("RCPT", "553 5.7.1 Sender address rejected: not owned by user", False),
        ("RCPT", "550 5.1.0 Sender address rejected: unknown", False),
        ("RCPT", "554 5.7.1 Client host rejected: access denied", False),
    ],
)
def test_only_a_refusal_of_the_address_itself_is_for_good(start_servers, stage, reply, is_for_good):
    servers, mail = start_servers(), written("gm", "Week 1").as_bytes(policy=email.policy.SMTP)
    servers.smtp.refusals = {(stage, "bo@example.org"): reply}
    with courier(Mail(**servers.settings), PASSWORD) as server:
        with pytest.raises(Bounced) as bounce:
            server.send("bo@example.org", mail)
        server.send("cy@example.org", mail)
    assert (str(bounce.value), bounce.value.for_good) == (reply, is_for_good)
    assert servers.smtp.addresses == ["cy@example.org"]


def test_an_address_refused_for_good_is_a_warning(game, servers):
    servers.smtp.refusals = {("RCPT", "bo@example.org"): "550 No such user"}
    assert "Mail to bo@example.org was refused for good" in game.run()
    assert "bo@example.org" in game.do("status")
    game.orders("Ash", give(1, "Birch"))
    game.do("run")
    assert game.week == 3
    assert len(servers.smtp.taken) == 10


def test_a_fault_of_the_account_is_not_blamed_on_the_addresses(game, servers):
    reply = "554 5.7.1 Relay access denied"
    servers.smtp.refusals = {("RCPT", "*"): reply}
    output = game.run(code=3)
    assert reply in output
    assert "for good" not in output
    servers.smtp.refusals = {}
    game.do("run")
    assert servers.smtp.addresses == EVERYONE


def test_a_mail_that_is_too_big_holds_up_no_other_and_can_be_given_up(game, connect):
    servers = connect(largest=200_000)
    with servers.outage():
        game.run("--no-fetch", code=3)
    (path,) = game.root.glob("outbox/week-001/ash-*.eml")
    path.write_bytes(path.read_bytes() + b"padding\r\n" * 30_000)
    assert path.name in game.do("run", code=3)
    assert servers.smtp.addresses == EVERYONE[1:]
    path.unlink()
    assert "was not sent" in game.do("run")
    game.do("status")


def test_waiting_mail_goes_out_under_a_corrected_sender(game, servers):
    game.settings(mail={"sender": "Old <typo@example.org>", "username": ACCOUNT})
    servers.smtp.refusals = {("MAIL", "typo@example.org"): "553 5.7.1 Not yours"}
    assert "typo@example.org" in game.run(code=3)
    game.settings(mail={"sender": f"Zoë <{ACCOUNT}>"})
    game.do("run")
    assert [mail.get_all("From") for mail in sent(servers)] == [[f"Zoë <{ACCOUNT}>"]] * 6


def test_undo_withdraws_unsent_mail_and_the_rerun_says_so(game, servers):
    servers.smtp.room, servers.smtp.refusals = 1, {("DATA", "*"): HANG_UP}
    game.run(code=3)
    servers.smtp.refusals = {}
    game.do("undo", "--week", 1)
    game.do("check")
    (first,) = sent(servers)
    assert "re-run" not in first["Subject"]
    servers.smtp.taken.clear()
    game.run()
    assert servers.smtp.addresses == EVERYONE
    assert all("(re-run)" in mail["Subject"] for mail in sent(servers))
    assert first["Message-ID"] not in ids(sent(servers)).values()


def test_the_password_is_in_no_file_output_or_mail(game, servers, monkeypatch):
    output = game.do("check", "--notify")
    servers.smtp.refusals = {("DATA", "*"): f"451 You logged in with {PASSWORD}"}
    output += game.run(code=3)
    servers.smtp.refusals = {}
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", "tulip mistyped")
    output += game.do("run", code=3) + game.do("check", code=1)
    monkeypatch.setenv("BOURSE_MAIL_PASSWORD", PASSWORD)
    output += game.do("run")
    for content in (output.encode(), *game.files().values(), *(words(mail).encode() for mail in sent(servers))):
        assert b"tulip" not in content
        assert base64.b64encode(f"\0{ACCOUNT}\0{PASSWORD}".encode()) not in content


@pytest.mark.parametrize("command", [("run", "--week", 1), ("check",), ("start",)], ids=lambda each: each[0])
def test_waiting_mail_does_not_go_to_a_former_delegate(game, servers, command):
    servers.smtp.refusals = {("DATA", "*"): "451 4.3.0 Try later"}
    game.run(code=3)
    game.retype("GM", "People", {"Name": "Di"}, Faction="Birch")
    servers.smtp.refusals = {}
    game.do(*command)
    assert sum("Cedar" in mail["Subject"] for mail in servers.smtp.to("Cy")) == 1
    assert not any("Cedar" in mail["Subject"] for mail in servers.smtp.to("Di"))


def test_no_mail_goes_to_someone_whose_row_on_the_people_tab_cannot_be_read(game, servers):
    with servers.outage():
        game.run("--no-fetch", code=3)
    game.retype("GM", "People", {"Name": "Di"}, Faction="Brich")
    assert "Did you mean Birch?" in game.do("run", code=3)
    assert servers.smtp.addresses == [f"{name}@example.org" for name in ("ann", "bo", "cy", "ed", "rex")]


def test_restore_sends_no_mail_again(game, servers):
    game.run()
    game.do("check", "--notify")
    before = len(servers.smtp.taken)
    (game.root / "campaign.db").unlink()
    game.do("restore")
    game.do("check", "--notify")
    game.do("run", "--week", 1)
    assert len(servers.smtp.taken) == before


def test_a_daily_limit_pauses_everything(game, servers):
    servers.smtp.refusals, servers.smtp.room = {("DATA", "*"): "550 5.4.5 Daily user sending limit exceeded"}, 2
    assert game.run(code=3).count("5.4.5") == 1
    servers.smtp.refusals = {}
    game.do("run", "--week", 1)
    assert servers.smtp.addresses == EVERYONE


def test_the_connection_is_sound_after_the_data_command_is_refused(game, servers):
    refusals, data = ["451 4.3.0 Not just now"], SMTP.smtp_DATA

    async def refuse_once(server, argument):
        await (server.push(refusals.pop()) if refusals else data(server, argument))

    with patch.object(SMTP, "smtp_DATA", refuse_once):
        game.run(code=3)
    assert [len(recipients) for recipients, _ in servers.smtp.taken] == [1] * 5


def test_mail_that_has_gone_is_kept_for_three_weeks_and_mail_that_waits_for_ever(game, servers):
    servers.smtp.refusals["DATA", "rex@example.org"] = "452 4.2.2 Mailbox full"
    for _ in range(5):
        game.run(code=3)
    assert [len(game.mails(f"week-00{week}")) for week in range(1, 6)] == [1, 1, 6, 6, 6]
