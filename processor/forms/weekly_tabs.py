"""A faction's two tabs for a week, and what is typed on them."""

import math
import re
from functools import cache, lru_cache

from msgspec import Struct

from processor.forms import cells
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Cell, Contents, Formula, Tab, Unreadable, shown
from processor.forms.schema import MOST_LINES, ORDERS_TAB, SCENES_TAB, Column
from processor.forms.table import Row, Table
from processor.forms.typed import CHOICES, SCENE, TERMS, RowPlace, SceneKey, Typed, TypedCell, plain, scene_of
from processor.problems import MISSING_TAB
from processor.rules.names import fold
from processor.rules.votes import balloted

HEADER_ROW = 2  # as issued, under two lines of banner
_WEEKLY = re.compile(r"(orders|scenes)week(\d{1,6})")
_HALF_STRUCK = "this is struck through, but the Order is not. Strike through the whole line, or none of it."


class Written(Struct):
    """A line as it stands in one workbook."""

    typed: Typed
    votes: dict[str, str]
    formulas: frozenset[str] = frozenset()  # the headers of its cells that hold one


class WeeklyTabs(Struct):
    lines: list[Written]
    coins: dict[SceneKey, Typed] | None  # None if there is no Scenes tab


def orders_tab(week: int) -> str:
    return f"Orders week {week}"


def scenes_tab(week: int) -> str:
    return f"Scenes week {week}"


def week_of(tab: Tab) -> int | None:
    weekly = _WEEKLY.fullmatch(fold(tab.name))
    return int(weekly[2]) if weekly else None


@cache
def vote_header(name: str) -> str:
    taken = any(fold(name) == fold(column.header) for column in ORDERS_TAB.columns + SCENES_TAB.columns)
    return f"{name} (vote)" if taken else name


@lru_cache(maxsize=2000)
def order_columns(voters: tuple[str, ...]) -> tuple[Column, ...]:
    """A column for each voter, when there are two or more, comes just before Result."""
    votes = [
        Column(
            voter, "Your vote on this line. Blank is no vote.", min(20, max(8, len(voter) + 3)), "Yes or No", vote=True
        )
        for voter in balloted(voters)
    ]
    return (*ORDERS_TAB.columns[:-1], *votes, ORDERS_TAB.columns[-1])


def read_tabs(contents: Contents, week: int, voters: tuple[str, ...]) -> WeeklyTabs:
    orders, scenes = contents.tab(orders_tab(week)), contents.tab(scenes_tab(week))
    if not orders:
        raise missing_tab(orders_tab(week))
    coins = chosen_coins(Table(scenes, SCENES_TAB.columns)) if scenes else None
    return WeeklyTabs(written_lines(Table(orders, order_columns(voters))), coins)


def missing_tab(name: str) -> BookError:
    text = f'the tab "{name}" was renamed or deleted. Rename it back, or get a new one with: bourse start'
    return BookError(text, kind=MISSING_TAB)


def written_lines(table: Table) -> list[Written]:
    rows = _within_limit([row for row in order_rows(table) if not is_struck(table, row)])
    return [_written(table, row) for row in rows]


def order_rows(table: Table) -> list[Row]:
    """Votes or ticks with no order beside them are not a line."""
    return [row for row in table.rows() if any(header in row.values for header in TERMS if header != "Repeat")]


def is_struck(table: Table, row: Row) -> bool:
    struck = table.struck(row)
    return "Order" in struck or struck >= row.values.keys() & TERMS


def _written(table: Table, row: Row) -> Written:
    struck, terms, votes = table.struck(row), {}, {}
    for header, cell in row.values.items():
        if header in TERMS:
            terms[header] = Unreadable(shown(cell), _HALF_STRUCK) if header in struck else _kept(cell)
        elif header not in struck:
            votes[header] = shown(cell)
    formulas = frozenset(header for header, cell in row.values.items() if isinstance(cell, Formula))
    return Written(Typed(terms, row_place(table, row.index)), votes, formulas)


def chosen_coins(table: Table) -> dict[SceneKey, Typed]:
    """Where two rows choose for one merchant in one scene, the upper one counts."""
    coins: dict[SceneKey, Typed] = {}
    for row in _within_limit([row for row in table.rows() if row.values.keys() & CHOICES]):
        struck = table.struck(row)
        kept = {header: _kept(cell) for header, cell in row.values.items() if header not in struck}
        if not struck.intersection(SCENE) and any(plain(header, kept.get(header)) for header in CHOICES):
            coins.setdefault(scene_of(kept), Typed(kept, row_place(table, row.index)))
    return coins


def _within_limit(rows: list[Row]) -> list[Row]:
    if len(rows) > MOST_LINES:
        over = rows[MOST_LINES].problem(next(iter(rows[MOST_LINES].values)), "")
        raise BookError(f"there are {len(rows):,} lines. The limit is {MOST_LINES} a week.", over.tab, over.cell)
    return rows


def row_place(table: Table, index: int) -> RowPlace:
    return RowPlace(index, table.columns, index in table.tab.hidden_rows)


def _kept(cell: Cell) -> TypedCell:
    """A cell as the order book keeps it: text, a number, or why it is neither."""
    try:
        text = cells.text(cell)
    except cells.Unclear as mistake:
        return Unreadable(shown(cell), str(mistake))
    value = cell.value if isinstance(cell, Formula) else cell
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    return text
