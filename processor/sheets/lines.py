"""Reading a faction's Orders and Scenes tabs. A mistake skips its own line and no other."""

import re
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Literal

from msgspec import Struct

from processor.problems import Problem, shorten
from processor.rules.inputs import Order, Pick
from processor.rules.merchants.briefs import Brief
from processor.rules.merchants.purse import COINS
from processor.rules.names import fold
from processor.rules.votes import balloted, passes
from processor.sheets import cells
from processor.sheets.book import BookError
from processor.sheets.cells import Names
from processor.sheets.contents import Cell, Contents, Tab
from processor.sheets.marks import CHOICES, SCENE, TERMS, is_vote, mark, plain
from processor.sheets.schema import MOST_LINES, ORDERS, ORDERS_TAB, SCENES_TAB, Column
from processor.sheets.table import Row, Table
from processor.sheets.terms import Directory

HEADER_ROW = 2  # as issued, under two lines of banner
_ORDER_NAMES = Names("an order", ORDERS, {"Rumor": "Rumour"})
_WEEKLY = re.compile(r"(orders|scenes)week(\d{1,6})")


class Line(Struct, omit_defaults=True):
    """A row as it was typed, and whether it counts."""

    row: int
    cells: dict[str, str]
    votes: dict[str, str]
    mark: str
    verdict: Literal["ready", "mistake", "outvoted"] = "ready"
    remarks: list[str] = []  # why it does not count; or, if it does, what is worth a second look
    repeat: bool = False
    carried: bool = False


def orders_tab(week: int) -> str:
    return f"Orders week {week}"


def scenes_tab(week: int) -> str:
    return f"Scenes week {week}"


def week_of(tab: Tab) -> int | None:
    weekly = _WEEKLY.fullmatch(fold(tab.name))
    return int(weekly[2]) if weekly else None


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


def typed_orders(rows: list[Row]) -> list[Row]:
    """Votes or ticks with no order beside them are not a line."""
    return [row for row in rows if any(header in row.values for header in TERMS if header != "Repeat")]


def with_a_choice(rows: list[Row]) -> list[Row]:
    return [row for row in rows if any(plain(header, row.values.get(header)) for header in CHOICES)]


def weekly_rows(contents: Contents, week: int, voters: tuple[str, ...]) -> tuple[list[Row], list[Row]]:
    """A week's order lines, and the rows of its Scenes tab."""
    orders, scenes = contents.tab(orders_tab(week)), contents.tab(scenes_tab(week))
    lines = typed_orders(Table(orders, order_columns(voters)).rows()) if orders else []
    coins = Table(scenes, SCENES_TAB.columns).rows() if scenes else []
    for rows in (lines, with_a_choice(coins)):
        if len(rows) > MOST_LINES:
            over = rows[MOST_LINES].problem(next(iter(rows[MOST_LINES].values)), "")
            raise BookError(f"there are {len(rows):,} lines. The limit is {MOST_LINES} a week.", over.tab, over.cell)
    return lines, coins


def describe(values: Mapping[str, Cell]) -> str:
    """A line in a few words, as it was typed."""
    texts = {header: shorten(cells.shown(cell)) for header, cell in values.items() if not is_vote(header)}
    texts.pop("Repeat", None)
    form = ORDERS.get(_ORDER_NAMES.find(texts.get("Order", "")) or "")
    reads = form.reads if form else "{Scene}: {Merchant}" if "Scene" in texts else ""
    headers = re.findall(r"{(\w+)}", reads)
    if not reads or not texts.keys() >= set(headers):
        reads, headers = texts.get("Order", "A line").replace("{", "{{").replace("}", "}}"), []
    rest = [header for header in TERMS[1:] + SCENE + CHOICES if header in texts and header not in headers]
    parts = [f"“{texts[header]}”" if header == "Note" else f"{header} {texts[header]}" for header in rest]
    return " · ".join([reads.format_map(texts), *parts])


