"""bourse new"""

from pathlib import Path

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


def _must_be_free(folder: Folder) -> None:
    if taken := [name for name in (FILE, "gm.xlsx", folder.database.name) if (folder.root / name).exists()]:
        raise Refusal(f"{folder.root} already has {' and '.join(taken)}. Nothing was changed. Choose another folder.")
    if folder.was_started():
        raise folder.lost_database("missing")


def create(folder: Folder, chosen: dict[str, object], full_game: bool, is_solo: bool = False) -> None:
    """`chosen` holds the settings to switch on."""
    _must_be_free(folder)
    game = load_full_game() if full_game else FullGame({}, {}, {})
    game.tabs |= game.solo if is_solo else {}
    rules = replace(HouseRules(), commerce=bool(chosen.get("rules.commerce", True)))
    save(folder.root / "gm.xlsx", as_file(Contents(), first_plan(Contents(), rules, rows=game.tabs)))
    save(folder.root / FILE, commented_settings(game.settings | chosen))


def new(folder: Folder, merchants_only: bool, full_game: bool) -> int:
    create(folder, {"rules.commerce": False} if merchants_only else {}, full_game)
    show("new", folder=folder, merchants_only=merchants_only)
    return console.DONE


def solo(folder: Folder) -> int:
    from processor.commands.start import start

    create(folder, {}, full_game=True, is_solo=True)
    code = start(folder, by_itself=True)
    show("solo", folder=folder, welcome=folder.root / "reports" / "welcome" / "your-house.html")
    return code


def next_season(folder: Folder, earlier: Path) -> int:
    from processor.commands.next_season import copy_campaign

    _must_be_free(folder)
    copy_campaign(Folder(earlier), folder)
    show("next_season", folder=folder, earlier=earlier)
    return console.DONE
