"""Finding every copy of every faction's workbook: at its home, and wherever one was returned to."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from processor.problems import Problem
from processor.sheets.book import Book, BookError
from processor.sheets.contents import Contents
from processor.sheets.homes import GOOGLE
from processor.sheets.lines import orders_tab, scenes_tab
from processor.sheets.stamp import Stamp, read_stamp
from processor.turn.sitting import Sitting, book_at, token
from processor.workers import in_threads, on_cores

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".numbers")
_LITTER = ("thumbs.db", "desktop.ini")


class Copy(Struct):
    label: str
    contents: Contents
    stamp: Stamp
    fingerprint: str
    home: bool = False
    returned: bool = False  # a loose file, cleared away once it is archived; its label is its path


class Found:
    def __init__(self) -> None:
        self.copies: dict[str, list[Copy]] = defaultdict(list)
        self.faults: dict[str, list[Problem]] = defaultdict(list)  # under the blank id if nobody's
        self.warnings: list[Problem] = []


def read_copy(book: Book) -> Copy | Problem | None:
    try:
        contents = book.read()
    except BookError as error:
        return error.problem(book.label)
    return Copy(book.label, contents, read_stamp(contents), contents.fingerprint()) if contents else None


def find_copies(sitting: Sitting, issued: dict[str, list[str]], highest_week: int, reissue: bool) -> Found:
    """`issued` has the homes that each faction's workbook was written to, which the GM may since have changed."""
    homes = sitting.roster.homes
    places = [(each.id, home) for each in sitting.roster.active for home in {homes[each.id], *issued.get(each.id, ())}]
    loose = _loose_files(sitting)
    books = [(id, home, sitting.book(id, home)) for id, home in sorted(places) if home not in loose]
    books += [("", path, book_at(sitting.folder, sitting.settings, path, "")) for path in loose]
    local = [each for each in books if not each[1].startswith(GOOGLE)]
    online = [each for each in books if each[1].startswith(GOOGLE)]
    results = [
        *on_cores("Reading workbooks", read_copy, [book for *_, book in local], worth_it=60),
        *in_threads("Reading Google Sheets", read_copy, [book for *_, book in online]),
    ]
    sorter = _Sorter(sitting, highest_week, reissue)
    for (id, place, _), result in zip(local + online, results, strict=True):
        if isinstance(result, Copy):
            result.home, result.returned = homes.get(id) == place, not id
            sorter.sort(id, result)
        elif result:
            sorter.unreadable(id, result, former=bool(id) and place != homes[id])
    found = sorter.found
    for id in () if reissue else (each.id for each in sitting.roster.active):
        if id in issued and not found.faults.get(id) and not any(copy.stamp.token for copy in found.copies[id]):
            text = "it is missing. Put it back, put a returned copy in inbox, or issue a fresh one with: bourse start"
            found.faults[id].append(Problem(text, sitting.book(id).label))
    return found


def _loose_files(sitting: Sitting) -> list[str]:
    """All of inbox/, and spreadsheets in orders/ that are nobody's home, such as a sync program's conflicted copy."""
    folder = sitting.folder
    homes = {(folder.root / home).resolve() for home in sitting.roster.homes.values()}
    strays = [path for path in folder.orders.glob("*") if path.suffix.lower() in SPREADSHEETS]
    paths: list[Path] = [*folder.inbox.rglob("*"), *(path for path in strays if path.resolve() not in homes)]
    return sorted(
        folder.relative(path)
        for path in paths
        if path.is_file() and not path.name.startswith(("~", ".")) and path.name.lower() not in _LITTER
    )


class _Sorter:
    def __init__(self, sitting: Sitting, highest_week: int, reissue: bool) -> None:
        self.sitting, self.highest_week, self.reissue = sitting, highest_week, reissue
        self.owners = {token(sitting.secret, id): id for id in sitting.roster.members}
        self.found = Found()

    def unreadable(self, id: str, problem: Problem, former: bool) -> None:
        if former:
            text = f"{self.sitting.names[id]}'s workbook used to be here, and cannot be read now: {problem.text}"
            self.found.warnings.append(Problem(text, problem.file))
        elif id:
            self.found.faults[id].append(problem)
        else:
            self.found.faults[""].append(Problem(f"{problem.text} Then take this file out.", problem.file))

    def sort(self, id: str, copy: Copy) -> None:
        owner = self.owners.get(copy.stamp.token, "")
        if id and owner != id and not copy.home:
            return  # a former home that is now used for something else
        if fault := self._fault(id, owner, copy):
            self.found.faults[id or owner].append(Problem(fault, copy.label))
        elif self.sitting.directory.charters[id or owner].active:
            self.found.copies[id or owner].append(copy)
        else:
            text = f"this is from {self.sitting.names[owner]}, which is inactive. It was not read."
            self.found.warnings.append(Problem(text, copy.label))

    def _fault(self, id: str, owner: str, copy: Copy) -> str:
        names, week, stamp = self.sitting.names, self.sitting.week, copy.stamp
        cure = f"Only {names[id]}'s own workbook, or a blank one, can stand here." if id else "Take it out."
        if not stamp.token:
            if id and copy.contents.blank:
                return ""  # a blank, waiting to be made into a workbook
            return f"this is not a faction's workbook: it has no token, which is on the hidden tab Bourse. {cure}"
        if not owner:
            return f"its token is not that of any faction in this campaign. {cure}"
        if id and owner != id:
            return f"this is {names[owner]}'s workbook, in the wrong place. Move it to inbox. {cure}"
        if (latest := max(stamp.weeks, default=0)) > self.highest_week:
            return (
                f"it is from week {latest}, which this campaign has never opened. "
                "Is this an old copy of the campaign folder? If so, use the newer one."
            )
        needed = [orders_tab(week), *([scenes_tab(week)] if stamp.issue(week).scenes else [])]
        for name in needed if week in stamp.weeks and not (self.reissue and copy.home) else ():
            if not copy.contents.tab(name):
                return f'the tab "{name}" was renamed or deleted. Rename it back, or get a blank one with: bourse start'
        return ""
