"""Which mail is in time. It goes by when mail arrived, so it is the same however long this computer slept."""

from collections.abc import Iterator
from math import inf

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.schedule import HOUR
from processor.intake.arrivals import Arrival
from processor.orderbook.history import has_written


def last_moment(week: OpenWeek, id: str) -> float:
    """A faction's deadline, with the grace if it had sent nothing by then."""
    due = week.deadline.due
    if due is None:
        return inf
    in_time = [update for update in week.books[id][week.number].log if int(update.written or update.taken) <= due]
    return due if has_written(in_time) else due + week.settings.schedule.grace_hours * HOUR


def cutoffs(week: OpenWeek, id: str) -> Iterator[float]:
    """The deadline, and then the end of any grace.

    This must stay lazy: whether a faction gets the grace depends on what was taken in by the deadline.
    """
    yield week.deadline.due if week.deadline.due and week.is_due else inf
    if week.is_due and week.settings.schedule.grace_hours:
        yield last_moment(week, id)


def is_late(arrival: Arrival, cutoff: float) -> bool:
    return bool(arrival.mail and arrival.mail.arrived and int(arrival.mail.arrived) > cutoff)


def too_late(week: OpenWeek, arrival: Arrival, sender: Delegate | None) -> str:
    whose = f"{sender.name}’s mail" if sender else "A mail"
    return (
        f"{whose} of {week.settings.schedule.shown(arrival.written or 0)} came after the deadline. It is kept, but "
        f"does not count for week {week.number} unless the GM moves the deadline."
    )
