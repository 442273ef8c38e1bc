"""Reading the GM's workbook for one week: the roster, and the Scenes, Entries and Rolls that name the week."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from processor.forms import table
from processor.forms.cells import Names
from processor.forms.gm_catalogue import read_stats, with_actions
from processor.forms.gm_roster import RosterReader
from processor.forms.gm_scenes import read_scenes
from processor.forms.gm_tabs import columns_of, tab_name
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, Formula, digest, shown
from processor.forms.roster import Member, Roster
from processor.forms.schema import ENTRIES, GM_TABS
from processor.forms.table import Layout, Row, Table
from processor.forms.terms import Directory
from processor.forms.typed import plain, plain_vote
from processor.problems import Problem, did_you_mean, shorten
from processor.rules.catalogue import POINT_LOST, Catalogue
from processor.rules.dice import SetRoll
from processor.rules.inputs import Entry, Scene
from processor.rules.labels import is_battle, most_of, plain_labels
from processor.rules.merchants.deck import ANY
from processor.rules.names import WORLD, fold, tidy

_ONLY_WORDS = ("Story", "Reason", "If won", "If lost", "If tied")
NOW = "now"
SKIP = "skip"  # as a Week, it has the row passed over
DATED = ("Scenes", "Entries", "Rolls")
_NO_WEEK = {"Scenes": ANY, "Entries": NOW}
_NAMES_A_FACTION = re.compile(r"(?i)(sell to|buy from|guard against|swindle|resist|trade war) (.+)")


class GmWeek(Struct):
    """All that the GM has decided for a week."""

    roster: Roster
    entries: list[Entry] = []
    at_once: dict[str, Entry] = {}  # those whose Week is now, each by a mark of its own
    scenes: list[Scene] = []
    next_scenes: list[Scene] = []
    deck: list[Scene] = []
    rolls: list[SetRoll] = []
    scene_rows: dict[str, Row] = {}  # of this week's scenes, by title
    rows: dict[str, list[Row]] = {}  # all of them, by tab
    marks: list[str] = []  # of this week's rows
    problems: list[Problem] = []
    left_out: list[Problem] = []  # the mistakes on Scenes, Entries and Rolls
    warnings: list[Problem] = []


def read_gm_week(
    contents: Contents,
    reader: RosterReader,
    bribed: Iterable[str],
    played: Mapping[int, list[str]],
    before: Catalogue,
) -> GmWeek | list[Problem]:
    """`played` has the marks of the rows that each past week ran. Without readable tabs there are only problems.

    The tabs of the GM's own game may be missing, unless there was one in the week `before`.
    """
    had_own_game = before != Catalogue()
    tabs, problems = _rows(contents, ["Stats"], Catalogue(), had_own_game)
    catalogue = read_stats(tabs.get("Stats", []), before)
    others, more_problems = _rows(contents, [name for name in GM_TABS if name != "Stats"], catalogue, had_own_game)
    tabs, problems = tabs | others, problems + more_problems
    if "Factions" not in tabs:
        return problems
    whole = len(tabs) == len(GM_TABS)
    tabs = {name: tabs.get(name, []) for name in GM_TABS}
    catalogue = with_actions(catalogue, tabs) if whole else catalogue
    rules, week, roster = catalogue.on_the_market(reader.rules), reader.week, reader.read(tabs, catalogue)
    directory = Directory(rules, roster.cast, roster.members.values(), bribed)
    at_once = [row for row in tabs["Entries"] if week_cell(row) == NOW]
    cards = [row for row in tabs["Scenes"] if week_cell(row) == ANY]
    with_a_week = {
        name: [row for row in tabs[name] if week_cell(row) not in (SKIP, _NO_WEEK.get(name))] for name in DATED
    }
    dated = {name: _by_week(with_a_week[name], draft=name == "Scenes") if whole else {} for name in DATED}
    now = {name: dated[name].get(week, []) for name in DATED}
    if catalogue.public_score(rules):
        _no_prize_in_private([*now["Scenes"], *dated["Scenes"].get(week + 1, []), *cards])
    scenes, next_scenes = read_scenes(now["Scenes"], roster), read_scenes(dated["Scenes"].get(week + 1, []), roster)
    deck = read_scenes(cards if whole else [], roster, in_the_deck=True)
    return GmWeek(
        roster,
        entries=[entry for row in now["Entries"] if (entry := _entry(row, directory))],
        at_once=_at_once(at_once, directory, week),
        rows=tabs,
        scenes=[scene for scene, _ in scenes],
        next_scenes=[scene for scene, _ in next_scenes],
        deck=[card for card, _ in deck],
        rolls=_rolls(now["Rolls"], directory),
        scene_rows={scene.title: row for scene, row in scenes},
        marks=[_mark(row, roster.members) for rows in now.values() for row in rows],
        problems=problems + reader.problems + _problems_on(tabs, [name for name in tabs if name not in DATED]),
        left_out=_problems_on(tabs, DATED),
        warnings=_never_ran(dated.values(), week, played, roster.members)
        + _unknown_labels(now["Rolls"], directory)
        + ([] if rules.score else _needing_a_score(tabs))
        + _in_later_weeks(dated, week, roster, directory),
    )


def week_cell(row: Row) -> str:
    return fold(shown(row.values.get("Week"))).rstrip(".!")


def _rows(
    contents: Contents, names: list[str], catalogue: Catalogue, had_own_game: bool
) -> tuple[dict[str, list[Row]], list[Problem]]:
    tabs: dict[str, list[Row]] = {}
    problems = []
    for name in names:
        schema, tab = GM_TABS[name], contents.tab(tab_name(contents, name))
        if schema.added and not (tab and tab.rows) and not had_own_game:
            tabs[name] = []
            continue
        try:
            if not tab:
                hint = did_you_mean(name, (tab.name for tab in contents.tabs if tab.name not in GM_TABS))
                was = hint.replace("Did you mean", "Is it now called")
                headers = ", ".join(column.header for column in schema.columns)
                raise BookError(f"there is no tab called {name}.{was} Rename it back, or add one headed {headers}.")
            rows = Table(tab, columns_of(name, catalogue)).rows()
            # Unticked boxes and Yes or No filled down are not rows.
            ticks = {column.header for column in schema.columns if column.choices == "Yes or No"}
            tabs[name] = [row for row in rows if row.values.keys() - ticks - ({"Week"} if name in DATED else set())]
        except BookError as error:
            problems.append(error.problem(""))
    return tabs, problems


def _problems_on(tabs: Mapping[str, list[Row]], names: Iterable[str]) -> list[Problem]:
    return [problem for name in names for row in tabs[name] for problem in row.problems]


def _by_week(rows: list[Row], draft: bool) -> dict[int, list[Row]]:
    weeks: dict[int, list[Row]] = {}
    for row in rows:
        weeks.setdefault(row.whole("Week", needed="" if draft else "Say which week it is for."), []).append(row)
    return weeks


def _mark(row: Row, members: Mapping[str, Member], by_value: bool = False) -> str:
    """A digest of what a row does, to tell later whether it ran. Moving it or renaming a faction leaves it the same."""
    cells = {at: cell.text if isinstance(cell, Formula) and not by_value else cell for at, cell in row.values.items()}
    texts = {header: fold(shown(cell)) for header, cell in cells.items() if header not in _ONLY_WORDS}
    for header in texts.keys() & {"Faction", "With", "Owner"}:
        texts[header] = next((id for id, each in members.items() if texts[header] in map(fold, each.names)), "")
    return digest(sorted(texts.items()))


def _never_ran(
    tabs: Iterable[dict[int, list[Row]]], week: int, played: Mapping[int, list[str]], members: Mapping[str, Member]
) -> list[Problem]:
    warnings = []
    for past, rows in (item for weeks in tabs for item in weeks.items() if 0 < item[0] < week):
        ran = list(played.get(past, ()))
        for row in rows:
            # Earlier releases marked a formula by its value.
            if (mark := _mark(row, members)) in ran or (mark := _mark(row, members, by_value=True)) in ran:
                ran.remove(mark)
            else:
                text = f"week {past} is over, and this row never ran as it stands. If it is new, put {week}. "
                warnings.append(row.problem("Week", f"{text}If you changed it, only an undo changes what it did."))
    return warnings


def _in_later_weeks(
    dated: Mapping[str, dict[int, list[Row]]], week: int, roster: Roster, directory: Directory
) -> list[Problem]:
    """Mistakes that will stop a later week. They stop no other: such a row may name someone who is yet to join."""
    found = []
    for name, weeks in dated.items():
        first = week + 2 if name == "Scenes" else week + 1  # a run posts the next week's scenes
        for number, typed in weeks.items():
            if number < first:
                continue
            rows = [Row(row.table, row.index, row.values) for row in typed]  # with none of their mistakes
            if name == "Scenes":
                read_scenes(rows, roster)
            elif name == "Rolls":
                _rolls(rows, directory)
            else:
                for row in rows:
                    _entry(row, directory)
            for original, row in zip(typed, rows, strict=True):
                original.mendings |= row.mendings
            when = f"That row is for week {number}, so it stops nothing yet."
            found += [replace(problem, text=f"{problem.text} {when}") for row in rows for problem in row.problems]
    return found


def _says_yes(row: Row, header: str) -> bool:
    """Unlike `row.yes`, it leaves an unclear cell for the row's own reader to point out."""
    return plain_vote(shown(row.values.get(header))) == "yes"


