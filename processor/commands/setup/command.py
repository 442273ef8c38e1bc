"""bourse setup"""

from contextlib import suppress

import click

from processor import console, passwords
from processor.campaign.folder import Folder
from processor.campaign.settings import FILE, load_settings
from processor.channels.discord import webhook
from processor.channels.mail import account
from processor.commands.screens import show
from processor.commands.setup.discord import set_up_discord
from processor.commands.setup.mail import set_up_mail
from processor.commands.setup.schedule import name_the_game, set_up_schedule
from processor.commands.setup.timers import instructions
from processor.intake.gm import settings_of


def setup(folder: Folder) -> int:
    with folder.locked():
        failures = []
        if click.confirm("Should Bourse send the mail for you?", default=True):
            failures += set_up_mail(folder, settings_of(folder))
        elif load_settings(folder.root)[0].mail.smtp_host:
            console.say(f"Mail is set up already, and stays so. To stop it, put a # before smtp_host in {FILE}.")
        if click.confirm("\nWill you keep any workbooks in Google Sheets?", default=False):
            from processor.commands.setup.google import set_up_google  # Google's libraries are slow to import

            failures += set_up_google(folder)
        with suppress(click.Abort):  # each answer is saved as it is given, so the rest may be left
            if click.confirm("\nShould each week run by itself, at a deadline?", default=True):
                set_up_schedule(folder, settings_of(folder))
            if click.confirm("\nShould the newsletter be posted on Discord too?", default=False):
                failures += set_up_discord(folder, settings_of(folder))
            if not folder.database.exists():
                name_the_game(folder, settings_of(folder))
    console.bullets("Still to mend", failures, "red")
    if not failures:
        console.heading("\nAll set.")
    _say_how_it_runs(folder)
    return console.REFUSED if failures else console.DONE


def _say_how_it_runs(folder: Folder) -> None:
    settings = load_settings(folder.root)[0]
    if not settings.schedule.deadline:
        return
    names = {
        account.VARIABLE: settings.mail.smtp_host and settings.mail.account,
        webhook.VARIABLE: settings.discord.keyring_name,
    }
    variables = [variable for variable, name in names.items() if name and not passwords.kept(name)]
    timer = instructions(folder.root.resolve())
    show("how_it_runs", folder=folder, mail=settings.mail, timer=timer, variables=variables)
