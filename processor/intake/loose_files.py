"""Which files, apart from the home workbooks, may hold orders."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from processor.campaign.open_week import OpenWeek
from processor.forms.homes import GOOGLE

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".numbers")
# What systems and sync programs leave in a folder, and downloads that are not finished.
_LITTER = re.compile(
    r"[.~].*|(eh)?thumbs\.db|desktop\.ini|icon\r?|__macosx|@eadir|.*(\.tmp|\.part|\.crdownload|zone\.identifier)",
    re.IGNORECASE | re.DOTALL,
)
# What is added to a file's name by Dropbox, Nextcloud and Syncthing; Google Drive; iCloud; and OneDrive.
_CONFLICT = re.compile(r"\W.*(?i:[ck]onfli[ckt]).*| ?\(\d+\)| \d{1,2}|-[A-Z][^.]*")
_FETCHED = re.compile(r"mail-(\d{8}-\d{6}-\d{6})-[0-9a-f]{8}\.eml$")
_MOMENT = "%Y%m%d-%H%M%S-%f"


def loose_files(week: OpenWeek) -> list[str]:
    """All of inbox/, spreadsheets in orders/ that are nobody's home, and conflicted copies beside any other home."""
    folder, homes = week.folder, [home for home in week.roster.homes.values() if not home.startswith(GOOGLE)]
    names = {home.removeprefix("orders/") for home in homes if home.startswith("orders/")}
    beside = [
        path for path in folder.orders.glob("*") if path.name not in names and path.suffix.lower() in SPREADSHEETS
    ]
    found = [folder.relative(path) for path in (*folder.inbox.rglob("*"), *beside) if path.is_file()]
    found = [place for place in found if not any(map(_LITTER.fullmatch, place.split("/")))]
    for home in (home for home in map(PurePosixPath, homes) if home.parent.parts != ("orders",)):
        found += [str(home.with_name(copy.name)) for copy in conflicted_copies(folder.path(str(home)))]
    others = set(found) - set(homes)
    if any(not place.startswith("inbox/") for place in others):  # it may be a home under another name
        taken = {folder.path(home).resolve() for home in homes}
        others = {place for place in others if folder.path(place).resolve() not in taken}
    return sorted(others)


def conflicted_copies(path: Path) -> list[Path]:
    others = [each for each in path.parent.glob(f"*{path.suffix}") if each.stem.startswith(path.stem)]
    return sorted(each for each in others if _CONFLICT.fullmatch(each.stem.removeprefix(path.stem)) and each.is_file())


def fetched_name(identity: str, arrived: float) -> str:
    """A fetched mail's name says when it arrived, since a file's date does not survive copying."""
    return f"mail-{datetime.fromtimestamp(arrived, UTC):{_MOMENT}}-{identity[:8]}.eml"


def arrival_in_name(name: str) -> float | None:
    with suppress(ValueError):
        if found := _FETCHED.search(name):
            return datetime.strptime(found[1], _MOMENT).replace(tzinfo=UTC).timestamp()
    return None


def waiting_mail(week: OpenWeek) -> list[str]:
    return [place for place in loose_files(week) if place.lower().endswith(".eml")]
