"""Reading the GM's side of the week: the settings, the templates and their workbook."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from processor import clock
from processor.campaign.folder import Folder
from processor.campaign.gm_log import GmUpdate
from processor.campaign.open_week import GM_MISSING, OpenWeek, gm_home, workbook_at
from processor.campaign.records import Setup, latest_sheets
from processor.campaign.settings import FILE, Settings, load_settings
from processor.campaign.store import Store
from processor.forms import cells
from processor.forms.cells import Unclear
from processor.forms.formulas.recalculate import recalculate
from processor.forms.gm_edits import RowEdit, with_edits
from processor.forms.gm_roster import RosterReader
from processor.forms.gm_tabs import tab_name
from processor.forms.gm_week import GmWeek, read_gm_week
from processor.forms.grid.book import Book, BookError
from processor.forms.grid.contents import Contents, shown
from processor.forms.grid.stamp import read_stamp
from processor.forms.homes import GOOGLE
from processor.forms.roster import Person
from processor.forms.schema import GM_TABS
from processor.forms.table import Row
from processor.intake.loose_files import conflicted_copies
from processor.problems import LEFT, Problem, Refusal, did_you_mean, shorten
from processor.reports.rulings import Grant
from processor.reports.wording import NO_TEMPLATES, PROBLEMS, Wording
from processor.rules.catalogue import Catalogue
from processor.rules.dice import Dice
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Entry, Scene
from processor.rules.merchants.deck import deal
from processor.rules.merchants.scenes import playable
from processor.rules.names import fold

GM_MISTAKES = "Nothing was changed. Mend these, and try again."

FillBlank = Callable[[Folder, Settings, Book], None]  # makes the GM's workbook out of a blank Google Sheet
_InDoubt = frozenset[tuple[str, str]]  # people, by faction and name


@dataclass
class GmSide:
    week: OpenWeek
    decided: GmWeek
    contents: Contents | None  # None if the cast in it cannot be read
    label: str
    warnings: list[Problem]
    mistakes: list[Problem]  # while there are any, the week must not be run
    rows: dict[str, list[Row]]  # by tab, as far as they can be read
    lacks_edits: bool = False  # its cast has a mistake, which may be in a row that is not written yet

    def about_scene(self, title: str, header: str, problem: Problem) -> Problem:
        cell = self.decided.scene_rows[title].problem(header, "") if title in self.decided.scene_rows else problem
        return replace(problem, file=self.label, tab=cell.tab, cell=cell.cell)

    def sound(self) -> "GmSide":
        """For a command that does not go on past a mistake."""
        if self.mistakes:
            raise Refusal(GM_MISTAKES, self.mistakes)
        return self

    def change_week(self, **changes: Any) -> None:
        self.week = dataclasses.replace(self.week, **changes)

    def followed_by(self, fresh: "GmSide") -> "GmSide":
        """A later reading in the same command, which goes on as this one did."""
        fresh.change_week(unattended=self.week.unattended)
        fresh.warnings += [each for each in self.warnings if each.kind == LEFT]
        if self.week.wording.own == NO_TEMPLATES:
            fresh.use_built_in_templates()
        return fresh

    def use_built_in_templates(self) -> None:
        self.change_week(wording=Wording(NO_TEMPLATES))


def edit_gms_rows(store: Store, week: OpenWeek, edits: Iterable[RowEdit]) -> None:
    """For changes that no reply of the GM's asked for."""
    store.add_gm_update(week.gm_log, GmUpdate(week.number, week.now.timestamp(), list(edits)))


def settings_of(folder: Folder, overrides: tuple[str, ...] = ()) -> Settings:
    settings, problems = load_settings(folder.root, overrides)
    if problems:
        raise Refusal(GM_MISTAKES, problems)
    return settings


