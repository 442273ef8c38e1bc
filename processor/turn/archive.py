"""archive/: the workbooks as they were read."""

from processor.campaign.records import Submission
from processor.files import save
from processor.sheets.book import BookError
from processor.sheets.contents import Contents
from processor.sheets.plan import Plan
from processor.sheets.stamp import read_stamp
from processor.sheets.xlsx.read import read_file, with_looks
from processor.turn.borrowing import own_tabs
from processor.turn.collect import Collection
from processor.turn.sitting import Sitting


def as_file(contents: Contents, plan: Plan | None = None) -> bytes:
    """Any workbook as an xlsx file."""
    from processor.sheets.xlsx.write import build

    return contents.file if contents.file is not None else build(contents, plan or Plan([]))


def archive_week(collection: Collection) -> None:
    """Done before the week is recorded, because nothing may be removed from a workbook until it is here."""
    sitting = collection.sitting
    folder, week = sitting.folder, sitting.week
    save(folder.archive(week) / "gm.xlsx", as_file(collection.frame.contents), durable=True)
    for id in collection.readings:
        slug = sitting.roster.members[id].slug
        for copy in collection.found.copies[id]:
            path = (
                folder.archive(week) / f"{slug}.xlsx"
                if copy.home
                else folder.archived_copy(week, slug, copy.fingerprint)
            )
            save(path, as_file(copy.contents), durable=True)


def archived_copies(sitting: Sitting, id: str, sent: Submission, home: Contents) -> list[Contents]:
    """The copies that a faction's last week was read from, best first. None if that was just its home."""
    if home.tabs and sent.copies in ([], [sent.home]):
        return []
    folder, week, slug = sitting.folder, sitting.week - 1, sitting.roster.members[id].slug
    copies = []
    for fingerprint in sent.copies:
        if fingerprint == sent.home and home.tabs:
            copies.append(home)
            continue
        path = (
            folder.archive(week) / f"{slug}.xlsx"
            if fingerprint == sent.home
            else folder.archived_copy(week, slug, fingerprint)
        )
        try:
            copy = read_file(path.read_bytes())
            copies.append(with_looks(copy) if own_tabs(copy, read_stamp(copy)) else copy)
        except FileNotFoundError:
            raise BookError(
                f"{folder.relative(path)} is needed to write it back, and is missing. Put it back."
            ) from None
    return copies
