"""The longer things that commands print. They are in templates/_console/, which is not the GM's to restyle."""

import os
from pathlib import Path

import click

from processor import console
from processor.reports.wording import Wording

_BUILT_IN_ONLY = Wording(Path(os.devnull))
_STYLES = {
    "bold": click.style("", bold=True, reset=False),
    "yellow": click.style("", "yellow", bold=True, reset=False),
    "plain": click.style(""),
}


def worded(screen: str, **context: object) -> str:
    return _BUILT_IN_ONLY.render(f"_console/{screen}.txt.j2", **_STYLES, **context).rstrip("\n")


def show(screen: str, **context: object) -> None:
    console.say(worded(screen, **context))
