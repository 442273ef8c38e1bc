"""Planning the GM's workbook: dropdowns on the input tabs, the edits that it lacks, and the written-back tabs."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec import json
from msgspec.structs import replace

from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek, drive_of, gm_home, workbook_at
from processor.campaign.settings import Settings
from processor.channels.xlsx.copying import with_details
from processor.forms.editor import Editor
from processor.forms.gm_edits import RowEdit, make_edit
from processor.forms.gm_tabs import columns_of, tab_name
from processor.forms.grid import pages
from processor.forms.grid.binding import bind, page_name
from processor.forms.grid.book import Book, BookError, edit
from processor.forms.grid.contents import Cell, Contents, Tab, digest, letters, shown
from processor.forms.grid.plan import OPEN, ROWS_WITH_DROPDOWNS, Plan, TabPlan
from processor.forms.grid.stamp import Stamp, read_stamp, stamp_tab
from processor.forms.homes import GOOGLE
from processor.forms.roster import strategy_names
from processor.forms.schema import EFFECTS, ENTRIES, GM_TABS
from processor.outbox.workbooks.help_tabs import fixed_lists, gm_help
from processor.reports.shapes import GMView
from processor.reports.tabs import gm_tabs
from processor.reports.views import WeekViews
from processor.rules.catalogue import Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast
from processor.rules.labels import plain_labels
from processor.rules.names import WORLD, fold

Rows = Sequence[Mapping[str, Cell]]


def first_plan(
    contents: Contents,
    rules: HouseRules,
    earlier: Contents | None = None,
    rows: Mapping[str, Rows] | None = None,
    edits: Sequence[RowEdit] = (),
    catalogue: Catalogue | None = None,
) -> Plan:
    """A workbook for the GM to fill in, with these `rows`, or with an earlier one's after these `edits`."""
    stamp = read_stamp(earlier or Contents())
    tabs = with_details(earlier, [tab for tab in earlier.tabs if not stamp.owns(tab)]) if earlier else []
    editors = _editors(Contents(tabs), 1, catalogue or Catalogue())
    _make_edits(edits, editors)
    for name, given in (rows or {}).items():
        for row in given:
            editors[name].append(row)
    return _plan(
        contents, rules, Cast([]), editors, [], Stamp(edited=stamp.edited), {fold(tab.name): tab for tab in tabs}
    )


def fill_blank_sheet(folder: Folder, settings: Settings, sheet: Book) -> None:
    if settings.google.folder:
        drive, key = drive_of(folder, settings), gm_home(settings).removeprefix(GOOGLE)
        if (file := drive.file(key)) and drive.has(file) and not all(map(drive.is_the_gms, drive.permissions(key))):
            raise BookError("others can open it, so your workbook was not copied in. Click Share, and remove them.")
    local = workbook_at(folder, settings, "gm.xlsx", "the GM").read()
    edit(sheet, lambda blank: first_plan(blank, settings.rules, local))


def ask_for_sheets(contents: Contents, week: OpenWeek, names: list[str]) -> Plan:
    """Type google in these factions' Sheet cells."""
    factions = _editors(contents, week.number, week.roster.cast.catalogue)["Factions"]
    for row in factions.rows:
        if fold(shown(row.values.get("Faction"))) in map(fold, names):
            factions.set(row.index, "Sheet", "google")
    return Plan([factions.plan], arrange=False)


def edits_plan(contents: Contents, week: OpenWeek) -> Plan:
    """So that the GM can see, and mend, every row that a mistake may be in."""
    stamp, editors = read_stamp(contents), _editors(contents, week.number, week.roster.cast.catalogue)
    edits = week.gm_log.edits_missing_from(stamp)
    _make_edits(edits, editors)
    tabs = [editors[name].plan for name in sorted({each.tab for each in edits})]
    return Plan([*tabs, stamp_tab(replace(stamp, edited=week.gm_log.last_mark()))], arrange=False)


def gm_outdated(contents: Contents, week: OpenWeek) -> bool:
    stamp = read_stamp(contents)
    stale = stamp.version != _version(week) or bool(week.gm_log.edits_missing_from(stamp))
    return stale or any(
        editor.changed for editor in _editors(contents, week.number, week.roster.cast.catalogue).values()
    )


