"""A campaign driven as its GM and players would: through workbooks, by their headers, and the real commands."""

import hashlib
import json
import re
import shutil
import tomllib
import zipfile
from contextlib import contextmanager
from datetime import UTC, timedelta
from io import BytesIO
from itertools import count
from pathlib import Path
from unittest.mock import patch

import openpyxl
import tomlkit
from click.testing import CliRunner

from processor import clock
from processor.cli import bourse
from tests.support.replies import parsed
from tests.support.typist import Tab

STATS = {"Commerce": 10, "Insight": 5, "Politics": 5, "Espionage": 5, "Production": 5, "Military": 5}
FIRST_HEADERS = {"Faction", "Name", "Champion", "Merchant", "Week", "Order", "Scene", "Stat", "Action"}
_MODIFIED = rb"(<dcterms:modified[^>]*>)[^<]*"


def faction(name, wealth=None, **cells):
    return {"Faction": name, **STATS, "Starting wealth": wealth, **cells}


def person(name, of=None, **cells):
    return {"Name": name, "Email": f"{name.lower()}@example.org", "Faction": of, **cells}


def give(amount, to, **cells):
    return {"Order": "Give", "Amount": amount, "With": to, **cells}


def buy(item, amount, **cells):
    return {"Order": "Buy", "Item": item, "Amount": amount, **cells}


def headers(sheet):
    """The header row's number, and each header's column."""
    for number, row in enumerate(sheet.values, 1):
        if any(value in FIRST_HEADERS for value in row):
            return number, {value: column for column, value in enumerate(row, 1) if value}
    raise AssertionError(f"no header on {sheet.title}")


def rows_of(sheet):
    top, columns = headers(sheet)
    titles = {at: name for name, at in columns.items()}
    rows = {
        number: {titles[at]: value for at, value in enumerate(values, 1) if at in titles and value is not None}
        for number, values in enumerate(sheet.values, 1)
        if number > top
    }
    return {number: row for number, row in rows.items() if row}


def put(tab, row, match=()):
    """Type a row under the last one, or over the row that agrees with it in the `match` columns."""
    top, columns = headers(tab)
    held = rows_of(tab)
    same = [number for number, each in held.items() if match and all(each.get(at) == row[at] for at in match)]
    number = same[0] if same else max(held, default=top) + 1
    for header, value in row.items():
        if tab.title == "Factions" and header not in columns:  # for one of the GM's own stats
            columns[header] = max(columns.values()) + 1
            tab.cell(top, columns[header], header)
        tab.cell(number, columns[header], value)


@contextmanager
def editing(path):
    workbook = openpyxl.load_workbook(path)
    yield workbook
    workbook.save(path)
    saved(path)


@contextmanager
def typing_on(path, title):
    tab = Tab(Path(path).read_bytes(), title)
    yield tab
    saved(path, parts={tab.part: tab.as_xml()})


def type_rows(path, title, rows, match=()):
    with typing_on(path, title) as tab:
        for row in rows:
            put(tab, row, match)


