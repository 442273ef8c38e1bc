"""No input ends in a traceback. Set FUZZ_EXAMPLES to search for longer than the suite does."""

import os
from contextlib import suppress
from decimal import Decimal

import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

from processor.campaign.settings import load_settings
from processor.campaign.settings_file import all_settings
from processor.forms.gm_roster import RosterReader
from processor.forms.gm_week import read_gm_week
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, ErrorValue, Formula, Tab
from processor.forms.roster import Member
from processor.forms.schema import ENTRIES, GM_TABS, LISTS, ORDERS
from processor.forms.typed import TERMS, describe
from processor.forms.weekly_tabs import order_columns, read_tabs
from processor.orderbook.book import OrderBook
from processor.orderbook.changes import Update
from processor.orderbook.copies import take_in
from processor.orderbook.edits import Copy
from processor.orderbook.verdicts import Voters, judge
from processor.problems import Refusal
from processor.rules.catalogue import Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Champion, Charter, Inputs, Merchant
from processor.rules.quotes import forecast
from processor.rules.state import State
from processor.rules.week import resolve
from tests.support.game import STATS
from tests.support.lines import CAST as LINES_CAST
from tests.support.lines import RULES, reader_among, sound_lines

fuzzed = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 100)))
CAST = Cast(
    [Charter(name, name, STATS, Decimal("50.00")) for name in ("Ash", "Birch")],
    [Champion("Ida"), Champion("Pike", "Birch", "Tertiary")],
    [Merchant("Mara", "Ash")],
)
MEMBERS = {each.id: Member(each.id, each.id, (each.id,), 1, Decimal(0)) for each in CAST.factions}
WORDS = [
    *ORDERS,
    *ENTRIES,
    *STATS,
    *(word for words in LISTS.values() for word in words),
    "Ash",
    "Birch",
    "Ida",
    "Pike",
    "Mara",
]
values = st.one_of(
    st.sampled_from(WORDS),
    st.integers(-2, 12),
    st.floats(),
    st.integers(),
    st.text(st.characters(), max_size=8),
    st.text("0123456789٣²., -+'e", max_size=40),
    st.booleans(),
    st.datetimes(),
    st.timedeltas(),
    st.just(ErrorValue("#N/A")),
)
any_cell = values | st.builds(Formula, st.just("=A1"), st.none() | values)


def tab(name, columns, rows):
    header = dict(enumerate(column.header for column in columns))
    return Tab(name, dict(enumerate([header, *rows])))


def rows_like(*usual):
    """Mostly sound rows, so that the fuzzing gets past the first cell."""
    spoilt = st.dictionaries(st.integers(0, 14), any_cell, max_size=3)
    return st.lists(st.builds(lambda row, spoil: dict(enumerate(row)) | spoil, st.tuples(*usual), spoilt), max_size=4)


@fuzzed
@given(st.lists(sound_lines(), min_size=1, max_size=4), st.dictionaries(st.integers(0, 14), any_cell, max_size=2))
def test_any_order_is_played_or_explained(lines, spoil):
    """The last line is spoilt, and the others must get as far as the rules."""
    voters = ("Ann", "Bo")
    headers = [column.header for column in order_columns(voters)]
    rows = [{headers.index(at): cell for at, cell in (line | {"Ann": "y", "Bo": "y"}).items()} for line in lines]
    rows[-1] |= spoil
    tabs = read_tabs(Contents([tab("Orders week 1", order_columns(voters), rows)]), 1, voters)
    reader = reader_among()
    copy = Copy(Update("home", 0, series="home"), 0, voters, tabs=tabs)
    update = take_in([], copy, reader)
    log = json.decode(json.encode([update] if update else []), type=list[Update])  # as it is stored
    assert take_in(log, copy, reader) is None
    judged = judge(OrderBook(log), Voters(voters), reader, [], {})
    _, facts = resolve(RULES, State(), Inputs(LINES_CAST, judged.orders), b"fuzz")
    assert len(judged.orders) >= len(lines) - bool(spoil)
    answered = {fact.line for fact in facts}
    assert len(judged.lines) == len(tabs.lines)
    assert all(at in answered if line.verdict == "ready" else line.remarks for at, line in enumerate(judged.lines))
    assert all(describe(line.cells) for line in judged.lines)


@fuzzed
@given(
    Factions=rows_like(*map(st.just, ("Cedar", 1, 1, 1, 1, 1, 1))).map(lambda rows: rows[:1]),
    Scenes=rows_like(st.just(1), st.text("ab", min_size=3), *map(st.just, ("", "Mara", "", 2))),
    Entries=rows_like(
        st.just(1), st.sampled_from(list(ENTRIES)), *map(st.just, ("Ash", "Insight", 2, "Birch", 1, "hi"))
    ),
    Rolls=rows_like(
        *map(st.just, (1, "Ash")), st.sampled_from(["fortune", "fortune table", "order"]), st.integers(1, 21)
    ),
)
def test_any_gm_row_is_played_or_explained(tmp_path_factory, **typed):
    typed["Factions"] += [dict(enumerate([name, *STATS.values()])) for name in MEMBERS]
    typed["Merchants"] = [{0: "Mara", 1: "Ash"}]
    contents = Contents([tab(name, schema.columns, typed.get(name, [])) for name, schema in GM_TABS.items()])
    reader = RosterReader(HouseRules(), MEMBERS, 1, tmp_path_factory.getbasetemp(), "gm.xlsx")
    decided = read_gm_week(contents, reader, [], {}, Catalogue())
    if problems := decided.problems + decided.left_out:
        assert all(problem.tab and problem.cell for problem in problems)
    else:
        inputs = Inputs(decided.roster.cast, [], decided.entries, decided.scenes, [], decided.rolls)
        assert resolve(HouseRules(), State(), inputs, b"fuzz")[0].week == 1


@fuzzed
@given(
    st.dictionaries(
        st.integers(0, 3), st.dictionaries(st.integers(0, 10), any_cell | st.sampled_from(TERMS), min_size=1)
    )
)
def test_any_header_is_found_or_explained(rows):
    with suppress(BookError):
        found = read_tabs(Contents([Tab("Orders week 1", dict(sorted(rows.items())))]), 1, ())
        assert all(line.typed.cells for line in found.lines)


scalars = st.one_of(
    st.integers(-1, 3), st.integers(-(2**63), 2**63), st.floats(), st.booleans(), st.text(max_size=5), st.dates()
)
KEYS = [f"{setting.table}.{setting.key}".lstrip(".") for setting in all_settings()]


@fuzzed
@given(
    st.dictionaries(
        st.sampled_from([*KEYS, "rules", "mail.x"]), st.recursive(scalars, st.lists, max_leaves=4), max_size=3
    ),
    st.just(b"") | st.binary(max_size=6),
)
def test_any_settings_are_played_or_explained(tmp_path_factory, chosen, rubbish):
    folder = tmp_path_factory.getbasetemp()
    text = "".join(f"{key} = {tomlkit.item(value).as_string()}\n" for key, value in chosen.items())
    (folder / "campaign.toml").write_bytes(text.encode() + rubbish)
    with suppress(Refusal):
        rules = load_settings(folder)[0].rules
        state, _ = resolve(rules, State(), Inputs(CAST), b"fuzz")
        assert len(forecast(rules, state, "Ash", 5).quotes) == 5
