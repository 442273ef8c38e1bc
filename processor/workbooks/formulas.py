"""What can be told from a formula's text."""

import re
from collections.abc import Collection

from processor.workbooks.contents import Contents, Formula

_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_RANGE = re.compile(f"{_CELL}(:{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}", re.IGNORECASE)


def mentions(text: str, tab: str) -> bool:
    quoted = re.escape(tab.replace("'", "''"))
    return bool(re.search(f"'{quoted}'!|(?<![\\w.]){re.escape(tab)}!", text, re.IGNORECASE))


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
            if not _RANGE.fullmatch(cells) or (tab and tab.strip("'").replace("''", "'") not in tabs):
                return False
    return bool(tokens)
