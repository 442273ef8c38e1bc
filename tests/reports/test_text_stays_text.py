import re
import zipfile
from html.parser import HTMLParser

import openpyxl
import pytest

from tests.support.game import Game, faction, give, person
from tests.support.typist import Text

ODD = [
    '=HYPERLINK("http://x.invalid","y")',
    "<script>alert(1)</script> & <b>",
    "{{ 7 * 191 }} {% raise %}",
    "# **[a](http://x.invalid)** @everyone",
    "../../up\\C:|*?",
    "two\nlines\tand_x0007_bell",
    "<r><t>x</t></r>",
    "#N/A",
    "Ünï 商会 🜚 שלום",
    "CON",
]


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    names = [Text(each) for each in ODD]
    game = Game.new(
        tmp_path_factory.mktemp("odd") / "outer" / "game",
        [faction(name) for name in names],
        people=[
            person(f"p{at}{vote}", name) | {"Name": Text(name + vote)} for at, name in enumerate(names) for vote in "ab"
        ],
        champions=[{"Champion": name} for name in names],
        merchants=[{"Merchant": name, "Faction": name, "Persona": name} for name in names],
        name=ODD[1],
        deadline=ODD[0],
    )
    scenes = [
        {"Week": week, "Scene": name, "Story": name, "Merchant": name, "GM coin": 1}
        for name in names
        for week in (1, 2)
    ]
    game.gm(Scenes=scenes, Entries=[{"Week": 1, "Entry": "Announce", "Note": name} for name in names])
    game.do("check")
    for book, name in zip(sorted(game.root.glob("orders/*.xlsx")), names, strict=True):
        notes = [{"Order": kind, "Note": name, "Repeat": "Yes"} for kind in ("Article", "Rumour", "Note to GM")]
        game.orders(book, *notes, {"Order": name}, *(give(1, each) for each in names))
    game.do("check", "--notify", code=1)
    game.do("run")
    return game


def test_every_file_has_a_plain_name_inside_the_folder(odd):
    assert [path.name for path in odd.root.parent.parent.iterdir()] == ["outer"]
    assert [path.name for path in odd.root.parent.iterdir()] == ["game"]
    assert [name for name in odd.files() if not re.fullmatch(r"[a-z0-9./-]+", name) or "/con." in name] == []
    assert len(list(odd.root.glob("orders/*.xlsx"))) == len(ODD)


def test_no_cell_becomes_a_formula_or_an_error(odd):
    for path in [odd.root / "gm.xlsx", *odd.root.glob("orders/*.xlsx")]:
        with zipfile.ZipFile(path) as archive:
            assert not any(re.search(rb'<f[ >]|t="e"', archive.read(name)) for name in archive.namelist())
    held = {row[0] for row in openpyxl.load_workbook(odd.root / "gm.xlsx")["Factions"].values}
    assert set(ODD) - held <= {ODD[5]}  # whose escape openpyxl does not decode


def test_pages_and_mail_show_markup_as_it_was_typed(odd):
    pages = [path.read_text("utf-8") for path in odd.root.rglob("*.html")]
    for html in pages + [mail.get_body(["html"]).get_content() for mail in odd.mails("")]:
        assert not Tags(html).tags & {"script", "r", "t"}
        assert "1337" not in Tags(html).text.replace("\n", " ").split()
    assert all(each in Tags(odd.text("newsletter.html")).text for each in ODD if each != ODD[5])
    assert not any(mail.defects or any(value.defects for value in mail.values()) for mail in odd.mails(""))


def test_markdown_is_escaped(odd):
    markdown = odd.text("newsletter.md")
    assert r"\# \*\*\[a\](http://x.invalid)\*\* \@everyone" in markdown.replace("\u2060", "")
    assert not re.search(r"://|x\.invalid|@\w", markdown)
    assert not re.search(r"(?<!\\)[<\[*@]", markdown)
