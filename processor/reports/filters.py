"""The filters that templates use."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from markupsafe import Markup, escape

from processor.problems import counted, shorten

_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~@]|&(?=#?\w+;)|^[ ]*[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", re.MULTILINE)
_LINKS = re.compile(r"(?<=@)(?=\S)|(?<=:)(?=//)|(?<=\w\.)(?=[^\W\d])|(?<=\d\.)(?=\d+\.\d)|(?<=\b[ru]/)(?=\w)")
_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def money(amount: Decimal) -> str:
    return f"{amount:,.2f}".replace("-", "−")


def _figure(number: Decimal | int) -> str:
    """A number with no needless zeros."""
    return f"{round(Decimal(number), 9).normalize() + 0:,f}".replace("-", "−")  # adding 0 turns -0 into 0


def _in_words(number: int) -> str:
    return _SMALL_NUMBERS[number] if 0 <= number < len(_SMALL_NUMBERS) else str(number)


def _spelled(number: int, one: str, many: str = "") -> str:
    return counted(number, one, many).replace(str(number), _in_words(number), 1)


def _ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def opening(text: str) -> str:
    """For a sentence that may start with a name, which keeps its own letters: only an article gets a capital."""
    return capitalised(text) if re.match(r"(the|an?) ", text) else text


def is_right_to_left(letter: str) -> bool:
    return unicodedata.bidirectional(letter) in ("R", "AL")


def _lines(text: str) -> Markup:
    """Someone's own words, with their line breaks, and from right to left if they start that way."""
    html = Markup("<br>").join(escape(line) for line in text.splitlines())
    first_letter = next(filter(str.isalpha, text), "a")
    if is_right_to_left(first_letter):
        return Markup('<span dir="rtl" style="display:block">{}</span>').format(html)
    return html


def possessive(name: str) -> str:
    return f"{name}’" if name.endswith("s") else f"{name}’s"


def _listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def coins(values: Iterable[int]) -> str:
    held = list(values)
    return ", ".join(f"{held.count(coin)} × {coin}p" for coin in sorted(set(held))) or "empty"


def _markdown(text: str) -> str:
    """Chat programs find links and mentions even behind a backslash, so those are broken by a character of no width."""
    escaped = _MARKDOWN.sub(lambda found: found[0][:-1] + "\\" + found[0][-1], text)
    return _LINKS.sub("\u2060", escaped)


FILTERS: dict[str, Any] = {
    "money": money,
    "signed": lambda amount: ("+" if amount > 0 else "") + money(amount),
    "figure": _figure,
    "percent": lambda share: f"{_figure(share * 100)}%",
    "count_of": counted,
    "in_words": _in_words,
    "spelled": _spelled,
    "listed": _listed,
    "coins": coins,
    "sentence": capitalised,
    "possessive": possessive,
    "shorten": shorten,
    "lines": _lines,
    "opening": opening,
    "ordinal": _ordinal,
    "plus": lambda number: f"{number:+}".replace("-", "−"),
    "markdown": _markdown,
}
