"""What can be told from a formula's text."""

import re
from collections.abc import Collection, Sequence

from processor.forms.grid.contents import Contents, Formula

_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
RANGE = re.compile(f"{_CELL}(:{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}", re.IGNORECASE)


def tabs_named(text: str, tabs: Sequence[str]) -> set[str]:
    """Of a workbook's tabs, given in order. A reference such as First:Last!A1 takes in those between."""
    places = {tab.replace("'", "''").lower(): at for at, tab in enumerate(tabs)}
    name = "|".join(map(re.escape, places))
    named: set[str] = set()
    for first, last in set(re.findall(rf"(?<![\w.])({name})(?:'?:'?({name}))?'?!", text.lower())):
        start, end = sorted((places[first], places[last or first]))
        named.update(tabs[start : end + 1])
    return named


def all_formulas(contents: Contents, but: Collection[str]) -> str:
    """Those of every tab, less the ones named."""
    cells = (cell for tab in contents.tabs if tab.name not in but for row in tab.rows.values() for cell in row.values())
    return "\n".join(cell.text for cell in cells if isinstance(cell, Formula))


def is_portable(text: str, tabs: Collection[str]) -> bool:
    """Whether Excel would take a formula from another workbook as it is, in one that has these tabs."""
    from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

    try:
        tokens = Tokenizer(text).items
    except (TokenizerError, IndexError):
        return False
    for token in tokens:
        if token.type == "ARRAY" or (token.type == "SEP" and token.value == ";"):
            return False
        if token.subtype == "RANGE":
            tab, _, cells = token.value.rpartition("!")
            if not RANGE.fullmatch(cells) or (tab and tab.strip("'").replace("''", "'") not in tabs):
                return False
    return bool(tokens)
