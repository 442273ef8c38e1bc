"""site/, the GM's index, and what the newsletter remembers."""

import re
import shutil
from collections import Counter
from urllib.parse import urldefrag

from playwright.sync_api import sync_playwright

from processor.reports import charts
from processor.reports.wording import BUILT_IN, Wording
from tests.support.browser import phone


def site_of(game):
    return {name: file for name, file in game.files().items() if name.startswith(("site/", "reports/index"))}


def test_every_link_works_from_a_folder_and_nothing_overflows_a_phone(chromium, arc, tmp_path):
    site = shutil.copytree(arc.root / "site", tmp_path / "away from the campaign")
    seen, waiting, asked, failed = set(), [(site / "index.html").as_uri()], set(), []
    with sync_playwright() as playwright:
        page = phone(playwright, chromium, offline=True)
        page.on("request", lambda request: asked.add(request.url))
        page.on("requestfailed", lambda request: failed.append(request.url))
        while waiting:
            if (address := urldefrag(waiting.pop()).url) not in seen:
                assert address.startswith(site.as_uri())
                seen.add(address)
                page.goto(address)
                assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
                waiting += page.evaluate("[...document.links].map(link => link.href)")
    assert failed == []
    assert asked == {path.as_uri() for path in site.rglob("*.*")}


def test_the_gms_index_leads_to_every_report(arc):
    reports = arc.root / "reports"
    links = {reports / link for link in re.findall(r'href="([^"]*)"', (reports / "index.html").read_text("utf-8"))}
    assert all(link.is_file() for link in links)
    assert set(reports.glob("week-*/**/*.html")) <= links


def test_no_line_of_colour_repeats_in_an_arc(arc):
    papers = [arc.text("newsletter.md", week) for week in range(1, 13)]
    sentences = Counter()
    for line in {line for lines in Wording(BUILT_IN / "none").colour().values() for line in lines}:
        pattern = r"[^.\n]+?".join(re.escape(part) for part in re.split(r"\{\w+\}(?:’s)?", line.rstrip(".")))
        if len(line) > 30:  # a few words around a name could turn up in any sentence
            sentences[line] = sum(len(re.findall(f"(?i){pattern}", paper)) for paper in papers)
    assert sentences.total() > 120
    assert [line for line, count in sentences.items() if count > 1] == []
    assert not re.search(r"had a (windfall|mishap)|\{\w+\}", "".join(papers))
    assert len({paper.split("\n## ")[1].partition("\n")[0] for paper in papers}) == 12


def test_pages_that_have_gone_missing_are_made_again_as_they_were(arc, tmp_path):
    game = arc.clone(tmp_path / "game")
    game.do("undo", "--week", game.week - 1)
    game.run()
    before = site_of(game)
    shutil.rmtree(game.root / "site")
    game.do("undo", "--week", game.week - 1)
    game.run()
    assert site_of(game) == before


def test_an_undo_takes_its_week_off_the_site_and_leaves_the_gms_own_files(game):
    game.run()
    after_one = site_of(game)
    game.orders("Ash", {"Order": "Article", "Note": "Taken back."})
    game.run()
    assert "Taken back." in (game.root / "site" / "factions" / "ash.html").read_text("utf-8")
    game.do("undo", "--week", game.week - 1)
    assert site_of(game) == after_one
    (game.root / "site" / "factions" / "map.html").write_bytes(b"ours")
    game.do("undo", "--week", game.week - 1)
    assert site_of(game) == {"site/factions/map.html": b"ours"}


def test_names_that_start_alike_each_keep_their_line_on_a_chart():
    names = [f"Worshipful Company of {trade}" for trade in ("Dyers", "Masons", "Old Fellmongers", "New Fellmongers")]
    assert len(set(charts.labels(names, 18))) == 4


def test_a_score_that_was_secret_has_no_history(game):
    game.gm(Stats=[{"Stat": "Fame", "Kind": "Track", "Secret": "Yes"}])
    game.settings(last_week=2, rules={"score": "Fame"})
    game.run()
    game.run()
    scores = (game.root / "site" / "history.html").read_text("utf-8").split("<h2>")[1]
    assert scores.startswith("Fame") and re.findall(r"week-00\d", scores) == ["week-002"]


def duel(game, winner):
    """Mara against Nico, in the open week."""
    week = game.week
    game.gm(
        Scenes=[{"Week": week, "Scene": "Duel", "Merchant": "Mara", "Against": "Nico"}],
        Rolls=[
            {"Week": week, "Owner": owner, "Roll": f"Duel flip 1 try 1 {name} coin", "Result": 1 + (name == winner)}
            for name, owner in (("Mara", "Ash"), ("Nico", "Birch"))
        ],
    )
    game.do("check")
    game.run()
    return game.text("newsletter.md")


def test_the_paper_notices_a_streak_its_end_and_a_revenge(game):
    papers = [duel(game, winner) for winner in ("Mara", "Mara", "Mara", "Nico")]
    assert ["in a row" in paper for paper in papers] == [False, False, True, False]
    assert "three wins in a row for Mara" in papers[2] and "three defeats in a row for Nico" in papers[2]
    assert "It ended Mara’s run of three wins." in papers[3] and "revenge for week 3" in papers[3]
    game.do("undo", "--week", game.week - 1)
    game.run()
    assert "revenge for week 3" in game.text("newsletter.md")


def test_the_paper_notices_a_new_leader_and_a_record_and_shows_movement(tmp_path, game):
    game.gm(Stats=[{"Stat": "Fame", "Kind": "Track"}])
    game.settings(rules={"score": "Fame"})
    for name, gain in (("Ash", 2), ("Ash", 3), ("Birch", 1), ("Cedar", 9)):
        game.gm(Entries=[{"Week": game.week, "Entry": "Track", "Faction": name, "Item": "Fame", "Amount": gain}])
        game.run()
    paper = game.text("newsletter.md")
    assert "Cedar took the lead from Ash." in paper
    assert "Cedar gained 9 Fame in one week, and broke the record of 3." in paper
    assert "Cedar, ranked 1 (up 2): Fame 9 (up 9)" in paper and "Ash, ranked 2 (down 1)" in paper
