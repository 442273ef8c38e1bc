"""One week's deadline: setting it as the week opens, and moving it."""

from msgspec import Struct
from msgspec.structs import replace

from processor.campaign.schedule import DAY, Schedule
from processor.forms.grid.contents import digest

SHORTEST_WEEK = DAY


class Deadline(Struct, frozen=True, omit_defaults=True):
    opened: float
    due: float | None = None  # None: the week waits for the GM
    shown: str = ""
    schedule: str = ""  # the fingerprint of the one that set it; blank if the GM did
    moves: int = 0  # since the week opened; players are told of each
    moved: float = 0  # when the last of them was
    after: float = 0  # the deadline of the week before, if that was run early
    waited: bool = False  # it has passed, and the week could not be played
    undone: float | None = None  # when an undo reopened the week

    @property
    def is_by_hand(self) -> bool:
        return self.due is not None and not self.schedule

    def has_passed(self, now: float) -> bool:
        return self.due is not None and now >= self.due

    def moved_to(self, due: float, schedule: Schedule, now: float) -> "Deadline":
        return self._moved(Deadline(self.opened, due, schedule.shown(due)), now)

    def _moved(self, new: "Deadline", now: float) -> "Deadline":
        return replace(new, moves=self.moves + 1, moved=now, undone=self.undone)

    def following(self, schedule: Schedule, now: float) -> "Deadline":
        """A change of schedule may move it, but never so as to leave players less than a day that they counted on."""
        if self.is_by_hand or self.schedule == _fingerprint(schedule):
            return self
        new = deadline_for(self.opened, schedule, self.after)
        if self.due and new.due and new.due < min(self.due, now + SHORTEST_WEEK):
            new = deadline_for(min(now, self.due - SHORTEST_WEEK), schedule)
        if new.due == self.due:
            return replace(self, schedule=new.schedule)
        if new.has_passed(now):
            return self.started_again(schedule, now)
        return self._moved(new, now)

    def started_again(self, schedule: Schedule, now: float) -> "Deadline":
        """As if the week had only just opened."""
        return self._moved(deadline_for(now, schedule), now)


def deadline_for(opened: float, schedule: Schedule, after: float = 0) -> Deadline:
    if not schedule.deadline:
        return Deadline(opened)
    due = schedule.first_from(max(opened, after) + SHORTEST_WEEK)
    return Deadline(opened, due, schedule.shown(due), _fingerprint(schedule), after=after)


def _fingerprint(schedule: Schedule) -> str:
    """It leaves out this computer's time zone, so that a GM who travels moves no deadline."""
    holidays = [day.isoformat() for day in schedule.holidays]
    return digest([*schedule.deadline, schedule.timezone, *holidays]) if schedule.deadline else ""
