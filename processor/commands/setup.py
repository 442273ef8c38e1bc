"""bourse setup"""

from email.utils import formatdate, parseaddr
from pathlib import Path
from secrets import token_bytes

import click
import tomlkit
from msgspec import convert

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.settings import FILE, Mail, Settings, mail_mistakes
from processor.files import save
from processor.mail import account
from processor.mail.account import MailError
from processor.mail.compose import Letter, head
from processor.mail.fetch import mailbox
from processor.mail.send import Bounced, courier
from processor.problems import Refusal
from processor.sheets.book import BookError
from processor.sheets.homes import GOOGLE
from processor.turn.collect import read_frame, settings_of
from processor.turn.delivery import Delivery, send_waiting
from processor.turn.sitting import book_at, gm_home

_GOOGLE_STEPS = (
    "Open https://console.cloud.google.com and create a project. It is free.",
    "Open APIs & Services > Library > Google Sheets API, and click Enable.",
    "Open IAM & Admin > Service Accounts, and click Create service account. It needs no roles.",
    "Click the new account, then Keys > Add key > Create new key > JSON. A file is downloaded.",
)


def setup(folder: Folder) -> int:
    with folder.locked():
        failures = []
        if click.confirm("Should Bourse send the mail for you?", default=True):
            failures += _mail(folder, settings_of(folder))
        if click.confirm("\nWill you keep any workbooks in Google Sheets?", default=False):
            failures += _google(folder, settings_of(folder))
    console.bullets("Still to mend, before you run setup again", failures, "red")
    if not failures:
        console.heading("\nAll set.")
    return console.REFUSED if failures else console.DONE


def _save(folder: Folder, table: str, values: dict[str, object]) -> None:
    """tomlkit keeps the GM's comments and layout."""
    path = folder.root / FILE
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    document.setdefault(table, tomlkit.table()).update(values)
    save(path, tomlkit.dumps(document))


def _server(kind: str, host: str, port: int, security: str) -> tuple[str, int, str]:
    host = click.prompt(f"{kind} server", default=host).strip()
    port = click.prompt("Its port", default=port, type=click.IntRange(1, 65535))
    usual = "tls" if port in (465, 993) else "starttls" if port in (587, 143) else security
    return host, port, click.prompt("Its security", default=usual, type=click.Choice(["starttls", "tls", "none"]))


def _ask_mail(old: Mail) -> dict[str, object]:
    sender = click.prompt("Your address, as in GM <gm@example.org>", default=old.sender or None).strip()
    domain = parseaddr(sender)[1].rpartition("@")[2].lower()
    if domain.startswith(("outlook.", "hotmail.", "live.")):
        console.say(
            "Microsoft no longer accepts passwords from programs like this one. Another account will be needed."
        )
    values: dict[str, object] = {"sender": sender}
    answers = _server("Outgoing (SMTP)", old.smtp_host or f"smtp.{domain}", old.smtp_port or 587, old.security)
    values |= zip(("smtp_host", "smtp_port", "security"), answers, strict=True)
    values["username"] = click.prompt("Your login name", default=old.username or parseaddr(sender)[1]).strip()
    values["imap_host"] = ""
    if click.confirm("Will players mail their workbooks back, for Bourse to fetch?", default=bool(old.imap_host)):
        answers = _server("Incoming (IMAP)", old.imap_host or f"imap.{domain}", old.imap_port or 993, old.imap_security)
        values |= zip(("imap_host", "imap_port", "imap_security"), answers, strict=True)
    return values


def _mail(folder: Folder, settings: Settings) -> list[str]:
    values = _ask_mail(settings.mail)
    mail = convert({"imap_folder": settings.mail.imap_folder} | values, Mail)
    if mistakes := list(mail_mistakes(mail)):
        return mistakes
    console.say("Gmail and most others need an app password: make one in your account's security settings.")
    password = click.prompt("Password (it is not shown)", hide_input=True, default="", show_default=False)
    test = Letter(
        "Bourse can send your mail", "<p>This is the test from bourse setup.</p>", "This is the test from bourse setup."
    )
    try:
        with courier(mail, password) as server:
            top = head(test.subject, mail.sender, "", mail.address, formatdate(localtime=True), "test", token_bytes(8))
            server.send(mail.address, top + test.body())
        console.say(f"A test mail has been sent to {mail.address}.")
        if mail.imap_host:
            with mailbox(mail, password):
                console.say("The mailbox can be read.")
    except (MailError, Bounced) as error:
        return [f"Mail: {error} Nothing was saved."]
    _save(folder, "mail", values)
    if password and not account.keep_password(mail, password):
        return ["Mail works, but this computer has no keyring. Put the password in the variable BOURSE_MAIL_PASSWORD."]
    return _send_filed(folder)


def _send_filed(folder: Folder) -> list[str]:
    """Mail written before there was a server is only sent if the GM says so: they may have sent it by hand."""
    delivery = Delivery()
    if folder.database.exists():
        with folder.store() as store:
            filed = store.mail(status="filed", week=store.last_week())
            if filed and click.confirm(f"Send the {len(filed)} latest mails in the outbox now?", default=False):
                for envelope in filed:
                    store.mark(envelope, "waiting")
                send_waiting(folder, store, settings_of(folder), delivery)
                console.say(f"Sent {delivery.sent}.")
    return [str(problem) for problem in delivery.problems + delivery.warnings]


def _google(folder: Folder, settings: Settings) -> list[str]:
    from processor.sheets.google_api import Api

    if not settings.google.key_file:
        console.bullets("Bourse signs in to Google as a service account. To make one", _GOOGLE_STEPS)
    typed = click.prompt("Where is its key file?", default=settings.google.key_file or None).strip("\"' ")
    try:
        address = Api(typed).account
    except BookError as error:
        return [f"Google: {error.text}"]
    key = Path(typed).expanduser().resolve()
    if key.is_relative_to(folder.root.resolve()):
        return ["Google: the key is a password, so move it out of the campaign folder, which gets copied about."]
    _save(
        folder,
        "google",
        {"key_file": f"~/{key.relative_to(Path.home()).as_posix()}" if key.is_relative_to(Path.home()) else str(key)},
    )
    steps = [
        f"Make a blank Google Sheet, click Share, and add {address} as an Editor.",
        "Share it with that faction's delegates too, and with nobody else.",
        "Paste its address in the Sheet column of your Factions tab.",
    ]
    console.bullets("For each faction that is to use a Sheet", steps)
    return _try_sheets(folder, settings_of(folder))


def _try_sheets(folder: Folder, settings: Settings) -> list[str]:
    from processor.sheets.google import GoogleBook

    try:
        with folder.any_store() as store:
            sitting = read_frame(folder, store).sitting
    except Refusal as refusal:
        return [str(problem) for problem in refusal.problems]
    homes = {"the GM": gm_home(settings)} | {each.name: sitting.roster.homes[each.id] for each in sitting.roster.active}
    failures = []
    for whose, home in homes.items():
        if home.startswith(GOOGLE) and isinstance(book := book_at(folder, settings, home, whose), GoogleBook):
            try:
                book.try_out()
                console.say(f"Bourse can read and write {book.label}.")
            except BookError as error:
                failures.append(str(error.problem(book.label)))
    return failures
