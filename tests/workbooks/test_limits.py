"""Small files that would take long or much to read are refused with the limit, or not read at all."""

import re

import pytest

from processor.channels.xlsx import read
from processor.channels.xlsx.read import read_file
from processor.forms.grid.book import BookError
from tests.support.heavy import HEAVY, with_rows


@pytest.mark.parametrize("name", HEAVY)
def test_a_heavy_file_is_read_or_refused_with_its_limit(name):
    make, limit = HEAVY[name]
    if limit:
        with pytest.raises(BookError, match=limit):
            read_file(make())
    else:
        assert read_file(make()).tabs[0].get(0, 0) == "word"


def test_a_far_off_cell_on_an_input_tab_is_named(game):
    game.book("Ash").write_bytes(
        with_rows(game.book("Ash").read_bytes(), b'<row r="70000"><c r="AAA70000"><v>1</v></c></row>')
    )
    assert re.search(r"tab Orders week 1: its cells reach as far as AAA70000.* limit", game.run(code=1))


def test_a_file_that_is_not_this_campaigns_is_not_read_whole(game, monkeypatch):
    tabs_read, read_cells = [], read.read_cells

    def noting(workbook, tab):
        tabs_read.append(tab.name)
        read_cells(workbook, tab)

    monkeypatch.setattr(read, "read_cells", noting)
    for file in (HEAVY["one long text filled down"][0](), game.book("Ash").read_bytes()):
        assert not any(tab.rows for tab in read_file(file, lambda token: False).tabs if tab.name != "Bourse")
    assert tabs_read == ["Bourse"]
