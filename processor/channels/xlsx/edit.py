"""Applying a plan to an xlsx file. Every part that it does not change keeps its bytes."""

import re
from collections.abc import Mapping
from functools import cache
from html import unescape
from io import BytesIO

from msgspec.structs import replace

from processor.channels.xlsx.copying import Copier
from processor.channels.xlsx.markup import LINK_ID, add, as_part, child, elements, name_of, parse, recount
from processor.channels.xlsx.package import FORMULA, PROPERTIES, STYLESHEET, TAB_LIST, Package, links_part
from processor.channels.xlsx.parts import Parts
from processor.channels.xlsx.patching import new_tab, patch
from processor.channels.xlsx.read import NEVER_SAVED
from processor.channels.xlsx.styles import with_our_styles
from processor.channels.xlsx.whole_tabs import whole_tab
from processor.forms.formulas.text import tabs_named
from processor.forms.grid import stamp
from processor.forms.grid.contents import Contents, Tab
from processor.forms.grid.plan import Plan, TabPlan, arranged, with_the_tabs_of
from processor.rules.names import fold

_FORMULA_LIST = "xl/calcChain.xml"
_LAID_OVER = ("drawing", "legacyDrawing", "picture", "tableParts")
_PRINT_AREA = re.compile(rb'<definedName [^>]*name="_xlnm[^<]*')  # such a name goes with its tab
_SELECTED = re.compile(rb""" tabSelected=["'](?:1|true)["']""")


def edited(contents: Contents, plan: Plan) -> bytes:
    if contents.file is None and contents.tabs:  # a Google Sheet, or another kind of file
        contents, plan = Contents(), with_the_tabs_of(contents)
    return _FileEdit(Package(contents.file or _new_file(plan.tabs[0].name)), contents, plan).as_file()


@cache
def _new_file(first_tab: str) -> bytes:
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.worksheets[0].title, workbook.properties.creator = first_tab, "Bourse"
    workbook.properties.created = NEVER_SAVED.replace(tzinfo=None)
    workbook.save(file := BytesIO())
    parts = Parts(Package(file.getvalue()))
    # Widths are measured in the first font, and every system has one of Arial's widths.
    child(parts.xml(STYLESHEET), "fonts")[0][:] = elements('<sz val="11"/><name val="Arial"/>')
    return parts.as_file()