def _version(week: OpenWeek) -> str:
    return digest([week.public_version, json.encode(week.roster.cast)])


def gm_plan(contents: Contents, week: OpenWeek, views: WeekViews | None, just_played: GMView | None) -> Plan | None:
    """None if the workbook is already as it should be."""
    if not gm_outdated(contents, week):
        return None
    editors, outlook = _editors(contents, week.number, week.roster.cast.catalogue), week.outlook
    _make_edits(week.gm_log.edits_missing_from(read_stamp(contents)), editors)
    view = just_played or (views.gm() if views else None)
    active = sorted(week.roster.active, key=lambda charter: charter.name.casefold())
    positions = [outlook.position(charter.id, quotes=False) for charter in active]
    outputs = gm_tabs(week.wording, week.number, positions, outlook.affairs(), view, week.rules.commerce)
    stamp = Stamp(version=_version(week), edited=week.gm_log.last_mark())
    return _plan(contents, week.rules, week.roster.cast, editors, outputs, stamp, {})


def _make_edits(edits: Iterable[RowEdit], editors: Mapping[str, Editor]) -> None:
    for each in edits:
        if each.tab not in editors:
            raise BookError("its header is broken, so what you sent by mail cannot be written there yet.", each.tab)
        make_edit(each, editors[each.tab])
    for editor in editors.values():
        editor.unmerge_if_changed()


def _editors(contents: Contents, week: int, catalogue: Catalogue) -> dict[str, Editor]:
    editors = {}
    for name, schema in GM_TABS.items():
        dated = any(column.header == "Week" for column in schema.columns)
        if dated:
            about = f"week {week} is next"
        elif schema.added:
            about = "your own game"
        else:
            about = "who is in the game"
        called, banner = tab_name(contents, name), [f"{name} · {about}", f"Note · {schema.help}"]
        held = contents.tab(called)
        with suppress(BookError):  # a tab whose header is broken is left as it is, and the next check says so
            editors[name] = Editor(called, held if held and held.rows else None, columns_of(name, catalogue), banner)
            editors[name].add_new_columns()
    return editors


def _plan(
    contents: Contents,
    rules: HouseRules,
    cast: Cast,
    editors: dict[str, Editor],
    outputs: Iterable[TabPlan],
    stamp: Stamp,
    borrowed: dict[str, Tab],
) -> Plan:
    items = [*cast.catalogue.rolled, *(champion.name for champion in cast.champions)] if rules.commerce else []
    lists, ranges = pages.lists_tab(
        page_name(contents, read_stamp(contents), borrowed, "Lists"),
        fixed_lists()
        | {
            "Entries": [name for name, form in ENTRIES.items() if form.is_on(rules)],
            "Items": [*items, *cast.catalogue.track_names] + [merchant.name for merchant in cast.merchants],
            "Strategies": strategy_names(rules),
            "Effects": list(EFFECTS),
            "Rolled": list(cast.catalogue.rolled),
            "Owners": [WORLD, *(charter.name for charter in cast.factions)],
            "Rolls": list(plain_labels(rules)) if rules.commerce else [],
        },
    )
    # These dropdowns point at the GM's own columns, so they follow what the GM types.
    for name, header in (("Factions", "Faction"), ("Merchants", "Merchant"), ("Actions", "Action")):
        if editor := editors.get(name):
            column, top = letters(editor.column(header)), editor.table.header_row + 2
            ranges[f"{name}.{header}"] = (
                f"'{editor.plan.name}'!${column}${top}:${column}${top + ROWS_WITH_DROPDOWNS - 1}"
            )
    unhide = rules.commerce and not read_stamp(contents).has_page("Ledger")
    inputs = [editor.finish(rules, ranges, OPEN, unhide) for editor in editors.values()]
    for name, tab in zip(editors, inputs, strict=True):
        tab.hidden = not rules.commerce if GM_TABS[name].commerce and (unhide or not rules.commerce) else None
    return bind(contents, [*inputs, *outputs, gm_help(rules), lists], borrowed, stamp)
