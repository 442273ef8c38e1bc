"""Which formulas may lead to a tab that Bourse rewrites. It goes by whole tabs, so it errs towards yes."""

import re

from processor.forms.formulas.text import tabs_named
from processor.forms.grid.contents import Contents, Formula
from processor.forms.grid.stamp import read_stamp

_TAB_OR_TEXT = re.compile(r"""('[^']*')|"[^"]*\"""")
_ON_ANOTHER_TAB = re.compile(r"(?:'[^']*'|(?<![\w.])[\w.]+)![\w$:]+")
_ON_ITS_OWN_TAB = re.compile(r"\b[A-Za-z]{1,3}\$?\d+\b(?!\()|[:\[]")
_WORD = re.compile(r"[\w.\\]+")


class Staleness:
    def __init__(self, contents: Contents) -> None:
        stamp = read_stamp(contents)
        self._tabs = [tab.name for tab in contents.tabs]
        self._stale_tabs = {tab.name for tab in contents.tabs if stamp.owns(tab) or tab.unread}
        self._stale_words = {"indirect"}
        peoples = {tab.name for tab in contents.tabs if not stamp.owns(tab)}
        by_tab = {}
        for tab in contents.tabs:
            texts = {cell.text for row in tab.rows.values() for cell in row.values() if isinstance(cell, Formula)}
            by_tab[tab.name] = self._uses("\n".join(texts), set())
        by_name = [(name, self._uses(text, peoples)) for name, text in contents.names]
        by_name += [(table, ({tab.name}, set())) for tab in contents.tabs for table in tab.tables]
        known = 0
        while known < len(self._stale_tabs) + len(self._stale_words):  # until a pass finds nothing new
            known = len(self._stale_tabs) + len(self._stale_words)
            self._stale_tabs |= {tab for tab, uses in by_tab.items() if self._any_stale(*uses)}
            self._stale_words |= {name.lower() for name, uses in by_name if self._any_stale(*uses)}

    def may_be_stale(self, tab: str, formula: Formula) -> bool:
        return self._any_stale(*self._uses(formula.text, {tab}))

    def _any_stale(self, tabs: set[str], words: set[str]) -> bool:
        return not (self._stale_tabs.isdisjoint(tabs) and self._stale_words.isdisjoint(words))

    def _uses(self, text: str, own: set[str]) -> tuple[set[str], set[str]]:
        """Its tabs, and its words. `own` are the tabs that a reference may be to if it names none."""
        code = _TAB_OR_TEXT.sub(r"\1", text)
        tabs = tabs_named(code, self._tabs) if "!" in code else set()
        if own and _ON_ITS_OWN_TAB.search(_ON_ANOTHER_TAB.sub("", code)):
            tabs |= own
        return tabs, set(_WORD.findall(code.lower()))
