"""Applying a plan to an xlsx file. Only the tabs that it changes are opened, and every other part stays as it was."""

import re
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import excelize

from processor.channels.xlsx.engine import opened
from processor.channels.xlsx.package import STRINGS, TAB_LIST, TAB_PARTS, Package, Parts, packed, trimmed, unpacked
from processor.channels.xlsx.read import NEVER_SAVED
from processor.channels.xlsx.tabs import TabWriter, has_changes
from processor.forms.grid.contents import Contents
from processor.forms.grid.formulas import tabs_named
from processor.forms.grid.plan import Plan, TabPlan, arranged
from processor.forms.grid.stamp import read_stamp

# Stands in for a tab while the file is open, so that excelize neither reads nor rewrites it.
_STAND_IN = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData/></worksheet>'
_DISGUISE = "worksheets/standing-in-for-"
_NEVER = f"{NEVER_SAVED:%Y-%m-%dT%H:%M:%SZ}"
# A print area names its tab by position, which excelize does not update when tabs move.
_OWNER = re.compile(rb'(?<=localSheetId=")\d+')
_BUILT_IN_NAME = re.compile(rb'<definedName [^>]*name="_xlnm[^<]*')  # a print area goes with its tab
_SELECTED = re.compile(rb"""tabSelected=["'](?:1|true)["']""")


def edited(contents: Contents, plan: Plan) -> bytes:
    if contents.file is None:
        return _as_new_file(contents, plan)
    package, held = Package(contents.file), {tab.name: tab for tab in contents.tabs}
    parts = {name: package.read(name) for name in package.names}
    opening = {tab.name for tab in plan.tabs if tab.name in held and has_changes(tab, held[tab.name])}
    closed = {part: parts[part] for name, part in package.tabs.items() if name not in opening}
    parts |= {package.tabs[name]: trimmed(parts[package.tabs[name]], name) for name in opening}
    in_use = _in_use(package, parts, plan.remove) if plan.remove else set()
    remove = [name for name in plan.remove if name not in in_use]
    with opened(packed(_with_stand_ins(parts, closed), compressed=False)) as workbook:
        writer = TabWriter(workbook, {*held, *(tab.name for tab in plan.tabs)} - set(remove))
        for tab in plan.tabs:
            if tab.name in opening or tab.name not in held:
                writer.write(tab, held.get(tab.name))
        selected = _arrange(workbook, plan, remove, set(held))
        parts, order = _saved(workbook, package.has_macros), workbook.get_sheet_list()
    before = [name for name in package.tabs if name not in remove]
    parts[TAB_LIST] = _OWNER.sub(lambda found: b"%d" % order.index(before[int(found[0])]), parts[TAB_LIST])
    parts[TAB_PARTS] = parts[TAB_PARTS].replace(_DISGUISE.encode(), b"")
    for name, part in closed.items():
        if parts.pop(_disguised(name), None):  # two tabs that are selected at once would both get what is typed in one
            parts[name] = _SELECTED.sub(b'tabSelected="0"', part, count=1) if selected else part
    parts |= {name: package.read(name) for name in package.names if name.startswith("xl/theme/")}
    for name, ranges in writer.moved_lists.items():
        parts[package.tabs[name]] = _with_ranges(parts[package.tabs[name]], ranges)
    return packed(_without_old_token(parts, contents, plan))


def _with_stand_ins(parts: Parts, closed: Parts) -> Parts:
    listed = _disguised(parts[TAB_PARTS].decode()).encode()
    others = {name: part for name, part in parts.items() if name not in closed}
    return others | {_disguised(name): _STAND_IN for name in closed} | {TAB_PARTS: listed}


def _disguised(path: str) -> str:
    """excelize crashes on moving any tab of a workbook that has a chart for a tab, and knows those by their folder."""
    return re.sub(r"(?:chart|dialog|macro)sheets/", _DISGUISE + r"\g<0>", path)


