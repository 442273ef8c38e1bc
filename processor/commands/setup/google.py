"""The service account, and the Sheets that are shared with it."""

from pathlib import Path

import click

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.open_week import gm_home, workbook_at
from processor.campaign.settings import Settings
from processor.campaign.settings_file import save_settings
from processor.commands.screens import show
from processor.forms.grid.book import BookError
from processor.forms.homes import GOOGLE
from processor.intake.gm import read_gm_side, settings_of
from processor.outbox.workbooks.gm_workbook import fill_blank_sheet
from processor.problems import Refusal


def set_up_google(folder: Folder, settings: Settings) -> list[str]:
    """Returns what is still to mend."""
    from processor.channels.google.api import Api

    if not settings.google.key_file:
        show("google_account")
    typed = click.prompt("Where is its key file?", default=settings.google.key_file or None).strip("\"' ")
    try:
        address = Api(typed).account
    except BookError as error:
        return [f"Google: {error.text}"]
    key = Path(typed).expanduser().resolve()
    if key.is_relative_to(folder.root.resolve()):
        return ["Google: the key is a password, so move it out of the campaign folder, which gets copied about."]
    key_file = f"~/{key.relative_to(Path.home()).as_posix()}" if key.is_relative_to(Path.home()) else str(key)
    save_settings(folder.root, "google", {"key_file": key_file})
    show("google_sheets", address=address)
    return _try_sheets(folder, settings_of(folder))


def _try_sheets(folder: Folder, settings: Settings) -> list[str]:
    from processor.channels.google.book import GoogleBook

    try:
        with folder.reading(started=False) as store:
            roster = read_gm_side(folder, store, fill_blank_sheet).sound().week.roster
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
