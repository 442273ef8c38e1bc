"""One week's deadline: setting it as the week opens, and moving it."""

from msgspec import Struct
from msgspec.structs import replace

from processor.campaign.schedule import DAY, Schedule
from processor.forms.cells import Unclear
from processor.forms.grid.contents import digest

SHORTEST_WEEK = DAY
_FURTHEST = 366 * DAY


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
    undone_because: str = ""
    paused: float = 0  # since when. Meanwhile there is no deadline
    due_before_the_pause: float | None = None
    resumed: float = 0
    is_run_asked: bool = False  # by the GM, in a reply
    accepts_changes: bool = False  # to lines, since an undo
    previewed: bool = False  # by a GM who also plays

    @property
    def is_by_hand(self) -> bool:
        return self.due is not None and not self.schedule

    def has_passed(self, now: float) -> bool:
        return self.due is not None and now >= self.due

    def moved_to(self, typed: str, schedule: Schedule, now: float, written: float = 0) -> "Deadline":
        """Moving it also ends a pause. "Friday" means the first Friday after the request was `written`."""
        due = schedule.moment_of(typed, written or now)
        if due <= now:
            raise Unclear("that time has passed.")
        if due > now + _FURTHEST:
            raise Unclear("that is more than a year away.")
        if due == self.due:
            return replace(self, is_run_asked=False)
        return self._moved(Deadline(self.opened, due, schedule.shown(due)), now)

    def _moved(self, new: "Deadline", now: float) -> "Deadline":
        return replace(self._in_place_of_this(new, now), moves=self.moves + 1)

    def _in_place_of_this(self, new: "Deadline", now: float) -> "Deadline":
        kept = {"undone": self.undone, "undone_because": self.undone_because, "previewed": self.previewed}
        return replace(new, moved=now, resumed=now if self.paused else self.resumed, **kept)

    def paused_at(self, moment: float) -> "Deadline":
        """The deadline under a pause that began then. A `moment` of 0 means no pause, and changes nothing."""
        if self.paused or not moment:
            return self
        return replace(self, due=None, shown="", paused=moment, due_before_the_pause=self.due, is_run_asked=False)

    def resumed_at(self, now: float, schedule: Schedule) -> "Deadline":
        """The deadline stands if it is at least a day away. With no schedule, players get the time that they had."""
        due = self.due_before_the_pause
        if due and due >= now + SHORTEST_WEEK:
            new = Deadline(self.opened, due, schedule.shown(due), self.schedule, after=self.after)
        elif due and not schedule.deadline:
            due = now + max(due - self.paused, SHORTEST_WEEK)
            new = Deadline(self.opened, due, schedule.shown(due))
        else:
            new = deadline_for(now, schedule)
        return replace(self._in_place_of_this(new, now), moves=self.moves)

    def following(self, schedule: Schedule, now: float) -> "Deadline":
        """A change of schedule may move it, but never so as to leave players less than a day that they counted on."""
        if self.paused or self.is_by_hand or self.schedule == _fingerprint(schedule):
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
        return self if self.paused else self._moved(deadline_for(now, schedule), now)


def deadline_for(opened: float, schedule: Schedule, after: float = 0) -> Deadline:
    if not schedule.deadline:
        return Deadline(opened)
    due = schedule.first_from(max(opened, after) + SHORTEST_WEEK)
    return Deadline(opened, due, schedule.shown(due), _fingerprint(schedule), after=after)


def _fingerprint(schedule: Schedule) -> str:
    """It leaves out this computer's time zone, so that a GM who travels moves no deadline."""
    holidays = [day.isoformat() for day in schedule.holidays]
    return digest([*schedule.deadline, schedule.timezone, *holidays]) if schedule.deadline else ""
