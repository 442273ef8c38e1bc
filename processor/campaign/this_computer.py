"""What this computer notes about a campaign's passes. It is outside the folder, which an idle pass leaves alone."""

from datetime import datetime
from pathlib import Path

import click

from processor.forms.grid.contents import digest


def notes_folder(campaign: Path) -> Path:
    return Path(click.get_app_dir("bourse")) / digest([str(campaign.resolve())])


def last_pass(campaign: Path) -> datetime | None:
    try:
        return datetime.fromisoformat((notes_folder(campaign) / "last-pass").read_text())
    except (OSError, ValueError):
        return None


def note_pass(campaign: Path, now: datetime) -> None:
    (notes_folder(campaign) / "last-pass").write_text(now.isoformat())
