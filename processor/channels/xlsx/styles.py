"""A workbook's one list of cell styles. A style is added only if none there means the same."""

from copy import deepcopy
from functools import lru_cache

from processor.channels.xlsx.markup import MAIN, Element, add, as_part, child, name_of, parse, recount
from processor.forms.grid.plan import STYLES, Style

DATE, DURATION = "yyyy-mm-dd", "[h]:mm"
_OURS = STYLES | {each: Style(number_format=each) for each in (DATE, DURATION)}
_FORMATS = {"": 0, "#,##0.00": 4, "0%": 9, "0.00%": 10, DATE: 14, DURATION: 46, "@": 49}  # every program knows these
_LAST_BUILT_IN_FORMAT = 163
_DEFAULTS = ("0", "false", "general", "none")
_LISTS = ("numFmts", "fonts", "fills", "borders", "cellXfs")


class Stylesheet:
    def __init__(self, part: bytes) -> None:
        self._root = parse(part)
        self._lists = {name: list(child(self._root, name)) for name in _LISTS}
        self._numbers = {
            name: {_meaning(each): at for at, each in reversed(list(enumerate(listed)))}
            for name, listed in self._lists.items()
        }
        self._formats = {each.get("numFmtId", ""): each.get("formatCode", "") for each in self._lists["numFmts"]}

    def adopt(self, other: "Stylesheet", number: int) -> int:
        """The number that one of another workbook's styles has here."""
        style = deepcopy(other._lists["cellXfs"][number])
        for kind in ("font", "fill", "border"):
            theirs = other._lists[f"{kind}s"][int(style.get(f"{kind}Id", 0))]
            style.set(f"{kind}Id", str(self._number(f"{kind}s", deepcopy(theirs))))
        if code := other._formats.get(style.get("numFmtId", "")):
            style.set("numFmtId", self._format(code))
        style.set("xfId", "0")
        style[:] = [each for each in style if name_of(each) != "extLst"]  # its extensions lead to other parts
        return self._number("cellXfs", style)

    def as_part(self) -> bytes:
        recount(self._root, *_LISTS)
        return as_part(self._root)

    def _number(self, kind: str, element: Element) -> int:
        number = self._numbers[kind].setdefault(_meaning(element), len(self._lists[kind]))
        if number == len(self._lists[kind]):
            self._lists[kind].append(element)
            child(self._root, kind).append(element)
        return number

    def _format(self, code: str) -> str:
        if code not in self._formats.values():
            id = str(max([_LAST_BUILT_IN_FORMAT, *map(int, self._formats)]) + 1)
            self._formats[id] = code
            add(child(self._root, "numFmts"), "numFmt", numFmtId=id, formatCode=code)
        return next(id for id, each in self._formats.items() if each == code)


def _meaning(element: Element) -> frozenset[tuple[str, ...]]:
    """Without what programs add to a style, or spell differently, when they save it."""
    said = set[tuple[str, ...]]()
    for each in element.iter():
        name, values = name_of(each), {str(key): str(value) for key, value in each.items()}
        if name in ("b", "i", "strike", "u"):
            values.setdefault("val", "1")
        for key, value in values.items():
            is_a_default = value in _DEFAULTS and key not in ("theme", "indexed", "locked")
            if not (is_a_default or key.startswith("apply") or name in ("family", "charset", "bgColor")):
                said.add((name, key, value.replace("true", "1")))
    return frozenset(said)


@lru_cache(maxsize=8)
def with_our_styles(part: bytes) -> tuple[bytes, dict[str, int]]:
    """The stylesheet with all of Bourse's styles in it, and their numbers by name."""
    fonts = fills = styles = ""
    for at, style in enumerate(_OURS.values()):
        weight = "<b/>" * style.bold + "<i/>" * style.italic
        colour, fill = (f'rgb="FF{each[1:].upper()}"' for each in (style.colour, style.fill))
        fonts += f'<font>{weight}<sz val="{style.size}"/><color {colour}/><name val="Arial"/></font>'
        pattern = f'"solid"><fgColor {fill}/>' if style.fill else '"none">'
        fills += f"<fill><patternFill patternType={pattern}</patternFill></fill>"
        side = "left" if style.left else "right" if style.right else "general"
        styles += (
            f'<xf numFmtId="{_FORMATS[style.number_format]}" fontId="{at}" fillId="{at}" borderId="0" '
            'applyNumberFormat="1" applyFont="1" applyFill="1" applyAlignment="1">'
            f'<alignment horizontal="{side}" vertical="top" wrapText="{style.wrap:d}"/></xf>'
        )
    lists = f"<fonts>{fonts}</fonts><fills>{fills}</fills><borders><border/></borders><cellXfs>{styles}</cellXfs>"
    ours, theirs = Stylesheet(f'<styleSheet xmlns="{MAIN}">{lists}</styleSheet>'.encode()), Stylesheet(part)
    numbers = {name: theirs.adopt(ours, at) for at, name in enumerate(_OURS)}
    return theirs.as_part(), numbers
