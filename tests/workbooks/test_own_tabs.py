"""What people add to a workbook survives the write-back."""

import openpyxl
import pytest
from openpyxl.styles import Color, PatternFill
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from tests.support.game import Game, editing, faction, give, rewrite, saved


@pytest.mark.parametrize("from_inbox", [False, True])
def test_a_players_own_tabs_comments_and_margins_survive(game, from_inbox):
    path = game.returned("Ash", "reply.xlsx") if from_inbox else game.book("Ash")
    with editing(path) as workbook:
        own = workbook.create_sheet("Our plans")
        own["A1"], own["B2"], own["C3"], own["AAA70000"] = "<r>secret</r>", 2.5, "=B2*2", "far away"
        own["A1"].font, own["A1"].hyperlink = openpyxl.styles.Font(bold=True), "https://example.org/plans"
        own.merge_cells("E1:F2")
        workbook["Orders week 1"]["N9"] = "in the margin"
        workbook["Orders week 1"]["A4"].comment = openpyxl.comments.Comment("think first", "Ann")
    for _ in range(2):
        game.run()
    workbook = openpyxl.load_workbook(game.book("Ash"))
    own, orders = workbook["Our plans"], workbook["Orders week 1"]
    assert [own[at].value for at in ("A1", "B2", "C3", "AAA70000")] == ["<r>secret</r>", 2.5, "=B2*2", "far away"]
    assert own["A1"].font.b and own["A1"].hyperlink.target == "https://example.org/plans"
    assert str(own.merged_cells) == "E1:F2"
    assert (orders["N9"].value, orders["A4"].comment.text) == ("in the margin", "think first")


def test_a_delegates_own_tab_comes_back_to_them_alone_every_week(game):
    with editing(game.sends("Cy", give(1, "Ash", Cy="Yes", Repeat="Yes"))) as workbook:
        workbook.create_sheet("Mine")["A1"] = "my plans"
    for _ in range(6):
        game.run()
    cys, dis = (game.sends(name) for name in ("Cy", "Di"))
    assert ["my plans" in game.cells(book) for book in (cys, dis, "Cedar")] == [True, False, False]
    game.retype(dis, "Orders week 7", {"Amount": 1}, Di="Yes")
    game.do("run")
    assert game.played("Cedar") == [("Give 1 to Ash", "done")]


def test_a_tab_of_ones_own_is_safe_even_under_a_name_that_bourse_uses(tmp_path):
    game = Game.new(tmp_path, [faction("Ash")], start=False)
    with editing(game.root / "gm.xlsx") as workbook:
        workbook.create_sheet("results")["A1"] = "the GM's own"
    game.do("start")
    game.run()
    assert game.cells(game.root / "gm.xlsx", "results") == "the GM's own"
    assert "Every line of week 1" in game.cells(game.root / "gm.xlsx", "Bourse_Results")


def test_a_link_of_any_kind_keeps_its_text(game):
    links = ["notes.docx", "tel:123", "www.example.org", "#Status!A1", "C:\\x\\y.xlsx", "mailto:a@example.org"]
    with editing(game.book("Ash")) as workbook:
        sheet = workbook.create_sheet("Plans")
        for row, link in enumerate(links, 1):
            sheet.cell(row, 1, f"see {link}").hyperlink = link
    game.run()
    assert game.cells("Ash", "Plans").splitlines() == [f"see {link}" for link in links]


def test_a_tab_name_too_long_for_excel_is_shortened(game):
    with editing(copy := game.returned("Ash", "reply.xlsx")) as workbook:
        workbook.create_sheet("Plans")["A1"] = "kept"
    rewrite(copy, b'name="Plans"', b'name="Our plans for the rest of the season"')
    saved(game.book("Ash"))  # so that the copy cannot take its place, and the tab is copied into it
    game.run()
    assert game.cells("Ash", "Our plans for the rest of the s") == "kept"


def test_a_table_stays_for_the_formulas_that_name_it(game):
    with editing(game.book("Ash")) as workbook:
        sheet = workbook.create_sheet("Plans")
        for row in (["What", "Cost", None, "=SUM(Budget[Cost])"], ["Insight", 3]):
            sheet.append(row)
        sheet.add_table(Table(displayName="Budget", ref="A1:B2"))
    game.run()
    sheet = openpyxl.load_workbook(game.book("Ash"))["Plans"]
    assert (sheet["D1"].value, sheet.tables["Budget"].ref, sheet["B2"].value) == ("=SUM(Budget[Cost])", "A1:B2", 3)


def test_a_changed_tab_beats_an_unchanged_one_and_rival_changes_are_both_kept(game):
    with editing(game.book("Cedar")) as workbook:
        workbook.create_sheet("Plans")["A1"] = "old"
    game.run()
    for name in ("Cy", "Di"):
        with editing(copy := game.returned("Cedar", f"{name}.xlsx")) as workbook:
            workbook.create_sheet("Sheet1")["A1"] = f"notes of {name}"
    game.orders(copy, {"Order": "Pass"})
    with editing(game.book("Cedar")) as workbook:
        workbook["Plans"]["A1"] = "an evening of work"
    game.run()
    tabs = [game.cells("Cedar", name) for name in ("Plans", "Plans (2)", "Sheet1", "Sheet1 (2)")]
    assert tabs == ["an evening of work", "", "notes of Cy", "notes of Di"]


def test_a_copied_tab_keeps_its_theme_colours_and_spoils_no_array_formula_or_table(game):
    with editing(game.book("Ash")) as workbook:
        sheet = workbook.create_sheet("Plans")
        for row in (["What", "Cost"], ["Insight", 3]):
            sheet.append(row)
        sheet.add_table(Table(displayName="Budget", ref="A1:B2"))
    game.run()
    with editing(game.returned("Ash", "copy.xlsx")) as workbook:
        sheet = workbook["Plans"]
        sheet["A1"], sheet["D1"] = "Renamed", ArrayFormula("D1", "=SUM(B2:B3*B2:B3)")
        sheet["A2"].fill = PatternFill("solid", fgColor=Color(theme=4))
    saved(game.book("Ash"))  # so that the copy cannot take its place
    game.run()
    workbook = openpyxl.load_workbook(game.book("Ash"))
    copied = workbook["Plans (2)"]
    assert (workbook["Plans"]["A1"].value, copied["A1"].value) == ("What", "Renamed")
    assert (copied["A2"].fill.fgColor.theme, b"accent1" in workbook.loaded_theme) == (4, True)
    assert (copied["D1"].value, copied["D1"].comment.text) == (None, "This was the formula =SUM(B2:B3*B2:B3)")
