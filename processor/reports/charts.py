"""Line charts as PNG, which every mail program shows. A plotting library would take longer than the whole week."""

import math
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO

from msgspec import Struct
from PIL import Image, ImageDraw, ImageFont

PAPER, INK, RULE = "#fffdf7", "#4a4238", "#e4dccb"
COLOURS = ("#1f5f8b", "#b3541e", "#6b3fa0", "#2e7d46", "#a01c3a", "#7a6a1f", "#14807f", "#4a4238")
_WIDTH, _HEIGHT, _TEXT = 1200, 560, 36  # drawn large, to be sharp when shown at half size or less


class Series(Struct):
    values: Sequence[float]
    band: Sequence[tuple[float, float]] = ()  # its spread, low and high


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers within the range."""
    rough = (high - low) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    return [step * each for each in range(math.ceil(low / step), math.floor(high / step) + 1)]


def span(charts: Sequence[Mapping[str, Series]]) -> tuple[float, float]:
    """The lowest and highest values in these charts, so that they can share a scale."""
    lines = [series for chart in charts for series in chart.values()]
    values = [value for each in lines for value in (*each.values, *(edge for pair in each.band for edge in pair))]
    return min(values), max(values)


def labels(names: Iterable[str], length: int) -> list[str]:
    """Short enough for the ends of lines, and still all different."""
    found: list[str] = []
    for name in names:
        label = name if len(name) <= length else f"{name[: length // 2]}…{name[-length // 2 :]}"
        found.append(f"{label} {len(found) + 1}" if label in found else label)
    return found


def line_chart(weeks: Sequence[int], lines: Mapping[str, Series], scale: tuple[float, float] | None = None) -> bytes:
    """Each line is named at its end, so the chart needs no legend and no eye for colour."""
    image = Image.new("RGB", (_WIDTH, _HEIGHT), PAPER)
    draw, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(_TEXT)
    low, high = scale or span([lines])
    margin = max((high - low) / 12, abs(high) / 1000, 0.3)
    low, high = low - margin, high + margin
    ticks = _ticks(low, high)
    labels = [f"{tick:,.10g}" if abs(tick) < 1e7 else f"{tick:.2g}" for tick in ticks]
    left = max(draw.textlength(label, font) for label in labels) + 24
    right = _WIDTH - max(draw.textlength(name, font) for name in lines) - 30
    top, bottom = _TEXT // 2, _HEIGHT - 2 * _TEXT

    def point(place: int, value: float) -> tuple[float, float]:
        across, up = place / max(len(weeks) - 1, 1), (value - low) / (high - low)
        return left + 10 + across * (right - left - 10), bottom - up * (bottom - top)

    for tick, label in zip(ticks, labels, strict=True):
        height = point(0, tick)[1]
        draw.line([(left, height), (right, height)], RULE, 2)
        draw.text((left - 12, height), label, INK, font, "rm")
    for place in range(0, len(weeks), math.ceil(len(weeks) / 13)):
        draw.text((point(place, 0)[0], bottom + 26), str(weeks[place]), INK, font, "mt")
    draw.text((_WIDTH - 4, bottom + 26), "Week", INK, font, "rt")
    ends = []
    for place, (name, series) in enumerate(lines.items()):
        colour = COLOURS[place % len(COLOURS)]
        if len(series.band) > 1:
            lows, highs = ([point(at, pair[side]) for at, pair in enumerate(series.band)] for side in (0, 1))
            draw.polygon(lows + highs[::-1], colour + "22")
        points = [point(at, value) for at, value in enumerate(series.values)]
        draw.line(points, colour, 5, "curve")
        if len(points) <= 14:  # more dots would crowd the line
            for x, y in points:
                draw.ellipse((x - 6, y - 6, x + 6, y + 6), colour)
        ends.append((points[-1][1], name, colour))
    height = 0.0
    for place, (wanted, name, colour) in enumerate(sorted(ends)):
        height = min(max(wanted, height + _TEXT), bottom - (len(ends) - 1 - place) * _TEXT)
        draw.text((right + 20, height), name, colour, font, "lm")
    return _png(image)


def _png(image: Image.Image) -> bytes:
    """A palette makes it smaller, but shifts the paper's colour, which is put back."""
    small, file = image.quantize(64, Image.Quantize.FASTOCTREE), BytesIO()
    palette, paper = small.getpalette() or [], 3 * small.tobytes()[0]
    palette[paper : paper + 3] = bytes.fromhex(PAPER[1:])
    small.putpalette(palette)
    small.save(file, "PNG")
    return file.getvalue()
