"""The questions that `bourse setup` asks about the mail account, and its trial of the answers."""

import os
import re
from email.utils import formatdate
from secrets import token_bytes

import click
from msgspec.structs import replace

from processor import console
from processor.campaign.settings import Mail, Security, mail_mistakes
from processor.mail import account
from processor.mail.account import VARIABLE, LoginRefused, MailError
from processor.mail.compose import Letter
from processor.mail.fetch import mailbox
from processor.mail.send import Bounced, courier
from processor.rules.names import tidy

_USUAL: dict[int, Security] = {465: "tls", 993: "tls", 25: "starttls", 587: "starttls", 143: "starttls"}
_TEST = "This is the test from bourse setup."


def ask_mail(old: Mail, password: str = "") -> tuple[Mail, str]:
    """A blank password means the one that Bourse has already, if any."""
    console.say("\nPress Enter to accept what is in [brackets].")
    sender = click.prompt("Your address, as in GM <gm@example.org>", default=old.sender or None, value_proc=_sender)
    mail = replace(old, sender=sender)
    domain = mail.address.rpartition("@")[2].lower()
    if domain.startswith(("outlook.", "hotmail.", "live.", "msn.")):
        console.say("Microsoft no longer accepts passwords from programs like this one. You will need another account.")
    if domain != old.address.rpartition("@")[2].lower() and old.sender:
        old = Mail()  # the old provider's servers are not to be offered the new one's password
    console.say("Your provider's help pages give the next answers: look for SMTP settings.")
    is_icloud = domain in ("icloud.com", "me.com", "mac.com")
    guess = old.smtp_host or ("smtp.mail.me.com" if is_icloud else f"smtp.{domain}")
    host, port, security = _server("Outgoing (SMTP)", guess, old.smtp_port, old.security)
    login = click.prompt("Your login name", default=old.username or mail.address, value_proc=_line)
    mail = replace(mail, smtp_host=host, smtp_port=port, security=security, imap_host="")
    mail = replace(mail, username="" if login == mail.address else login)
    if click.confirm("Is Bourse to fetch players' replies from your mailbox?", default=bool(old.imap_host)):
        guess = old.imap_host or f"imap.{host.removeprefix('smtp.') if host.startswith('smtp.') else domain}"
        host, port, security = _server("Incoming (IMAP)", guess, old.imap_port, old.imap_security)
        mail = replace(mail, imap_host=host, imap_port=port, imap_security=security)
        if is_icloud and not mail.imap_username:  # its mailbox wants the name alone, and its sending the whole address
            mail = replace(mail, imap_username=mail.address.partition("@")[0])
    console.say("Gmail and most others need an app password: make one in your account's security settings.")
    password = password if mail.account == old.account else ""
    keeps = "; Enter keeps the one you gave" if password or account.password(mail) else ""
    typed = click.prompt(f"Password (it is not shown{keeps})", hide_input=True, default="", show_default=False)
    return mail, account.pasted(typed) or password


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


def try_mail(mail: Mail, password: str) -> str:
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


def keep_password(mail: Mail, password: str) -> list[str]:
    """Returns what would stop the next command from using it."""
    if not password:
        return []
    if kept := account.keep_password(mail, password):
        console.say("The password is saved in this computer's keyring.")
    if account.password(mail) == password:
        return []
    if os.environ.get(VARIABLE):
        return [
            f"The variable {VARIABLE} holds another password, which is used first. Correct it{' or remove it' * kept}."
        ]
    return [f"Mail works, but this computer has no keyring to keep the password. Put it in the variable {VARIABLE}."]