def read_gm_side(
    folder: Folder, store: Store, fill_blank: FillBlank | None = None, earlier: GmSide | None = None
) -> GmSide:
    """What has a mistake is replaced by the last that had none, so that players can still be answered.

    An `earlier` reading in the same command saves opening the workbook again.
    """
    kept = store.setup()
    settings, mistakes = _settings(folder, kept)
    broken = Wording(folder.templates).check()
    book = workbook_at(folder, settings, gm_home(settings), "the GM")
    as_read = earlier.contents if earlier and earlier.week.settings == settings else None
    contents, decided, in_the_cast = _read_workbook(folder, store, settings, kept, book, fill_blank, as_read)
    is_sound = not in_the_cast and (kept or not mistakes)
    mistakes += broken + in_the_cast + _in(book.label, decided.left_out if decided else [])
    in_doubt = _InDoubt()
    rows = decided.rows if decided else {}
    lacks_edits = bool(contents and in_the_cast and store.gm_log().edits_missing_from(read_stamp(contents)))
    if decided and is_sound:
        setup = _as_decided(store, settings, decided, kept)
    elif kept:
        setup, in_doubt = _as_kept(store, settings, decided, kept)
        contents, decided = None, GmWeek(setup.roster, at_once=decided.at_once if decided else {})
    else:
        raise Refusal(GM_MISTAKES, mistakes)
    warnings = _in(book.label, [*decided.warnings, *map(Problem, book.warnings)])
    week = OpenWeek.load(folder, store, setup, clock.now())
    if contents and not (week.is_signing_up or week.over) and store.format:
        week = _with_a_scene_each(week, decided)
    gm = GmSide(week, decided, contents, book.label, warnings, mistakes, rows, lacks_edits)
    gm.change_week(in_doubt=in_doubt)
    if broken:
        gm.use_built_in_templates()
    if contents and store.highest_week():
        gm.warnings += [replace(each, file=each.file or book.label) for each in _read_once(gm.week, rows["Factions"])]
    return gm


def _as_decided(store: Store, settings: Settings, decided: GmWeek, kept: Setup | None) -> Setup:
    if kept:
        decided.scenes += _still_dealt(decided, kept.scenes, store.gm_log().grants(store.open_week(settings)))
    still_shown = _scenes_left_out(decided, kept) if kept and decided.left_out else []
    return Setup(settings, decided.roster, decided.scenes + still_shown, _standing(store, settings, decided))


def _as_kept(store: Store, settings: Settings, decided: GmWeek | None, kept: Setup) -> tuple[Setup, _InDoubt]:
    """For while the cast has a mistake."""
    people, in_doubt = _people_meanwhile(_not_left(kept.roster.people, store), (decided or kept).roster.people)
    google = replace(settings.google, folder=settings.google.folder or kept.settings.google.folder)
    settings = replace(settings, rules=kept.settings.rules, google=google)  # its Sheets stay guarded meanwhile
    return replace(kept, settings=settings, roster=replace(kept.roster, people=people)), in_doubt


def _still_dealt(decided: GmWeek, kept: list[Scene], grants: list[Grant]) -> list[Scene]:
    """They stay as they were dealt, whatever happens to the deck, but for the claims that the GM grants."""
    titles = {fold(each.title) for each in decided.scenes}
    playing = (scene for scene, _ in playable(decided.roster.cast, kept))
    dealt = {scene.title: scene for scene in playing if scene.card and fold(scene.title) not in titles}
    for grant in (each for each in grants if each.scene in dealt):
        scene = dealt[grant.scene]
        if not grant.trait:
            dealt[scene.title] = replace(scene, flair=scene.flair_with(grant.merchant))
        elif grant.trait not in scene.traits:
            dealt[scene.title] = replace(scene, traits=(*scene.traits, grant.trait))
    return list(dealt.values())


def _with_a_scene_each(week: OpenWeek, decided: GmWeek) -> OpenWeek:
    dealt = deal(decided.deck, week.roster.cast, week.setup.scenes, week.state, Dice(week.secret, week.number))
    decided.scenes += dealt
    return dataclasses.replace(week, setup=replace(week.setup, scenes=week.setup.scenes + dealt))


def _standing(store: Store, settings: Settings, decided: GmWeek) -> list[Entry]:
    if not 1 < store.first_week(settings.first_week) == store.open_week(settings):
        return []
    from processor.rules.entries import is_standing

    return [entry for entry in decided.entries if is_standing(entry)]


def _read_once(week: OpenWeek, rows: list[Row]) -> Iterator[Problem]:
    """Changes to what has no effect any more."""
    if week.settings.first_week != week.first_week:
        yield week.wording.problem("first_week_changed", week.first_week, file=FILE)
    charters = {charter.id: charter for charter in week.last.roster.cast.factions} if week.last else {}
    for row in rows:
        if id := week.directory.factions.find(shown(row.values.get("Faction"))):
            started = {"Starting wealth": week.roster.members[id].starting_wealth}
            started |= {name: Decimal(start) for name, start in charters[id].tracks.items()} if id in charters else {}
            for header, start in started.items():
                with suppress(Unclear):
                    if header in row.table.columns and cells.number(row.values.get(header, 0)) != start:
                        yield row.problem(header, week.wording.say("read_once", header, start, template=PROBLEMS))


