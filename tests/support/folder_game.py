"""A campaign whose factions take their Sheets from a Drive folder on the stand-in."""

from tests.support.drive_model import SHEET
from tests.support.game import Game, cli, faction, person
from tests.support.sheets_game import NAMES, SheetGame

DELEGATES = {"Ash": "Ann", "Birch": "Bo", "Cedar": "Cy", "Damson": "Dot", "Elm": "Eve", "Fir": "Fay", "Gorse": "Gus"}
CEDAR = {"cy@example.org", "di@example.org"}


class FolderGame(SheetGame):
    def __init__(self, root, google, folder):
        Game.__init__(self, root)  # not SheetGame's, since here Drive says who is `online`
        self.google, self.folder, self.first_names = google, folder, {}

    @classmethod
    def made(cls, google, root, names=NAMES, online=True, blanks=None, start=True, shared_drive=False, **settings):
        """Each faction has one voter. Di, of Cedar, is a delegate who does not vote."""
        game = cls(root, google, google.drive.folder(shared_drive=shared_drive))
        cli("new", root)
        game.settings(name="Salt", rules={"profit_and_loss": False}, **settings)
        people = [person(DELEGATES.get(name, name), name) for name in names]
        game.gm(
            Factions=[faction(name, 40, Sheet="google" if online else None) for name in names],
            People=[*people, person("Di", "Cedar", Votes="No")],
        )
        if online:
            game.settings(google={"key_file": str(google.key_file), "folder": game.folder.url})
            game.add_blanks(len(names) if blanks is None else blanks)
        if start:
            game.do("start")
        return game

    def clone_on(self, google, root):
        return FolderGame(self.clone(root).root, google, google.drive.files[self.folder.id])

    def add_blanks(self, count):
        for _ in range(count):
            self.google.drive.sheet(self.folder)

    def files_in_drive(self):
        """By the faction that each is named after."""
        sheets = [each for each in self.google.drive.files.values() if each.parent is self.folder]
        named = (each for each in sheets if each.mime_type == SHEET and each.name.startswith("Salt: "))
        return {each.name.removeprefix("Salt: "): each for each in named}

    def file(self, name):
        return self.files_in_drive()[name]

    @property
    def online(self):
        return {name: file.book for name, file in self.files_in_drive().items()}

    def book(self, name):
        return super().book(self.first_names.get(name, name))

    def move(self, who, to):
        self.retype("GM", "People", {"Name": who}, Faction=to)

    def rename(self, name, new):
        self.retype("GM", "Factions", {"Faction": name}, Faction=new, Formerly=name)
        self.first_names[new] = name
