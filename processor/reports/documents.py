"""Rendering views as pages, text and JSON, and saving a week's reports."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import css_inline
from markupsafe import Markup
from msgspec import Struct, json
from msgspec.structs import asdict

from processor.files import save
from processor.reports.charts import FONT_SIZE, MOST_SERIES, Series, lay_out
from processor.reports.links import isolated
from processor.reports.memory import Memory
from processor.reports.newsletter import Paper, abridge, edit_paper
from processor.reports.png_charts import as_png, legend
from processor.reports.shapes import FactionView, GMView, PublicView
from processor.reports.wording import SUBJECTS, Wording

_INLINER = css_inline.CSSInliner(minify_css=True, keep_classes=False)
CHART = "prices.png"
_PARTS_OF_A_REPORT = ("glance", "faction", "next_week", "figures", "dice")
_MAIL_BUDGET = 50_000  # bytes of a mail's HTML for the newsletter; Gmail cuts off the whole near 102,000
_POSITION_FOR_THE_GM = (
    "wealth",
    "frozen",
    "investment_return",
    "next_week",
    "workers",
    "mercenaries",
    "mutineers",
    "riot",
    "champion",
    "tracks",
)


class Part(Struct):
    """Something to read, in both of a mail's forms."""

    html: str
    text: str


class Printer:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording

    @cached_property
    def _mail_css(self) -> str:
        return self.wording.render("style.css") + self.wording.render("coins.css")

    @cached_property
    def css(self) -> str:
        return self._mail_css + self.wording.render("pages.css")

    def inlined(self, html: str) -> str:
        """Styles go on each element, because mail programs drop style sheets."""
        return _INLINER.inline_fragment(re.sub(r">\s*\n\s*<", "><", html).strip(), self._mail_css)

    def fragment(self, template: str, **context: object) -> str:
        return self.inlined(self.wording.render(template, **context))

    def part(self, name: str, **context: object) -> Part:
        return Part(self.fragment(f"{name}.html.j2", **context), self.text(f"{name}.txt.j2", **context))

    def text(self, template: str, **context: object) -> str:
        text = re.sub(r" +\n", "\n", self.wording.render(template, **context))
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    def chart(self, title: str, lines: Sequence[Series], scale: tuple[float, float] | None = None) -> Markup:
        return Markup(self.wording.render("chart.html.j2", title=title, chart=lay_out(lines, FONT_SIZE, scale)))

    def page(self, title: str, *fragments: str, css: str = "") -> str:
        return self.wording.render("page.html.j2", title=title, body=Markup("".join(fragments)), css=Markup(css))

    def unmailed_page(self, title: str, template: str, **context: object) -> str:
        """It keeps its style sheet, which mail would drop."""
        return self.page(title, self.wording.render(template, **context), css=self.css)


class Newsletter:
    """It is rendered at once, so that a broken template shows before the week is recorded."""

    def __init__(self, view: PublicView, printer: Printer, before: Memory) -> None:
        self.printer = printer
        self.paper, self.memory = edit_paper(view, printer.wording, before)
        self.title = printer.wording.say("newsletter_subject", view.edition, self.paper.headline, template=SUBJECTS)
        self._prices = _charted_prices(view)
        self.chart = as_png(self._prices) if self._prices else None
        self.body = self._html_for_a_page()
        self.page = printer.page(self.title, isolated(self.body, view), css=printer.css)
        self.markdown = self._text(self.paper, markdown=True)

    def _html_for_a_page(self) -> str:
        drawn = self.printer.chart("The prices, week by week", self._prices) if self._prices else ""
        # For a GM's own template, which may show the picture where the built-in one has the drawing.
        picture = f"data:image/png;base64,{b64encode(self.chart or b'').decode()}"
        return self.printer.wording.render(
            "newsletter.html.j2", paper=self.paper, chart=picture, drawn=drawn, key={}, mailed=False
        )

    def _html_for_mail(self, paper: Paper) -> str:
        picture = self.chart and f"cid:{CHART}"
        body = self.printer.wording.render(
            "newsletter.html.j2", paper=paper, chart=picture, drawn="", key=legend(self._prices), mailed=True
        )
        return self.printer.inlined(isolated(body, paper.view))

    def _text(self, paper: Paper, markdown: bool) -> str:
        return self.printer.text("newsletter.md.j2", paper=paper, markdown=markdown, key=legend(self._prices))

    def for_mail(self) -> tuple[Part, bytes | None]:
        """The newsletter as it goes in a mail. If it had to be abridged, also the whole one, zipped."""
        for paper in (self.paper, *(abridge(self.paper, most) for most in (12, 6, 3, 1))):
            html = self._html_for_mail(paper)
            if len(html.encode()) <= _MAIL_BUDGET:
                break
        whole = _zipped("newsletter.html", self.page) if paper.abridged else None
        return Part(html, self._text(paper, markdown=False)), whole

    def save(self, folder: Path) -> None:
        save(folder / "newsletter.html", self.page)
        save(folder / "newsletter.md", self.markdown)
        if self.chart:
            save(folder / CHART, self.chart)


