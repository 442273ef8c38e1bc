"""An xlsx file is edited in place: all that is not Bourse's stays as it was."""

import re
from io import BytesIO

import openpyxl
import pytest
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.worksheet.table import Table

from processor.channels.xlsx.book import as_file
from processor.channels.xlsx.package import Package, packed
from processor.channels.xlsx.read import read_file
from processor.forms.grid.contents import Contents, Formula, Tab
from processor.forms.grid.plan import STYLES, ColumnPlan, Plan, TabPlan
from tests.support.game import editing, give, rewrite, rezip, unpacked


def test_a_chart_and_a_comment_on_a_page_stay_while_its_cells_are_replaced(game):
    game.run()
    with editing(game.book("GM")) as workbook:
        chart = BarChart()
        chart.add_data(Reference(workbook["Standings"], 2, 4, 2, 6))
        workbook["Standings"].add_chart(chart, "P2")
        workbook["Standings"]["A4"].comment = Comment("watch them", "GM")
    game.run()
    sheet = openpyxl.load_workbook(game.book("GM"))["Standings"]
    assert len(sheet._charts) == 1 and sheet["A4"].comment.text == "watch them"
    assert sheet["B4"].value == float(game.wealth()["Ash"])


def test_formulas_that_were_filled_down_outlive_the_first_of_them():
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        workbook.add_worksheet("In").write_column("B1", ["=A1*2", "=0", "=0"])
    parts, name = unpacked(file.getvalue()), "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace(b"<f>0</f>", b'<f t="shared" si="0"/>')
    parts[name] = parts[name].replace(b"<f>", b'<f t="shared" ref="B1:B3" si="0">')
    parts["xl/calcChain.xml"] = b'<calcChain><c r="B1" i="1"/></calcChain>'
    after = as_file(read_file(packed(parts)), Plan([TabPlan("In", {(0, 1): (None, "")})]))
    assert [cell.value for cell in openpyxl.load_workbook(BytesIO(after))["In"]["B"]] == [None, "=A2*2", "=A3*2"]
    assert "xl/calcChain.xml" not in unpacked(after)


@pytest.mark.parametrize(
    "rewritten",
    [
        lambda part: re.sub(rb' r="[A-Z]*\d+"', b"", part),
        lambda part: re.sub(rb"<(/?)(?=[a-z]\w*[ />])", rb"<\1x:", part).replace(b"xmlns=", b"xmlns:x=", 1),
        lambda part: part.replace(b'"', b"'"),
    ],
    ids=["cells that do not say where they are", "a prefix", "single quotes"],
)
def test_a_tab_is_patched_however_its_program_spells_it(rewritten):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet("In")
        sheet.set_column("A:E", 20)
        sheet.write_row("A1", ["a", "b"])
        sheet.write_row("A2", [1, 2])
    parts, name = unpacked(file.getvalue()), "xl/worksheets/sheet1.xml"
    cells, columns = {(1, 0): ("new", ""), (1, 3): (4, "")}, {2: ColumnPlan(20, hidden=True)}
    after = as_file(
        read_file(packed(parts | {name: rewritten(parts[name])})), Plan([TabPlan("In", cells, [], columns)])
    )
    sheet = openpyxl.load_workbook(BytesIO(after))["In"]
    assert list(sheet.values) == [("a", "b", None, None), ("new", 2, None, 4)]
    spans = [(each.min, each.max, each.hidden) for each in sheet.column_dimensions.values()]
    assert spans == [(1, 2, False), (3, 3, True), (4, 5, False)]


def test_a_strict_workbook_is_edited_in_place(game):
    game.orders("Ash", give(1, "Birch"))
    space = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    rewrite(game.book("Ash"), space, rb"http://purl.oclc.org/ooxml/\1/")
    assert "made again" not in game.do("run")
    assert game.rows("Ash", "Orders week 1")[0]["Result"][:4] == "Done"


@pytest.mark.parametrize("saved_between", [False, True])
def test_styles_do_not_pile_up_in_a_hundred_writes(saved_between):
    page = TabPlan("Page", {(row, 0): (row, style) for row, style in enumerate(STYLES)}, output=True)
    file, sizes = as_file(Contents(), Plan([page])), []
    for _ in range(100):
        if saved_between:
            openpyxl.load_workbook(BytesIO(file)).save(theirs := BytesIO())
            file = theirs.getvalue()
        file = as_file(read_file(file), Plan([page]))
        sizes.append(len(unpacked(file)["xl/styles.xml"]))
    assert len(set(sizes)) == 1


