"""Noticing a clock that is wrong by more than a sleeping computer explains."""

from datetime import datetime

from processor.campaign.folder import Folder
from processor.campaign.schedule import DAY
from processor.campaign.store import Store
from processor.campaign.this_computer import LAST_PASS, note_time, noted_time, notes_folder
from processor.problems import Stop

LONGEST_SLEEP = 100 * DAY
FURTHEST_BACK = 7 * DAY
_LEAP = "leap"


def must_have_a_sound_clock(folder: Folder, store: Store, now: datetime) -> None:
    """Passes go on once the clock is put right. One that keeps steady for a day is believed."""
    week, at = store.last_week() + 1, now.timestamp()
    deadline, passed, setup = store.deadline(week), noted_time(folder.root, LAST_PASS), store.setup()
    known = max(deadline.opened if deadline else 0, passed.timestamp() if passed else 0)
    if deadline and setup and not known - FURTHEST_BACK <= at <= max(known, deadline.due or 0) + LONGEST_SLEEP:
        since = noted_time(folder.root, _LEAP)
        steady = at - since.timestamp() if since else -1
        if not 0 <= steady < FURTHEST_BACK:
            note_time(folder.root, _LEAP, now)
        if not DAY <= steady < FURTHEST_BACK:
            raise Stop(
                f"This computer's clock says {now:%Y-%m-%d}, but Bourse was last at work on "
                f"{datetime.fromtimestamp(known):%Y-%m-%d}. If the clock is wrong, put it right. If it is right, "
                "Bourse carries on in a day, and gives the players a new deadline."
            )
        store.keep_deadline(week, deadline.started_again(setup.settings.schedule, at))
    (notes_folder(folder.root) / _LEAP).unlink(missing_ok=True)
