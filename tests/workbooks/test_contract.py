"""What every back end promises, tried on an xlsx file and on a Google Sheet."""

from datetime import date

import pytest

from processor.channels.google.book import GoogleBook
from processor.channels.xlsx.book import XlsxBook
from processor.channels.xlsx.copying import with_details
from processor.forms.grid.book import edit
from processor.forms.grid.contents import ErrorValue, Formula, Tab, shown
from processor.forms.grid.plan import ColumnPlan, Plan, TabPlan
from tests.support.game import editing

pytest_plugins = ["tests.support.sheets_fixtures"]


class OnDisk:
    def __init__(self, path):
        self.book = XlsxBook(path, "book", path.parent / "originals")

    def type(self, tab, row, column, value):
        with editing(self.book.path) as workbook:
            sheet = workbook[tab] if tab in workbook else workbook.create_sheet(tab)
            sheet.cell(row + 1, column + 1).value = value


class Online:
    def __init__(self, google):
        self.sheet = google.blank(locale="de_DE")
        self.book = GoogleBook(self.sheet.key, "book", str(google.key_file))

    def type(self, tab, row, column, value):
        (self.sheet[tab] if tab in self.sheet.titles() else self.sheet.add(tab)).type(row, column, value)


def orders(**edits):
    return TabPlan("Orders", columns={0: ColumnPlan(9, "text"), 1: ColumnPlan(9, "text")}, header_row=0, **edits)


def page(name, *texts, **options):
    cells = {(row, 0): (text, "") for row, text in enumerate(texts)}
    return TabPlan(name, cells, columns={0: ColumnPlan(9)}, output=True, **options)


def write(home, *tabs, remove=()):
    edit(home.book, lambda _: Plan(list(tabs), list(remove)))
    return home.book.read()


HEADER = {0: {0: "Order", 1: "Note"}}


@pytest.fixture(params=["xlsx", "google"])
def home(request, tmp_path):
    """A workbook with one tab, Orders, that holds only its header."""
    home = OnDisk(tmp_path / "book.xlsx") if request.param == "xlsx" else Online(request.getfixturevalue("google"))
    tab = orders(cells={(0, at): (title, "header") for at, title in HEADER[0].items()})
    edit(home.book, lambda blank: Plan([tab], [each.name for each in blank.tabs]))
    return home


def test_a_new_workbook_holds_only_what_was_planned(home):
    assert [(tab.name, tab.rows) for tab in home.book.read().tabs] == [("Orders", HEADER)]


@pytest.mark.parametrize("style", ["", "text"])
def test_values_come_back_as_they_were_written(home, style):
    texts = ["=1+1", "+44 20", "007", "1/2", "1,5", "TRUE", "#N/A", "'quoted", "two\nlines", "Ærø 東京 🐧", "x" * 5000]
    values = [*texts, 2.5, -3, 0, 1234567.89, True, False, date(2030, 5, 3)]
    held = write(home, orders(cells={(row, 0): (value, style) for row, value in enumerate(values, 1)}))
    read = [held.tab("Orders").get(row, 0) for row in range(1, len(values) + 1)]
    assert read == values
    assert [type(each) is bool for each in read] == [type(each) is bool for each in values]


def test_a_formula_comes_back_with_its_value_and_an_error_as_an_error(home):
    tab = write(home, orders(cells={(1, 0): (Formula("=1+2", 3), "text"), (2, 0): (ErrorValue("#N/A"), "")})).tabs[0]
    assert (tab.get(1, 0).text, shown(tab.get(1, 0)), tab.get(2, 0).text) == ("=1+2", "3", "=#N/A")


def test_an_edit_sets_and_clears_its_own_cells_and_no_others(home):
    for column, typed in enumerate(["Buy", "old", "in the margin"]):
        home.type("Orders", 1, column, typed)
    held = write(home, orders(cells={(1, 1): (None, "text"), (3, 1): ("new", "good")}))
    assert held.tab("Orders").rows == HEADER | {1: {0: "Buy", 2: "in the margin"}, 3: {1: "new"}}


def test_rows_are_appended_under_the_last_one_that_holds_anything(home):
    home.type("Orders", 40, 3, "after a gap")
    held = write(home, orders(append=[{1: ("first", "text")}, {0: ("second", "text")}]))
    assert held.tab("Orders").rows == HEADER | {40: {3: "after a gap"}, 41: {1: "first"}, 42: {0: "second"}}


def test_a_line_typed_between_the_read_and_the_write_is_kept(home):
    def planner(contents):
        if not contents.tab("Orders").get(1, 0):
            home.type("Orders", 1, 0, "typed meanwhile")
        return Plan([orders(append=[{0: ("carried", "text")}])])

    edit(home.book, planner)
    assert home.book.read().tab("Orders").rows == HEADER | {1: {0: "typed meanwhile"}, 2: {0: "carried"}}


def test_a_tab_grows_to_fit(home):
    assert write(home, orders(cells={(1500, 40): ("far", "")})).tab("Orders").get(1500, 40) == "far"


def test_an_output_tab_is_replaced_whole(home):
    write(home, page("Status", "a", "b", "c"))
    home.type("Status", 1, 0, "scribble")
    assert write(home, page("Status", "d")).tab("Status").rows == {0: {0: "d"}}
    assert len(write(home, page("Status", *"efghijk")).tab("Status").rows) == 7


@pytest.mark.parametrize("order", ["ABC", "BCA", "CAB", "CBA"])
def test_tabs_stand_in_the_plans_order_and_others_follow_unchanged(home, order):
    write(home, *(page(name, name) for name in "ABC"))
    held = write(home, *(page(name, name) for name in order))
    assert [tab.name for tab in held.tabs] == [*order, "Orders"]
    assert held.tab("Orders").rows == HEADER


def test_the_only_visible_tab_can_be_hidden_or_removed_as_another_comes(home):
    held = write(home, orders(hidden=True), page("A", "a"))
    assert {tab.name: tab.hidden for tab in held.tabs} == {"A": False, "Orders": True}
    held = write(home, orders(hidden=False), remove=["A"])
    assert {tab.name: tab.hidden for tab in held.tabs} == {"Orders": False}


def test_a_tab_of_someones_own_survives(home):
    home.type("Bob's sums", 2, 1, 4.5)
    assert write(home, orders(), page("Status", "a")).tab("Bob's sums").rows == {2: {1: 4.5}}


def test_a_tab_from_another_copy_takes_the_place_of_this_ones(home):
    home.type("Orders", 5, 0, "older")
    rows = HEADER | {1: {0: "newer", 1: date(2030, 5, 3)}}
    own = Tab("Sums", {0: {0: 1.5}, 3000: {2: "far down"}}, comments={(0, 0): "why"})
    held = write(home, orders(source=Tab("Orders", rows)), TabPlan("Sums", source=own))
    assert held.tab("Orders").get(1, 1).timetuple()[:3] == (2030, 5, 3)
    assert (list(held.tab("Orders").rows), held.tab("Orders").get(1, 0)) == ([0, 1], "newer")
    (copied,) = with_details(held, [held.tab("Sums")])
    assert (copied.rows, copied.comments) == (own.rows, own.comments)


def test_the_fingerprint_changes_only_with_the_workbook(home):
    first = home.book.read().fingerprint()
    edit(home.book, lambda _: None)
    assert home.book.read().fingerprint() == first
    home.type("Orders", 1, 0, "Pass")
    assert home.book.read().fingerprint() != first
