"""An old week's tabs are removed, unless someone's formula draws on them."""

from io import BytesIO

import openpyxl
from openpyxl.comments import Comment

from processor.channels.xlsx.book import as_file
from processor.channels.xlsx.package import Package
from processor.channels.xlsx.read import read_file
from processor.forms.grid.plan import Plan
from tests.support.game import editing, give, rewrite, unpacked


def add_formula(path, formula):
    with editing(path) as workbook:
        workbook.create_sheet("Mine")["A1"] = formula


def first_four_weeks_in(path):
    tabs = Package(path.read_bytes()).tabs
    return [week for week in (1, 2, 3, 4) if f"Orders week {week}" in tabs]


def test_an_old_tab_stays_while_a_formula_names_it_or_spans_it(game):
    add_formula(game.book("Birch"), "='Orders week 1'!C4")
    add_formula(game.sends("Cy", give(1, "Birch", Cy="Yes")), "='Orders week 1'!C4")
    for _ in range(3):
        game.orders("Ash", {"Order": "Pass"})
        game.run()
    add_formula(game.book("Ash"), "=SUM('Orders week 3:Orders week 1'!C4)")
    for _ in range(5):
        game.run()
    assert first_four_weeks_in(game.book("Birch")) == [1]
    assert first_four_weeks_in(game.book("Ash")) == [1, 2, 3]
    # In a delegate's own workbook it is closed, and not in front.
    workbook = openpyxl.load_workbook(BytesIO(game.mailed("Cy")))
    assert workbook.sheetnames[0] == workbook.active.title == "Orders week 9"
    assert "closed" in workbook["Orders week 1"]["A2"].value and "Scenes week 1" not in workbook


def test_an_old_tab_takes_its_comments_and_its_print_area_with_it(game):
    with editing(game.book("Ash")) as workbook:
        workbook["Orders week 1"]["A4"].comment = Comment("think first", "Ann")
        workbook["Orders week 1"].print_area = "A1:C9"
        workbook.create_sheet("Mine").print_area = "A1:B2"
    links = b'<Override PartName="/xl/worksheets/_rels/sheet1.xml.rels" ContentType="comment"/>'  # as LibreOffice lists
    rewrite(game.book("Ash"), b"</Types>", links + b"</Types>")
    game.run()
    file = as_file(read_file(game.book("Ash").read_bytes()), Plan([], remove=["Orders week 1"]))
    workbook = openpyxl.load_workbook(BytesIO(file))
    assert {sheet.title: sheet.print_area for sheet in workbook if sheet.print_area} == {"Mine": "'Mine'!$A$1:$B$2"}
    assert [name for name, part in unpacked(file).items() if b"comment" in name.encode() + part] == []
