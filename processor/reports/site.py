"""The pages of site/: the public story so far. They are built from the papers, and so from the public view alone."""

from collections import defaultdict
from decimal import Decimal

from markupsafe import Markup
from msgspec import Struct

from processor.forms.grid.contents import digest
from processor.problems import shorten
from processor.reports import charts
from processor.reports.documents import Newsletter, Printer
from processor.reports.newsletter import Paper
from processor.rules.merchants.scenes import ScenePlayed
from processor.rules.names import fold

WEEKS_IN_FULL = 6  # on a faction's or a merchant's page; earlier ones are links, so that no page costs more with age
_MOST_LINES = 12  # on a chart
_MOST_WEEKS_CHARTED = 52


class Issue(Struct):
    """What the site keeps of each week's paper."""

    week: int
    headline: str
    prices: dict[str, Decimal]
    scores: dict[str, int]  # by id: the score or, with none, Commerce
    merchants: dict[str, list[str]]  # by name: how each of their scenes went
    score: str = ""  # the track that `scores` has


Mentions = dict[str, list[str]]  # by the path of a page


def week_page(week: int) -> str:
    return f"week-{week:03}.html"


def week_chart(week: int) -> str:
    return f"prices-{week:03}.png"


def merchant_page(name: str) -> str:
    stem = "".join(letter for letter in fold(name) if letter.isascii() and letter.isalnum())[:30]
    return f"merchants/{stem}-{digest([fold(name)])[:4]}.html".replace("/-", "/")


def issue_of(paper: Paper) -> Issue:
    view, merchants = paper.view, defaultdict[str, list[str]](list)
    for scene in (story.event for story in paper.stories if isinstance(story.event, ScenePlayed)):
        merchants[scene.merchant].append(_result_for("first", scene))
        if scene.other and scene.opponent:  # only a faction's merchant has a page
            merchants[scene.opponent].append(_result_for("second", scene))
    scores = {row.id: row.tracks[view.score] if view.score else row.stats["Commerce"] for row in view.standings}
    prices = view.prices[view.edition.week + 1] if view.edition.commerce else {}
    return Issue(view.edition.week, paper.headline, prices, scores, dict(merchants), view.score)


def _result_for(side: str, scene: ScenePlayed) -> str:
    if scene.verdict == "tie":
        return "tied"
    return "won" if scene.verdict == side else "lost"


def mentions_in(paper: Paper) -> Mentions:
    pages, found = {each.name: f"factions/{each.slug}.html" for each in paper.view.factions}, defaultdict(list)
    for story in paper.stories:
        event, text = story.event, story.text
        if isinstance(event, ScenePlayed):
            setting, outcome = f"{event.title}. {event.story}", f"{story.text} {event.ending}"
            text = f"{setting} {outcome}"
            for part in event.parts:
                found[merchant_page(part.merchant)].append(f"{setting} “{part.does}” {outcome}" if part.does else text)
            if not event.parts:  # it was played by a release that kept none
                found[merchant_page(event.merchant)].append(text)
        for name in dict.fromkeys(getattr(event, side, "") for side in ("faction", "other")):
            if name in pages:
                found[pages[name]].append(shorten(text, 600))
    for deeds in paper.deeds:
        found[pages[deeds.faction]].append(deeds.text)
    for letter in paper.letters:
        found[pages[letter.faction]].append(f"“{shorten(letter.text, 600)}”")
    return dict(found)


def _page(printer: Printer, paper: Paper, path: str, title: str, body: str) -> str:
    root, name = "../" * path.count("/"), paper.view.edition.masthead.name
    return printer.wording.render("site/frame.html.j2", title=title, name=name, root=root, body=Markup(body))


def paper_pages(newsletter: Newsletter) -> dict[str, str | bytes]:
    """One week's page and chart, which never change. Until the next week is played, its link leads to a stand-in."""
    paper, printer = newsletter.paper, newsletter.printer
    edition, render = paper.view.edition, printer.wording.render
    chart, path = week_chart(edition.week), week_page(edition.week)
    turn = render("site/turn.html.j2", edition=edition, week_page=week_page)
    body = render("newsletter.html.j2", paper=paper, chart=chart, mailed=False) + turn
    pages: dict[str, str | bytes] = {path: _page(printer, paper, path, newsletter.title, body)}
    if newsletter.chart:
        pages[chart] = newsletter.chart
    return pages


def standing_pages(
    printer: Printer, paper: Paper, issues: list[Issue], recent: dict[int, Mentions], earlier: str = ""
) -> dict[str, str | bytes]:
    """The pages that every week changes. `recent` has the mentions of the last weeks, the latest first.

    `earlier` is a link to the season before.
    """
    view, pages = paper.view, dict[str, str | bytes]()
    name, rows = view.edition.masthead.name, {each.row.id: each for each in paper.table}
    links = {"week_page": week_page, "merchant_page": merchant_page}

    def page(path: str, title: str, template: str, **context: object) -> None:
        news = {week: mentions[path] for week, mentions in recent.items() if path in mentions}
        body = printer.wording.render(f"site/{template}.html.j2", paper=paper, view=view, news=news, **links, **context)
        pages[path] = _page(printer, paper, path, title, body)

    pages["style.css"] = printer.css + printer.wording.render("site/site.css")
    page("index.html", name, "index", issues=issues, earlier=earlier)
    page(week_page(view.edition.week + 1), name, "to_come")
    names = {row.id: row.faction for row in view.standings[:_MOST_LINES]}
    scored = [issue for issue in issues if issue.score == view.score]  # it may have been secret, or another
    pages |= _charts(scored, names if view.score else {})
    items = {item: item for item in view.difficulties}
    page("history.html", f"{name}: week by week", "history", issues=issues, scored=scored, names=names, items=items)
    own = defaultdict(list)
    for merchant in view.merchants:
        own[merchant.faction].append(merchant)
    for faction in view.factions:
        path, standing = f"factions/{faction.slug}.html", rows.get(faction.id)
        page(path, faction.name, "faction", faction=faction, standing=standing, merchants=own[faction.name])
    slugs, results = {each.name: each.slug for each in view.factions}, defaultdict[str, list[tuple[int, str]]](list)
    for issue in issues:
        for merchant_name, verdicts in issue.merchants.items():
            results[fold(merchant_name)] += [(issue.week, verdict) for verdict in verdicts]
    for merchant in view.merchants:
        path, slug = merchant_page(merchant.name), slugs[merchant.faction]
        page(path, merchant.name, "merchant", merchant=merchant, slug=slug, results=results[fold(merchant.name)])
    return pages


def _charts(issues: list[Issue], names: dict[str, str]) -> dict[str, bytes]:
    shown = issues[-_MOST_WEEKS_CHARTED:]
    lines = (charts.Series([each.scores.get(id, 0) for each in shown]) for id in names)
    scores = dict(zip(charts.labels(names.values(), 18), lines, strict=True))
    return {"scores.png": charts.line_chart([each.week for each in shown], scores)} if scores else {}
