"""The mail account."""

import os
import re
import tomllib
from email.utils import formatdate
from importlib.resources import files
from secrets import token_bytes

import click
from msgspec.structs import asdict, replace

from processor import console, passwords
from processor.campaign.folder import Folder
from processor.campaign.records import Kind
from processor.campaign.settings import FILE, Settings, mail_mistakes
from processor.campaign.settings_file import save_settings
from processor.channels.mail import account
from processor.channels.mail.account import VARIABLE, LoginRefused, MailError
from processor.channels.mail.compose import Letter
from processor.channels.mail.fetch import mailbox
from processor.channels.mail.send import Bounced, courier
from processor.channels.settings import Mail, Security
from processor.outbox.delivery import Delivery
from processor.problems import counted
from processor.rules.names import tidy
from processor.turn.collect import prepare
from processor.turn.finish import finish

_USUAL: dict[int, Security] = {465: "tls", 993: "tls", 25: "starttls", 587: "starttls", 143: "starttls"}
_WEEKLY = (Kind.INVITATION, Kind.WELCOME, Kind.REPORT, Kind.NEWSLETTER)
_TEST = "This is the test from bourse setup."


def set_up_mail(folder: Folder, settings: Settings) -> list[str]:
    """Returns what is still to mend."""
    mail, password = _ask(settings.mail)
    while failure := _try(mail, password):
        click.secho(f"\n{failure}", fg="red")
        if not _again():
            return ["Mail does not work yet, for the reason above. Nothing was saved."]
        mail, password = _ask(mail, password)
    old, new = asdict(settings.mail), asdict(mail)
    save_settings(folder.root, "mail", {key: value for key, value in new.items() if value != old[key]})
    console.say(f"The settings are saved in {FILE}.")
    return _keep_password(mail, password) or _send_filed(folder)


def _again() -> bool:
    try:
        return click.confirm("Try again? Enter keeps each of your answers", default=console.at_terminal())
    except click.Abort:
        return False


def _send_filed(folder: Folder) -> list[str]:
    """Mail written before there was a server is only sent if the GM says so: they may have sent it by hand."""
    if not folder.database.exists():
        return []
    with folder.writing() as store:
        week, delivery = max(store.played_weeks(), default=0), Delivery()
        weekly = (each for each in store.envelopes(week, week) if each.key.kind in _WEEKLY)
        filed = {each.path for each in weekly if each.status == "filed"}
        what = f"week {week}'s mail" if week else "the first mail"
        if filed and click.confirm(f"The outbox holds {what}. Send {counted(len(filed), 'mail')} now?"):
            for path in filed:
                store.mark(path, "waiting")
            finish(store, prepare(folder, store), delivery)
            console.say(f"Sent {counted(delivery.sent, 'mail')}.")
    console.warnings(delivery.warnings)
    return [str(problem) for problem in delivery.problems]


def _ask(old: Mail, password: str = "") -> tuple[Mail, str]:
    """A blank password means the one that Bourse has already, if any."""
    console.say("\nPress Enter to accept what is in [brackets].")
    sender = click.prompt("Your address, as in GM <gm@example.org>", default=old.sender or None, value_proc=_sender)
    mail = replace(old, sender=sender)
    if _domain_of(mail).startswith(("outlook.", "hotmail.", "live.", "msn.")):
        console.say("Microsoft no longer accepts passwords from programs like this one. You will need another account.")
    if _domain_of(mail) != _domain_of(old) and old.sender:
        mail = Mail(sender, gm=old.gm)  # the old provider's servers are not to be offered the new one's password
    if not mail.smtp_host and (known := _with_known_servers(mail)):
        mail = known
        console.say(f"Bourse will send through {mail.smtp_host}, and fetch players' replies from {mail.imap_host}.")
    else:
        mail = _ask_servers(mail)
    console.say("Gmail and most others need an app password: make one in your account's security settings.")
    password = password if mail.account == old.account else ""
    keeps = "; Enter keeps the one you gave" if password or account.password(mail) else ""
    typed = click.prompt(f"Password (it is not shown{keeps})", hide_input=True, default="", show_default=False)
    return mail, passwords.pasted(typed) or password


def _domain_of(mail: Mail) -> str:
    return mail.address.rpartition("@")[2].lower()


