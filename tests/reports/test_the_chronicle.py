"""site/, the GM's index, and what the newsletter remembers."""

import re
import shutil
from collections import Counter
from urllib.parse import urldefrag

import pytest
from lxml import html

from processor.reports.wording import BUILT_IN, Wording
from tests.support.game import Game, faction


def site_of(game):
    return {name: file for name, file in game.files().items() if name.startswith(("site/", "reports/index"))}


def test_every_link_works_from_a_folder_and_nothing_overflows_a_phone(page, arc, tmp_path):
    site = shutil.copytree(arc.root / "site", tmp_path / "away from the campaign")
    seen, waiting, asked, failed = set(), [(site / "index.html").as_uri()], set(), []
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
        parts = re.split(r"\{\w+\}(?:’s)?", line.lower().rstrip("."))
        if len(line) > 30:  # a few words around a name could turn up in any sentence
            pattern = re.compile(r"[^.\n]+?".join(re.escape(part) for part in parts if part))
            sentences[line] = len(pattern.findall("\n".join(papers).lower()))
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


@pytest.fixture(scope="module")
def crowd(tmp_path_factory, _one_moment):
    """Eight weeks of thirteen factions with awkward names. One retires, one joins, and an item comes on the market."""
    names = ["iTrade", "Société", "Торговый дом", "商会", "בית המסחר", "Long" * 20, *"ABCDEFG"]
    tabs = {"Stats": [{"Stat": "Fame", "Kind": "Track"}]}
    factions = [faction(name, 20, **{"Played by": "steady buyer"}) for name in names]
    game = Game.new(tmp_path_factory.mktemp("crowd"), factions, tabs=tabs, rules={"score": "Fame"})
    for week in range(1, 9):
        gains = [
            {"Week": week, "Entry": "Track", "Faction": name, "Item": "Fame", "Amount": at}
            for at, name in enumerate(names, 1)
        ]
        game.gm(Entries=gains)
        if week == 1:
            game.orders("iTrade", {"Order": "Article", "Note": "One line,\nand another."})
        if week == 3:
            game.gm(Factions=[faction("Latecomer"), {"Faction": "A", "Active": "No"}])
        if week == 5:
            game.gm(Factions=[{"Faction": "A", "Active": "Yes"}, {"Faction": "B", "Active": "No"}])
            game.gm(Stats=[{"Stat": "茶", "Difficulty": 12, "Base cost": 7}])
        game.run()
    return game


def page_of(game, path):
    return html.fromstring((game.root / "site" / path).read_text("utf-8"))


def points_on(chart):
    """By name and week, each read off the chart's own axes."""
    ticks = [
        (float(rule.get("d").split()[1].partition("H")[0]), float(rule.getnext().text)) for rule in chart.xpath("path")
    ]
    (y0, low), (y1, high) = ticks[0], ticks[-1]
    weeks = {text.get("x"): int(text.text) for text in chart.xpath("text[@text-anchor='middle']")}
    return {
        (line.get("data-name"), weeks[dot.get("cx")]): low + (float(dot.get("cy")) - y0) * (high - low) / (y1 - y0)
        for line in chart.xpath("g")
        for dot in line.xpath("circle")
    }


def figures_in(table):
    header, *rows = ([cell.text_content() for cell in row] for row in table.xpath("tr"))
    return {
        (row[0], int(week)): float(cell) for row in rows for week, cell in zip(header[1:], row[1:], strict=True) if cell
    }


def test_each_charts_points_are_its_tables_figures(crowd):
    page, charted, tabled = page_of(crowd, "history.html"), {}, {}
    for chart in page.xpath("//svg"):
        assert len({line.get("class") for line in chart.xpath("g")}) == len(chart.xpath("g"))  # no colour twice
        charted |= points_on(chart)
    for table in page.xpath("//table"):
        tabled |= figures_in(table)
    assert charted == pytest.approx(tabled, abs=0.03)
    weeks = {name: [week for each, week in sorted(tabled) if each == name] for name, _ in tabled}
    assert len(weeks) == 14 + 6 and weeks["商会"] == list(range(1, 9)) and tabled["商会", 8] == 32
    assert (weeks["Latecomer"], weeks["茶"]) == ([3, 4, 5, 6, 7, 8], [5, 6, 7, 8])
    assert (weeks["A"], weeks["B"]) == ([1, 2, 5, 6, 7, 8], [1, 2, 3, 4])
    assert len(page.xpath("//g[@data-name='A']/polyline")) == 2  # no line is drawn through its absence
    assert {week: tabled["Insight", week] for week in range(1, 9)} == {
        week: float(crowd.result(week)["prices"]["Insight"]) for week in range(1, 9)
    }


def test_the_newsletters_chart_ends_with_its_table_and_explains_a_name_that_a_picture_cannot_show(crowd):
    points = points_on(page_of(crowd, "week-008.html").xpath("//svg")[0])
    prices = {item: float(price) for item, price in crowd.result(8)["prices"].items()}
    assert {item: points[item, 9] for item in prices} == pytest.approx(prices, abs=0.03)
    assert min(week for item, week in points if item == "茶") == 6
    assert "(6) is 茶." in crowd.text("newsletter.md")


def test_a_faction_keeps_every_week_and_its_own_letters_and_each_name_is_a_link(crowd):
    page = page_of(crowd, "factions/itrade.html")
    assert [each.text_content() for each in page.xpath("//h2")] == [f"Week {week}" for week in range(8, 0, -1)]
    assert "One line,<br>and another." in html.tostring(page, encoding="unicode")
    assert len(page_of(crowd, "factions/b.html").xpath("//h2")) == 5
    for path in ("index.html", "history.html", "week-008.html"):
        assert "iTrade" in page_of(crowd, path).xpath("//a[@href='factions/itrade.html']/text()")
    assert not any(b"ITrade" in content for content in crowd.files().values())


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_figure_is_hidden_on_a_phone_and_the_text_stands_out(page, crowd, scheme):
    page.emulate_media(color_scheme=scheme)
    for path in ("index.html", "history.html", "week-008.html", "rules.html"):
        page.goto((crowd.root / "site" / path).as_uri())
        edges = page.evaluate("[...document.querySelectorAll('td, p')].map(it => it.getBoundingClientRect().right)")
        assert max(edges) <= 375, path
        style = page.locator(".sheet").evaluate("it => [getComputedStyle(it).color, getComputedStyle(it).background]")
        ink, paper = (int(re.search(r"\d+", colour)[0]) for colour in style)
        assert (ink - paper if scheme == "dark" else paper - ink) > 150


def test_with_no_score_the_front_page_has_the_stats_and_the_merchants_wins(game):
    for winner in ("Nico", "Nico", "Mara"):
        duel(game, winner)
    stats, wins = (
        [[cell.text_content() for cell in row] for row in table[1:]]
        for table in page_of(game, "index.html").xpath("//table")
    )
    assert [row[:2] for row in stats] == [["Ash", "12"], ["Birch", "10"], ["Cedar", "8"]]
    assert wins == [["Nico, of Birch", "2", "0", "1"], ["Mara, of Ash", "1", "0", "2"]]


def test_a_merchant_who_has_left_keeps_their_page(game):
    duel(game, "Nico")
    game.retype("GM", "Merchants", {"Merchant": "Nico"}, Merchant="Osric")
    game.run()
    (link,) = set(page_of(game, "week-001.html").xpath("//a[text()='Nico']/@href"))
    assert "Won in week 1" in page_of(game, link).text_content()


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