class _FileEdit:
    def __init__(self, package: Package, contents: Contents, plan: Plan) -> None:
        self.package, self.contents = package, contents
        self.parts = Parts(package, [package.tabs.get(tab.name, "") for tab in plan.tabs if tab.output])
        self.workbook, self.part_of = self.parts.xml(TAB_LIST), dict(package.tabs)
        self.entries = {each.get("name", ""): each for each in child(self.workbook, "sheets")}
        self.going = (self.part_of.keys() & plan.remove) - self._in_use(plan.remove) if plan.remove else set()
        self.plan = replace(plan, tabs=[tab for tab in plan.tabs if tab.name not in self.going])
        self.planned = [tab.name for tab in self.plan.tabs]

    def as_file(self) -> bytes:
        parts, held = self.parts, {tab.name: tab for tab in self.contents.tabs}
        parts.bytes[STYLESHEET], numbers = with_our_styles(parts.bytes[STYLESHEET])
        changing = [tab for tab in self.plan.tabs if tab.may_change(held.get(tab.name))]
        # Excel makes its list of formulas again if that is missing, but not if it names one that has gone.
        touched = [*self.going, *(tab.name for tab in changing if tab.name in held)]
        if _FORMULA_LIST in parts.bytes and any(FORMULA.search(self.package.sheet(tab)) for tab in touched):
            parts.remove(TAB_LIST, _FORMULA_LIST)
        names = {*self.part_of, *self.planned} - self.going
        copier = Copier(parts, numbers, names) if any(tab.source for tab in changing) else None
        for tab in changing:
            self._write(tab, held.get(tab.name), numbers, copier)
        if copier:
            parts.bytes[STYLESHEET] = copier.stylesheet.as_part()
        self._arrange()
        child(self.workbook, "calcPr").set("fullCalcOnLoad", "1")  # people's formulas may draw on the pages
        for modified in parts.xml(PROPERTIES).iter("{*}modified") if PROPERTIES in parts.bytes else ():
            modified.text = f"{NEVER_SAVED:%Y-%m-%dT%H:%M:%SZ}"  # so that only a person's save gives it a date
        stamps = [part for name, part in self.part_of.items() if fold(name) == fold(stamp.NAME)]
        # The old token may live on in the table of texts or as a formula's saved value, and colleagues get this file.
        if self.plan.token and len(old := stamp.read_stamp(self.contents).token) >= 32:
            for name in parts.bytes.keys() - stamps:
                parts.bytes[name] = parts.bytes[name].replace(old.encode(), b"")
        return parts.as_file(*stamps)

    def _in_use(self, tabs: list[str]) -> set[str]:
        """Without a tab that a formula, a name or a chart draws on, Excel would offer to repair the file."""
        going = {self.part_of[tab]: tab for tab in tabs if tab in self.part_of}
        parts = self.parts.bytes | {TAB_LIST: _PRINT_AREA.sub(b"", self.parts.bytes[TAB_LIST])}
        others = [part for name, part in parts.items() if name.endswith(".xml") and name not in going]
        before_marks = {piece[piece.rfind(b"<") + 1 :] for part in others for piece in part.split(b"!")[:-1]}
        used = tabs_named(unescape(b"!\n".join([*before_marks, b""]).decode(errors="replace")), list(self.part_of))
        pivots = b"".join(part for name, part in parts.items() if name.startswith("xl/pivotCache/"))
        has_a_table = {tab for part, tab in going.items() if b"tablePart " in parts[part]}
        return used | has_a_table | {tab for tab in going.values() if f'sheet="{tab}"'.encode() in pivots}

    def _write(self, tab: TabPlan, held: Tab | None, numbers: Mapping[str, int], copier: Copier | None) -> None:
        parts = self.parts
        if tab.name not in self.part_of:
            self.part_of[tab.name], id = parts.add(TAB_LIST, "worksheet", "xl/worksheets/sheet{}.xml", b"")
            number = max((int(each.attrib["sheetId"]) for each in self.entries.values()), default=0) + 1
            self.entries[tab.name] = add(child(self.workbook, "sheets"), "sheet", name=tab.name, sheetId=str(number))
            self.entries[tab.name].set(LINK_ID, id)
        part = self.part_of[tab.name]
        if tab.output and links_part(part) not in parts.bytes:
            parts.bytes[part] = whole_tab(tab, numbers)
            return
        sheet = parse(self.package.sheet(tab.name)) if held else new_tab(tab, numbers)
        if tab.output:  # what someone has put on a page, such as a chart or a comment, stays
            theirs, sheet = [each for each in sheet if name_of(each) in _LAID_OVER], parse(whole_tab(tab, numbers))
            sheet.extend(theirs)
        else:
            if tab.source and copier:
                copier.copy(tab.source, sheet, part)
            patch(sheet, tab, held, numbers)
        parts.bytes[part] = as_part(sheet)

    def _arrange(self) -> None:
        """Show, hide, remove and order the tabs. A print area names its tab by position, and so does the view."""
        before, view = list(self.package.tabs), child(child(self.workbook, "bookViews"), "workbookView")
        order = [name for name in before if name not in self.going]
        order = arranged(order, self.plan) if self.plan.arrange else list(dict.fromkeys(order + self.planned))
        child(self.workbook, "sheets")[:] = [self.entries[name] for name in order]
        for name in self.going:
            self.parts.remove(TAB_LIST, self.part_of[name])
        for tab in (tab for tab in self.plan.tabs if tab.hidden is not None):
            self.entries[tab.name].set("state", "hidden" if tab.hidden else "visible")
        for defined in self.workbook.findall("{*}definedNames/*[@localSheetId]"):
            if (owner := before[int(defined.attrib["localSheetId"])]) in order:
                defined.set("localSheetId", str(order.index(owner)))
            else:
                child(self.workbook, "definedNames").remove(defined)
        recount(self.workbook, "definedNames")
        active = self._select(order, dict(enumerate(before)).get(int(view.get("activeTab", 0)), ""))
        view.attrib.update({"activeTab": str(order.index(active)), "firstSheet": "0"})

    def _select(self, order: list[str], active: str) -> str:
        """The tab to open at. If two were selected, both would get what is typed in one."""
        parts, planned = self.parts.bytes, self.planned
        shown = [name for name in order if self.entries[name].get("state", "visible") == "visible"]
        theirs = [name for name in shown if name not in planned and _SELECTED.search(parts[self.part_of[name]])]
        if theirs:  # which stays selected, since Bourse changes nothing on someone's own tab
            active = active if active in theirs else theirs[0]
        elif self.plan.arrange or active not in shown:
            active = next((name for name in [*planned, *order] if name in shown), order[0])
        for name in planned:
            part = _SELECTED.sub(b"", parts[self.part_of[name]], count=1)
            if name == active:
                part = re.sub(rb"(<(?:\w+:)?sheetView) (?![^>]*tabSelected)", rb'\1 tabSelected="1" ', part, count=1)
            parts[self.part_of[name]] = part
        return active
