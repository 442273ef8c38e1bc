"""Finding the names of factions and merchants in a finished page, to link them or to keep their direction."""

import re
from collections.abc import Mapping

from markupsafe import escape

from processor.reports.filters import is_right_to_left
from processor.reports.shapes import PublicView

_NOT_TEXT = r"<a\b.*?</a>|<svg\b.*?</svg>|<[^>]*>|&#?\w+;"


class Marker:
    def __init__(self, markup: Mapping[str, tuple[str, str]]) -> None:
        """`markup` has the tags to put before and after each name."""
        self._markup = {str(escape(name)): tags for name, tags in markup.items()}
        names = "|".join(map(re.escape, sorted(self._markup, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<!\w)({names})(?!\w)|{_NOT_TEXT}", re.DOTALL)

    def mark(self, html: str) -> str:
        return self._pattern.sub(self._marked, html) if self._markup else html

    def _marked(self, found: re.Match[str]) -> str:
        return found[1].join(self._markup[found[1]]) if found[1] else found[0]


def linker(pages: Mapping[str, str], root: str) -> Marker:
    """`pages` has each name's path in the site."""
    return Marker({name: (f'<a href="{root}{path}" dir="auto">', "</a>") for name, path in pages.items()})


def isolated(html: str, view: PublicView) -> str:
    """A name that runs from right to left would otherwise take the numbers beside it along."""
    names = [each.name for each in view.factions] + [each.name for each in view.merchants]
    right_to_left = [name for name in names if any(map(is_right_to_left, name))]
    return Marker(dict.fromkeys(right_to_left, ('<span dir="auto">', "</span>"))).mark(html)
