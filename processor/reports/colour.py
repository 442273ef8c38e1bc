"""Lines of colour, drawn from the named lists in templates/stories/. None is printed twice in twelve weeks."""

import re
from collections.abc import Mapping

from processor.forms.grid.contents import digest
from processor.reports.filters import opening, possessive
from processor.reports.memory import WEEKS_REMEMBERED
from processor.reports.wording import names_in


class Palette:
    def __init__(self, lists: Mapping[str, list[str]], printed: Mapping[str, int], week: int, paper: str) -> None:
        """`printed` has the week in which each line was last used. Papers of other names take them in other orders."""
        self.printed = {line: when for line, when in printed.items() if week - when < WEEKS_REMEMBERED}
        self._lists, self._week, self._paper = lists, week, paper
        self._fresh: dict[str, list[str]] = {}

    def draw(self, name: str, about: Mapping[str, object]) -> str:
        """Blank once the list has run out. A story is then told plainly."""
        if name not in self._fresh:
            lines = dict.fromkeys(line for line in self._lists.get(name, ()) if _mark(line) not in self.printed)
            self._fresh[name] = sorted(lines, key=lambda line: digest([self._paper, self._week, line]))
        line = next((each for each in self._fresh[name] if names_in([each]) <= about.keys()), "")
        if not line:
            return ""
        self._fresh[name].remove(line)
        self.printed[_mark(line)] = self._week
        text = re.sub(r"\{(\w+)\}(’s)?", lambda found: _fill(found, about), line)
        return opening(text) if line.startswith("{") else text[:1].upper() + text[1:]


def _fill(found: re.Match[str], about: Mapping[str, object]) -> str:
    name = str(about[found[1]])
    return possessive(name) if found[2] else name


def _mark(line: str) -> str:
    return digest([line])[:8]
