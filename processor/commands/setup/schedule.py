"""The game's name, length and deadline."""

import re

import click

from processor import clock, console
from processor.campaign.deadlines import deadline_for
from processor.campaign.folder import Folder
from processor.campaign.schedule import Schedule, day_and_time, zone_named
from processor.campaign.settings import Settings
from processor.campaign.settings_file import save_settings
from processor.forms.cells import Unclear
from processor.rules.names import tidy


def set_up_schedule(folder: Folder, settings: Settings) -> None:
    old = settings.schedule
    usual = ", ".join(old.deadline) or "Friday 18:00"
    deadlines = click.prompt("Each week's deadline (or several, with commas)", default=usual, value_proc=_deadlines)
    zone = click.prompt("In which time zone", default=str(old.zone), value_proc=_zone)
    save_settings(folder.root, "schedule", {"deadline": deadlines if deadlines[1:] else deadlines[0], "timezone": zone})
    first = deadline_for(clock.now().timestamp(), Schedule(tuple(deadlines), zone, old.holidays))
    console.say(f"A week that opened now would close on {first.shown}.")


def name_the_game(folder: Folder, settings: Settings) -> None:
    name = tidy(click.prompt("\nWhat is the game called", default=settings.masthead.name))[:200]
    weeks = click.prompt("How many weeks does it last (0 is no end)", settings.last_week or 12, type=click.IntRange(0))
    save_settings(folder.root, "", {"name": name, "last_week": weeks} if weeks else {"name": name})


def _deadlines(typed: str) -> list[str]:
    deadlines = [tidy(each) for each in re.split(r"(?:,| and)\s*(?=[A-Za-z]{3})", typed)]
    try:
        for deadline in deadlines:
            day_and_time(deadline)
    except Unclear as mistake:
        raise click.BadParameter(str(mistake)) from None
    return deadlines


def _zone(typed: str) -> str:
    try:
        return str(zone_named(typed.strip()))
    except Unclear as mistake:
        raise click.BadParameter(str(mistake)) from None
