"""The longer things that commands print. They are in templates/_console/, which is not the GM's to restyle."""

import click

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.reports.rulings import Waiting
from processor.reports.wording import GM_WORDS, NO_TEMPLATES, Wording

_BUILT_IN_ONLY = Wording(NO_TEMPLATES)
_STYLES = {
    "bold": click.style("", bold=True, reset=False),
    "yellow": click.style("", "yellow", bold=True, reset=False),
    "plain": click.style(""),
}


def worded(screen: str, **context: object) -> str:
    return _BUILT_IN_ONLY.render(f"_console/{screen}.txt.j2", **_STYLES, **context).rstrip("\n")


def show(screen: str, **context: object) -> None:
    console.say(worded(screen, **context))


def say_what_waits(folder: Folder, waiting: Waiting, wording: Wording) -> None:
    """List what waits for a ruling, apart from mistakes, which are listed with the other problems."""
    rulings = [each for each in waiting.rulings if each.kind != "mistake"]
    lines = (wording.say("ruling_in_full", each, template=GM_WORDS) for each in rulings)
    console.bullets(f'Needs your ruling. To give one: {folder.command("enter")} --as GM "…"', lines, "yellow")


def say_who_has_joined(week: OpenWeek) -> None:
    console.heading(f"{week.masthead.name}: week {week.number} waits for those whom you have invited.")
    console.bullets(
        "In the game",
        (f"{name}: {console.some(each.name for each in week.people[id])}" for id, name in week.names.items()),
    )
    console.bullets("Declined", (each.name for each in week.invitees.values() if each.has_declined))
    console.bullets("Yet to join", (f"{each.name} ({each.address})" for each in week.yet_to_join))
    console.say(f"\nTo open it now: {week.folder.command('start')}")
