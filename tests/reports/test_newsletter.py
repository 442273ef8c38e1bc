import io
import re
import zipfile
from base64 import b64encode
from pathlib import Path

import pytest

from tests.support.busy import busy_game
from tests.support.game import cli, editing
from tests.support.replies import last_mail, text_of


def html_of(mail):
    return mail.get_body(["html"]).get_content()


def test_twelve_busy_factions_fit_in_a_mail_that_any_program_can_show(tmp_path):
    game = busy_game(tmp_path, factions=12, weeks=3)
    for mail in game.mails("week-003"):
        html = html_of(mail)
        assert len(html.encode()) < 90_000
        assert not re.search(r"<svg|<script|<style|data:|class=|abridged", html)
        assert re.search(r'<img (?=[^>]*src="cid:prices.png")[^>]*alt="A chart', html)
        assert [part["Content-ID"] for part in mail.walk() if part.get_content_type() == "image/png"] == [
            "<prices.png>"
        ]
        assert "## The market" in mail.get_body(["plain"]).get_content()
    for path in game.root.glob("reports/**/*.html"):
        text = re.sub(r"(?s)<style.*?</style>|<img[^>]*>", "", path.read_text("utf-8"))
        assert not re.findall(
            r"(?i)(?<![\d.])\b(?:1|one) (?:points|weeks|workers|mercenaries|units)|</h2>\s*<h2|\bNone\b| [,.;] ", text
        ), path


def test_a_paper_too_long_for_a_mail_is_abridged_and_attached_whole(game):
    letters = [{"Order": "Article", "Note": f"{'word ' * 990}end{number}"} for number in range(30)]
    game.orders("Ash", *letters)
    game.do("run")
    (mail,) = (mail for mail in game.mails("week-001") if "rex@" in mail["To"])
    assert len(html_of(mail).encode()) < 90_000
    whole = zipfile.ZipFile(io.BytesIO(next(mail.iter_attachments()).get_content())).read("newsletter.html").decode()
    assert all(f"end{number}" in whole for number in range(30))


def test_the_most_dramatic_event_leads(game):
    entries = [{"Entry": "Price", "Item": "Insight", "Amount": 2}, {"Entry": "War", "Faction": "Ash", "With": "Birch"}]
    game.gm(Entries=[{"Week": 1, **entry} for entry in entries])
    game.run()
    markdown = game.text("newsletter.md")
    assert markdown.split("\n\n")[3].startswith("Ash and Birch went to war.")
    assert "- Insight: 6.00 next week (up 3.00)" in markdown


def test_twelve_quiet_weeks_do_not_read_alike(game):
    fronts = []
    for _ in range(12):
        game.run()
        fronts.append(game.text("newsletter.md").split("## ")[1])
    assert len(set(fronts)) == 12


def test_a_page_draws_the_chart_and_a_mail_or_a_gms_own_page_gets_the_picture(game, tmp_path):
    restyled = game.clone(tmp_path / "restyled")
    game.run()
    page, mail = game.text("newsletter.html"), text_of(last_mail(game, "Rex"), "html")
    assert "<svg" in page and "<img" not in page
    assert 'src="cid:prices.png"' in mail and "<svg" not in mail

    (restyled.root / "templates").mkdir()
    (restyled.root / "templates" / "newsletter.html.j2").write_text('<img src="{{ chart }}">')
    restyled.run()
    picture = b64encode((restyled.reports() / "prices.png").read_bytes()).decode()
    assert f'src="data:image/png;base64,{picture}"' in restyled.text("newsletter.html")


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


def test_the_open_weeks_tab_comes_first_with_the_treasury_and_deadline_in_view(game):
    game.settings(deadline="Friday noon")
    game.run()
    with editing(game.book("Ash")) as workbook:
        sheet = workbook.active
        assert (sheet.title, sheet.freeze_panes) == ("Orders week 2", "A4")
        assert sheet["A1"].value == "Week 2 · Ash · treasury 52.00 · due Friday noon"
        lists = {
            str(rule.sqref)[0]: rule.formula1 for rule in sheet.data_validations.dataValidation if rule.type == "list"
        }
        choices = {
            at: [row[0].value for row in workbook["Lists"][span.partition("!")[2]]] for at, span in lists.items()
        }
    assert choices["D"] == ["Birch", "Cedar"]
    assert choices["B"][-3:] == ["Brass Ida", "Pike", "Mara"]
    assert "Trade war" not in choices["A"]
