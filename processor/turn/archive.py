"""archive/: the workbooks as they were read."""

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
            path = folder.archived(week, slug, "" if copy.home else copy.fingerprint)
            save(path, as_file(copy.contents), durable=True)


def archived_copy(sitting: Sitting, id: str, fingerprint: str, home: bool) -> Contents:
    """One of the workbooks that a faction's last week was read from."""
    folder, week, slug = sitting.folder, sitting.week - 1, sitting.roster.members[id].slug
    path = folder.archived(week, slug, "" if home else fingerprint)
    try:
        copy = read_file(path.read_bytes())
    except FileNotFoundError:
        raise BookError(f"{folder.relative(path)} is needed to write it back, and is missing. Put it back.") from None
    return with_looks(copy) if own_tabs(copy, read_stamp(copy)) else copy