def _charted_prices(view: PublicView) -> list[Series]:
    if not view.edition.commerce:
        return []
    histories = list(view.price_history.items())[:MOST_SERIES]
    return [Series.of(item, prices) for item, prices in histories]


def _zipped(name: str, text: str) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(name), text, ZIP_DEFLATED)  # a ZipInfo has a fixed date, so the bytes never vary
    return file.getvalue()


class FactionReport:
    def __init__(self, view: FactionView, printer: Printer) -> None:
        self.title = printer.wording.say("report_subject", view.edition, view.position.faction, template=SUBJECTS)
        html = {name: printer.wording.render(f"{name}.html.j2", view=view) for name in _PARTS_OF_A_REPORT}

        def part(name: str) -> Part:
            return Part(printer.inlined(html[name]), printer.text(f"{name}.txt.j2", view=view))

        self.glance, self.events, self.figures = part("glance"), part("faction"), part("figures")
        self.page = printer.page(self.title, *html.values(), css=printer.css)
        self.json = _json(_faction_json(view))

    def files(self, folder: Path, slug: str) -> dict[Path, bytes | str]:
        return {folder / "factions" / f"{slug}.html": self.page, folder / "factions" / f"{slug}.json": self.json}


def _faction_json(view: FactionView) -> dict[str, object]:
    return {
        **_pick(view.edition, "week", "rerun", "preview"),
        **asdict(view.position),
        **asdict(view.account),
        "dice_owner": view.dice.owner,
        "dice_key": view.dice.key,
        "seal": view.dice.seal,
        "next_seal": view.dice.next_seal,
        "world_dice_key": view.world_dice.key,
        "world_next_seal": view.world_dice.next_seal,
        "rolls": view.dice.rolls,
    }


def save_gm_report(view: GMView, paper: Paper, printer: Printer, folder: Path | None, buttons: object) -> None:
    """With no folder it is only rendered, to try the templates."""
    title = printer.wording.say("report_subject", view.edition, "GM", template=SUBJECTS)
    page = printer.unmailed_page(title, "gm.html.j2", view=view, paper=paper, mailed=False, blind=False, agenda=buttons)
    if folder:
        save(folder / "gm.html", page)
        save(folder / "gm.json", _json(gm_json(view)))


def gm_json(view: GMView) -> dict[str, object]:
    """The game at the close of the week, and nothing of how the orders were typed."""
    affairs = view.affairs
    return {
        "week": view.edition.week,
        "preview": view.edition.preview,
        "mercenary_pool": view.public.pool,
        "world_dice_key": view.public.dice.key,
        "missing_champions": view.missing,
        "commerce_order": view.public.commerce_order,
        "prices": view.public.prices[view.edition.week + 1],
        "loans": [_pick(loan, "lender", "borrower", "owed", "due") for loan in affairs.loans],
        "disputes": [_pick(dispute, "by", "against", "public") for dispute in affairs.disputes],
        "secrets": [_pick(secret, "faction", "champion", "public") for secret in affairs.secrets],
        "factions": {
            position.faction: _pick(position, *_POSITION_FOR_THE_GM) | {"dice_key": dice.key}
            for position, dice in zip(view.positions, view.dice, strict=True)
        },
        "merchants": {each.merchant.name: _pick(each, "purse", "vault") for each in view.merchants},
    }


def _pick(struct: Struct, *fields: str) -> dict[str, object]:
    return {field: getattr(struct, field) for field in fields}


def _json(data: object) -> bytes:
    return json.format(json.encode(data), indent=1) + b"\n"
