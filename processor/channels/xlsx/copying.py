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
from processor.forms.grid.contents import Cell, Contents, Formula, Place, Tab, place_of, reference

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


class Copier:
    def __init__(self, parts: Parts, numbers: Mapping[str, int], tabs: Collection[str]) -> None:
        """`tabs` are all that the workbook will have, and `numbers` are those of Bourse's styles."""
        self.parts, self.numbers, self.is_portable = parts, numbers, cache(partial(is_portable, tabs=tabs))
        self.stylesheet = Stylesheet(parts.bytes[STYLESHEET])
        self._styles_of = cache(lambda file: Stylesheet(Package(file).read(STYLESHEET)))

    def copy(self, source: Tab, sheet: Element, part: str) -> None:
        """A formula that might not work here becomes its value, with a comment."""
        comments, looks, cells = dict(source.comments), {}, {}
        with suppress(*DAMAGE):
            looks = self._copy_look(*source.origin, sheet, part) if source.origin else {}
        for place, cell in (((row, at), cell) for row, held in source.rows.items() for at, cell in held.items()):
            kept: Cell | None = cell
            if isinstance(cell, Formula) and (place in source.arrays or not self.is_portable(cell.text)):
                kept = cell.value
                comments[place] = f"{comments.get(place, '')}\nThis was the formula {cell.text}".strip()
            style = looks.get(place) or self.numbers[style_for(kept, "")]
            cells[place] = f'<c r="{reference(*place)}" s="{style}"{content(kept)}</c>'
        child(sheet, "sheetData")[:] = elements(as_rows(cells, {}))
        merges = (f"{reference(top, left)}:{reference(bottom, right)}" for top, left, bottom, right in source.merges)
        child(sheet, "mergeCells")[:] = elements("".join(f'<mergeCell ref="{each}"/>' for each in merges))
        if comments:
            self._write_comments(comments, sheet, part)

    def _copy_look(self, file: bytes, name: str, sheet: Element, part: str) -> dict[Place, int]:
        """Its widths and links. Returns the number that each cell's style has in the workbook that it is copied to."""
        package, adopt = Package(file), cache(partial(self.stylesheet.adopt, self._styles_of(file)))
        origin = parse(package.sheet(name))
        for column in child(origin, "cols"):
            column.set("style", str(adopt(int(column.get("style", 0)))))
        addresses = {each.get("Id"): each.get("Target", "") for each in package.links(package.tabs[name])}
        for link in (each for each in child(origin, "hyperlinks") if each.get(LINK_ID)):
            link.set(LINK_ID, self.parts.link(part, "hyperlink", addresses[link.get(LINK_ID)], TargetMode="External"))
        for kind in ("cols", "hyperlinks"):
            child(sheet, kind)[:] = list(child(origin, kind))
        return {place: adopt(int(cell.get("s", 0))) for place, cell in all_cells(origin) if len(cell)}

    def _write_comments(self, comments: Mapping[Place, str], sheet: Element, part: str) -> None:
        """Those that are there and say the same keep their look. Each also needs a box, in the tab's drawing."""
        from openpyxl.comments import Comment
        from openpyxl.comments.shape_writer import ShapeWriter

        parts, drawing = self.parts, child(sheet, "legacyDrawing")
        links = list(parts.xml(links_part(part))) if links_part(part) in parts.bytes else []
        name = next((part_at(part, each) for each in links if each.get("Type", "").endswith("/comments")), None)
        root = parts.xml(name or parts.add(part, "comments", "xl/comments{}.xml", _NO_COMMENTS)[0])
        held, listed = _comments(root), child(root, "commentList")
        for place, text in comments.items():
            if place not in held:
                held[place] = add(listed, "comment", ref=reference(*place), authorId="0")
            if _text(held[place]) != text:
                held[place][:] = elements(f'<text><t xml:space="preserve">{as_text(text)}</t></text>')
        if not (name := next((part_at(part, each) for each in links if each.get("Id") == drawing.get(LINK_ID)), None)):
            name, id = parts.add(part, "vmlDrawing", "xl/drawings/vmlDrawing{}.vml", b"<xml/>", "vmlDrawing")
            drawing.set(LINK_ID, id)
        boxes = ShapeWriter([(reference(*place), Comment("", "")) for place in held])
        as_it_was = etree.fromstring(parts.bytes[name], etree.XMLParser(recover=True))  # Excel's is not always XML
        parts.bytes[name] = cast(bytes, boxes.write(as_it_was))
