"""Copying a tab from one workbook into another: its cells, their look, its links and its comments."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import cast

from lxml import etree

from processor.channels.xlsx.markings import all_cells, give_formulas_their_own_text
from processor.channels.xlsx.markup import LINK_ID, MAIN, Element, add, as_text, child, elements, parse
from processor.channels.xlsx.package import DAMAGE, STYLESHEET, Package, links_part, part_at
from processor.channels.xlsx.parts import Parts
from processor.channels.xlsx.styles import Stylesheet
from processor.channels.xlsx.whole_tabs import as_rows, content, style_for
from processor.forms.formulas.text import is_portable
from processor.forms.grid.contents import Contents, Formula, Place, Tab, place_of, reference

_NO_COMMENTS = f'<comments xmlns="{MAIN}"><authors><author/></authors><commentList/></comments>'.encode()


def with_details(contents: Contents, tabs: list[Tab]) -> list[Tab]:
    """The tabs that have cells, with their comments, each formula's own text, and where to find their look."""
    filled = [tab for tab in tabs if tab.rows]
    if contents.file and filled:
        package = Package(contents.file)
        for tab in filled:
            with suppress(*DAMAGE):  # then its cells must do
                for (row, at), text in give_formulas_their_own_text(parse(package.sheet(tab.name))).items():
                    if isinstance(cell := tab.get(row, at), Formula):
                        tab.rows[row][at] = Formula(text, cell.value)
                for part in package.linked(tab.name, "comments"):
                    tab.comments |= {place: _text(each) for place, each in _comments(part).items()}
                tab.origin = contents.file, tab.name
    return filled


def _comments(root: Element) -> dict[Place, Element]:
    return {place_of(each.get("ref", "")): each for each in root.iter("{*}comment")}


def _text(comment: Element) -> str:
    return "".join(each.text or "" for each in comment.iter("{*}t"))


def copy_tab(
    source: Tab, sheet: Element, parts: Parts, part: str, numbers: Mapping[str, int], tabs: Collection[str]
) -> None:
    """`tabs` are all that the workbook will have. A formula that might not work there becomes a comment."""
    comments, looks = dict(source.comments), {}
    with suppress(*DAMAGE):
        looks = _copy_look(*source.origin, sheet, parts, part) if source.origin else {}
    cells, portable = {}, cache(partial(is_portable, tabs=tabs))
    for row, held in source.rows.items():
        for at, cell in held.items():
            kept = cell.value if isinstance(cell, Formula) and not portable(cell.text) else cell
            if isinstance(cell, Formula) and kept is not cell:
                comments[row, at] = f"{comments.get((row, at), '')}\nThis was the formula {cell.text}".strip()
            style = looks.get((row, at)) or numbers[style_for(kept, "")]
            cells[row, at] = f'<c r="{reference(row, at)}" s="{style}"{content(kept)}</c>'
    child(sheet, "sheetData")[:] = elements(as_rows(cells, {}))
    merges = (f"{reference(top, left)}:{reference(bottom, right)}" for top, left, bottom, right in source.merges)
    child(sheet, "mergeCells")[:] = elements("".join(f'<mergeCell ref="{each}"/>' for each in merges))
    if comments:
        _write_comments(comments, sheet, parts, part)


def _copy_look(file: bytes, name: str, sheet: Element, parts: Parts, part: str) -> dict[Place, int]:
    """Its widths and links. Returns the number that each cell's style has in the workbook that it is copied to."""
    package, ours = Package(file), Stylesheet(parts.bytes[STYLESHEET])
    origin, adopt = parse(package.sheet(name)), cache(partial(ours.adopt, Stylesheet(package.read(STYLESHEET))))
    looks = {place: adopt(int(cell.get("s", 0))) for place, cell in all_cells(origin) if len(cell)}
    for column in child(origin, "cols"):
        column.set("style", str(adopt(int(column.get("style", 0)))))
    addresses = {each.get("Id"): each.get("Target", "") for each in package.links(package.tabs[name])}
    for link in (each for each in child(origin, "hyperlinks") if each.get(LINK_ID)):
        link.set(LINK_ID, parts.link(part, "hyperlink", addresses[link.get(LINK_ID)], TargetMode="External"))
    parts.bytes[STYLESHEET] = ours.as_part()
    for kind in ("cols", "hyperlinks"):
        child(sheet, kind)[:] = list(child(origin, kind))
    return looks


def _write_comments(comments: Mapping[Place, str], sheet: Element, parts: Parts, part: str) -> None:
    """Those that are there and say the same keep their look. Each also needs a box, in the tab's drawing."""
    from openpyxl.comments import Comment
    from openpyxl.comments.shape_writer import ShapeWriter

    links = parts.xml(links_part(part)) if links_part(part) in parts.bytes else []
    linked = {key: part_at(part, each) for each in links for key in (each.get("Id"), each.get("Type", "")[-9:])}
    root = parts.xml(linked.get("/comments") or parts.add(part, "comments", "xl/comments{}.xml", _NO_COMMENTS)[0])
    held = _comments(root)
    for place, text in comments.items():
        if place not in held:
            held[place] = add(child(root, "commentList"), "comment", ref=reference(*place), authorId="0")
        if _text(held[place]) != text:
            held[place][:] = elements(f'<text><t xml:space="preserve">{as_text(text)}</t></text>')
    drawing = child(sheet, "legacyDrawing")
    if not (name := linked.get(drawing.get(LINK_ID))):
        name, id = parts.add(part, "vmlDrawing", "xl/drawings/vmlDrawing{}.vml", b"<xml/>", "vmlDrawing")
        drawing.set(LINK_ID, id)
    boxes = ShapeWriter([(reference(*place), Comment("", "")) for place in held])
    as_it_was = etree.fromstring(parts.bytes[name], etree.XMLParser(recover=True))  # Excel's own is not always XML
    parts.bytes[name] = cast(bytes, boxes.write(as_it_was))
