"""Try Bourse against Google itself:  python scripts/google_smoke.py KEY_FILE ADDRESS

ADDRESS is that of a spare Drive folder with one blank Sheet in it, or of a blank Sheet alone. It must be shared with
the key's service account as an Editor. A few weeks of a throwaway campaign are played in the Sheet, and it is left
blank again. No mail is sent.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

import click
import tomlkit
from click.testing import CliRunner

from processor.channels.google.book import GoogleBook
from processor.channels.google.drive import Drive
from processor.channels.google.safety import Json, new_id
from processor.channels.xlsx.book import XlsxBook
from processor.cli import bourse
from processor.forms import weekly_tabs
from processor.forms.cells import Unclear
from processor.forms.grid.book import Book, BookError, Unsettled, edit
from processor.forms.grid.contents import Cell, Contents, Formula, shown
from processor.forms.grid.plan import Plan, TabPlan
from processor.forms.homes import GOOGLE, folder_key, home_of
from processor.forms.table import Table

TEXTS = ("=1+1", "007", "1/2", "1,5", "TRUE", "'quoted", "Ærø 東京")
GIFT: dict[str, Cell] = {"Order": "Give", "Amount": 2.5, "With": "Birch", "Repeat": "Yes", "Note": "=1+1"}
SCENE: dict[str, Cell] = {"Week": 1, "Scene": "The ford", "Merchant": "Mara", "GM coin": 2}


class Failed(Exception):
    pass


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Failed(f"{what}: expected {wanted!r}, but found {found!r}")


def type_in(book: Book, name: str, *rows: Mapping[str, Cell]) -> None:
    """Add rows under a tab's headers."""

    def planner(contents: Contents) -> Plan:
        if not (tab := contents.tab(name)):
            raise Failed(f"there is no tab {name}")
        header = next(row for row in tab.rows.values() if set(rows[0]) <= set(map(shown, row.values())))
        places = {shown(title): at for at, title in header.items()}
        added = [{places[title]: (value, "") for title, value in row.items()} for row in rows]
        return Plan([TabPlan(name, append=list(map(dict, added)))])

    edit(book, planner, attempts=1)