def cell_says(problem: Problem) -> str:
    return f"Cell {problem.cell}, {problem.text}"


def as_typed(row: Row) -> Line:
    texts = {header: cells.shown(cell) for header, cell in row.values.items()}
    votes = {header: text for header, text in texts.items() if is_vote(header)}
    return Line(row.index + 1, {at: text for at, text in texts.items() if at not in votes}, votes, mark(row.values))


def _skipped(line: Line, row: Row) -> None:
    line.verdict, line.remarks = "mistake", [cell_says(problem) for problem in row.problems]


def read_order(
    row: Row, place: int, writer: str, voters: tuple[str, ...], directory: Directory
) -> tuple[Line, Order | None]:
    line = as_typed(row)
    line.repeat = row.yes("Repeat")
    allowed = Names("an order", (name for name, form in ORDERS.items() if form.is_on(directory.rules)))
    kind = _ORDER_NAMES.find(line.cells.get("Order", "")) or row.read(
        "Order", allowed.read, "", "Choose one from the list."
    )
    if kind and kind not in allowed.names:
        row.complain("Order", f"{kind} is turned off in this game.")
    elif kind:
        terms = directory.terms(row, kind, ORDERS[kind], writer)
        if ORDERS[kind].vote and not row.problems:
            _count_votes(line, row, voters, directory)
    if row.problems:
        _skipped(line, row)
        if line.repeat and not all(
            map(cells.is_readable, row.values.values())
        ):  # as text it might be taken at its word
            line.repeat, line.remarks = False, [*line.remarks, "It is not carried over as it is."]
    return line, Order(kind, writer, place, **terms) if line.verdict == "ready" else None


def _count_votes(line: Line, row: Row, voters: tuple[str, ...], directory: Directory) -> None:
    """A vote that cannot be read is a mistake only if the outcome hangs on it."""
    votes = [row.read(voter, cells.yes, None) for voter in balloted(voters)]
    yes, no, unclear = votes.count(True), votes.count(False), len(row.problems)
    passed = passes(directory.rules, len(voters), yes, no + unclear)
    if passed != passes(directory.rules, len(voters), yes + unclear, no):
        return
    if not passed:
        needs = "more Yes than No" if directory.rules.majority == "votes cast" else f"{len(voters) // 2 + 1} Yes"
        line.verdict, line.remarks = "outvoted", [f"{yes} Yes and {no} No from {len(voters)} voters; it needs {needs}."]
    line.remarks += [cell_says(problem) for problem in row.problems]
    row.problems.clear()


def read_pick(row: Row, briefs: list[Brief], taken: list[Pick]) -> tuple[Line, Pick | None]:
    """Choices that this merchant cannot make in this scene are ignored, whatever they hold."""
    line, coin = as_typed(row), partial(cells.coin, coins=COINS)
    titles = Names("one of your scenes this week", dict.fromkeys(brief.terms.title for brief in briefs))
    title = row.read("Scene", titles.read, "", "Put the scene's title back.")
    cast = {brief.terms.merchant: brief for brief in briefs if brief.terms.title == title}
    merchant = title and row.read("Merchant", Names("your merchant in this scene", cast).read, "", "Put the name back.")
    pick = None
    if merchant:
        brief = cast[merchant]
        pick = Pick(
            title,
            merchant,
            row.read("Coin", coin, 0),
            row.read("Up to", lambda cell: cells.whole(cells.pence(cell), 0, 1000), 0) if brief.terms.open else 0,
            row.read("Bounce", coin, 0) if brief.advantage == "Dead Cat Bounce" and brief.terms.risking else 0,
            brief.advantage == "Big Spender" and not brief.terms.risking and row.yes("Big spend"),
        )
        if any((each.scene, each.merchant) == (title, merchant) for each in taken):
            row.complain("Scene", "a row above already chooses for this merchant in this scene.")
    if row.problems:
        _skipped(line, row)
    return line, None if row.problems else pick
