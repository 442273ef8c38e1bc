from tests.support.busy import busy_game


def test_nothing_overflows_a_phone(page, tmp_path):
    game = busy_game(tmp_path, factions=4, weeks=3, last_week=3)
    game.do("simulate", "--arcs", 5, "--set", "investment_cap=50")
    pages = {str(path): path.read_text("utf-8") for path in game.root.rglob("*.html") if "site" not in path.parts}
    pages["a mail"] = game.mails("week-002")[0].get_body(["html"]).get_content()
    widths = {}
    for name, html in pages.items():
        page.set_content(html)
        widths[name] = page.evaluate("document.documentElement.scrollWidth")
    assert len(widths) > 20
    assert {name: width for name, width in widths.items() if width > 375} == {}