def test_what_people_do_to_the_input_tabs_stays_and_dropdowns_still_follow_the_game(game):
    with editing(game.book("GM")) as workbook:
        sheet = workbook["Entries"]
        sheet["H4"].fill, sheet["A3"].font = PatternFill("solid", fgColor=Color(theme=4)), Font(italic=True)
        sheet.column_dimensions["H"].width, sheet.column_dimensions["G"].hidden = 77, True
        sheet.auto_filter.ref, sheet.freeze_panes, sheet.sheet_properties.tabColor = "A3:H9", "C4", "FF0000"
        sheet.conditional_formatting.add("E4:E9", CellIsRule(operator="lessThan", formula=["0"], font=Font(bold=True)))
        workbook["Rolls"].sheet_state = "hidden"
        workbook.move_sheet("Entries", -5)
    game.gm(Champions=[{"Champion": "Zed"}])
    game.run()
    workbook = openpyxl.load_workbook(game.book("GM"))
    sheet = workbook.worksheets[0]
    assert (sheet.title, sheet["H4"].fill.fgColor.theme, sheet["A3"].font.i) == ("Entries", 4, True)
    assert (sheet.column_dimensions["H"].width, sheet.column_dimensions["G"].hidden) == (77, True)
    assert (sheet.auto_filter.ref, sheet.freeze_panes, len(sheet.conditional_formatting)) == ("A3:H9", "C4", 1)
    assert (sheet.sheet_properties.tabColor.rgb[-6:], workbook["Rolls"].sheet_state) == ("FF0000", "hidden")
    (items,) = (rule.formula1 for rule in sheet.data_validations.dataValidation if rule.promptTitle == "Item")
    assert [cell.value for (cell,) in workbook["Lists"][items.removeprefix("Lists!")]][-3:] == ["Zed", "Mara", "Nico"]


def test_two_delegates_may_each_have_a_table_of_one_name_and_an_odd_style(game):
    for name in ("Cy", "Di"):
        with editing(path := game.sends(name, give(3, "Ash", **{name: "Yes"}))) as workbook:
            sheet = workbook.create_sheet(f"{name} sums")
            for row in (["item", "cost"], [name, "=1+1"]):
                sheet.append(row)
            sheet.add_table(Table(displayName="Table1", ref="A1:B2"))
        rewrite(path, b"</fills>", b"<fill/></fills>")
    game.do("run")
    assert game.played("Cedar") == [("Give 3 to Ash", "done")]
    assert [f"{name} sums" in Package(game.mailed("Di")).tabs for name in ("Cy", "Di")] == [False, True]


def test_a_delegates_macros_come_back_under_a_name_that_excel_opens(game):
    def add_macros(parts):
        parts["xl/vbaProject.bin"] = b"macros"
        kind = rb"openxmlformats-officedocument.spreadsheetml.sheet.main"
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(kind, b"ms-excel.sheet.macroEnabled.main")

    rezip(game.sends("Ann", give(1, "Birch")), add_macros)
    game.do("run")
    (mail,) = (mail for mail in game.mails("week-001") if "ann@" in mail["To"])
    workbook = next(mail.iter_attachments())
    assert workbook.get_filename() == "ash-week-2.xlsm"
    assert unpacked(workbook.get_content())["xl/vbaProject.bin"] == b"macros"


def test_a_file_that_cannot_be_edited_is_kept_and_its_faction_plays_on(game):
    with editing(game.book("Ash")) as workbook:
        workbook.create_sheet("Mine")["A1"] = "plans"
    game.orders("Ash", give(1, "Birch"))
    rewrite(game.book("Ash"), b"</cellXfs>", b"</cellXfs><unclosed>")
    original = game.book("Ash").read_bytes()
    assert "made again from its cells" in game.do("run")
    assert [path.read_bytes() for path in game.root.glob("archive/originals/*")] == [original]
    assert (game.cells("Ash", "Mine"), game.rows("Ash", "Orders week 1")[0]["Result"][:4]) == ("plans", "Done")


def test_a_formula_that_shows_a_delegates_token_does_not_pass_it_to_colleagues(game):
    game.book("Cedar").write_bytes(game.mailed("Cy"))
    token = re.search(r"Token\n(\w+)", game.cells("Cedar", "Bourse"))[1].encode()
    with editing(game.book("Cedar")) as workbook:
        workbook.create_sheet("Mine")["A1"] = "=Bourse!B2"
    rewrite(game.book("Cedar"), rb"(<c r=.A1.)(><f>Bourse!B2</f>)(<v ?/>|<v></v>)", rb'\1 t="str"\2<v>%s</v>' % token)
    assert sum(token in part for part in unpacked(game.book("Cedar").read_bytes()).values()) == 2
    game.run()
    parts = b"".join(unpacked(game.mailed("Di")).values())
    assert b"Bourse!B2" in parts and token not in parts


def test_no_earlier_token_lingers_in_a_delegates_workbook(game):
    tokens = set()
    for _ in range(3):
        game.orders("Ash", give(1, "Birch"))
        game.do("run")
        tokens.add(re.search(r"Token\n(\w+)", game.cells("Ash", "Bourse"))[1].encode())
    assert not any(token in part for token in tokens for part in unpacked(game.mailed("Ann")).values())


@pytest.mark.parametrize(
    ("text", "kept"),
    [("=SUM(A2:A3,Other!B1)", True), ('="a;b"', True)]
    + [(text, False) for text in ("=SUM(A2;A3)", "=SUM(A2:A)", "=Gone!A1", "=[1]Other!A1", "=Budget[Cost]", "={1\\2}")],
)
def test_a_formula_that_excel_would_have_to_repair_is_copied_as_its_value(text, kept):
    file = as_file(Contents([Tab("Sums", {0: {0: Formula(text, 3)}}), Tab("Other")]))
    cell = openpyxl.load_workbook(BytesIO(file))["Sums"]["A1"]
    if kept:
        assert cell.value == text
    else:
        assert cell.value == 3 and text in cell.comment.text
