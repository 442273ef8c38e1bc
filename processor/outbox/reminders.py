"""What is still wanted from whom, and when they are reminded of it."""

from collections.abc import Mapping
from typing import Literal

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.schedule import HOUR
from processor.campaign.store import WANTED, Store
from processor.intake.lateness import last_moment
from processor.orderbook.history import has_written
from processor.orderbook.verdicts import Judged
from processor.outbox.agenda import wants_vote

# daily: before the deadline or, in a week that has none, once a day
Remind = Literal["daily", "before the deadline", "never"]


def reminder_occasion(week: OpenWeek, id: str, judged: Judged, remind: Remind) -> str | None:
    """Nobody is reminded twice on one occasion."""
    deadline, hours = week.deadline, week.settings.schedule.remind_hours
    if deadline.due is None:
        return str(week.now.date()) if remind == "daily" and wants_orders(week, id, judged) else None
    start = deadline.due - hours * HOUR
    is_time = deadline.opened < start <= week.now.timestamp() < last_moment(week, id)
    return "of the deadline" if is_time and hours and remind != "never" else None


def wants_orders(week: OpenWeek, id: str, judged: Judged) -> bool:
    return not has_written(week.books[id][week.number].log) and all(order.kind != "Pass" for order in judged.orders)


def wanted_from(week: OpenWeek, delegate: Delegate, judged: Judged) -> list[str]:
    return _from_faction(week, delegate.faction, judged) + _from_delegate(week, delegate, judged)


def _from_faction(week: OpenWeek, id: str, judged: Judged) -> list[str]:
    chosen = {(pick.scene, pick.merchant) for pick in judged.picks if pick.coin}
    wanted = ["orders"] if wants_orders(week, id, judged) else []
    wanted += [f"a correction to line {line.number}" for line in judged.lines if line.verdict == "mistake"]
    terms = (brief.terms for brief in week.briefs(id))
    return wanted + [f"a coin for {each.title}" for each in terms if (each.title, each.merchant) not in chosen]


def _from_delegate(week: OpenWeek, delegate: Delegate, judged: Judged) -> list[str]:
    undecided = [line for line in judged.lines if line.verdict == "outvoted" and wants_vote(week, delegate, line)]
    wanted = [f"{delegate.name}'s vote on line {line.number}" for line in undecided]
    return [*wanted, f"{delegate.name}'s word on a held mail"] if week.held(delegate) else wanted


def note_wanted(store: Store, week: OpenWeek, books: Mapping[str, Judged]) -> None:
    """For `bourse status`, which reads no workbook."""
    wanted = {}
    for id, judged in books.items():
        own = [each for delegate in week.present(id) for each in _from_delegate(week, delegate, judged)]
        wanted[week.names[id]] = _from_faction(week, id, judged) + own
    store.remember_as(WANTED, wanted)
