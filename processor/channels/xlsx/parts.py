"""The parts of an xlsx file that is being edited, and the links between them."""

import posixpath
from collections.abc import Container, Iterator
from itertools import count

from processor.channels.xlsx.markup import LINKS, STANDARD, Element, add, as_part, parse
from processor.channels.xlsx.package import TYPES, Package, links_part, packed, part_at

_NO_LINKS = f'<Relationships xmlns="{STANDARD}/package/2006/relationships"/>'.encode()


class Parts:
    """A part keeps its bytes unless it is replaced, or opened as XML."""

    def __init__(self, package: Package, to_replace: Container[str] = ()) -> None:
        self.bytes = {name: b"" if name in to_replace else package.read(name) for name in package.names}
        self._opened: dict[str, Element] = {}
        self._ids: dict[str, dict[str, str]] = {}  # by owner and target
        self._free_ids: dict[str, Iterator[str]] = {}

    def xml(self, name: str) -> Element:
        if name not in self._opened:
            self._opened[name] = parse(self.bytes[name])
        return self._opened[name]

    def link(self, owner: str, kind: str, target: str, **attributes: str) -> str:
        """Returns the id by which the owner names it."""
        if owner not in self._ids:
            self.bytes.setdefault(links_part(owner), _NO_LINKS)
            links = self.xml(links_part(owner))
            self._ids[owner] = {each.get("Target", ""): each.get("Id", "") for each in links}
            taken = {each.get("Id") for each in links}
            self._free_ids[owner] = (id for number in count(1) if (id := f"rId{number}") not in taken)
        if target not in self._ids[owner]:
            id = self._ids[owner][target] = next(self._free_ids[owner])
            add(self.xml(links_part(owner)), "Relationship", Id=id, Type=f"{LINKS}/{kind}", Target=target, **attributes)
        return self._ids[owner][target]

    def add(self, owner: str, kind: str, pattern: str, content: bytes, type: str = "") -> tuple[str, str]:
        """A new part, with the first free number in its name. Returns that name, and the id of the link to it."""
        taken = {name.lower() for name in self.bytes}
        name = next(name for number in count(1) if (name := pattern.format(number)).lower() not in taken)
        self.bytes[name] = content
        type = f"application/vnd.openxmlformats-officedocument.{type or f'spreadsheetml.{kind}+xml'}"
        add(self.xml(TYPES), "Override", PartName=f"/{name}", ContentType=type)
        return name, self.link(owner, kind, posixpath.relpath(f"/{name}", f"/{posixpath.dirname(owner)}"))

    def remove(self, owner: str, name: str) -> None:
        """With all that hangs from it, apart from pictures, which another tab may share."""
        if links_part(name) in self.bytes:
            for link in list(self.xml(links_part(name))):
                if (part := part_at(name, link)).startswith(("xl/comments", "xl/drawings/", "xl/charts/", "xl/print")):
                    self.remove(name, part)
        for link in [each for each in self.xml(links_part(owner)) if part_at(owner, each) == name]:
            self.xml(links_part(owner)).remove(link)
        for type in [each for each in self.xml(TYPES) if each.get("PartName", "")[1:] in (name, links_part(name))]:
            self.xml(TYPES).remove(type)
        for part in (name, links_part(name)):
            self.bytes.pop(part, None)
            self._opened.pop(part, None)

    def as_file(self, *stored: str) -> bytes:
        return packed(self.bytes | {name: as_part(root) for name, root in self._opened.items()}, stored)
