"""Lines of colour, drawn from the named lists in templates/stories/. None is printed twice in twelve weeks."""

import re
from collections.abc import Mapping

from processor.forms.grid.contents import digest
from processor.reports.filters import capitalised, opening, possessive
from processor.reports.memory import WEEKS_REMEMBERED
from processor.reports.wording import placeholders_in


class Palette:
    def __init__(self, lists: Mapping[str, list[str]], printed: Mapping[str, int], week: int, title: str) -> None:
        """`printed` has the week in which each line was last used. `title` seeds the shuffle, so campaigns differ."""
        self.printed = {line: when for line, when in printed.items() if week - when < WEEKS_REMEMBERED}
        self._lists, self._week, self._title = lists, week, title
        self._fresh: dict[str, list[str]] = {}

    def draw(self, name: str, about: Mapping[str, object]) -> str:
        """Blank once the list has run out. A story is then told plainly."""
        if name not in self._fresh:
            lines = dict.fromkeys(line for line in self._lists.get(name, ()) if _line_id(line) not in self.printed)
            self._fresh[name] = sorted(lines, key=lambda line: digest([self._title, self._week, line]))
        line = next((each for each in self._fresh[name] if placeholders_in([each]) <= about.keys()), "")
        if not line:
            return ""
        self._fresh[name].remove(line)
        self.printed[_line_id(line)] = self._week
        text = re.sub(r"\{(\w+)\}(’s)?", lambda found: _fill(found, about), line)
        return opening(text) if line.startswith("{") else capitalised(text)


def _fill(found: re.Match[str], about: Mapping[str, object]) -> str:
    name = str(about[found[1]])
    return possessive(name) if found[2] else name


def _line_id(line: str) -> str:
    return digest([line])[:8]
