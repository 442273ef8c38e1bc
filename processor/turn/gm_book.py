"""Planning the GM's workbook: dropdowns on the input tabs, drafts of players' ventures, and the written-back tabs."""

from collections.abc import Iterable
from contextlib import suppress

from processor.reports.shapes import GMView
from processor.reports.tabs import gm_tabs
from processor.reports.views import Press
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast
from processor.rules.labels import plain_labels
from processor.rules.letters import Venture
from processor.rules.names import WORLD, fold
from processor.rules.state import STATS
from processor.sheets import pages
from processor.sheets.binding import bind, page_name
from processor.sheets.book import BookError
from processor.sheets.cells import shown
from processor.sheets.contents import Cell, Contents, Tab, digest, letters
from processor.sheets.editor import Editor
from processor.sheets.plan import ROWS_WITH_DROPDOWNS, Plan, TabPlan
from processor.sheets.schema import ENTRIES, GM_TABS, LONGEST_NAME
from processor.sheets.stamp import Issue, Stamp, read_stamp
from processor.turn.sitting import Sitting

MISSING = "it is missing. Put it back: the archive folder has a copy from each week."


def first_plan(contents: Contents, rules: HouseRules, earlier: Contents | None = None) -> Plan:
    """A workbook for the GM to fill in, with all that they have typed in an earlier one."""
    stamp = read_stamp(earlier or Contents())
    tabs = [tab for tab in earlier.tabs if not stamp.owns(tab)] if earlier else []
    editors = _editors(Contents(tabs), 1)
    return _plan(
        contents, rules, Cast([]), editors, [], Stamp(weeks=stamp.weeks), {fold(tab.name): tab for tab in tabs}
    )


def gm_outdated(contents: Contents, sitting: Sitting) -> bool:
    stale = read_stamp(contents).edition != sitting.edition(sitting.roster.cast)
    return stale or any(editor.changed for editor in _editors(contents, sitting.week).values())


def gm_plan(contents: Contents, sitting: Sitting, press: Press | None, view: GMView | None = None) -> Plan | None:
    """None if the workbook is already as it should be."""
    if not gm_outdated(contents, sitting):
        return None
    stamp, editors, cast = read_stamp(contents), _editors(contents, sitting.week), sitting.roster.cast
    if press and "Scenes" in editors:
        drafted = stamp.weeks.setdefault(sitting.week - 1, Issue()).carried
        _draft_ventures(editors["Scenes"], press.ventures(), drafted)
    outlook, view = sitting.outlook, view or (press.gm() if press else None)
    active = sorted(sitting.roster.active, key=lambda charter: charter.name.casefold())
    positions = [outlook.position(charter.id, quotes=False) for charter in active]
    outputs = gm_tabs(sitting.wording, sitting.week, positions, outlook.affairs(), view, sitting.rules.commerce)
    weeks = {week: issue for week, issue in stamp.weeks.items() if issue.carried and week >= sitting.oldest_week}
    return _plan(contents, sitting.rules, cast, editors, outputs, Stamp(edition=sitting.edition(cast), weeks=weeks), {})


def _editors(contents: Contents, week: int) -> dict[str, Editor]:
    editors = {}
    for name, schema in GM_TABS.items():
        dated = any(column.header == "Week" for column in schema.columns)
        banner = [f"{name} · week {week} is next" if dated else f"{name} · who is in the game", f"Note · {schema.help}"]
        with suppress(BookError):  # a tab whose header is broken is left as it is, and the next check says so
            editors[name] = Editor(name, contents.tab(name), schema.columns, banner)
    return editors


def _draft_ventures(scenes: Editor, ventures: list[Venture], drafted: list[str]) -> None:
    """`drafted` remembers each one, so that a draft which the GM deletes does not come back."""
    titles = {fold(shown(row.values.get("Scene"))) for row in scenes.rows} if ventures else set()
    for venture in ventures:
        if (mark := digest([venture])) in drafted:
            continue
        drafted.append(mark)
        title = stem = f"{venture.merchant[: LONGEST_NAME - 30]}’s venture"
        number = 1
        while fold(title) in titles:
            title = f"{stem} {(number := number + 1)}"
        titles.add(fold(title))
        row: dict[str, Cell] = {"Scene": title, "Story": venture.text, "Merchant": venture.merchant}
        row |= {"Against": venture.opponent, "Stake": float(venture.stake)}
        scenes.append({header: value for header, value in row.items() if value})


def _plan(
    contents: Contents,
    rules: HouseRules,
    cast: Cast,
    editors: dict[str, Editor],
    outputs: Iterable[TabPlan],
    stamp: Stamp,
    borrowed: dict[str, Tab],
) -> Plan:
    items = [*STATS, *(champion.name for champion in cast.champions)] if rules.commerce else []
    lists, ranges = pages.lists_tab(
        page_name(contents, borrowed, "Lists"),
        pages.fixed_lists()
        | {
            "Entries": [name for name, form in ENTRIES.items() if form.is_on(rules)],
            "Items": items + [merchant.name for merchant in cast.merchants],
            "Owners": [WORLD, *(charter.name for charter in cast.factions)],
            "Rolls": list(plain_labels(rules)) if rules.commerce else [],
        },
    )
    for name, header in (("Factions", "Faction"), ("Merchants", "Merchant")):  # these follow what the GM types
        if editor := editors.get(name):
            column, top = letters(editor.column(header)), editor.table.header_row + 2
            ranges[f"{name}.{header}"] = (
                f"'{editor.plan.name}'!${column}${top}:${column}${top + ROWS_WITH_DROPDOWNS - 1}"
            )
    inputs = [editor.finish(rules, ranges, "#2e7d46") for editor in editors.values()]
    for name, tab in zip(editors, inputs, strict=True):
        tab.hidden = GM_TABS[name].commerce and not rules.commerce
    return bind(contents, [*inputs, *outputs, pages.gm_help(rules), lists], borrowed, stamp)
