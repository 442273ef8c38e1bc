"""Try Bourse against a real Google Sheet:  python scripts/google_smoke.py KEY_FILE SHEET_ADDRESS

The Sheet must be blank, and shared with the key's service account as an Editor. Three weeks of a throwaway campaign are
played in it, and it is left blank again. No mail is sent.
"""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

import click
import tomlkit
from click.testing import CliRunner

from processor.channels.google.api import connect
from processor.channels.google.book import GoogleBook
from processor.channels.google.safety import Json, new_id
from processor.channels.xlsx.book import XlsxBook
from processor.cli import bourse
from processor.forms import weekly_tabs
from processor.forms.cells import Unclear
from processor.forms.grid.book import Book, BookError, Unsettled, edit
from processor.forms.grid.contents import Cell, Contents, Formula, shown
from processor.forms.grid.plan import Plan, TabPlan
from processor.forms.homes import GOOGLE, home_of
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
        yield "A tab that was converted to a table is written", self.write_to_a_table

    def command(self, name: str, *args: str) -> None:
        result = CliRunner().invoke(bourse, [name, str(self.folder), *args], catch_exceptions=False)
        if result.exit_code:
            raise Failed(f"bourse {name} said:\n{result.output}")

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
        (self.folder / "campaign.toml").write_text(tomlkit.dumps({"google": {"key_file": self.book.key_file}}), "utf-8")
        gm = XlsxBook(self.folder / "gm.xlsx", "gm.xlsx", self.folder / "originals")
        stats = dict.fromkeys(("Commerce", "Insight", "Politics", "Espionage", "Production", "Military"), 10)
        type_in(gm, "Factions", {"Faction": "Ash", "Sheet": self.book.link, **stats}, {"Faction": "Birch", **stats})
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

    def write_across_an_edit(self) -> None:
        """A column is inserted between the read and the write, which must then be taken back."""
        contents, name = self.book.read(), weekly_tabs.orders_tab(3)
        tab = next(tab for tab in contents.tabs if tab.name == name)
        inserted = {"sheetId": tab.handle[0], "dimension": "COLUMNS", "startIndex": 0, "endIndex": 1}
        self.send({"insertDimension": {"range": inserted}})
        result = (weekly_tabs.HEADER_ROW + 1, len(weekly_tabs.order_columns(())) - 1)
        with suppress(Unsettled):
            self.book.write(
                contents, Plan([TabPlan(name, {result: ("A result", "good")}, header_row=2)], arrange=False)
            )
        expect("the note", self.column(3, "Note"), [GIFT["Note"]])
        expect("the warnings", self.book.warnings, [])

    def write_to_a_table(self) -> None:
        tab = next(tab for tab in self.book.read().tabs if tab.name == weekly_tabs.orders_tab(3))
        span = {"startRowIndex": 2, "endRowIndex": 9, "startColumnIndex": 1, "endColumnIndex": 10}
        self.send({"addTable": {"table": {"name": "Orders", "range": {"sheetId": tab.handle[0], **span}}}})
        self.command("run", "--week", "3")
        expect("the result", [shown(cell).partition(":")[0] for cell in self.column(3, "Result")], ["Done"])

    def send(self, *requests: Json) -> None:
        connect(self.book.key_file).update(self.book.key, list(requests), "spreadsheetId", dict)

    def clear(self) -> None:
        held = self.book.read()
        ids = [*(tab.handle[0] for tab in held.tabs), *held.kept]
        blank = {"sheetId": new_id(), "title": "Blank"}
        renamed = {"properties": blank | {"title": "Sheet1"}, "fields": "title"}
        deleted = [{"deleteSheet": {"sheetId": id}} for id in ids]
        self.send({"addSheet": {"properties": blank}}, *deleted, {"updateSheetProperties": renamed})


@click.command(help=__doc__)
@click.argument("key_file", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@click.argument("sheet_address")
@click.option("--keep", is_flag=True, help="Leave the tabs in the Sheet, to look at.")
def main(key_file: str, sheet_address: str, keep: bool) -> None:
    doing = "Opening the Sheet"
    try:
        if not (home := home_of(sheet_address)).startswith(GOOGLE):
            raise Failed("that is not the address of a Google Sheet.")
        book = GoogleBook(home.removeprefix(GOOGLE), "the Sheet", key_file)
        if any(tab.rows or tab.comments for tab in book.read().tabs):
            raise Failed("it is not blank, so it was left alone. Make a new Sheet for this test.")
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(book, Path(folder) / "campaign")
            for doing, step in trial.steps():
                step()
                click.echo(f"ok  {doing}")
            if not keep:
                doing = "Leaving the Sheet blank"
                trial.clear()
    except (BookError, Failed, Unclear) as error:
        raise click.ClickException(f"{doing}: {error.args[0]}") from None
    click.echo("All passed.")


if __name__ == "__main__":
    main()
