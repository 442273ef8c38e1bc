"""What each mail's file in the outbox is called, and how long it is kept."""

import re
from contextlib import suppress

from processor import files
from processor.campaign.folder import Folder, week_name
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.store import WEEKS_KEPT, Store
from processor.campaign.team import Team
from processor.forms.grid.contents import digest

WEEKS_OF_MAIL = 3
_WEEK_OF_MAIL = re.compile(r"week-(\d+)/[^/]*-[0-9a-f]{6}\.eml$")


def mail_path(folder: str, stem: str, address: str) -> str:
    mailbox = re.sub(r"[^a-z0-9]+", "-", address.casefold().partition("@")[0])[:24]
    return f"outbox/{folder}/{stem}-{mailbox}-{digest([address.casefold()])[:6]}.eml"


def delegates_path(week: OpenWeek, team: Team, delegate: Delegate, folder: str, mark: str = "") -> str:
    """Colleagues who share an address get a file each, since each has its own code."""
    sharing = [each for each in team.present if each.email.casefold() == delegate.email.casefold()]
    whose = digest([delegate.id])[:4] if delegate != sharing[0] else ""
    return mail_path(folder, "-".join(filter(None, [week.roster.members[team.id].slug, mark, whose])), delegate.email)


def clear_old_mail(folder: Folder, store: Store) -> None:
    """Delete the files of mail that is out of use, and forget what no undo can reach. Unsent mail stays."""
    last = store.last_week()
    envelopes = store.envelopes(0, last - WEEKS_OF_MAIL)
    old = [each for each in envelopes if each.key.week and not each.is_unsent]
    paths = {each.path for each in old if each.status in ("sent", "filed") and each.path}
    # Mail that had no server may have outlived its envelope.
    for file in [*folder.outbox.glob("week-*/*.eml"), *folder.outbox.glob("*/week-*/*.eml")]:
        if (week := _WEEK_OF_MAIL.search(file.as_posix())) and int(week[1]) <= last - WEEKS_KEPT:
            paths.add(folder.relative(file))
    to_keep = {each.path for each in envelopes if each.is_unsent or not each.key.week}
    to_delete = [folder.path(path) for path in paths - to_keep]
    for file in to_delete:
        with suppress(OSError):  # it is open
            file.unlink(missing_ok=True)
    for parent in {file.parent for file in to_delete}:
        with suppress(OSError):  # something else is in it
            parent.rmdir()
    store.forget(each for each in old if each.key.week <= last - WEEKS_KEPT)


def put_undone_files_away(folder: Folder, store: Store) -> None:
    """Move an undone week's files into the archive, so that the re-run starts from none."""
    if not (undone := store.undone(store.last_week() + 1)):
        return
    week, aside = undone.week, folder.undone(undone.week, undone.run)
    moves = {f"workbooks/{path.name}": path for path in folder.archive(week).glob("*.xlsx")}
    moves["reports"] = folder.reports(week)
    moves["outbox"] = folder.outbox / week_name(week)
    moves["discord"] = folder.outbox / "discord" / week_name(week)
    for name, path in moves.items():
        if path.exists() and not (aside / name).exists():
            files.move(path, aside / name)
