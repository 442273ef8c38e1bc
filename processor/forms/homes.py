"""Where a workbook is kept: a path, or a Google Sheet."""

import re
from pathlib import Path, PurePath

from processor.forms.cells import Unclear
from processor.problems import shorten

GOOGLE = "google:"
_ADDRESS = re.compile(r"(?:https?://)?docs\.google\.com/spreadsheets/(?:u/\d+/)?d/([\w-]{8,})|([\w-]{25,})$", re.ASCII)
_FOLDER = re.compile(
    r"(?:https?://)?drive\.google\.com/(?:[\w/]*/folders/(?:[\w-]+/)*|open\?id=)([\w-]{8,})|([\w-]{19,})$", re.ASCII
)


def folder_key(typed: str) -> str:
    if address := _FOLDER.match(typed.strip("\"' ")):
        return address[1] or address[2]
    raise Unclear(
        f'"{shorten(typed)}" is not the address of a Drive folder. Open the folder and copy the address from the '
        "browser's bar: it starts with https://drive.google.com/drive/."
    )


def asks_for_a_sheet(typed: str) -> bool:
    """Whether a Sheet cell leaves it to Bourse to find one in the Drive folder."""
    return re.fullmatch(r"google( sheets?)?", typed.strip("\"'“”`. "), re.IGNORECASE) is not None


def home_of(typed: str) -> str:
    """A path as it is, or the prefixed key of a Google Sheet."""
    typed = typed.strip('"')  # Windows's "Copy as path" adds them
    if address := _ADDRESS.match(typed):
        return GOOGLE + (address[1] or address[2])
    if "drive.google.com" in typed and _FOLDER.match(typed):
        raise Unclear("this is the address of a folder. Give it to bourse setup, and type the word google here.")
    if "://" in typed or "google.com" in typed:
        raise Unclear(
            f'"{shorten(typed)}" is not the address of a Google Sheet. Open the Sheet and copy the address from the '
            "browser's bar: it starts with https://docs.google.com/spreadsheets/d/."
        )
    if not typed.lower().endswith((".xlsx", ".xlsm")):
        raise Unclear(
            f'"{shorten(typed)}" is neither the word google, the address of a Sheet, nor a path that ends in .xlsx.'
        )
    return PurePath(typed.replace("\\", "/")).as_posix()


def path_of(root: Path, home: str) -> Path:
    """~ is the home folder. Any other path starts from the campaign's."""
    return Path.home() / home[2:] if home.startswith("~/") else root / home
