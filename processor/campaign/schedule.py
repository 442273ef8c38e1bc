"""The [schedule] table: when deadlines fall, and how they are typed and shown."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import count
from typing import Annotated as A
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, Struct

from processor.forms.cells import Unclear
from processor.problems import did_you_mean, shorten
from processor.rules.house_rules import about

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
HOUR = 3600
DAY = 24 * HOUR
TYPING_TIME = 180  # how long a line in a Google Sheet must stand, before a pass takes it to be finished
_TIME = r"(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?P<half>[ap]m)?"
_WEEKLY = re.compile(rf"(?:every )?(?P<day>[a-z]{{3,9}}?)s?,? (?:at )?{_TIME}")
_DATED = re.compile(rf"(?P<date>\d{{4}}-\d\d-\d\d)(?:,? (?:at )?|t){_TIME}")

_IN_WORDS = re.compile(r"(?:[a-z]+,? )?(?P<day>\d{1,2})(?:st|nd|rd|th)? (?P<month>[a-z]{3,9})(?: (?P<year>\d{4}))?")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

Hours = A[int, Meta(ge=0, le=1000)]


class Schedule(Struct, frozen=True):
    deadline: A[
        tuple[str, ...], about("A day and a time; or a list, for more turns a week"), Meta(examples=["Friday 18:00"])
    ] = ()
    timezone: A[str, about("Unless given: this computer's"), Meta(examples=["Europe/London"])] = ""
    holidays: A[tuple[date, ...], about("No deadline on these dates"), Meta(examples=[(date(2027, 4, 2),)])] = ()
    remind_hours: A[Hours, about("How long before it the one reminder goes; 0 is none")] = 24
    grace_hours: A[Hours, about("How long to wait for a faction that has sent nothing")] = 0
    absent_weeks: A[
        A[int, Meta(ge=0, le=1000)], about("Someone who is silent for so many weeks of votes is away; 0 is never")
    ] = 2
    approve: A[bool, about("true mails you a preview at the deadline, and waits for your run")] = False
    when_ready: A[bool, about('true runs the week as soon as every faction has said "ready"')] = False

    @property
    def zone(self) -> ZoneInfo:
        from tzlocal import get_localzone

        return zone_named(self.timezone) if self.timezone else get_localzone()

    def first_from(self, moment: float) -> float:
        """The first deadline that is no earlier. It goes by the clock on the wall, whenever that changes."""
        zone, weekly = self.zone, [day_and_time(text) for text in self.deadline]
        today = datetime.fromtimestamp(moment, zone).date()
        dates = (today + timedelta(days=days) for days in count())
        deadlines = (
            datetime.combine(day, at, zone).timestamp()
            for day in dates
            for weekday, at in sorted(weekly)
            if weekday == day.weekday() and day not in self.holidays
        )
        return next(deadline for deadline in deadlines if deadline >= moment)

    def moment_of(self, typed: str, now: float) -> float:
        """From a date and a time, or from the next such day and time."""
        typed = _as_a_date(typed, datetime.fromtimestamp(now, self.zone).date())
        if dated := _DATED.fullmatch(_plain(typed)):
            try:
                return datetime.combine(date.fromisoformat(dated["date"]), _time_in(dated), self.zone).timestamp()
            except (ValueError, OverflowError):
                raise Unclear(f"there is no such date as {dated['date']}.") from None
        if not _WEEKLY.fullmatch(_plain(typed)):
            raise Unclear(f'"{shorten(typed)}" is not a date and a time. Write it like "2027-01-10 18:00".')
        return Schedule((typed,), self.timezone).first_from(now)

    def shown(self, moment: float) -> str:
        at = datetime.fromtimestamp(moment, self.zone)
        short = at.tzname() or ""
        short = short if short.isalpha() else f"UTC{short}"
        place = f" ({at.tzinfo})" if "/" in str(at.tzinfo) and "Etc/" not in str(at.tzinfo) else ""
        return f"{DAYS[at.weekday()]} {at.day} {at:%B %Y, %H:%M} {short}{place}"

    def mistakes(self) -> Iterator[str]:
        for text in self.deadline:
            yield from mistake_in("schedule.deadline", text, day_and_time)
        if self.timezone:
            yield from mistake_in("schedule.timezone", self.timezone, zone_named)


def _as_a_date(typed: str, today: date) -> str:
    """With "tomorrow" or "Sunday 7 March" written as 2027-03-07."""
    plain = _plain(typed)
    if near := re.match(r"today|tomorrow", plain):
        return f"{today + timedelta(days=near[0] == 'tomorrow')}{plain[near.end() :]}"
    found = _IN_WORDS.match(plain)
    months = [at for at, month in enumerate(_MONTHS, 1) if found and month.startswith(found["month"])]
    if not (found and months):
        return typed
    month, day = months[0], int(found["day"])
    year = found["year"] or today.year + ((month, day) < (today.month, today.day))
    return f"{year}-{month:02}-{day:02}{plain[found.end() :]}"


def mistake_in(key: str, typed: str, read: Callable[[str], object]) -> Iterator[str]:
    """Why a setting cannot be read, if it cannot."""
    try:
        read(typed)
    except Unclear as mistake:
        yield f"{key}: {mistake}"


def zone_named(typed: str) -> ZoneInfo:
    try:
        return ZoneInfo(typed)
    except (KeyError, ValueError, OSError):
        names = sorted(available_timezones(), reverse=True)
    city = _plain(typed).replace(" ", "_")
    meant = next((name for name in names if f"/{name.casefold()}".endswith(f"/{city}")), "")
    hint = f" Did you mean {meant}?" if meant else did_you_mean(typed, names, 0.8)
    raise Unclear(f'"{shorten(typed)}" is not a time zone.{hint or " Write it like Europe/London."}')


def day_and_time(typed: str) -> tuple[int, time]:
    """The day counts from Monday, which is 0."""
    weekly = _WEEKLY.fullmatch(_plain(typed))
    days = [at for at, day in enumerate(DAYS) if weekly and day.casefold().startswith(weekly["day"])]
    if not (weekly and days):
        raise Unclear(f'"{shorten(typed)}" is not a day and a time. Write it like "Friday 18:00".')
    return days[0], _time_in(weekly)


def _time_in(found: re.Match[str]) -> time:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if found["half"] and 1 <= hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    elif found["half"] or not found["minute"]:
        raise Unclear(f'the time in "{found[0]}" is not clear. Write it like 18:00 or 6pm.')
    if hour > 23 or minute > 59 or second > 59:
        raise Unclear(f'there is no such time as that in "{found[0]}". The last minute of a day is 23:59.')
    return time(hour, minute, second)


def _plain(typed: str) -> str:
    return re.sub(r"\b(12 )?noon\b", "12:00", " ".join(typed.casefold().split()))
