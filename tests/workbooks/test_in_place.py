"""An xlsx file is edited in place: all that is not Bourse's stays as it was."""

import re
import subprocess
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.worksheet.table import Table
from PIL import Image

from processor.channels.xlsx.book import as_file
from processor.channels.xlsx.package import Package, packed
from processor.channels.xlsx.read import read_file
from processor.forms.grid.contents import Contents, Formula, Tab
from processor.forms.grid.plan import STYLES, ColumnPlan, Plan, TabPlan
from tests.support.game import editing, give, rewrite, rezip, saved, unpacked


def someones_workbook():
    """With much that no library can read and write back."""
    file, picture = BytesIO(), BytesIO()
    Image.new("RGB", (9, 9), "red").save(picture, "PNG")
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet("Plots")
        sheet.write_column("A1", ["cost", 5, 7])
        sheet.write_dynamic_array_formula("C1:C3", "=LEN(A1:A3)")
        sheet.autofilter("A1:A3")
        sheet.print_area("A1:C3")
        sheet.add_sparkline("B1", {"range": "Plots!A2:A3"})
        sheet.insert_image("E1", "dot.png", {"image_data": picture})
        sheet.insert_textbox("E5", "think")
        sheet.insert_checkbox("D1", True)
        sheet.write_comment("A1", "why")
        chart = workbook.add_chart({"type": "bar"})
        chart.add_series({"values": "=Plots!$A$2:$A$3"})
        workbook.add_chartsheet("Graph").set_chart(chart)
        workbook.add_worksheet("Secret").very_hidden()
    return file.getvalue()


def joined(theirs, ours):
    """Their file, with Bourse's tabs added to it."""
    tabs = [TabPlan(tab.name, hidden=tab.hidden, source=tab) for tab in read_file(ours).tabs]
    return as_file(read_file(theirs), Plan(tabs))