def _no_prize_in_private(rows: list[Row]) -> None:
    for row in rows:
        has_a_prize = plain("Amount", shown(row.values.get("Prize"))) not in ("", "0")
        if has_a_prize and _says_yes(row, "Private"):
            row.complain(
                "Prize", "everyone sees the score, so a Prize would give a Private scene away. Clear one of the two."
            )


def _needing_a_score(tabs: Mapping[str, list[Row]]) -> list[Problem]:
    """The first cell of each kind is enough to point out."""
    text = "this game has no score, so this does nothing. To have one, set score under [rules] in campaign.toml."
    of_the_score = (fold("Point of lead"), fold(POINT_LOST))
    rows = {
        "Prize": (row for row in tabs["Scenes"] if row.values.get("Prize")),
        "For each": (row for row in tabs["Effects"] if fold(shown(row.values.get("For each"))) in of_the_score),
        "Counts at finale": (row for row in tabs["Stats"] if _says_yes(row, "Counts at finale")),
    }
    return [row.problem(header, text) for header, each in rows.items() if (row := next(each, None))]


def _unknown_labels(rows: list[Row], directory: Directory) -> list[Problem]:
    rules = directory.rules
    labels = [(row, shorten(shown(row.values.get("Roll")), 300)) for row in rows]
    return [
        row.problem("Roll", f'no roll is labelled "{label}".{did_you_mean(label, plain_labels(rules))}')
        for row, label in labels
        if not most_of(rules, directory.catalogue, label) and not is_battle(label)
    ]


