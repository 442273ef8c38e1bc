"""Reading the GM's side of the week: the settings, the templates and their workbook."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from processor import clock
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek, gm_home, workbook_at
from processor.campaign.settings import FILE, Settings, load_settings
from processor.campaign.store import Store
from processor.channels.xlsx.recalculate import recalculate
from processor.forms.gm_roster import RosterReader
from processor.forms.gm_tabs import tab_name
from processor.forms.gm_week import GmWeek, read_gm_week
from processor.forms.grid.book import Book, BookError
from processor.forms.grid.contents import Contents
from processor.forms.schema import GM_TABS
from processor.intake.loose_files import conflicted_copies
from processor.problems import Problem, Refusal, did_you_mean, shorten
from processor.reports.wording import Wording
from processor.rules.catalogue import Catalogue
from processor.rules.house_rules import HouseRules

GM_MISTAKES = "Nothing was changed. Mend these, and try again."
GM_MISSING = "it is missing. Put it back: the archive folder has a copy from each week."


@dataclass
class GmSide:
    week: OpenWeek
    decided: GmWeek
    contents: Contents
    label: str
    warnings: list[Problem]
    mistakes: list[Problem]  # in rows that were left out, so the week must not be run

    def about_scene(self, title: str, header: str, text: str) -> Problem:
        return replace(self.decided.scene_rows[title].problem(header, text), text=text, file=self.label)


def settings_of(folder: Folder, overrides: tuple[str, ...] = ()) -> Settings:
    settings, problems = load_settings(folder.root, overrides)
    if problems:
        raise Refusal(GM_MISTAKES, problems)
    return settings


def read_gm_side(
    folder: Folder,
    store: Store,
    fill_blank: Callable[[Folder, Settings, Book], None] | None,
    despite_rulings: bool = False,
) -> GmSide:
    """Every mistake is listed at once. `fill_blank` makes the GM's workbook out of a blank Google Sheet.

    With `despite_rulings`, a mistake in a row of Scenes, Entries or Rolls only leaves that row out.
    """
    settings, problems = load_settings(folder.root)
    if any("gm_sheet" in problem.text for problem in problems):
        raise Refusal(GM_MISTAKES, problems)
    problems += Wording(folder.templates).check()
    book, last = workbook_at(folder, settings, gm_home(settings), "the GM"), store.record(store.last_week())
    try:
        contents = book.read()
        if contents is None:
            raise BookError(GM_MISSING)
        if book.link and fill_blank and contents.blank:
            fill_blank(folder, settings, book)
            contents = book.read() or contents
    except BookError as error:
        raise Refusal(GM_MISTAKES, [*problems, error.problem(book.label)]) from None
    recalculate(contents, [tab for name in GM_TABS if (tab := contents.tab(tab_name(contents, name)))])
    reader = RosterReader(settings.rules, store.members(), store.last_week() + 1, folder.root, gm_home(settings))
    bribed = [secret.champion for secret in last.state.secrets] if last else []
    before = last.roster.cast.catalogue if last else Catalogue()
    decided = read_gm_week(contents, reader, bribed, store.played_marks(), before)
    if isinstance(decided, list):  # only problems came back
        raise Refusal(GM_MISTAKES, problems + _in(book.label, decided))
    problems += _in(book.label, decided.problems)
    if not book.link:
        problems += _conflicted(folder, gm_home(settings), decided.roster.homes.values())
    problems += score_mistakes(settings.rules, decided.roster.cast.catalogue)
    mistakes = _in(book.label, decided.left_out)
    if problems or (mistakes and not despite_rulings):
        raise Refusal(GM_MISTAKES, problems + mistakes)
    week = OpenWeek.load(folder, store, settings, clock.now(), last, settings, decided.roster, decided.scenes)
    warnings = [*decided.warnings, *map(Problem, book.warnings)]
    return GmSide(week, decided, contents, book.label, _in(book.label, warnings), mistakes)


def score_mistakes(rules: HouseRules, catalogue: Catalogue) -> list[Problem]:
    if not rules.score or catalogue.present_name(rules.score) in catalogue.track_names:
        return []
    hint = did_you_mean(rules.score, catalogue.track_names)
    return [Problem(f'rules.score: "{shorten(rules.score)}" is not a track on the Stats tab.{hint}', FILE)]


def _conflicted(folder: Folder, home: str, factions_homes: Iterable[str]) -> list[Problem]:
    """Rulings may have been typed in either file, and only the GM can say which are right."""
    taken, path = {folder.path(each) for each in factions_homes}, folder.path(home)
    text = f"this looks like a conflicted copy of {path.name}. Copy across what you want from it, then move it away."
    return [Problem(text, copy.name) for copy in conflicted_copies(path) if copy not in taken]


def _in(file: str, problems: Iterable[Problem]) -> list[Problem]:
    return [replace(problem, file=file) for problem in problems]
