"""A chart as PNG, which every mail program shows. A plotting library would take longer than the whole week."""

from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from processor.reports.charts import COLOURS, FONT_SIZE, HEIGHT, WIDTH, Series, lay_out

_PAPER, _INK, _GRID = "#fffdf7", "#4a4238", "#e4dccb"
_LONGEST_LABEL = 14


def _labels(lines: Sequence[Series]) -> list[str]:
    """The font has only plain letters, so any other name gets a number."""
    return [
        each.name if each.name.isascii() and len(each.name) <= _LONGEST_LABEL else f"({number})"
        for number, each in enumerate(lines, 1)
    ]


def legend(lines: Sequence[Series]) -> dict[str, str]:
    """The name that each number in the picture stands for."""
    return {label: each.name for label, each in zip(_labels(lines), lines, strict=True) if label != each.name}


def as_png(lines: Sequence[Series]) -> bytes:
    image = Image.new("RGB", (WIDTH, HEIGHT), _PAPER)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(FONT_SIZE)
    labels = _labels(lines)
    chart = lay_out(lines, max(draw.textlength(label, font) for label in labels))
    for height, label in chart.ticks:
        draw.line([(chart.left, height), (chart.right, height)], _GRID, 2)
        draw.text((chart.left - 12, height), label, _INK, font, "rm")
    for across, week in chart.weeks:
        draw.text((across, chart.bottom + 26), str(week), _INK, font, "mt")
    draw.text((WIDTH - 4, chart.bottom + 26), "Week", _INK, font, "rt")
    for curve in chart.curves:
        colour = COLOURS[curve.place]
        for run in curve.runs:
            draw.line(run, colour, 5, "curve")
            for x, y in run:
                draw.ellipse((x - 6, y - 6, x + 6, y + 6), colour)
        draw.text((chart.right + 20, curve.label_at), labels[curve.place], colour, font, "lm")
    return _png(image)


def _png(image: Image.Image) -> bytes:
    """A palette makes it smaller, but shifts the paper's colour, which is put back."""
    small, file = image.quantize(64, Image.Quantize.FASTOCTREE), BytesIO()
    palette, paper = small.getpalette() or [], 3 * small.tobytes()[0]
    palette[paper : paper + 3] = bytes.fromhex(_PAPER[1:])
    small.putpalette(palette)
    small.save(file, "PNG")
    return file.getvalue()