def _as_new_file(contents: Contents, plan: Plan) -> bytes:
    """For a workbook that has no file: there is none yet, or it is a Google Sheet."""
    if contents.tabs:
        names: list[str] = []
        for each in contents.tabs:
            names.append(_legal_name(each.name, names))
        copies = [TabPlan(name, hidden=tab.hidden, source=tab) for name, tab in zip(names, contents.tabs, strict=True)]
        return _as_new_file(Contents(), Plan(copies))
    with opened(None) as workbook:
        workbook.set_default_font("Arial")  # every system has a font of its widths
        workbook.set_sheet_name(workbook.get_sheet_name(0), plan.tabs[0].name)
        workbook.set_doc_props(excelize.DocProperties(creator="Bourse", created=_NEVER))
        writer = TabWriter(workbook, {tab.name for tab in plan.tabs})
        for tab in plan.tabs:
            writer.write(tab, None)
        _arrange(workbook, plan, [], set())
        return packed(_saved(workbook, has_macros=False))


def _legal_name(name: str, taken: list[str]) -> str:
    """Google allows names that Excel does not."""
    legal = re.sub(r"[\[\]:*?/\\]|^'|'$", "_", name[:31])
    return f"{legal[:26]} {len(taken)}" if legal.lower() in map(str.lower, taken) else legal


def _in_use(package: Package, parts: Parts, going: list[str]) -> set[str]:
    """Without a tab that a formula, a name or a chart draws on, Excel would offer to repair the file."""
    their_parts, pieces = {package.tabs[tab] for tab in going}, set()
    for name, part in parts.items():
        if name.endswith(".xml") and name not in their_parts and (b"!" in part or b' sheet="' in part):
            pieces |= {each for each in _BUILT_IN_NAME.sub(b"", part).split(b"<") if b"!" in each or b"sheet=" in each}
    text = unescape(b"<".join(pieces).decode(errors="replace"))
    tables = {tab for tab in going if b"<tablePart " in parts[package.tabs[tab]] or f'sheet="{tab}"' in text}
    return tables | tabs_named(text, list(package.tabs))


def _arrange(workbook: Any, plan: Plan, remove: list[str], held: set[str]) -> bool:
    """Show, hide, remove and order the tabs. Returns whether another is now the one that opens first."""
    for tab in plan.tabs:
        if tab.hidden is False:
            workbook.set_sheet_visible(tab.name, True)
    active = workbook.get_sheet_name(workbook.get_active_sheet_index())
    for name in remove:
        workbook.delete_sheet(name)
    hiding = [tab.name for tab in plan.tabs if tab.hidden]
    select = plan.arrange or active in (*hiding, *remove)
    if plan.arrange:
        _put_in_order(workbook, arranged([name for name in workbook.get_sheet_list() if name in held], plan))
    if select:
        shown = [tab.name for tab in plan.tabs if not tab.hidden and workbook.get_sheet_visible(tab.name)]
        workbook.set_active_sheet(workbook.get_sheet_index(shown[0]) if shown else 0)
    for name in hiding:
        if workbook.get_sheet_visible(name):
            workbook.set_sheet_visible(name, False)
    return select


def _put_in_order(workbook: Any, wanted: list[str]) -> None:
    order = workbook.get_sheet_list()
    if order != wanted:
        workbook.set_active_sheet(0)  # which gives every tab the view that moving takes for granted
    for at, tab in enumerate(wanted):
        if order[at] != tab:
            workbook.move_sheet(tab, order[at])
            order.insert(at, order.pop(order.index(tab)))


def _saved(workbook: Any, has_macros: bool) -> Parts:
    about = workbook.get_doc_props()
    about.modified = _NEVER  # so that only a person's save gives it a date
    workbook.set_doc_props(about)
    workbook.set_calc_props(excelize.CalcPropsOptions(full_calc_on_load=True))
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"workbook.{'xlsm' if has_macros else 'xlsx'}"
        workbook.save_as(str(path))
        return unpacked(path.read_bytes())


def _with_ranges(part: bytes, ranges: dict[str, str]) -> bytes:
    """Point dropdowns at lists that have grown or moved. excelize can add a dropdown, but not change one."""
    replacements = {f">{old}<".encode(): f">{new}<".encode() for old, new in ranges.items()}
    return re.sub(b"|".join(map(re.escape, replacements)), lambda found: replacements[found[0]], part)


def _without_old_token(parts: Parts, contents: Contents, plan: Plan) -> Parts:
    """A text stays in the file's table of texts after its cell has changed, and a token must not."""
    old = read_stamp(contents).token.encode()
    if len(old) >= 32 and plan.token and STRINGS in parts:
        return parts | {STRINGS: parts[STRINGS].replace(old, plan.token.encode())}
    return parts
