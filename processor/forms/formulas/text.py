"""What can be told from a formula's text."""

import re
from collections.abc import Collection, Sequence

from processor.forms.grid.contents import Contents, Formula

_COLUMN, _ROW = r"\$?(?:X[A-E][A-Z]|XF[A-D]|[A-W]?[A-Z]{1,2})", r"\$?\d+"  # the last column is XFD
_CELL = _COLUMN + _ROW
RANGE = re.compile(f"{_CELL}(:{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}", re.IGNORECASE)
_QUOTED_OR_RANGE = re.compile(rf""""[^"]*"|'[^']*'|\[[^\]]*\]|(?<![\w.$])({RANGE.pattern})(?![\w.(!\[])""")


def moved(text: str, rows: int, columns: int) -> str:
    """A formula as it would be if it were copied so far down and to the right."""
    from openpyxl.formula.translate import Translator, TranslatorError

    def shifted(found: re.Match[str]) -> str:
        try:
            return str(Translator.translate_range(found[1], rows, columns)) if found[1] else found[0]
        except TranslatorError:
            return "#REF!"

    return _QUOTED_OR_RANGE.sub(shifted, text)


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
