"""What the GM sees in the terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import click

T = TypeVar("T")

DONE, REFUSED, UNDELIVERED = 0, 1, 3
_MOST_NAMED = 12


def say(text: str = "") -> None:
    click.echo(text)


def heading(text: str) -> None:
    click.secho(text, bold=True)


def bullets(title: str, items: Iterable[object], colour: str | None = None) -> None:
    """Nothing is printed for an empty list."""
    if lines := [f"  - {item}" for item in items]:
        click.secho(f"\n{title}", fg=colour, bold=True)
        say("\n".join(lines))


def warnings(items: Iterable[object]) -> None:
    bullets("Warnings", items, "yellow")


def table(rows: Sequence[Sequence[object]], text_columns: int = 1) -> None:
    """The first row is the header. Columns after the first `text_columns` are set to the right."""
    texts = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for place, row in enumerate(texts):
        cells = (f"{cell:{'<' if at < text_columns else '>'}{widths[at]}}" for at, cell in enumerate(row))
        click.secho(("  " + "  ".join(cells)).rstrip(), bold=not place)


def some(names: Iterable[str]) -> str:
    listed = sorted(names, key=str.casefold)
    others = len(listed[_MOST_NAMED:])
    return ", ".join(listed[:_MOST_NAMED]) + (f" and {others} more" if others else "")


def at_terminal() -> bool:
    return sys.stdin.isatty()


def progress(label: str, items: Iterable[T], length: int) -> Iterator[T]:
    with click.progressbar(items, length, label, hidden=not sys.stderr.isatty(), file=sys.stderr) as bar:
        yield from bar
