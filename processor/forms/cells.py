"""One cell as people really type it, turned into text, a number or a Yes."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal

from processor.forms.grid.contents import Cell, ErrorValue, Formula, Unreadable, shown
from processor.problems import likeliest, shorten
from processor.rules.merchants.purse import COINS
from processor.rules.names import fold

_YES_NO = dict.fromkeys(("yes", "y", "x", "true"), True) | dict.fromkeys(("no", "n", "false"), False)
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


class Unclear(Exception):
    """A cell cannot be read. The message says why, and how to mend it."""

    def __init__(self, why: str, likely: str = "") -> None:
        """`likely` is what it was probably meant to hold."""
        super().__init__(why)
        self.likely = likely


def text(cell: Cell | None) -> str:
    if isinstance(cell, Unreadable):
        raise Unclear(cell.why)
    if isinstance(cell, Formula):
        if cell.value is None:
            raise Unclear(
                f"the formula {shorten(shown(cell))} has no saved value. "
                "Open the file in a spreadsheet program and save it, or type the value."
            )
        cell = cell.value
    if isinstance(cell, ErrorValue):
        raise Unclear(f"the cell shows the error {cell.code}. Mend its formula, or type the value.")
    if isinstance(cell, date | time | timedelta):
        raise Unclear(
            f"the spreadsheet turned what was typed into a date or time ({str(cell).removesuffix(' 00:00:00')}). "
            "Type it again with an apostrophe in front, as in '3.5."
        )
    return shown(cell)


def number(cell: Cell | None, *, thousands: bool = True) -> Decimal:
    """`thousands` is False where no value is that large, so that 1.125 has only one reading."""
    typed = text(cell)
    if not isinstance(cell.value if isinstance(cell, Formula) else cell, str) and _PLAIN.fullmatch(typed):
        return Decimal(typed)
    plain = unicodedata.normalize("NFKC", typed).translate(str.maketrans("−–’٫", "--'."))
    plain = re.sub(r"^'?\s*([+-]?)\s*", r"\1", plain)
    if thousands and _TWO_READINGS.fullmatch(plain):
        whole, part = re.split("[.,]", plain)
        small = shown(float(f"{whole}.{part}"))
        raise Unclear(f'"{typed}" could mean {whole}{part} or {small}. Type it with no thousands separator.')
    if _PLAIN.fullmatch(plain):
        return Decimal(plain.replace(",", "."))
    if grouped := _GROUPED.fullmatch(plain):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if typed.startswith("="):
        raise Unclear(f'"{shorten(typed)}" was saved as text, not as a formula. Type the number itself.')
    raise Unclear(f'"{shorten(typed)}" is not a number. Type digits only, as in 3 or 2.50.')


def in_range(value: Decimal, low: Decimal | int, high: int) -> Decimal:
    if value < low:
        raise Unclear(f"{shorten(f'{value:f}')} is too small. The least is {low:,}.")
    if value > high:
        raise Unclear(f"{shorten(f'{value:f}')} is over the limit of {high:,}.")
    return value


def whole(cell: Cell | None, low: int, high: int) -> int:
    value = in_range(number(cell), low, high)
    if value != int(value):
        raise Unclear(f"{shorten(f'{value:f}')} must be a whole number.")
    return int(value)


def yes(cell: Cell | None) -> bool:
    answer = _YES_NO.get(fold(text(cell)).rstrip(".!"))
    if answer is None:
        raise Unclear(f'"{shorten(shown(cell))}" is neither Yes nor No.')
    return answer


def pence(cell: Cell | None) -> Cell | None:
    """A coin may be written as 5p."""
    return cell if not isinstance(cell, str) else re.sub(r"(?i)(?<=\d) ?p$", "", text(cell))


def coin(cell: Cell | None) -> int:
    value = number(pence(cell))
    if value not in COINS:
        raise Unclear(f"there is no {shorten(f'{value:f}')}p coin. The coins are 1p, 2p, 5p and 10p.")
    return int(value)


def one_after_another(cell: Cell) -> list[Cell]:
    """Such as "2 then 5" or "2, 5, 10". A comma between two digits alone may be a decimal one, and parts nothing."""
    if not isinstance(cell, str):
        return [cell]
    commas = "," if cell.count(",") > 1 else r",(?!\d)|(?<!\d),"
    return list(re.split(rf"(?i)\s*(?:,?\s*(?:and\s+)?then|{commas}|[;/>])\s*|(?<=[\dp]) +(?=\d)", text(cell)))


class Names:
    """Names that a cell may hold. A misspelling is never guessed at: the message only suggests."""

    def __init__(self, what: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        self.what = what
        self.names = list(names)
        self.meanings = {fold(name): name for name in self.names}
        self.meanings.update((fold(alias), meaning) for alias, meaning in (aliases or {}).items())

    def find(self, typed: str) -> str | None:
        """Phones add a full stop after two spaces."""
        return self.meanings.get(fold(typed)) or self.meanings.get(fold(typed).removesuffix("."))

    def read(self, cell: Cell | None) -> str:
        typed = text(cell)
        if found := self.find(typed):
            return found
        begun = [name for name in self.names if fold(name).startswith(fold(typed))]
        close = begun if 0 < len(begun) < 4 else list(filter(None, [likeliest(typed, self.names)]))
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        if not hint and 0 < len(self.names) <= 8:
            hint = f" Choose from: {', '.join(self.names)}."
        raise Unclear(f'"{shorten(typed)}" is not {self.what}.{hint}', close[0] if len(close) == 1 else "")
