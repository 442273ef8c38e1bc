"""Writing a run's results back to a faction's workbook, and clearing away the copies that it was read from."""

from functools import partial

from processor.campaign.records import Submission
from processor.files import save
from processor.reports.views import Press
from processor.sheets.book import BookError, edit
from processor.sheets.contents import Contents
from processor.sheets.lines import weekly_rows
from processor.sheets.plan import Plan
from processor.sheets.stamp import read_stamp
from processor.turn.archive import archived_copy, as_file
from processor.turn.borrowing import borrow
from processor.turn.faction_book import FactionBook
from processor.turn.late import late_lines
from processor.turn.sitting import Sitting


def write_back(sitting: Sitting, press: Press, id: str, sent: Submission) -> bytes | None:
    """Returns the workbook, if it is a file."""
    # After an undo it may hold next week's orders, which this write must not make the newest.
    rerun = sitting.last is not None and sitting.last.run > 1
    workbook = edit(sitting.book(id, keep_time=rerun), partial(_plan, sitting, press, id, sent))
    for path, fingerprint in sent.returned.items():
        returned = sitting.folder.root / path
        if returned.is_file() and Contents(file=returned.read_bytes()).fingerprint() == fingerprint:
            returned.unlink()
    return workbook


def fresh_workbook(sitting: Sitting, press: Press, id: str) -> bytes:
    return as_file(Contents(), FactionBook(sitting, press, id, Contents()).plan())


def _plan(sitting: Sitting, press: Press, id: str, sent: Submission, contents: Contents) -> Plan | None:
    stamp = read_stamp(contents)
    if stamp.edition.startswith(f"{sitting.run_name} "):  # written back before the command was interrupted
        return FactionBook(sitting, press, id, contents).plan()
    if sent.skipped and contents.tabs and not stamp.token:
        raise BookError("this is not a faction's workbook.")
    as_read, copies = contents.fingerprint() == sent.home, []
    if not contents.tabs or sent.copies not in ([], [sent.home]):
        copies = [
            contents if each == sent.home and contents.tabs else archived_copy(sitting, id, each, each == sent.home)
            for each in sent.copies
        ]
    stale = [archived_copy(sitting, id, each, False) for each in sent.returned.values() if each not in sent.copies]
    borrowed = borrow(sitting, contents, copies, stale, keep_orders=_holds_lines_not_run(sitting, id, sent, contents))
    plan = FactionBook(sitting, press, id, contents, None, borrowed, as_read).plan()
    if copies and contents.tabs and not as_read:
        # Other tabs are about to replace ones edited since. In the inbox, the next command reports them.
        name = f"{sitting.roster.members[id].slug}-late-{contents.fingerprint()}.xlsx"
        save(sitting.folder.inbox / name, as_file(contents), durable=True)
    return plan


def _holds_lines_not_run(sitting: Sitting, id: str, sent: Submission, home: Contents) -> bool:
    """Whether people typed lines in the home workbook that the copy which ran does not have."""
    if sent.copies[:1] == [sent.home] or sent.home not in sent.copies:
        return False
    week = sitting.week - 1
    try:
        orders, _ = weekly_rows(home, week, sitting.voters(week, id))
    except BookError:
        return True
    return bool(late_lines(orders, [line.mark for line in sent.lines] + read_stamp(home).issue(week).carried))
