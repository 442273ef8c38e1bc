"""A campaign in which some workbooks are Sheets on the stand-in. The rest are xlsx files, as in Game."""

from tests.support.game import FIRST_HEADERS, Game, cli, faction, person

GM = "the GM"
NAMES = ("Ash", "Birch", "Cedar")


def table(sheet):
    """The header row, each header's column, and the rows under it by their index."""
    values = sheet.values()
    top = min(row for (row, _), value in values.items() if value in FIRST_HEADERS)
    titles = {column: value for (row, column), value in values.items() if row == top}
    rows = {}
    for (row, column), value in sorted(values.items()):
        if row > top and column in titles:
            rows.setdefault(row, {})[titles[column]] = value
    return top, {title: column for column, title in titles.items()}, rows


def put(sheet, row, match=()):
    """Type a row under the last one, or over the row that agrees with it in the `match` columns."""
    top, columns, held = table(sheet)
    same = [index for index, each in held.items() if match and all(each.get(at) == row[at] for at in match)]
    for header, value in row.items():
        sheet.type(same[0] if same else max(held, default=top) + 1, columns[header], value)


class SheetGame(Game):
    def __init__(self, root, online):
        super().__init__(root)
        self.online = online

    @classmethod
    def on(cls, google, root, online, start=True, **options):
        """The factions of the `game` fixture. Those named in `online`, and the GM if named, get blank Sheets."""
        game, books = cls(root, {}), {name: google.blank(**options) for name in online}
        cli("new", root)
        game.settings(rules={"profit_and_loss": False}, google={"key_file": str(google.key_file)})
        urls = {name: book.url for name, book in books.items()}
        game.gm(
            Factions=[
                faction(name, 40, Commerce=n, Sheet=urls.get(name)) for name, n in zip(NAMES, (12, 10, 8), strict=True)
            ],
            People=[person("Ann", "Ash"), person("Bo", "Birch"), *(person(n, "Cedar") for n in ("Cy", "Di", "Ed"))],
            Champions=[{"Champion": "Brass Ida"}],
            Merchants=[{"Merchant": "Mara", "Faction": "Ash"}, {"Merchant": "Nico", "Faction": "Birch"}],
        )
        if GM in books:
            game.settings(google={"gm_sheet": urls[GM]})
        game.online = books
        if start:
            game.do("start")
        return game

    def clone_on(self, google, root):
        """A copy that plays on the Sheets which `google` has restored."""
        books = {name: google.books[book.key] for name, book in self.online.items()}
        return SheetGame(self.clone(root).root, books)

    def gm(self, **tabs):
        if GM in self.online:
            for name, rows in tabs.items():
                for row in rows:
                    put(self.online[GM][name], row, match=("Faction",) if name == "Factions" else ())
        else:
            super().gm(**tabs)

    def orders(self, name, *rows, week=None):
        if name in self.online:
            for row in rows:
                put(self.online[name][f"Orders week {week or self.week}"], row)
        else:
            super().orders(name, *rows, week=week)

    def coins(self, name, *rows, week=None):
        if name in self.online:
            for row in rows:
                put(self.online[name][f"Scenes week {week or self.week}"], row, match=("Scene", "Merchant"))
        else:
            super().coins(name, *rows, week=week)

    def rows(self, name, tab):
        return list(table(self.online[name][tab])[2].values()) if name in self.online else super().rows(name, tab)

    def sheets(self):
        """Every value in every Sheet, and the order of the tabs, less the copies that a write keeps."""
        tabs = {name: [each for each in book.sheets if "keeps" not in each.title] for name, book in self.online.items()}
        return {name: [(each.title, each.values()) for each in tabs[name]] for name in tabs}
