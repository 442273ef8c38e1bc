"""What has been found in a faction's order book, whether or not anyone has been told of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from processor.campaign.open_week import OpenWeek
from processor.forms.sentences import sentence
from processor.forms.typed import describe
from processor.orderbook.bidding import OpenBid, standing_bids
from processor.orderbook.verdicts import Judged, Verdict
from processor.problems import Problem, shorten
from processor.reports.shapes import Told


class Advice(Struct):
    """What was found for one faction by looking at everyone's lines."""

    doubts: dict[int, list[Problem]] = {}  # by the lines' numbers
    post: dict[str, Told] = {}  # letters and offers, by their ids
    bids: dict[str, Told] = {}  # rivals', under open bidding

    def about(self, line: int) -> list[str]:
        return [doubt.text for doubt in self.doubts.get(line, ())]

    def has_a_fault(self, line: int) -> bool:
        """An offer that nobody has taken up is sound."""
        return any(doubt.kind not in ("no_match", "declined", "put_off") for doubt in self.doubts.get(line, ()))


@dataclass
class Remarked:
    line: Verdict
    remarks: str

    def __str__(self) -> str:
        return f"{as_written(self.line)}. {self.remarks}"


def as_written(line: Verdict) -> str:
    """As its sentence, unless that could hide the mistake in it."""
    is_a_sound_line = line.verdict != "mistake" and "Order" in line.cells
    return shorten(sentence(line.cells), 300) if is_a_sound_line else describe(line.cells)


class Findings(Struct):
    judged: Judged
    advice: Advice
    problems: list[Problem] = []  # with what was sent, apart from those that a receipt tells of
    has_unread: bool = False  # a workbook of its has not been taken in, so it may have written more than is known
    away: set[str] = set()  # addresses that have just sent an automatic reply, which a daily reminder would answer


class Occasion(Struct, frozen=True):
    # daily: before the deadline or, in a week that has none, once a day
    remind: Literal["daily", "before the deadline", "never"] = "never"
    is_held_up: bool = False  # the week is due, and cannot be played
    still_writing: frozenset[str] = frozenset()  # after the finale, the addresses whose mail waits in the inbox


def line_remarks(judged: Judged, advice: Advice) -> list[tuple[bool, str]]:
    """Each line that has something to be said about it, and whether that is a mistake."""
    said = [(line, line.remarks + advice.about(line.number)) for line in judged.lines + judged.coins]
    return [(line.verdict == "mistake", f"{describe(line.cells)}. {' '.join(texts)}") for line, texts in said if texts]


def with_rivals_bids(week: OpenWeek, ids: Iterable[str], bids: Sequence[OpenBid]) -> dict[str, Advice]:
    """The start of each faction's advice."""
    advice = {id: Advice() for id in ids}
    for bid in standing_bids(bids, week.bids_told_by()) if week.rules.open_bidding else ():
        is_late = bid.since > week.bids_told_by()
        if is_late and week.masthead.ends_with(week.number):
            continue  # it will never be played
        shown = replace(bid, faction=week.names[bid.faction], since=0)
        told = Told(week.wording.say("OpenBid", shown, is_late), shown)
        for rival in advice.keys() - {bid.faction}:
            advice[rival].bids[f"{bid.faction} {bid.champion} {bid.count} {is_late}"] = told
    return advice
