"""What this computer notes about a campaign's passes. It is outside the folder, which an idle pass leaves alone."""

from datetime import datetime
from pathlib import Path

import click

from processor.forms.grid.contents import digest

LAST_PASS = "last-pass"


def notes_folder(campaign: Path) -> Path:
    return Path(click.get_app_dir("bourse")) / digest([str(campaign.resolve())])


def noted_time(campaign: Path, name: str) -> datetime | None:
    try:
        return datetime.fromisoformat((notes_folder(campaign) / name).read_text())
    except (OSError, ValueError):
        return None


def note_time(campaign: Path, name: str, now: datetime) -> None:
    (notes_folder(campaign) / name).write_text(now.isoformat())
