"""The pages of site/: the public story so far. They are built from the papers, and so from the public view alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from markupsafe import Markup
from msgspec import Struct, field

from processor.forms.grid.contents import digest
from processor.reports.charts import Series, in_groups
from processor.reports.documents import Newsletter, Printer
from processor.reports.links import linker
from processor.reports.newsletter import Paper
from processor.reports.rulebook import Rulebook
from processor.reports.shapes import Character, PublicView
from processor.rules.merchants.scenes import ScenePlayed
from processor.rules.names import fold

_MOST_CHARTS = 5  # of one table
_TO_LINK = ("index.html", "history.html")  # the other pages come with their names linked


class Appearance(Struct):
    """One merchant's part in a scene."""

    merchant: Character
    slug: str  # of their faction
    result: str  # won, lost or tied


class Issue(Struct):
    """What the site keeps of each week's paper."""

    week: int
    headline: str
    prices: dict[str, Decimal]  # as it closed
    scores: dict[str, int]  # by id: the score or, with none, Commerce
    score: str = ""  # the track that `scores` has
    appearances: list[Appearance] = []


class Career(Struct):
    merchant: Character
    slug: str
    weeks: dict[str, list[int]] = field(default_factory=lambda: {"won": [], "tied": [], "lost": []})


class History(Struct):
    """Some figures week by week, as a table and as its charts."""

    weeks: list[int]
    rows: list[tuple[str, dict[int, Decimal | int]]]
    charts: list[Markup]
    uncharted: int


Mentions = dict[str, str]  # by the path of a page, its HTML for one week


def week_page(week: int) -> str:
    return f"week-{week:03}.html"


def faction_page(slug: str) -> str:
    return f"factions/{slug}.html"


def merchant_page(name: str) -> str:
    stem = "".join(letter for letter in fold(name) if letter.isascii() and letter.isalnum())[:30]
    return f"merchants/{stem}-{digest([fold(name)])[:4]}.html".replace("/-", "/")


def issue_of(paper: Paper) -> Issue:
    view = paper.view
    scores = {row.id: row.tracks[view.score] if view.score else row.stats["Commerce"] for row in view.standings}
    prices = view.prices[view.edition.week + 1] if view.edition.commerce else {}
    return Issue(view.edition.week, paper.headline, prices, scores, view.score, list(_appearances(view)))


def _appearances(view: PublicView) -> Iterator[Appearance]:
    merchants, slugs = {each.name: each for each in view.merchants}, view.slugs
    for scene in (event for event in view.events if isinstance(event, ScenePlayed)):
        for side, name in _sides(scene).items():
            yield Appearance(merchants[name], slugs[merchants[name].faction], _result(scene, side))


def _result(scene: ScenePlayed, side: str) -> str:
    if scene.verdict == "tie":
        return "tied"
    return "won" if scene.verdict == side else "lost"


def _sides(scene: ScenePlayed) -> dict[str, str]:
    """Only a faction's merchant has a page."""
    return {"first": scene.merchant} | ({"second": scene.opponent} if scene.other else {})


def _faction_pages(view: PublicView) -> dict[str, str]:
    return {each.name: faction_page(each.slug) for each in view.factions}


def _pages_by_name(view: PublicView) -> dict[str, str]:
    """A merchant's page lasts only once they have played a scene."""
    merchants = {each.merchant.name: merchant_page(each.merchant.name) for each in _appearances(view)}
    return merchants | _faction_pages(view)


def mentions_in(newsletter: Newsletter) -> Mentions:
    paper, view = newsletter.paper, newsletter.paper.view
    texts, pages = _texts_by_page(paper), _faction_pages(view)
    rows = {pages[each.row.faction]: each for each in paper.table}
    links, render = linker(_pages_by_name(view), "../"), newsletter.printer.wording.render
    about = {"view": view, "link": week_page(view.edition.week)}
    return {
        path: links.mark(render("site/one_week.html.j2", texts=texts.get(path, []), standing=rows.get(path), **about))
        for path in rows | texts
    }


def _texts_by_page(paper: Paper) -> dict[str, list[str]]:
    """All that the paper said of each faction and merchant."""
    pages = _faction_pages(paper.view)
    texts = defaultdict[str, list[str]](list)
    for deeds in paper.deeds:
        texts[pages[deeds.faction]].append(deeds.text)
    for story in paper.stories:
        event, text = story.event, story.text
        if isinstance(event, ScenePlayed):
            setting, outcome = f"{event.title}. {event.story}", f"{story.text} {event.ending}"
            text = f"{setting} {outcome}"
            words = {part.merchant: part.does for part in event.parts if part.does}
            for name in _sides(event).values():
                texts[merchant_page(name)].append(f"{setting} “{words[name]}” {outcome}" if name in words else text)
        for name in dict.fromkeys(getattr(event, side, "") for side in ("faction", "other")):
            if name in pages:
                texts[pages[name]].append(text)
    for letter in paper.letters:
        texts[pages[letter.faction]].append(f"“{letter.text}”")
    return texts


