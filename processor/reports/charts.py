"""Laying out line charts. templates/chart.svg.j2 draws them for pages, and png_charts.py for mail."""

import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import groupby

from msgspec import Struct

COLOURS = ("#1f5f8b", "#b3541e", "#6b3fa0", "#2e7d46", "#a01c3a", "#7a6a1f", "#14807f", "#4a4238")
MOST_LINES = len(COLOURS)
WIDTH, HEIGHT, TEXT = 1200, 640, 40  # drawn large, to be sharp and legible when shown at a third of that
_LARGEST = 1e15

Spot = tuple[float, float]


class Series(Struct):
    name: str
    values: Mapping[int, float]  # by week. One that it lacks has no point
    band: Mapping[int, tuple[float, float]] = {}  # its spread, low and high

    @classmethod
    def of(cls, name: str, values: Mapping[int, Decimal | int]) -> "Series":
        return cls(name, {week: float(value) for week, value in values.items()})


class Point(Struct):
    week: int
    value: float
    x: float
    y: float


class Curve(Struct):
    name: str
    place: int  # among the colours
    runs: list[list[Point]]  # each is of weeks in a row
    band: list[Spot]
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
    return [lines[start : start + MOST_LINES] for start in range(0, len(lines), MOST_LINES)]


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
    left, right = 0.6 * TEXT * max(map(len, ticks.values())) + 24, WIDTH - label_width - 30
    top, bottom = TEXT / 2, HEIGHT - 2 * TEXT
    first, last = min(min(each.values) for each in lines), max(max(each.values) for each in lines)

    def spot(week: int, value: float) -> Spot:
        across, up = (week - first) / max(last - first, 1), (min(value, _LARGEST) - low) / (high - low)
        return round(left + 10 + across * (right - left - 10), 1), round(bottom - up * (bottom - top), 1)

    curves = [_curve(series, place, spot) for place, series in enumerate(lines)]
    height = 0.0
    for place, curve in enumerate(sorted(curves, key=lambda each: each.label_at)):
        curve.label_at = height = min(max(curve.label_at, height + TEXT), bottom - (len(curves) - 1 - place) * TEXT)
    weeks = range(first, last + 1, math.ceil((last - first + 1) / 12))
    rules = [(spot(first, tick)[1], label) for tick, label in ticks.items()]
    return Chart(curves, rules, [(spot(week, low)[0], week) for week in weeks], left, right, bottom)


def _curve(series: Series, place: int, spot: Callable[[int, float], Spot]) -> Curve:
    points = [Point(week, value, *spot(week, value)) for week, value in sorted(series.values.items())]
    in_a_row = groupby(enumerate(points), key=lambda each: each[1].week - each[0])
    lows, highs = ([spot(week, pair[side]) for week, pair in series.band.items()] for side in (0, 1))
    return Curve(
        series.name, place, [[point for _, point in run] for _, run in in_a_row], lows + highs[::-1], points[-1].y
    )