def _settings(folder: Folder, kept: Setup | None) -> tuple[Settings, list[Problem]]:
    try:
        settings, problems = load_settings(folder.root)
    except Refusal as refusal:
        if not kept:
            raise
        return kept.settings, [Problem(str(refusal))]
    if not kept and any(problem.about == "google.gm_sheet" for problem in problems):
        raise Refusal(GM_MISTAKES, problems)
    return kept.settings if kept and problems else settings, problems


def _read_workbook(
    folder: Folder,
    store: Store,
    settings: Settings,
    kept: Setup | None,
    book: Book,
    fill_blank: FillBlank | None,
    as_read: Contents | None,
) -> tuple[Contents | None, GmWeek | None, list[Problem]]:
    """As much as can be read, and the mistakes in its cast."""
    try:
        contents = as_read or book.read()
        if contents is None:
            raise BookError(GM_MISSING)
        if book.link and fill_blank and contents.blank:
            fill_blank(folder, settings, book)
            contents = book.read() or contents
        if (issued := store.shown(read_stamp(contents).token)) and issued.faction:
            raise BookError(f"this is {store.members()[issued.faction].names[-1]}'s workbook, and not yours.")
    except BookError as error:
        return None, None, [error.problem(book.label)]
    last = store.record(store.last_week())
    if not as_read:
        recalculate(contents, [tab for name in GM_TABS if (tab := contents.tab(tab_name(contents, name)))])
    homes = _homes_so_far(store) if settings.google.folder else None
    on_stage = {name for scene in kept.scenes if scene.card for name in scene.merchants} if kept else set()
    reader = RosterReader(
        settings.rules,
        store.members(),
        store.open_week(settings),
        folder.root,
        gm_home(settings),
        homes,
        kept.roster.stand_ins if kept else {},
        on_stage,
    )
    bribed = [secret.champion for secret in last.state.secrets] if last else []
    before = last.roster.cast.catalogue if last else Catalogue()
    edited = with_edits(contents, store.gm_log().edits_missing_from(read_stamp(contents)))
    decided = read_gm_week(edited, reader, bribed, store.played_marks(), before)
    if isinstance(decided, list):  # only problems came back
        return contents, None, _in(book.label, decided)
    problems = _in(book.label, decided.problems)
    if not book.link:
        problems += _conflicted(folder, gm_home(settings), decided.roster.homes.values())
    return contents, decided, problems + score_mistakes(settings.rules, decided.roster.cast.catalogue)


def _homes_so_far(store: Store) -> dict[str, str]:
    """A faction that is waiting for a Sheet from the Drive folder stays where it is."""
    written = {id: homes[-1] for id, homes in store.homes().items()}
    return written | {id: GOOGLE + sheet.key for id, sheet in latest_sheets(store.folder_sheets()).items()}


def _not_left(people: list[Person], store: Store) -> list[Person]:
    has_left = {(each.faction, each.name): each.left for each in store.delegates()}
    return [each for each in people if not has_left.get((each.faction, each.name))]


def _people_meanwhile(kept: list[Person], listed: list[Person]) -> tuple[list[Person], _InDoubt]:
    """A new address counts at once. Anyone whom the GM may be moving or removing is in doubt."""
    addresses = {(each.faction, each.name): each.email for each in listed}
    people = [replace(each, email=addresses.get((each.faction, each.name)) or each.email) for each in kept]
    in_doubt = [each for each in people if addresses.get((each.faction, each.name)) != each.email]
    return people, frozenset((each.faction, each.name) for each in in_doubt)


def _scenes_left_out(decided: GmWeek, kept: Setup) -> list[Scene]:
    """A slip in a scene's row does not take the scene from players who are choosing their coins."""
    titles = {each.title for each in decided.scenes}
    merchants = {"", *(each.name for each in decided.roster.cast.merchants)}
    return [
        each
        for each in kept.scenes
        if not (each.card or each.title in titles) and {each.merchant, each.rival} <= merchants
    ]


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
