"""Reopening the last week. Its cutoff is lifted, and so its late edits now count."""

from msgspec.structs import replace

from processor import clock
from processor.campaign.deadlines import Deadline
from processor.campaign.records import Kind
from processor.campaign.store import Store
from processor.problems import Refusal
from processor.reports.record import Record

MOST_WEEKS = 3
_OF_A_RUN = (Kind.REPORT, Kind.NEWSLETTER, Kind.POST, Kind.WORKBOOK)


def week_to_undo(store: Store, named: int | None) -> Record:
    last = store.last_week()
    if not (record := store.record(last)):
        raise Refusal("No week has been run, so there is nothing to undo.")
    if named not in (None, last):
        raise Refusal(f"Weeks are undone one at a time, from the last that was run, which is week {last}.")
    if last <= store.furthest_week() - MOST_WEEKS:
        raise Refusal(f"Week {last} cannot be undone: the limit is {MOST_WEEKS} weeks back. An entry can put it right.")
    return record


def reopen(store: Store, record: Record, reason: str) -> None:
    """What went out stays told. The week's reports will be made again, and what has not gone is withdrawn."""
    week, now = record.week, clock.now().timestamp()
    envelopes = [*store.envelopes(0, 0), *store.envelopes(week, week + 1)]
    of_the_run = [each for each in envelopes if each.key.week == week and each.key.kind in _OF_A_RUN]
    paths = {each.path for each in of_the_run} | {each.path for each in store.unsent() if each.key.week > week}
    in_those = [each for each in envelopes if each.path and each.path in paths]
    with store.transaction():
        store.undo(record)
        deadline, later = store.deadline(week) or Deadline(now), store.deadline(week + 1) or Deadline(now)
        deadline = replace(deadline, undone=now, undone_because=reason, is_run_asked=False, accepts_changes=False)
        setup = store.setup()
        if deadline.paused and not later.paused and setup:  # that pause has ended since
            deadline = replace(deadline.resumed_at(now, setup.settings.schedule), resumed=0)
        store.keep_deadline(week, deadline.paused_at(later.paused))
        store.add_envelopes(replace(each, path="") for each in in_those)  # their files are put away
        store.forget([*of_the_run, *(each for each in in_those if each.is_unsent)])
        if setup:
            store.keep_setup(replace(setup, scenes=record.inputs.scenes))
