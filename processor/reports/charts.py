"""Laying out line charts. templates/chart.html.j2 draws them for pages, and png_charts.py for mail."""

import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

COLOURS = ("#1f5f8b", "#b3541e", "#6b3fa0", "#2e7d46", "#a01c3a", "#7a6a1f", "#14807f", "#4a4238")
MOST_SERIES = len(COLOURS)
WIDTH, HEIGHT, FONT_SIZE = 1200, 640, 40  # drawn large, to be sharp and legible when shown at a third of that
_LARGEST = 1e15  # anything above is drawn at this height
_MOST_WEEK_LABELS = 12


class Series(Struct):
    name: str
    values: Mapping[int, float]  # by week. One that it lacks has no point
    band: Mapping[int, tuple[float, float]] = {}  # its spread, low and high

    @classmethod
    def of(cls, name: str, values: Mapping[int, Decimal | int]) -> "Series":
        return cls(name, {week: float(value) for week, value in values.items()})


class Point(NamedTuple):
    x: float
    y: float


class Curve(Struct):
    name: str
    place: int  # among the colours
    runs: list[list[Point]]  # each is of weeks in a row
    band: list[Point]
    label_at: float  # how far down its name stands


class Chart(Struct):
    curves: list[Curve]
    ticks: list[tuple[float, str]]  # each with how far down it stands
    weeks: list[tuple[float, int]]  # each with how far across
    left: float
    right: float
    bottom: float


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers within the range."""
    rough = (high - low) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return [step * each for each in range(math.ceil(low / step), math.floor(high / step) + 1)]


def in_groups(lines: Sequence[Series]) -> list[Sequence[Series]]:
    """So that no chart has two lines of one colour."""
    return [lines[start : start + MOST_SERIES] for start in range(0, len(lines), MOST_SERIES)]


def span(lines: Sequence[Series]) -> tuple[float, float]:
    values = [value for each in lines for value in each.values.values()]
    values += [edge for each in lines for pair in each.band.values() for edge in pair]
    return min(min(values), _LARGEST), min(max(values), _LARGEST)


def lay_out(lines: Sequence[Series], label_width: float, scale: tuple[float, float] | None = None) -> Chart:
    """Each line is labelled on the right, so the chart needs no eye for colour."""
    low, high = scale or span(lines)
    margin = max((high - low) / 12, abs(high) / 1000, 0.3)
    low, high = low - margin, high + margin
    ticks = {tick: f"{tick:,.10g}" if abs(tick) < 1e7 else f"{tick:.2g}" for tick in _ticks(low, high)}
    left, right = 0.6 * FONT_SIZE * max(map(len, ticks.values())) + 24, WIDTH - label_width - 30
    top, bottom = FONT_SIZE / 2, HEIGHT - 2 * FONT_SIZE
    first, last = min(min(each.values) for each in lines), max(max(each.values) for each in lines)

    def point(week: int, value: float) -> Point:
        across, up = (week - first) / max(last - first, 1), (min(value, _LARGEST) - low) / (high - low)
        return Point(round(left + 10 + across * (right - left - 10), 1), round(bottom - up * (bottom - top), 1))

    curves = [_curve(series, place, point) for place, series in enumerate(lines)]
    _spread_labels(curves, bottom)
    weeks = range(first, last + 1, math.ceil((last - first + 1) / _MOST_WEEK_LABELS))
    return Chart(
        curves,
        ticks=[(point(first, tick).y, label) for tick, label in ticks.items()],
        weeks=[(point(week, low).x, week) for week in weeks],
        left=left,
        right=right,
        bottom=bottom,
    )


def _curve(series: Series, place: int, point: Callable[[int, float], Point]) -> Curve:
    runs: list[list[Point]] = []
    for week, value in sorted(series.values.items()):
        if week - 1 not in series.values:
            runs.append([])
        runs[-1].append(point(week, value))
    lows = [point(week, low) for week, (low, _) in series.band.items()]
    highs = [point(week, high) for week, (_, high) in series.band.items()]
    return Curve(series.name, place, runs, band=lows + highs[::-1], label_at=runs[-1][-1].y)


def _spread_labels(curves: list[Curve], bottom: float) -> None:
    """Each goes under the one above it, and leaves room for those below."""
    above = 0.0
    for count, curve in enumerate(sorted(curves, key=lambda each: each.label_at), 1):
        lowest = bottom - (len(curves) - count) * FONT_SIZE
        curve.label_at = min(max(curve.label_at, above + FONT_SIZE), lowest)
        above = curve.label_at
