"""Copying what lasts from one season to the next. No order, entry or score does."""

import shutil
from collections.abc import Iterator

import tomlkit

from processor import files
from processor.campaign.folder import EARLIER, Folder
from processor.campaign.settings import FILE, Settings
from processor.channels.xlsx.book import as_file
from processor.forms.gm_edits import RowEdit, changing, clearing, renaming
from processor.forms.gm_week import DATED, week_cell
from processor.forms.grid.contents import Contents, shown
from processor.forms.grid.stamp import read_stamp
from processor.forms.homes import asks_for_a_sheet
from processor.intake.gm import GmSide, read_gm_side
from processor.outbox.workbooks.gm_workbook import first_plan
from processor.rules.merchants.deck import ANY


def copy_campaign(earlier: Folder, folder: Folder) -> None:
    with earlier.locked(), earlier.reading(started=False) as store:
        gm = read_gm_side(earlier, store).sound()
    assert gm.contents
    edits = [*gm.week.gm_log.edits_missing_from(read_stamp(gm.contents)), *_what_goes(gm)]
    plan = first_plan(Contents(), gm.week.rules, gm.contents, edits=edits, catalogue=gm.week.roster.cast.catalogue)
    for source, place in ((earlier.templates, folder.templates), (earlier.site, folder.site / EARLIER)):
        if source.is_dir():
            shutil.copytree(source, place, dirs_exist_ok=True)
    files.save(folder.root / FILE, _settings(earlier, gm.week.settings))
    files.save(folder.root / "gm.xlsx", as_file(Contents(), plan))


def _what_goes(gm: GmSide) -> Iterator[RowEdit]:
    for tab in DATED:
        yield from (clearing(tab, row) for row in gm.rows[tab] if week_cell(row) != ANY)
    factions, cast = gm.week.directory.factions, {tab: rows for tab, rows in gm.rows.items() if tab not in DATED}
    yield from renaming(cast, lambda typed: gm.week.names.get(factions.find(typed) or ""))
    gone = ["Formerly"]
    if gm.week.first_week > 1:  # these were how a game stood in its middle
        gone += ["Starting wealth", *gm.week.roster.cast.catalogue.track_names]
    for row in gm.rows["Factions"]:
        has_its_own_place = not asks_for_a_sheet(shown(row.values.get("Sheet")))  # where last season's workbook stays
        yield changing("Factions", row, dict.fromkeys([*gone, *(["Sheet"] if has_its_own_place else [])], ""))


def _settings(earlier: Folder, settings: Settings) -> str:
    """The next season's campaign.toml, which keeps the GM's comments."""
    path = earlier.root / FILE
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    document.pop("first_week", None)
    google = document.get("google", {})
    google.pop("gm_sheet", None)
    if (key_file := settings.google.key_file) and not key_file.startswith("~"):
        google["key_file"] = str((earlier.root / key_file).resolve())
    return tomlkit.dumps(document)