class Trial:
    """Of a Sheet that is named by its address."""

    def __init__(self, book: GoogleBook, folder: Path) -> None:
        self.book, self.folder = book, folder

    def steps(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "Text, numbers, dates and formulas come back as written", self.round_trip
        yield "A blank Sheet becomes a faction's workbook", self.start
        yield "A check writes feedback and posts a scene", self.check
        yield "A week is run, and a repeating line is carried", self.run
        yield "An undo and a re-run carry it only once", self.undo
        yield "A write that arrives twice is made once", self.repeat_a_write
        yield "A second week is run", self.run_again
        yield "A write that lands on a column inserted meanwhile is taken back", self.write_across_an_edit
        yield "So is one on a tab whose filter hides a row", self.write_under_a_filter
        yield "A tab that was converted to a table is written", self.write_to_a_table

    def set_up(self) -> tuple[dict[str, str], str]:
        """The [google] settings, and what to type in the Sheet cell."""
        return {"key_file": self.book.key_file}, self.book.link

    @property
    def gm(self) -> Book:
        return XlsxBook(self.folder / "gm.xlsx", "gm.xlsx", self.folder / "originals")

    def command(self, name: str, *args: str) -> str:
        result = CliRunner().invoke(bourse, [name, str(self.folder), *args], catch_exceptions=False)
        if result.exit_code:
            raise Failed(f"bourse {name} said:\n{result.output}")
        return result.output

    def column(self, week: int, header: str) -> list[Cell | None]:
        if not (tab := self.book.read().tab(weekly_tabs.orders_tab(week))):
            raise Failed(f"there is no tab {weekly_tabs.orders_tab(week)}")
        table = Table(tab, weekly_tabs.order_columns(()))
        indexes = [row.index for row in table.rows()]
        first = table.header_row + 1
        expect("the rows in use", indexes, list(range(first, first + len(indexes))))
        return [tab.get(index, table.columns[header]) for index in indexes]

    def round_trip(self) -> None:
        values: list[Cell] = [*TEXTS, 2.5, True, date(2030, 5, 3), Formula("=1+2", 3)]
        tab = TabPlan("Trial", {(row, 0): (value, "") for row, value in enumerate(values)})
        edit(self.book, lambda _: Plan([tab]))
        expect("the cells", [row.get(0) for row in self.book.read().tabs[0].rows.values()], values)
        self.clear()

    def start(self) -> None:
        self.command("new")
        (settings, sheet), gm = self.set_up(), self.gm
        (self.folder / "campaign.toml").write_text(tomlkit.dumps({"name": "Trial", "google": settings}), "utf-8")
        stats = dict.fromkeys(("Commerce", "Insight", "Politics", "Espionage", "Production", "Military"), 10)
        type_in(gm, "Factions", {"Faction": "Ash", "Sheet": sheet, **stats}, {"Faction": "Birch", **stats})
        type_in(gm, "Merchants", {"Merchant": "Mara", "Faction": "Ash"})
        self.command("start")
        type_in(gm, "Scenes", SCENE)
        expect("the first tab", self.book.read().tabs[0].name, weekly_tabs.orders_tab(1))

    def check(self) -> None:
        type_in(self.book, weekly_tabs.orders_tab(1), GIFT)
        self.command("check")
        expect("the feedback", [shown(cell).partition(":")[0] for cell in self.column(1, "Result")], ["Ready"])
        scenes = self.book.read().tab(weekly_tabs.scenes_tab(1))
        expect("the scene", scenes and scenes.get(weekly_tabs.HEADER_ROW + 1, 0), SCENE["Scene"])

    def run(self) -> None:
        self.command("run", "--week", "1")
        expect("the carried amount", self.column(2, "Amount"), [GIFT["Amount"]])
        expect("the carried note", self.column(2, "Note"), [GIFT["Note"]])

    def undo(self) -> None:
        self.command("undo", "--week", "1")
        self.run()

    def repeat_a_write(self) -> None:
        contents = self.book.read()
        held = contents.tab("Bourse")
        cells = {
            (row, at): (cell, "") for row, each in (held.rows if held else {}).items() for at, cell in each.items()
        }
        stamp = TabPlan("Bourse", dict(cells), output=True, hidden=True)
        plan = Plan([TabPlan(weekly_tabs.orders_tab(2), append=[{0: ("Pass", "text")}]), stamp])
        self.book.write(contents, plan)
        with suppress(Unsettled):
            self.book.write(contents, plan)
        expect("the orders", self.column(2, "Order"), ["Give", "Pass"])

    def run_again(self) -> None:
        self.command("run", "--week", "2")
        expect("the carried order", self.column(3, "Order"), ["Give"])

    def write_across_an_edit(self, before: Contents | None = None) -> None:
        """A column is inserted between the read and the write, which must then be taken back."""
        contents, name = before or self.book.read(), weekly_tabs.orders_tab(3)
        inserted = {"sheetId": self.id_of(name), "dimension": "COLUMNS", "startIndex": 0, "endIndex": 1}
        self.send({"insertDimension": {"range": inserted}})
        result = (weekly_tabs.HEADER_ROW + 1, len(weekly_tabs.order_columns(())) - 1)
        with suppress(Unsettled):
            self.book.write(
                contents, Plan([TabPlan(name, {result: ("A result", "good")}, header_row=2)], arrange=False)
            )
        expect("the note", self.column(3, "Note"), [GIFT["Note"]])
        expect("the warnings", self.book.warnings, [])

    def write_under_a_filter(self) -> None:
        name = weekly_tabs.orders_tab(3)
        rows = {"sheetId": self.id_of(name), "startRowIndex": weekly_tabs.HEADER_ROW, "endRowIndex": 9}
        no_gifts = {"columnIndex": 1, "filterCriteria": {"hiddenValues": ["Give"]}}
        self.send({"setBasicFilter": {"filter": {"range": rows, "filterSpecs": [no_gifts]}}})
        contents = self.book.read()
        expect("the hidden rows", (tab := contents.tab(name)) and tab.hidden_rows, {weekly_tabs.HEADER_ROW + 1})
        self.write_across_an_edit(contents)

    def id_of(self, name: str) -> int:
        return next(tab.handle[0] for tab in self.book.read().tabs if tab.name == name)

    def write_to_a_table(self) -> None:
        span = {"startRowIndex": 2, "endRowIndex": 9, "startColumnIndex": 2, "endColumnIndex": 11}
        span["sheetId"] = self.id_of(weekly_tabs.orders_tab(3))
        self.send({"addTable": {"table": {"name": "Orders", "range": span}}})
        self.command("run", "--week", "3")
        expect("the result", [shown(cell).partition(":")[0] for cell in self.column(3, "Result")], ["Done"])

    def send(self, *requests: Json) -> None:
        self.book.api.update(self.book.key, list(requests), "spreadsheetId", dict)

    def leave_as_found(self) -> None:
        self.clear()

    def clear(self) -> None:
        held = self.book.read()
        ids = [*(tab.handle[0] for tab in held.tabs), *held.kept]
        blank = {"sheetId": new_id(), "title": "Blank"}
        renamed = {"properties": blank | {"title": "Sheet1"}, "fields": "title"}
        deleted = [{"deleteSheet": {"sheetId": id}} for id in ids]
        self.send({"addSheet": {"properties": blank}}, *deleted, {"updateSheetProperties": renamed})


class FolderTrial(Trial):
    """Of a Sheet that Bourse finds in a folder."""

    def __init__(self, address: str, key_file: str, delegate: str | None, folder: Path) -> None:
        self.address, self.delegate, self.drive = address, delegate, Drive(folder_key(address), key_file)
        sheets = list(self.drive.sheets().values())
        if self.drive.folder().drive_id and not sheets:
            sheets.append(self.drive.make("Untitled spreadsheet"))
        if len(sheets) != 1:
            raise Failed(f"it has {len(sheets)} Sheets. Use a spare folder with one.")
        self.as_found = sheets[0]
        super().__init__(GoogleBook(self.as_found.id, "the Sheet", key_file, with_drive=True), folder)

    def steps(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield from super().steps()
        yield "Drive lists the Sheet under its faction's name, and reports that it has changed", self.listing
        if self.delegate:
            yield "A delegate is shared with, and unshared on leaving", self.join_and_leave
        yield "An open link holds the Sheet back until it is closed", self.open_link

    def set_up(self) -> tuple[dict[str, str], str]:
        return {"key_file": self.book.key_file, "folder": self.address}, "google"

    def listing(self) -> None:
        for _ in range(60):  # Drive is said to be about three minutes late
            listed = self.drive.sheets()[self.book.key]
            if listed.mark != self.as_found.mark:
                return expect("its name", listed.name, "Trial: Ash")
            time.sleep(10)
        raise Failed("after ten minutes, Drive has reported no change.")

    def outsiders(self) -> int:
        return sum(not self.drive.is_the_gms(each) for each in self.drive.permissions(self.book.key))

    def join_and_leave(self) -> None:
        before = self.outsiders()
        type_in(self.gm, "People", {"Name": "Delegate", "Email": self.delegate or "", "Faction": "Ash"})
        self.command("check")
        expect("how many others can open it", self.outsiders(), before + 1)
        people = (contents := self.gm.read()) and contents.tab("People")
        emptied = {(max(people.rows), at): (None, "") for at in people.rows[max(people.rows)]} if people else {}
        edit(self.gm, lambda _: Plan([TabPlan("People", dict(emptied))], arrange=False))
        self.command("check")
        expect("how many others can open it", self.outsiders(), before)

    def open_link(self) -> None:
        api, key = self.book.api, self.book.key
        link = api.ask_drive(lambda client: client.insert_permission(key, None, "anyone", "reader")).json()["id"]
        try:
            expect("the warning", "anyone with the link" in self.command("run", "--week", "4"), True)
            expect("the new tab", self.book.read().tab(weekly_tabs.orders_tab(5)), None)
        finally:
            self.drive.unshare(key, link)
        self.command("check")
        expect("the carried order", self.column(5, "Order"), ["Give"])

    def leave_as_found(self) -> None:
        self.clear()
        self.drive.rename(self.book.key, self.as_found.name)


def trial_of(address: str, key_file: str, delegate: str | None, folder: Path) -> Trial:
    if "drive.google.com" in address:
        return FolderTrial(address, key_file, delegate, folder)
    if not (home := home_of(address)).startswith(GOOGLE):
        raise Failed("that is not the address of a Google Sheet.")
    return Trial(GoogleBook(home.removeprefix(GOOGLE), "the Sheet", key_file), folder)


@click.command(help=__doc__)
@click.argument("key_file", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@click.argument("address")
@click.option("--delegate", metavar="EMAIL", help="A Google account other than yours, to share the Sheet with.")
@click.option("--keep", is_flag=True, help="Leave the tabs in the Sheet, to look at.")
def main(key_file: str, address: str, delegate: str | None, keep: bool) -> None:
    doing = "Opening it"
    try:
        with tempfile.TemporaryDirectory() as folder:
            trial = trial_of(address, key_file, delegate, Path(folder) / "campaign")
            if any(tab.rows or tab.comments for tab in trial.book.read().tabs):
                raise Failed("it is not blank, so it was left alone. Make a new Sheet for this test.")
            for doing, step in trial.steps():
                step()
                click.echo(f"ok  {doing}")
            if not keep:
                doing = "Leaving the Sheet blank"
                trial.leave_as_found()
    except (BookError, Failed, Unclear) as error:
        raise click.ClickException(f"{doing}: {error.args[0]}") from None
    click.echo("All passed." if delegate and isinstance(trial, FolderTrial) else "All passed. Sharing was not tried.")


if __name__ == "__main__":
    main()
