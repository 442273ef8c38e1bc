"""Reopening the last week. Its cutoff is lifted, and so its late edits now count."""

from msgspec.structs import replace

from processor import clock
from processor.campaign.deadlines import Deadline
from processor.campaign.store import Store
from processor.problems import Refusal
from processor.reports.record import Record
from processor.rules.names import GM

MOST_WEEKS = 3


def week_to_undo(store: Store, named: int | None) -> Record:
    last = store.last_week()
    if not (record := store.record(last)):
        raise Refusal("No week has been run, so there is nothing to undo.")
    if named not in (None, last):
        raise Refusal(f"Weeks are undone one at a time, from the last that was run, which is week {last}.")
    if last <= store.furthest_week() - MOST_WEEKS:
        raise Refusal(f"Week {last} cannot be undone: the limit is {MOST_WEEKS} weeks back. An entry can put it right.")
    return record


def reopen(store: Store, record: Record) -> None:
    with store.transaction():
        store.undo(record)
        now = clock.now().timestamp()
        store.keep_deadline(record.week, replace(store.deadline(record.week) or Deadline(now), undone=now))
        store.set_chores("undo", [GM, *record.submissions])
