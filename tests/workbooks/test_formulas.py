"""A formula in an input cell never counts as a stale or wrong value."""

from io import BytesIO

import pytest
import xlsxwriter

from processor.channels.xlsx.package import packed
from processor.channels.xlsx.read import read_file
from processor.forms.formulas.recalculate import recalculate
from processor.forms.formulas.text import moved, tabs_named
from processor.forms.grid.contents import Formula, Unreadable
from tests.support.game import editing, rewrite, unpacked
from tests.support.replies import answer

SAVED, MISTAKE = 999, None


def workbook_with(*formulas):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        orders, status, mine, fixed, stamp = map(workbook.add_worksheet, ("In", "Status", "My sums", "Fixed", "Bourse"))
        stamp.write_row("A1", ["Pages", "Status"])
        status.write_column("A1", ["Birch", 52.5, 210, 0, "5"])
        fixed.write_column("A1", [3, 5, 7])
        mine.add_table("C1:C2", {"name": "Budget"})
        for row, formula in enumerate(["=Status!A3/10", "=A1+A1", "=1/Status!A4", "=A4+A1"]):
            mine.write_formula(row, 0, formula, None, SAVED)
        workbook.define_name("Rich", "=Status!$A$2")
        workbook.define_name("Steady", "=Fixed!$A$1")
        for row, formula in enumerate(formulas):
            orders.write_formula(row, 0, formula, None, SAVED)
    return file.getvalue()


def values(file):
    contents = read_file(file)
    recalculate(contents, contents.tabs[:1])
    cells = [row[0] for row in contents.tabs[0].rows.values()]
    assert all(isinstance(cell, Formula | Unreadable) for cell in cells)
    return [cell.value if isinstance(cell, Formula) else MISTAKE for cell in cells]


def test_a_saved_value_stands_if_its_formula_cannot_lead_to_a_page():
    formulas = ["=RANDBETWEEN(1,100)", "=SUMPRODUCT((Fixed!A1:A3>3)*Fixed!A1:A3)", "=Steady*2", '=LEN("Status!A1")']
    assert values(workbook_with(*formulas, "=Status!A3")) == [*[SAVED] * len(formulas), 210]


def test_a_plain_formula_that_leads_to_a_page_is_worked_out():
    expected = {
        "=Status!A2*10%": 5.25,
        "=A1 * 2": 10.5,
        "=ROUND(SUM(Status!A1:A3)/2,0)": 131,
        "=MIN(50,ABS(-'My sums'!A2))": 42,
        "=MAX(Fixed!A:A)+AVERAGE(Status!A2:A3)": 138.25,
        "=Status!A1": "Birch",
        "=2+3*Status!A4-10/4/5": 1.5,
        "=-(Status!A2--1)*2": -107,
        "=ROUND(Status!A2,0)+ROUND(-2.5,0)+ROUND(Status!A3+40,-2)": 350,
        "=ROUND(1.005+Status!A4,2)": 1.01,
        "=Status!Z9+sum(status!a1,Status!A2,1)": 53.5,
    }
    assert values(workbook_with(*expected)) == list(expected.values())


@pytest.mark.parametrize(
    "formula",
    [
        "=LOOKUP(Status!A2,{0,100},{10,50})",
        "=IFERROR(OFFSET(Status!A2,1,0),1)",
        "=SUMPRODUCT((Status!A2:A3>60)*Status!A2:A3)",
        "=SUM(Status!A2:A3*2)",
        "=SUM(Status!A2:A5)",
        "=SUM(In:Fixed!A2)",
        "=SUM(Budget[Column1])",
        "=Rich/10",
        '=INDIRECT("Status!A2")',
        "='My sums'!A3+1",
        "='My sums'!A4",
        "{=Status!A2}",
        "=Status!A1+1",
        "=Status!A2^2",
        "=Status!A2&1",
        "=Status!A2+A1",
        "=AVERAGE(Status!B1:B3)",
        "=ROUND(Status!A2)",
        "=Status!A2*1e308",
    ],
)
def test_any_other_is_a_mistake(formula):
    assert values(workbook_with(formula)) == [MISTAKE]


