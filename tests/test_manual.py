"""The manual stays true."""

import re
import shlex
from pathlib import Path

import pytest

from processor.campaign.settings import load_settings
from processor.cli import bourse
from processor.forms.schema import ENTRIES, ORDERS
from scripts.manual_tables import up_to_date
from tests.support.game import Game, cli, faction

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


@pytest.mark.parametrize("name", ["workbooks.md", "settings.md", "replies.md", "gm-by-mail.md", "rules.md"])
def test_the_tables_are_those_that_bourse_uses(name):
    page = PAGES[ROOT / "docs" / name]
    assert "<!-- end -->" in page
    assert page == up_to_date(page), "run scripts/manual_tables.py"


def test_the_rules_speak_of_every_order_and_entry():
    assert [name for name in (*ORDERS, *ENTRIES) if name not in PAGES[ROOT / "docs/rules.md"]] == []


def test_every_link_and_path_leads_somewhere():
    for path, page in PAGES.items():
        links = [path.parent / link for link in re.findall(r'(?:\]\(|src=")(?!http)([\w./-]+)', page)]
        files = [ROOT / each for each in re.findall(r"\b((?:processor|scripts|sheets_schema|tests)/[\w./]*\w)", page)]
        assert [str(each) for each in links + files if not each.exists()] == [], path


def test_every_link_to_a_heading_finds_it():
    pages = {**PAGES, ROOT / "CHANGELOG.md": (ROOT / "CHANGELOG.md").read_text("utf-8")}
    for path, page in pages.items():
        for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)#([^)]+)\)", page):
            headings = re.findall(r"(?m)^#+ (.*)", pages[path.parent / name if name else path])
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path.name} links to {name}#{anchor}"


def test_the_readme_lists_every_page():
    assert [
        path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in PAGES[ROOT / "README.md"]
    ] == []


@pytest.mark.parametrize(
    ("names", "most"),
    [
        pytest.param(["README.md", "gm-guide.md"], 2_500, id="a new GM"),
        pytest.param(["player-guide.md"], 500, id="a player"),
        pytest.param([path.name for path in PAGES], 23_500, id="the whole manual"),
    ],
)
def test_there_is_not_too_much_to_read(names, most):
    words = {path.name: len(page.split()) for path, page in PAGES.items()}
    assert sum(words[name] for name in names) <= most


@pytest.mark.parametrize("word", ["season", "co-GM", "phone", "holiday"])
def test_a_gm_who_searches_for_a_plain_word_finds_an_answer(word):
    assert word in PAGES[ROOT / "docs/what-if.md"]


def test_every_command_and_option_that_it_names_exists():
    named = [each for page in PAGES.values() for each in re.findall(r"(?:`|    )bourse ([a-z]+)([^`\n]*)", page)]
    assert {command for command, _ in named} == set(bourse.commands)
    for command, rest in named:
        options = {name for option in bourse.commands[command].params for name in option.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options, command


def test_the_readmes_demo_posts_nothing_and_leaves_a_week_ready_to_run(discord, two_cores, tmp_path, monkeypatch):
    first, second = re.findall(r"(?m)^    python3 (.*)", PAGES[ROOT / "README.md"])
    assert (second, f"python3 {second}" in (ROOT / ".ci/run").read_text()) == ("scripts/test.py", True)
    monkeypatch.chdir(tmp_path)
    said = cli(*shlex.split(first.removeprefix("scripts/run.py"))).output
    game = Game(tmp_path / "demo-campaign")
    assert "bourse run demo-campaign" in said and not discord.requests
    shown = re.findall(r"- (\S+\.(?:html|xlsx)):", said)
    assert shown and all(Path(path).is_file() for path in shown)
    assert "Nothing yet" not in game.do("run") and game.result()["week"] == 5
    assert "Heron Company and Cinder Works went to war" in game.text("newsletter.md", 4)
    cli("demo", game.root, code=1)


def test_the_readmes_solo_game_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"(?m)^python3 scripts/run.py (.*)", PAGES[ROOT / "README.md"]):
        cli(*shlex.split(command))
    (report,) = re.findall(r"`(solo/.*?)`", PAGES[ROOT / "README.md"])
    assert "Tallow Hall" in Path(report).read_text("utf-8")


def test_the_gms_guide_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = Game(tmp_path / "my-game")
    commands = re.findall(r"(?m)^ +bourse (.*)", PAGES[ROOT / "docs/gm-guide.md"])
    for command in commands:
        cli(*shlex.split(command), input="y")
        if command.startswith("new"):
            game.gm(Factions=[faction("Ash")])
        if command.startswith("start"):
            game.orders("Ash", {"Order": "Pass"})
    assert [command.split()[0] for command in commands] == ["new", "start", "run", "undo"]


def test_the_example_settings_are_sound(tmp_path):
    (example,) = re.findall(r"(?s)```toml\n(.*?)```", PAGES[ROOT / "docs/settings.md"])
    (tmp_path / "campaign.toml").write_text(example)
    settings, problems = load_settings(tmp_path)
    assert (settings.rules.investment_cap, problems) == (100, [])
