"""The GM's entries for now. Each goes out once: in a notice or, if a run comes first, with the week."""

from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import ForNow
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.intake.gm import GmSide
from processor.outbox.wanted import Spoken, audience

_COUNT = "entries for now so far"


def follow_entries(store: Store, gm: GmSide) -> Spoken:
    """A row that is deleted is forgotten, so that it can be written again another day."""
    known, rows = store.for_now(), gm.decided.at_once
    for mark in (mark for mark in rows if mark not in known):
        store.remember(_COUNT, str(int(store.recall(_COUNT) or 0) + 1))
        known[mark] = ForNow(f"{mark} {store.recall(_COUNT)}", gm.week.number)
    store.keep_for_now({mark: each for mark, each in known.items() if mark in rows or gm.mistakes})
    return {known[mark]: entry for mark, entry in rows.items()}


def for_the_run(week: OpenWeek, teams: Teams, spoken: Spoken) -> Spoken:
    """The entries that go in the week's reports: those not yet mailed to some faction, and those of an undone run."""

    def is_left(mark: ForNow) -> bool:
        entry = spoken[mark]
        keys = [key for key in audience(week, teams, mark, entry) if key.faction]
        mailed = {key.faction for key in keys if key in teams[key.faction].told}
        return any(entry.faction in ("", each.id) and each.id not in mailed for each in week.roster.active)

    return {
        mark: entry
        for mark, entry in spoken.items()
        if mark.ran == week.number or (not mark.ran and mark.week >= week.number and is_left(mark))
    }


def note_run(store: Store, week: int, in_it: Spoken) -> None:
    known = store.for_now()
    store.keep_for_now({mark: replace(each, ran=week) if each in in_it else each for mark, each in known.items()})