def _entry(row: Row, directory: Directory) -> Entry | None:
    kind = row.read("Entry", Names("an entry", ENTRIES).read, "", "Choose one from the list.")
    if not kind:
        return None
    entry = Entry(kind, **directory.terms(row, kind, ENTRIES[kind]), reason=row.read("Reason", table.note, ""))
    if kind == "Check" and ("Amount" in row.values) == ("With" in row.values):
        row.complain("Amount", "a Check needs a Difficulty here or a faction under With, and not both.")
    if entry.faction and entry.faction == entry.other:
        row.complain("With", "that is the same faction. Name another.")
    if kind == "Announce" and "Faction" in row.values:
        row.complain(
            "Faction", "an Announce is for everyone. To write to this faction alone, make it a Tell.", {"Entry": "Tell"}
        )
    return entry


def mistakes_in_entry(kind: str, cells: Mapping[str, str], directory: Directory) -> list[str]:
    """For one that is not on the tab yet."""
    columns = GM_TABS["Entries"].columns
    row = Row(Layout("", columns, {each.header: at for at, each in enumerate(columns)}), 0, {"Entry": kind, **cells})
    row.whole("Week")
    _entry(row, directory)
    if not ENTRIES[kind].is_on(directory.rules):
        return [f"{kind} needs Commerce, which this game does not have."]
    return [problem.text for problem in row.problems]


def _at_once(rows: list[Row], directory: Directory, week: int) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for row in rows:
        if not (entry := _entry(row, directory)):
            continue
        if entry.kind not in ("Tell", "Announce"):
            text = f"only a Tell or an Announce can go out now. Give this {entry.kind} a week's number."
            row.complain("Week", text, {"Week": str(week)})
        copies = sum(each == entry for each in entries.values())
        if not row.problems:
            entries[digest([entry.kind, entry.faction, entry.note, copies])] = entry
    return entries


def _rolls(rows: list[Row], directory: Directory) -> list[SetRoll]:
    rolls: dict[tuple[str, str], SetRoll] = {}
    for row in rows:
        is_world = fold(shown(row.values.get("Owner"))) == WORLD
        owner = WORLD if is_world else row.read("Owner", directory.factions.read, "", "Name a faction, or world.")
        label = tidy(row.read("Roll", table.note, "", "Give the roll's label."))
        if (named := _NAMES_A_FACTION.fullmatch(label)) and (id := directory.factions.find(named[2])):
            label = f"{named[1]} {id}"  # dice know a faction by the name that it joined with
        result = row.whole("Result", needed="Give the number rolled.")
        if (most := most_of(directory.rules, directory.catalogue, label)) and result > most:
            row.complain("Result", f"{result} cannot be rolled: the highest is {most}. Give the dice alone.")
        if rolls.setdefault((owner, fold(label)), SetRoll(owner, label, result)).result != result:
            row.complain("Roll", "a row above sets this roll to another result. Keep one.")
    return list(rolls.values())
