"""A GM's own templates."""

import zipfile
from pathlib import Path

import pytest

from tests.support.game import cli


def test_a_gm_can_restyle_any_template(game):
    cli("templates", game.root)
    feuds = game.root / "templates" / "stories" / "feuds.txt.j2"
    feuds.write_text(feuds.read_text("utf-8").replace("went to war", "fell out"), "utf-8")
    game.gm(Entries=[{"Week": 1, "Entry": "War", "Faction": "Ash", "With": "Birch"}])
    game.run()
    assert "Ash and Birch fell out." in game.text("newsletter.html")


def test_a_gm_can_write_a_list_of_stories_and_a_slip_in_it_is_named(game):
    lists = game.root / "templates" / "stories" / "feuds.toml"
    lists.parent.mkdir(parents=True)
    game.gm(Entries=[{"Week": 1, "Entry": "War", "Faction": "Ash", "With": "Birch"}])
    lists.write_text('"war headlines" = ["Oh dear"]')
    assert "Did you mean war headline?" in game.run(code=1)
    lists.write_text('war = ["{fraction} gloated."]')
    assert "{fraction} names nothing" in game.run(code=1)
    lists.write_text('war = ["{other} hid <b>{faction}’s</b> hats."]', "utf-8")
    game.run()
    assert "went to war. Birch hid &lt;b&gt;Ash’s&lt;/b&gt; hats." in game.text("newsletter.html")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("newsletter.html.j2", "<p>\n{% if %}", "templates/newsletter.html.j2, line 2"),
        ("faction.txt.j2", "\n\n{{ view.position.welth }}", "templates/faction.txt.j2, line 3"),
        ("gm.html.j2", "{{ 1 / 0 }}", "templates/gm.html.j2, line 1: division by zero"),
        ("cover.html.j2", "{% include 'gone.j2' %}", "templates/cover.html.j2, line 1"),
        ("notice.txt.j2", "{{ notice|shout }}", "templates/notice.txt.j2, line 1"),
        ("results.txt.j2", "\n{% macro posting(p) %}{{ p.wat }}{% endmacro %}", "templates/results.txt.j2, line 2"),
        ("newsleter.html.j2", "", "Did you mean newsletter.html.j2?"),
    ],
)
def test_a_broken_template_is_reported_before_the_week_is_recorded(game, name, text, message):
    (game.root / "templates").mkdir()
    (game.root / "templates" / name).write_text(text)
    before = game.files()
    assert message in game.run(code=1)
    assert game.files() == before


def test_a_gms_template_needs_only_the_macros_that_it_changes(game):
    (game.root / "templates").mkdir()
    own = "{% macro Gave(e, you) %}Alms: {{ points(2, 'Military') }}.{% endmacro %}"
    for name in ("results.txt.j2", "stories.txt.j2", "parts.html.j2", "mail.txt.j2", "primer.txt.j2"):
        (game.root / "templates" / name).write_text(own)
    game.orders(
        "Ash", {"Order": "Give", "Amount": 1, "With": "Birch"}, {"Order": "Give", "Amount": 99, "With": "Birch"}
    )
    game.run()
    assert [line["why"][:20] for line in game.report("Ash")["lines"]] == [
        "Alms: 2 mercenaries.",
        "It needs 99.00 in ca",
    ]


@pytest.mark.parametrize("name", ["stories.txt.j2", "faction.html.j2", "gm.html.j2"])
def test_a_gm_may_have_kept_just_one_template_from_the_first_release(game, name):
    """Each calls macros that no built-in template does."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "fixtures" / "format-1-copies.zip") as saved:
        saved.extract(f"templates/{name}", game.root)
    scene = {"Week": 1, "Merchant": "Mara", "Against": "Nico"}
    game.gm(Scenes=[scene | {"Scene": "The Ford"}, scene | {"Scene": "The Cellar", "Private": "Yes"}])
    game.do("check", "--notify")
    game.run()
    assert "The Ford" in game.text("newsletter.html")
    assert all("The Cellar" in game.text(page) for page in ("gm.html", "factions/ash.html"))