def _with_known_servers(mail: Mail) -> Mail | None:
    providers = tomllib.loads(files("processor.sheets_schema").joinpath("mail_providers.toml").read_text("utf-8"))
    for provider in providers.values():
        if _domain_of(mail) in provider["domains"]:
            login = mail.address.partition("@")[0] if provider.get("short_imap_login") else mail.imap_username
            return replace(mail, imap_username=login, **provider["mail"])
    return None


def _ask_servers(old: Mail) -> Mail:
    console.say("Your provider's help pages give the next answers: look for SMTP settings.")
    guess = old.smtp_host or f"smtp.{_domain_of(old)}"
    host, port, security = _server("Outgoing (SMTP)", guess, old.smtp_port, old.security)
    login = click.prompt("Your login name", default=old.account, value_proc=_line)
    mail = replace(old, smtp_host=host, smtp_port=port, security=security, imap_host="")
    mail = replace(mail, username="" if login == mail.address else login)
    fetches = bool(old.imap_host or not old.smtp_host)
    if not click.confirm("Is Bourse to fetch players' replies from your mailbox?", default=fetches):
        return mail
    guess = old.imap_host or f"imap.{host.removeprefix('smtp.') if host.startswith('smtp.') else _domain_of(old)}"
    host, port, security = _server("Incoming (IMAP)", guess, old.imap_port, old.imap_security)
    return replace(mail, imap_host=host, imap_port=port, imap_security=security)


def _server(kind: str, host: str, old_port: int | None, security: Security) -> tuple[str, int, Security]:
    plain, tls = (587, 465) if "SMTP" in kind else (143, 993)
    host = click.prompt(f"{kind} server", default=host, value_proc=_host)
    usual = old_port or (tls if security == "tls" else plain)
    port = click.prompt("Its port", default=usual, type=click.IntRange(1, 65535))
    choices = click.Choice[Security](["starttls", "tls", "none"], case_sensitive=False)
    return host, port, click.prompt("Its security", default=_USUAL.get(port, security), type=choices)


def _line(typed: str) -> str:
    if len(text := tidy(typed)) > 200:
        raise click.BadParameter("That is over the limit of 200 characters.")
    return text


def _sender(typed: str) -> str:
    sender = _line(typed)
    if named := re.fullmatch(r'([^"<>\\]*[,;:@][^"<>\\]*?) ?(<[^<>]+>)', sender):
        sender = _line(f'"{named[1]}" {named[2]}')  # unquoted, "Smith, Jo" would be two people
    if not sender or "@" not in Mail(sender).address or any(mail_mistakes(Mail(sender))):
        raise click.BadParameter("That is not a mail address. Type one like gm@example.org.")
    return sender


def _host(typed: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*|[0-9a-fA-F]*(:[0-9a-fA-F]*){2,}", host := _line(typed)):
        raise click.BadParameter("Type the server's name alone, like smtp.example.org. The port is asked for next.")
    return host


def _try(mail: Mail, password: str) -> str:
    """What went wrong, if anything. The mailbox comes first, so that a failure there sends no test mail."""
    if mistakes := list(mail_mistakes(mail)):
        return " ".join(mistakes)
    test = Letter("Bourse can send your mail", f"<p>{_TEST}</p>", _TEST)
    message = test.to(mail.sender, "", mail.address, formatdate(localtime=True), "test", token_bytes(8))
    console.say("Trying it out…")
    try:
        if mail.imap_host:
            with mailbox(mail, password):
                console.say("The mailbox can be read.")
        with courier(mail, password) as server:
            server.send(mail.address, message)
    except LoginRefused as error:
        return error.cause
    except MailError as error:
        return str(error)
    except Bounced as error:
        return f"{mail.smtp_host} turned away the test mail to {mail.address} ({error})."
    console.say(f"A test mail has been sent to {mail.address}.")
    return ""


def _keep_password(mail: Mail, password: str) -> list[str]:
    """Returns what would stop the next command from using it."""
    if not password:
        return []
    if kept := passwords.keep(mail.account, password):
        console.say("The password is saved in this computer's keyring.")
    if account.password(mail) == password:
        return []
    if os.environ.get(VARIABLE):
        cure = "Correct it or remove it." if kept else "Correct it."
        return [f"The variable {VARIABLE} holds another password, which is used first. {cure}"]
    return [
        f"Mail works, but this computer has no keyring to keep the password. Put it in the variable {VARIABLE}, "
        f"as in: export {VARIABLE}='your password'"
    ]