@pytest.mark.parametrize("whose", ["GM", "Ash", "Ann", "a copy"])
def test_everything_in_a_file_comes_through_the_weeks_and_it_opens_in_libreoffice(game, whose, soffice, tmp_path):
    theirs = someones_workbook()
    path = {"Ann": lambda: game.sends("Ann"), "a copy": lambda: game.returned("Ash", "x.xlsx")}.get(
        whose, lambda: game.book(whose)
    )()
    path.write_bytes(joined(theirs, path.read_bytes()))
    saved(path)
    for _ in range(6):
        game.do("check")
        game.run()
    file = game.book("GM").read_bytes() if whose == "GM" else game.mailed("Ann")
    before, after = unpacked(theirs), unpacked(file)
    shared = re.compile("Content_Types|core.xml|workbook.xml|styles.xml")
    assert [name for name in before if before[name] != after.get(name) and not shared.search(name)] == []
    workbook = openpyxl.load_workbook(BytesIO(file))
    assert (workbook["Plots"].print_area, workbook["Secret"].sheet_state) == ("'Plots'!$A$1:$C$3", "veryHidden")
    assert sum(bool(re.search(rb'tabSelected="(1|true)', part)) for part in unpacked(file).values()) == 1
    (tmp_path / "last.xlsx").write_bytes(file)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        [soffice, profile, "--headless", "--convert-to", "fods", "last.xlsx"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    assert all(text in (tmp_path / "last.fods").read_text("utf-8") for text in ("think", "Results"))


def test_a_chart_and_a_comment_on_a_page_stay_while_its_cells_are_replaced(game):
    game.run()
    with editing(game.book("GM")) as workbook:
        chart = BarChart()
        chart.add_data(Reference(workbook["Standings"], 2, 4, 2, 6))
        workbook["Standings"].add_chart(chart, "P2")
        workbook["Standings"]["A4"].comment = Comment("watch them", "GM")
    game.run()
    sheet = openpyxl.load_workbook(game.book("GM"))["Standings"]
    assert (len(sheet._charts), sheet["A4"].comment.text, sheet["B4"].value) == (
        1,
        "watch them",
        float(game.wealth()["Ash"]),
    )


def test_an_old_tab_takes_its_comments_and_its_print_area_with_it(game):
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 1"]["A4"].comment = Comment("think first", "Ann")
        workbook["Orders week 1"].print_area = "A1:C9"
        workbook.create_sheet("Mine").print_area = "A1:B2"
    links = b'<Override PartName="/xl/worksheets/_rels/sheet1.xml.rels" ContentType="comment"/>'  # as LibreOffice lists
    rewrite(game.book("Ash"), b"</Types>", links + b"</Types>")
    for _ in range(6):
        game.run()
    workbook, parts = openpyxl.load_workbook(game.book("Ash")), unpacked(game.book("Ash").read_bytes())
    assert {sheet.title: sheet.print_area for sheet in workbook if sheet.print_area} == {"Mine": "'Mine'!$A$1:$B$2"}
    assert [name for name, part in parts.items() if b"comment" in name.encode() + part] == []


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


def test_a_workbook_that_libreoffice_saves_each_week_plays_on_and_keeps_its_dropdowns(game, soffice, tmp_path):
    profile, styles = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", []
    for week in (1, 2, 3):
        game.orders("Ash", give(week, "Birch"))
        command = [soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path, game.book("Ash")]
        subprocess.run(command, check=True, capture_output=True)
        (tmp_path / "ash.xlsx").replace(game.book("Ash"))
        assert "made again" not in game.do("run")
        assert game.rows("Ash", f"Orders week {week}")[0]["Result"][:4] == "Done"
        styles.append(unpacked(game.book("Ash").read_bytes())["xl/styles.xml"].count(b"<xf "))
    rules = openpyxl.load_workbook(game.book("Ash"))["Orders week 3"].data_validations.dataValidation
    assert (styles[2] <= styles[1], sum(rule.promptTitle == "Order" for rule in rules)) == (True, 1)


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
    assert (workbook.get_filename(), unpacked(workbook.get_content())["xl/vbaProject.bin"]) == (
        "ash-week-2.xlsm",
        b"macros",
    )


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
    rewrite(game.book("GM"), rb"</f>(<v ?/>|<v></v>)", b"</f><v>4</v>")
    game.run()
    if gained:
        game.run()
        assert game.report("Birch")["ledger"][0][1] == gained
        assert "never ran" not in game.do("check")
    else:
        assert "tab Entries, cell E4: Amount: its formula may draw on a tab" in game.run(code=1)


def test_an_old_weeks_tab_stays_while_a_formula_draws_on_it(game):
    with editing(game.book("Ash")) as workbook:
        workbook.create_sheet("Mine")["A1"] = "='Orders week 1'!C4"
    for _ in range(6):
        game.run()
    assert [f"Orders week {week}" in Package(game.book("Ash").read_bytes()).tabs for week in (1, 2)] == [True, False]


@pytest.mark.parametrize(
    ("text", "kept"),
    [("=SUM(A2:A3,Other!B1)", True), ('="a;b"', True)]
    + [(text, False) for text in ("=SUM(A2;A3)", "=SUM(A2:A)", "=Gone!A1", "=[1]Other!A1", "=Budget[Cost]", "={1\\2}")],
)
def test_a_formula_that_excel_would_have_to_repair_is_copied_as_its_value(text, kept):
    file = as_file(Contents([Tab("Sums", {0: {0: Formula(text, 3)}}), Tab("Other")]))
    cell = openpyxl.load_workbook(BytesIO(file))["Sums"]["A1"]
    assert cell.value == text if kept else (cell.value, text in cell.comment.text) == (3, True)


@pytest.mark.parametrize(("lock", "program"), [("~$gm.xlsx", "Excel"), (".~lock.gm.xlsx#", "LibreOffice")])
def test_a_workbook_that_is_open_is_not_written_under_its_user(game, lock, program):
    (game.root / lock).write_text("x")
    before = game.book("GM").read_bytes()
    said = game.run(code=3)
    assert (f"open in {program}" in said, f"delete the hidden file {game.root / lock}" in said) == (True, True)
    assert (game.book("GM").read_bytes(), len(game.mails("week-001"))) == (before, 6)
    (game.root / lock).unlink()
    assert "recorded and delivered" in game.do("run")


@pytest.mark.parametrize(
    "name",
    [
        "ash (conflicted copy 2027-01-08)",
        "ash.sync-conflict-1",
        "ash (Anns in Konflikt stehende Kopie)",
        "ash (1)",
        "ash-LAPTOP-7",
    ],
)
def test_a_conflicted_copy_beside_a_workbook_in_the_home_folder_is_taken_in(game, tmp_path, monkeypatch, name):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    game.gm(Factions=[{"Faction": "Ash", "Sheet": "~/synced/ash.xlsx"}])
    game.do("check")
    home = tmp_path / "synced" / "ash.xlsx"
    for copy, amount in ((home.with_stem(name), 6), (home.with_stem("ash, my draft"), 30)):
        copy.write_bytes(home.read_bytes())
        game.orders(copy, give(amount, "Birch"))
    game.do("run")
    assert game.played("Ash") == [("Give 6 to Birch", "done")]
    assert sorted(path.stem for path in home.parent.iterdir()) == ["ash", "ash, my draft"]


def test_a_conflicted_copy_of_the_gms_workbook_stops_the_run_and_litter_does_not(game):
    for litter in ("Icon\r", "__MACOSX/ash.xlsx", ".stfolder/marker", "ash.xlsx.crdownload", "desktop.ini"):
        (path := game.root / "inbox" / litter).parent.mkdir(exist_ok=True)
        path.write_text("x")
    (copy := game.root / "gm (conflicted copy).xlsx").write_bytes(game.book("GM").read_bytes())
    assert "gm (conflicted copy).xlsx: this looks like a conflicted copy of gm.xlsx" in game.run(code=1)
    copy.unlink()
    game.run()
