"""Writing a run's results back to a faction's workbook, and clearing away the copies that it was read from."""

from functools import partial

from processor.campaign.records import Submission
from processor.files import save
from processor.reports.views import Press
from processor.sheets.book import BookError, edit
from processor.sheets.contents import Contents
from processor.sheets.plan import Plan
from processor.sheets.stamp import read_stamp
from processor.turn.archive import archived_copies, as_file
from processor.turn.borrowing import borrow
from processor.turn.faction_book import FactionBook
from processor.turn.sitting import Sitting


def write_back(sitting: Sitting, press: Press, id: str, sent: Submission) -> bytes | None:
    """Returns the workbook, if it is a file."""
    workbook = edit(sitting.book(id), partial(_plan, sitting, press, id, sent))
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
    copies, as_read = archived_copies(sitting, id, sent, contents), contents.fingerprint() == sent.home
    plan = FactionBook(sitting, press, id, contents, None, borrow(sitting, contents, copies), as_read).plan()
    if copies and contents.tabs and not as_read:
        # Other tabs are about to replace ones edited since. In the inbox, the next command reports them.
        name = f"{sitting.roster.members[id].slug}-late-{contents.fingerprint()}.xlsx"
        save(sitting.folder.inbox / name, as_file(contents), durable=True)
    return plan
