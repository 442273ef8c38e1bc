"""LibreOffice opens what Bourse writes, and Bourse plays on with what LibreOffice saves."""

import re
from io import BytesIO

import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from processor.channels.xlsx.book import as_file
from processor.channels.xlsx.read import read_file
from processor.forms.grid.plan import Plan, TabPlan
from tests.support.game import editing, give, saved, unpacked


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


@pytest.mark.filterwarnings("ignore:Sparkline Group")
def test_everything_in_a_file_comes_through_the_weeks_and_it_opens(game, convert, tmp_path):
    theirs = someones_workbook()
    home, copy, delegates_own = game.book("Ash"), game.returned("Birch", "x.xlsx"), game.sends("Cy")
    for path in (game.book("GM"), home, copy, delegates_own):
        path.write_bytes(joined(theirs, path.read_bytes()))
        saved(path)
    for _ in range(6):
        game.do("check")
        game.run()
    files = {"GM": game.book("GM").read_bytes()} | {name: game.mailed(name) for name in ("Ann", "Bo", "Cy")}
    shared = re.compile("Content_Types|core.xml|workbook.xml|styles.xml")
    before = {name: part for name, part in unpacked(theirs).items() if not shared.search(name)}
    for whose, file in files.items():
        after, workbook = unpacked(file), openpyxl.load_workbook(BytesIO(file))
        assert [name for name in before if before[name] != after.get(name)] == [], whose
        assert workbook["Plots"].print_area == "'Plots'!$A$1:$C$3", whose
        assert workbook["Secret"].sheet_state == "veryHidden", whose
        assert sum(bool(re.search(rb'tabSelected="(1|true)', part)) for part in after.values()) == 1, whose
        (tmp_path / f"{whose}.xlsx").write_bytes(file)
    convert(*tmp_path.glob("*.xlsx"), kind="fods", folder=tmp_path)
    for whose in files:
        opened = (tmp_path / f"{whose}.fods").read_text("utf-8")
        assert "think" in opened and "Results" in opened, whose


def test_a_workbook_that_it_saves_each_week_plays_on_and_keeps_its_dropdowns(game, convert, tmp_path):
    styles = []
    for week in (1, 2, 3, 4):
        game.orders("Ash", give(week, "Birch"))
        convert(game.book("Ash"), kind="xlsx", folder=tmp_path)
        (tmp_path / "ash.xlsx").replace(game.book("Ash"))
        assert "made again" not in game.do("run")
        assert game.rows("Ash", f"Orders week {week}")[0]["Result"][:4] == "Done"
        styles.append(unpacked(game.book("Ash").read_bytes())["xl/styles.xml"].count(b"<xf "))
    rules = openpyxl.load_workbook(game.book("Ash"))["Orders week 4"].data_validations.dataValidation
    assert styles[3] <= styles[2]  # they grow until the third week
    assert [rule.promptTitle for rule in rules].count("Order") == 1


def test_files_that_it_saved_keep_their_formulas_last_values(game, convert, tmp_path):
    expected = {"Ash": "47.20", "Birch": "53.30", "Cedar": "49.50"}
    game.orders("Ash", give(3.3, "Birch"), give(1.5, "Cedar"))
    with editing(game.book("Ash")) as workbook:
        workbook.create_sheet("Sums")["A1"] = 1.1
        for at, formula in {"C4": "=Sums!A1*3", "D4": '="Bir"&"ch"', "A6": '=IF(1=2,"Pass","")'}.items():
            workbook.active[at] = formula
            workbook.active[at].number_format = "General"
    as_ods = game.clone(tmp_path / "as-ods")
    convert(game.book("Ash"), kind="ods", folder=as_ods.root / "inbox")
    as_ods.book("Ash").unlink()
    as_ods.do("run")
    assert as_ods.wealth() == expected
    convert(game.book("Ash"), kind="xlsx", folder=tmp_path)
    (tmp_path / "ash.xlsx").replace(game.book("Ash"))
    game.do("check")
    game.do("run")
    assert game.wealth() == expected
    assert openpyxl.load_workbook(game.book("Ash"))["Orders week 1"]["C4"].value == "=Sums!A1*3"
    game.do("undo", "--week", 1)
    game.do("run")
    assert game.wealth() == expected
