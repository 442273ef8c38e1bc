"""What can go wrong in a way that a person can mend."""

from collections.abc import Collection, Iterable

from msgspec import Struct

# The kinds that Bourse treats in a way of their own. Each of the others is a macro in templates/problems.txt.j2.
MISTAKE = "mistake"
MISSING_TAB = "missing_tab"
LEFT = "left"  # a delegate has left the People tab. It is found only once
OUTAGE = "outage"  # it may well pass by itself


class Problem(Struct, frozen=True, omit_defaults=True):
    text: str
    file: str = ""
    tab: str = ""
    cell: str = ""
    kind: str = MISTAKE
    about: str = ""  # tells it from others of its kind in the same place

    @property
    def id(self) -> str:
        """The same however a template words it. A plain mistake is not worded by one, and its text says which it is."""
        about = self.about or (self.text if self.kind == MISTAKE else "")
        return "|".join([self.kind, self.file, self.tab, self.cell, about])

    def __str__(self) -> str:
        place = [self.file, self.tab and f"tab {self.tab}", self.cell and f"cell {self.cell}"]
        return ": ".join(filter(None, [", ".join(filter(None, place)), self.text]))


class Refusal(Exception):
    """The command cannot go on. The message says why, and what to do."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        self.problems = list(problems)
        super().__init__(message, self.problems)

    def __str__(self) -> str:
        return str(self.args[0])


class Stop(Refusal):
    """This copy of the campaign must neither change nor send anything."""


class BrokenTemplate(Refusal):
    """One of the GM's own templates failed."""


class PastALimit(Exception):
    """Its argument names the limit."""


def nearest(typed: str, known: Collection[str], cutoff: float) -> str | None:
    from rapidfuzz import fuzz, process

    found = process.extractOne(typed[:100], known, scorer=fuzz.ratio, score_cutoff=100 * cutoff)
    return found[0] if found else None


def likeliest(typed: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Blank if no known name is close."""
    names = {name.casefold(): name for name in known}
    close = nearest(typed.casefold(), list(names), cutoff)
    return names[close] if close else ""


def did_you_mean(typed: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to add to a message, or nothing."""
    close = likeliest(typed, known, cutoff)
    return f" Did you mean {close}?" if close else ""


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def shorten(text: str, limit: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
