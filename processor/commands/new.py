"""bourse new"""

from msgspec.structs import replace

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.settings import FILE
from processor.campaign.settings_file import commented_settings
from processor.channels.xlsx.book import as_file
from processor.commands.screens import show
from processor.files import save
from processor.forms.grid.contents import Contents
from processor.forms.schema import FullGame, load_full_game
from processor.outbox.workbooks.gm_workbook import first_plan
from processor.problems import Refusal
from processor.rules.house_rules import HouseRules


def create(folder: Folder, chosen: dict[str, object], full_game: bool) -> None:
    """`chosen` holds the settings to switch on."""
    if taken := [name for name in (FILE, "gm.xlsx", folder.database.name) if (folder.root / name).exists()]:
        raise Refusal(f"{folder.root} already has {' and '.join(taken)}. Nothing was changed. Choose another folder.")
    if folder.was_started():
        raise folder.lost_database("missing")
    game = load_full_game() if full_game else FullGame({}, {})
    rules = replace(HouseRules(), commerce=bool(chosen.get("rules.commerce", True)))
    save(folder.root / "gm.xlsx", as_file(Contents(), first_plan(Contents(), rules, rows=game.tabs)))
    save(folder.root / FILE, commented_settings(game.settings | chosen))


def new(folder: Folder, merchants_only: bool, full_game: bool) -> int:
    create(folder, {"rules.commerce": False} if merchants_only else {}, full_game)
    show("new", folder=folder, merchants_only=merchants_only)
    return console.DONE