@pytest.mark.parametrize(("tab", "expected"), [("Fixed", SAVED), ("Status", MISTAKE)])
def test_a_formula_that_was_filled_down_never_takes_the_value_of_the_first(tab, expected):
    parts, name = unpacked(workbook_with(f"={tab}!A2", "=0")), "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace(b"<f>0</f>", b'<f t="shared" si="0"/>')
    parts[name] = parts[name].replace(b"<f>", b'<f t="shared" ref="A1:A2" si="0">')
    assert values(packed(parts)) == [expected, expected]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("=SUM('Week 1:Last'!C4)", {"Week 1", "Ann's", "Last"}),
        ("=SUM(Last:First!C4)", {"First", "Week 1", "Ann's", "Last"}),
        ("='ANN''S'!A1+A1:Last!B2", {"Ann's", "Last"}),
        ("=NotLast!A1+'Week 11'!A1", set()),
    ],
)
def test_the_tabs_that_a_formula_names(text, named):
    assert tabs_named(text, ["First", "Week 1", "Ann's", "Last"]) == named


@pytest.mark.parametrize(
    ("formula", "gained"),
    [
        ("=Standings!B5/10", "5.00"),
        ("=Sums!A1", "5.00"),
        ("=WEBSERVICE(Standings!B5)", None),
        ("=SUM(Standings!A1:XFD99999)", None),
    ],
)
def test_a_formula_on_a_page_that_was_rewritten_is_worked_out_afresh_or_named(game, formula, gained):
    game.gm(Entries=[{"Week": 2, "Entry": "Wealth", "Faction": "Birch", "Amount": formula}])
    with editing(game.book("GM")) as workbook:
        assert workbook["Standings"]["A5"].value == "Birch"
        workbook.create_sheet("Sums")["A1"] = "=Standings!B5/10"
    rewrite(game.book("GM"), rb"</f>(<v ?/>|<v></v>)?", b"</f><v>4</v>")
    game.run()
    if gained:
        game.run()
        assert game.report("Birch")["ledger"][0][1] == gained
        assert "never ran" not in game.do("check")
    else:
        assert "tab Entries, cell E4: Amount: its formula may draw on a tab" in game.run(code=1)


def test_a_plain_formula_follows_a_line_that_bourse_changed(game):
    answer(game, "Ann", "give 5 to Birch")
    game.do("check")
    game.orders("Ash", {"Order": "Give", "Amount": "=C4*2", "With": "Cedar"})
    rewrite(game.book("Ash"), rb"(<f>C4\*2</f>)(<v ?/>|<v></v>)?", rb"\1<v>10</v>")
    answer(game, "Ann", "give 6 to Birch")
    game.do("check")
    game.run()
    assert game.played("Ash") == [("Give 6 to Birch", "done"), ("Give 12 to Cedar", "done")]


@pytest.mark.parametrize(
    ("formula", "two_down_and_one_right"),
    [
        ("=SUM(A1:INDEX(B:B,C1))", "=SUM(B3:INDEX(C:C,D3))"),
        ("=SUM(INDEX(A:A,2):A9)", "=SUM(INDEX(B:B,2):B11)"),
        ("=$A$1+A$1+$A1+SUM(1:2)", "=$A$1+B$1+$A3+SUM(3:4)"),
        ("""='Q1 A1'!A1&"A1"&Sums!B2""", """='Q1 A1'!B3&"A1"&Sums!C4"""),
        ("=LOG10(A1)*1E5+YTD2024+TAB1[A1]", "=LOG10(B3)*1E5+YTD2024+TAB1[A1]"),
        ("=#REF!+A1", "=#REF!+B3"),
    ],
)
def test_a_formula_that_was_filled_down_moves_as_it_does_in_a_spreadsheet(formula, two_down_and_one_right):
    assert moved(formula, rows=2, columns=1) == two_down_and_one_right