def _framed(printer: Printer, view: PublicView, path: str, title: str, body: str) -> str:
    root, name = "../" * path.count("/"), view.edition.masthead.name
    return printer.wording.render("site/frame.html.j2", title=title, name=name, root=root, body=Markup(body))


def issue_html(newsletter: Newsletter) -> str:
    """It never changes. Until the next week is played, its link leads to a page that says so."""
    view, printer = newsletter.paper.view, newsletter.printer
    turn = printer.wording.render("site/turn.html.j2", edition=view.edition, week_page=week_page)
    body = linker(_pages_by_name(view), "").mark(newsletter.body) + turn
    return _framed(printer, view, week_page(view.edition.week), newsletter.title, body)


def changing_pages(
    printer: Printer,
    paper: Paper,
    mentions: Mapping[int, Mentions],
    issues: list[Issue],
    book: Rulebook,
    earlier: str = "",
) -> dict[str, str]:
    """The pages that every week changes. `earlier` is a link to the season before."""
    view, name = paper.view, paper.view.edition.masthead.name
    pages: dict[str, str] = {}
    careers = _careers(view, issues)
    rows = {each.row.id: each for each in paper.table}
    links = linker(_faction_pages(view), "")
    shared = {"paper": paper, "view": view, "week_page": week_page, "merchant_page": merchant_page}

    def page(path: str, title: str, template: str, **context: object) -> None:
        weeks = [Markup(each[path]) for _, each in sorted(mentions.items(), reverse=True) if path in each]
        body = printer.wording.render(template, weeks=weeks, **shared, **context)
        pages[path] = _framed(printer, view, path, title, links.mark(body) if path in _TO_LINK else body)

    pages["style.css"] = printer.css + printer.wording.render("site/site.css")
    page("index.html", name, "site/index.html.j2", issues=issues, earlier=earlier, careers=careers)
    page("rules.html", f"{name}: the rules", "rules.html.j2", book=book)
    page(week_page(view.edition.week + 1), name, "site/to_come.html.j2")
    scores, prices = _scores(printer, view, issues), _prices(printer, view, issues)
    page("history.html", f"{name}: week by week", "site/week_by_week.html.j2", scores=scores, prices=prices)
    merchants = defaultdict[str, list[Character]](list)
    for career in careers:
        merchants[career.slug].append(career.merchant)
        page(merchant_page(career.merchant.name), career.merchant.name, "site/one_merchant.html.j2", career=career)
    for faction in view.factions:
        about = {"faction": faction, "standing": rows.get(faction.id), "merchants": merchants[faction.slug]}
        page(faction_page(faction.slug), faction.name, "site/one_faction.html.j2", **about)
    return pages


def _careers(view: PublicView, issues: list[Issue]) -> list[Career]:
    """Of those who have left the game too. The most wins come first."""
    slugs = view.slugs
    careers = {fold(each.name): Career(each, slugs[each.faction]) for each in view.merchants}
    for issue in issues:
        for each in issue.appearances:
            retired = Career(each.merchant, each.slug)
            careers.setdefault(fold(each.merchant.name), retired).weeks[each.result].append(issue.week)
    return sorted(careers.values(), key=lambda each: (-len(each.weeks["won"]), len(each.weeks["lost"])))


def _scores(printer: Printer, view: PublicView, issues: list[Issue]) -> History:
    scored = [each for each in issues if each.score == view.score]  # it may have been secret, or another
    places = {row.id: place for place, row in enumerate(view.standings)}
    rows = [
        (faction.name, {each.week: each.scores[faction.id] for each in scored if faction.id in each.scores})
        for faction in sorted(view.factions, key=lambda each: places.get(each.id, len(places)))
    ]
    return _history(printer, view.score or "Commerce", rows)


def _prices(printer: Printer, view: PublicView, issues: list[Issue]) -> History:
    items = dict.fromkeys([*view.difficulties, *(item for each in issues for item in each.prices)])
    rows = [(item, {each.week: each.prices[item] for each in issues if item in each.prices}) for item in items]
    return _history(printer, "Prices", rows)


def _history(printer: Printer, title: str, figures: Sequence[tuple[str, Mapping[int, Decimal | int]]]) -> History:
    rows = [(name, dict(values)) for name, values in figures if values]
    groups = in_groups([Series.of(name, values) for name, values in rows])
    charts = [printer.chart(f"{title}, as in the table below", group) for group in groups[:_MOST_CHARTS]]
    weeks = sorted({week for _, values in rows for week in values})
    return History(weeks, rows, charts, sum(map(len, groups[_MOST_CHARTS:])))