def unpacked(file):
    with zipfile.ZipFile(BytesIO(file)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rezip(path, change):
    """Change an xlsx file's parts, to make what openpyxl would not write."""
    parts = unpacked(Path(path).read_bytes())
    change(parts)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def rewrite(path, pattern, replacement):
    rezip(path, lambda parts: parts.update({name: re.sub(pattern, replacement, parts[name]) for name in parts}))


_saves = count(1)


def saved(path, seconds=None, parts=None):
    """Make a workbook say that it was saved so long after an hour ago or, by default, after any other that says so."""
    seconds = 600 + next(_saves) if seconds is None else seconds
    when = f"{clock.now().astimezone(UTC) + timedelta(hours=-1, seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"

    def save(held):
        held.update(parts or {})
        held["docProps/core.xml"] = re.sub(_MODIFIED, rb"\g<1>" + when.encode(), held["docProps/core.xml"])

    rezip(path, save)
    return path


def reply(game, name, as_name, content=None):
    """A copy of a workbook, as it is now or as it once was, arriving in the inbox."""
    path = game.root / "inbox" / as_name
    path.write_bytes(content or game.book(name).read_bytes())
    return path


def cli(*args, code=0, input=None):
    """Run a command in this process. A traceback fails the test; `code=None` accepts any exit code."""
    result = CliRunner().invoke(bourse, [str(arg) for arg in args], input=input, catch_exceptions=False)
    assert code is None or result.exit_code == code, result.output
    return result


class Game:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def new(cls, root, factions, people=(), champions=(), merchants=(), start=True, tabs=None, **settings):
        game = cls(root)
        cli("new", root)
        game.settings(**settings)
        game.gm(Factions=factions, People=people, Champions=champions, Merchants=merchants, **tabs or {})
        if start:
            secret = hashlib.sha256(repr(factions).encode()).digest()  # the same dice in every run of the suite
            with patch("secrets.token_bytes", return_value=secret):
                game.do("start")
        return game

    def clone(self, root):
        shutil.copytree(self.root, root)
        return Game(root)

    def settings(self, **changes):
        """Set top-level keys, or keys inside tables: settings(last_week=3, rules={"commerce": False})."""
        path = self.root / "campaign.toml"
        held = tomllib.loads(path.read_text("utf-8"))
        for key, value in changes.items():
            held[key] = held.get(key, {}) | value if isinstance(value, dict) else value
        path.write_text(tomlkit.dumps(held), "utf-8")

    def do(self, command, *args, code=0, input=None):
        """Returns what the command printed."""
        return cli(command, self.root, *args, code=code, input=input).output

    def run(self, *args, code=0):
        """Run the open week, whether or not anyone has written."""
        return self.do("run", "--week", self.week, *args, code=code)

    @property
    def week(self):
        return len(list(self.root.glob("reports/week-*"))) + 1

    def book(self, name):
        if name == "GM":
            return self.root / "gm.xlsx"
        return name if isinstance(name, Path) else self.root / "orders" / f"{name.lower().replace(' ', '-')}.xlsx"

    def gm(self, **tabs):
        """Add rows to the GM's tabs. A Factions row changes that faction's row, if it has one."""
        for title, rows in tabs.items():
            if rows:
                type_rows(self.root / "gm.xlsx", title, rows, match=("Faction",) if title == "Factions" else ())

    def orders(self, name, *rows, week=None):
        type_rows(self.book(name), f"Orders week {week or self.week}", rows)

    def coins(self, name, *rows, week=None):
        type_rows(self.book(name), f"Scenes week {week or self.week}", rows, match=("Scene", "Merchant"))

    def retype(self, name, title, where, **cells):
        """Change the first row that holds `where`."""
        with typing_on(self.book(name), title) as tab:
            number = next(number for number, row in rows_of(tab).items() if where.items() <= row.items())
            for header, value in cells.items():
                tab.cell(number, headers(tab)[1][header], value)

    def amounts(self, name, week):
        return [row.get("Amount") for row in self.rows(name, f"Orders week {week}")]

    def returned(self, name, as_name):
        """A copy of a faction's workbook, put in the inbox."""
        return Path(shutil.copy(self.book(name), self.root / "inbox" / as_name))

    def mailed(self, who):
        """The last workbook that was mailed to a delegate."""
        paths = sorted(self.root.glob(f"outbox/**/*-{who.lower()}-*.eml"), key=lambda path: -path.stat().st_mtime_ns)
        mails = (parsed(path.read_bytes()) for path in paths)
        files = (part for mail in mails for part in mail.iter_attachments())
        return next(part.get_content() for part in files if part.get_filename().endswith(".xlsx"))

    def sends(self, who, *rows, content=None, week=None):
        """A delegate types rows in their own workbook, and the GM puts it in the inbox."""
        path = self.root / "inbox" / f"{who}-{next(_saves)}.xlsx"
        path.write_bytes(content or self.mailed(who))
        self.orders(path, *rows, week=week)
        return path

    def played(self, name, week=None):
        return [(line["order"], line["status"]) for line in self.report(name, week)["lines"]]

    def told(self, who, folder="notices"):
        """The text of all the mail to someone."""
        mails = [mail for mail in self.mails(folder) if f"{who.lower()}@" in mail["To"]]
        return "\n".join(mail.get_body(["plain"]).get_content() for mail in mails)

    def rows(self, name, tab):
        workbook = openpyxl.load_workbook(BytesIO(self.book(name).read_bytes()), read_only=True)  # only that tab
        workbook[tab].reset_dimensions()
        return list(rows_of(workbook[tab]).values())

    def cells(self, name, tab=None):
        """All that one tab holds, or the whole workbook, as text."""
        sheets = [sheet for sheet in openpyxl.load_workbook(self.book(name)) if tab in (None, sheet.title)]
        return "\n".join(str(value) for sheet in sheets for row in sheet.values for value in row if value is not None)

    def reports(self, week=None):
        return self.root / "reports" / f"week-{week or self.week - 1:03}"

    def text(self, name, week=None):
        return (self.reports(week) / name).read_text("utf-8")

    def result(self, week=None):
        return json.loads(self.text("gm.json", week))

    def wealth(self, week=None):
        return {name: each["wealth"] for name, each in self.result(week)["factions"].items()}

    def report(self, name, week=None):
        return json.loads(self.text(f"factions/{self.book(name).stem}.json", week))

    def mails(self, folder):
        paths = sorted((self.root / "outbox" / folder).rglob("*.eml"))
        return [parsed(path.read_bytes()) for path in paths]

    def files(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and path.name != ".lock")
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}
