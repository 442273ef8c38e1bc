"""bourse setup"""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import click
import tomlkit
from msgspec.structs import asdict

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.settings import FILE, Settings, load_settings
from processor.deliver.delivery import Delivery
from processor.deliver.gm_workbook import fill_blank_sheet
from processor.files import save
from processor.forms.homes import GOOGLE
from processor.intake.gm import read_gm_side, settings_of
from processor.mail.interview import ask_mail, keep_password, try_mail
from processor.open_week import gm_home, workbook_at
from processor.problems import Refusal, counted
from processor.turn.finish import finish
from processor.workbooks.book import BookError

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
        elif load_settings(folder.root)[0].mail.smtp_host:
            console.say(f"Mail is set up already, and stays so. To stop it, put a # before smtp_host in {FILE}.")
        if click.confirm("\nWill you keep any workbooks in Google Sheets?", default=False):
            failures += _google(folder, settings_of(folder))
    console.bullets("Still to mend, before you run setup again", failures, "red")
    if not failures:
        console.heading("\nAll set.")
    return console.REFUSED if failures else console.DONE


def _save(folder: Folder, table: str, values: dict[str, object]) -> None:
    """The GM's comments and layout are kept, and a setting that was switched off by a # is switched on in place."""
    path = folder.root / FILE
    text = path.read_text("utf-8-sig") if path.exists() else ""
    for key in values:
        for off in re.finditer(rf"(?m)^# (?={key} = )", text):
            trial = text[: off.start()] + text[off.end() :]
            with suppress(tomllib.TOMLDecodeError):  # it is set further down already, or is not a setting at all
                if key in tomllib.loads(trial).get(table, {}).keys() - tomllib.loads(text).get(table, {}).keys():
                    text = trial
                    break
    document = tomlkit.parse(text)
    document.setdefault(table, tomlkit.table()).update(values)
    save(path, tomlkit.dumps(document))


def _mail(folder: Folder, settings: Settings) -> list[str]:
    mail, password = ask_mail(settings.mail)
    while failure := try_mail(mail, password):
        click.secho(f"\n{failure}", fg="red")
        if not _again():
            return ["Mail does not work yet, for the reason above. Nothing was saved."]
        mail, password = ask_mail(mail, password)
    old, new = asdict(settings.mail), asdict(mail)
    _save(folder, "mail", {key: value for key, value in new.items() if value != old[key]})
    console.say(f"The settings are saved in {FILE}.")
    return keep_password(mail, password) or _send_filed(folder)


def _again() -> bool:
    try:
        return click.confirm("Try again? Enter keeps each of your answers", default=console.at_terminal())
    except click.Abort:
        return False


def _send_filed(folder: Folder) -> list[str]:
    """Mail written before there was a server is only sent if the GM says so: they may have sent it by hand."""
    delivery = Delivery()
    if folder.database.exists():
        with folder.writing() as store:
            week = store.last_week()
            filed = [each for each in store.mail(status="filed", week=week) if "/notices/" not in each.path]
            what = f"week {week}'s mail" if week else "the welcome"
            if filed and click.confirm(f"The outbox holds {what}. Send {counted(len(filed), 'mail')} now?"):
                for envelope in filed:
                    store.mark(envelope, "waiting")
                delivery = finish(folder, store)
                console.say(f"Sent {counted(delivery.sent, 'mail')}.")
    console.warnings(delivery.warnings)
    return [str(problem) for problem in delivery.problems]


def _google(folder: Folder, settings: Settings) -> list[str]:
    from processor.workbooks.google.api import Api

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
    from processor.workbooks.google.book import GoogleBook

    try:
        with folder.reading(started=False) as store:
            roster = read_gm_side(folder, store, fill_blank_sheet).week.roster
    except Refusal as refusal:
        return [str(problem) for problem in refusal.problems]
    homes = {"the GM": gm_home(settings)} | {each.name: roster.homes[each.id] for each in roster.active}
    failures = []
    for whose, home in homes.items():
        if home.startswith(GOOGLE) and isinstance(book := workbook_at(folder, settings, home, whose), GoogleBook):
            try:
                book.try_out()
                console.say(f"Bourse can read and write {book.label}.")
            except BookError as error:
                failures.append(str(error.problem(book.label)))
    return failures
