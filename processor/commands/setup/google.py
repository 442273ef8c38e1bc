"""The service account, the Drive folder and the Sheets in it, one step at a time."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek, drive_of, gm_home, key_file_of, workbook_at
from processor.campaign.settings_file import save_settings
from processor.campaign.store import Store
from processor.channels.google.api import Api
from processor.channels.google.book import GoogleBook
from processor.commands.screens import show
from processor.forms.cells import Unclear
from processor.forms.grid.book import BookError, edit
from processor.forms.homes import folder_key
from processor.intake.drive_folder import DriveFolder
from processor.intake.gm import read_gm_side, settings_of
from processor.outbox.workbooks.gm_workbook import ask_for_sheets, fill_blank_sheet
from processor.problems import Refusal

_STEPS = {
    1: "make a project",
    2: "make a service account",
    3: "make its key",
    4: "enable the Sheets API",
    5: "make a folder in Drive",
    6: "enable the Drive API",
    7: "share the folder with Bourse",
    8: "put a blank Sheet in it for each faction",
}


class _Missed(Exception):
    """The GM has left a step undone."""


def set_up_google(folder: Folder) -> list[str]:
    """Returns what is still to mend."""
    try:
        api = _sign_in(folder)
        _until_done(4, api.try_sheets)
        if not settings_of(folder).google.folder:
            _show(5)
        _until_done(5, lambda: _ask_for_the_folder(folder))
        with folder.reading(started=False) as store:
            if settings_of(folder).google.folder:
                _until_done(6, lambda: drive_of(folder, settings_of(folder)).sheets())
                _until_done(7, lambda: _try_the_folder(folder))
                _offer_sheets_to_all(_week(folder, store))
                _until_done(8, lambda: _count_blanks(store, _week(folder, store)))
                command = folder.command("check" if store.format else "start")
                console.say(f"Each faction whose Sheet cell says google gets its Sheet at the next: {command}")
            else:
                console.say(f"Share each Sheet with {api.account} and its faction's delegates, all as Editors.")
                console.say("Paste its address in the Sheet column of your Factions tab.")
            return _try_sheets(_week(folder, store))
    except _Missed as missed:
        return [str(missed)]
    except Refusal as refusal:
        return [str(problem) for problem in refusal.problems]


def _show(number: int) -> None:
    show("google_step", number=number, steps=len(_STEPS), title=_STEPS[number])


def _until_done(number: int, check: Callable[[], object]) -> None:
    while True:
        try:
            check()
        except (BookError, Unclear) as error:
            why = error.args[0].removesuffix(" Run: bourse setup")
            missed = f"Step {number} ({_STEPS[number]}) is not done: {why}"
            console.say(f"\n{missed}")
            if not _agrees("When you are ready, shall we try that step again?"):
                raise _Missed(f"Google: {missed}") from None
        else:
            console.say(f"Step {number} ({_STEPS[number]}) is done.")
            return


def _agrees(question: str, default: bool = True) -> bool:
    with suppress(click.Abort):
        return click.confirm(question, default=default)
    return False


def _week(folder: Folder, store: Store) -> OpenWeek:
    return read_gm_side(folder, store, fill_blank_sheet).sound().week


def _sign_in(folder: Folder) -> Api:
    """The first two steps can be checked only through the key."""
    if not settings_of(folder).google.key_file:
        for number in (1, 2):
            _show(number)
            click.pause("Press any key when that is done.")
        _show(3)
    _until_done(3, lambda: _ask_for_the_key(folder))
    return Api(key_file_of(folder, settings_of(folder)))


def _ask_for_the_key(folder: Folder) -> None:
    typed = click.prompt("Where is the key file?", default=settings_of(folder).google.key_file or None).strip("\"' ")
    Api(typed).try_key()
    key = Path(typed).expanduser().resolve()
    if key.is_relative_to(folder.root.resolve()):
        raise BookError("the key is a password, so move it out of the campaign folder, which gets copied about.")
    key_file = f"~/{key.relative_to(Path.home()).as_posix()}" if key.is_relative_to(Path.home()) else str(key)
    save_settings(folder.root, "google", {"key_file": key_file})


def _ask_for_the_folder(folder: Folder) -> None:
    known = settings_of(folder).google.folder
    with suppress(click.Abort):
        if typed := click.prompt("What is the folder's address?", default=known, show_default=bool(known)).strip():
            address = f"https://drive.google.com/drive/folders/{folder_key(typed)}"
            save_settings(folder.root, "google", {"folder": address})


def _try_the_folder(folder: Folder) -> None:
    drive = drive_of(folder, settings_of(folder))
    others = [each for each in drive.permissions(drive.folder().id) if not (drive.is_the_gms(each) or each.deleted)]
    if any(each.type in ("anyone", "domain") for each in others):
        raise BookError("its link is open. Click its name, then Share, and set General access to Restricted.")
    who = ", ".join(each.email_address for each in others)
    if others and not _agrees(f"{who} can open the folder, and so every faction's Sheet. Is that meant?", False):
        raise BookError(f"it is shared with {who}. Click its name, then Share, and remove them.")


def _offer_sheets_to_all(week: OpenWeek) -> None:
    roster = week.roster
    without = [each for each in roster.active if each.id not in roster.asking_for_sheets]
    names = [each.name for each in without if roster.homes[each.id] == roster.members[each.id].usual_home]
    if names and _agrees(f"Shall each of these have a Sheet: {console.some(names)}?"):
        book = workbook_at(week.folder, week.settings, gm_home(week.settings), "the GM")
        try:
            edit(book, lambda contents: ask_for_sheets(contents, week, names))
        except BookError as error:
            raise Refusal("", [error.problem(book.label)]) from None


def _count_blanks(store: Store, week: OpenWeek) -> None:
    if too_few := DriveFolder(store, week).give_out(may_make=False):
        raise BookError(too_few.text)


def _try_sheets(week: OpenWeek) -> list[str]:
    homes = {"the GM": gm_home(week.settings)} | {each.name: week.roster.homes[each.id] for each in week.roster.active}
    failures = []
    for whose, home in homes.items():
        book = workbook_at(week.folder, week.settings, home, whose)
        if isinstance(book, GoogleBook):
            try:
                book.try_out()
                console.say(f"Bourse can read and write {book.label}.")
            except BookError as error:
                failures.append(str(error.problem(book.label)))
    return failures
