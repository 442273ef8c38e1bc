"""Rendering views as pages, text and JSON, and saving a week's reports."""

import re
from base64 import b64encode
from functools import cached_property
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import css_inline
from markupsafe import Markup
from msgspec import Struct, json
from msgspec.structs import asdict

from processor.files import save
from processor.reports import charts
from processor.reports.memory import Memory
from processor.reports.newsletter import Paper, abridge, edit_paper
from processor.reports.shapes import FactionView, GMView, PublicView
from processor.reports.wording import Wording

_INLINER = css_inline.CSSInliner(minify_css=True, keep_classes=False)
CHART = "prices.png"
_MOST_CHARTED = 12
MAIL_BUDGET = 50_000  # bytes of a mail's HTML for the newsletter; Gmail cuts off the whole near 102,000
_GM_KEYS = (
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
    def css(self) -> str:
        return self.wording.render("style.css") + self.wording.render("coins.css")

    def fragment(self, template: str, **context: object) -> str:
        """Styles go on each element, because mail programs drop style sheets."""
        html = re.sub(r">\s*\n\s*<", "><", self.wording.render(template, **context)).strip()
        return _INLINER.inline_fragment(html, self.css)

    def part(self, name: str, **context: object) -> Part:
        text = self.wording.render(f"{name}.txt.j2", **context)
        return Part(self.fragment(f"{name}.html.j2", **context), _neat(text))

    def page(self, title: str, *fragments: str, css: str = "") -> str:
        return self.wording.render("page.html.j2", title=title, body=Markup("".join(fragments)), css=Markup(css))

    def sheet(self, title: str, template: str, **context: object) -> str:
        """A page that is never mailed, and so can keep its style sheet."""
        return self.page(title, self.wording.render(template, **context), css=self.css)


class Newsletter:
    def __init__(self, view: PublicView, printer: Printer, before: Memory) -> None:
        self.printer, (self.paper, self.memory) = printer, edit_paper(view, printer.wording, before)
        self.title = printer.wording.say(
            "newsletter_subject", view.edition, self.paper.headline, template="mail.txt.j2"
        )
        self.chart = _price_chart(view) if view.edition.commerce else None
        embedded = data_uri(self.chart) if self.chart else ""
        self.page = printer.sheet(self.title, "newsletter.html.j2", paper=self.paper, chart=embedded, mailed=False)
        self.markdown = self._text(self.paper, markdown=True)

    def _text(self, paper: Paper, markdown: bool) -> str:
        return _neat(self.printer.wording.render("newsletter.md.j2", paper=paper, markdown=markdown))

    def for_mail(self) -> tuple[Part, bytes | None]:
        """The newsletter as it goes in a mail. If it had to be abridged, also the whole one, zipped."""
        for paper in (self.paper, *(abridge(self.paper, most) for most in (12, 6, 3, 1))):
            html = self.printer.fragment(
                "newsletter.html.j2", paper=paper, chart=self.chart and f"cid:{CHART}", mailed=True
            )
            if len(html.encode()) <= MAIL_BUDGET:
                break
        whole = BytesIO()
        if paper.abridged:
            with ZipFile(whole, "w") as archive:
                archive.writestr(ZipInfo("newsletter.html"), self.page, ZIP_DEFLATED)
        return Part(html, self._text(paper, markdown=False)), whole.getvalue() or None

    def save(self, folder: Path) -> None:
        save(folder / "newsletter.html", self.page)
        save(folder / "newsletter.md", self.markdown)
        if self.chart:
            save(folder / CHART, self.chart)


class FactionReport:
    def __init__(self, view: FactionView, printer: Printer) -> None:
        self.title = printer.wording.say("report_subject", view.edition, view.position.faction, template="mail.txt.j2")
        self.part = printer.part("faction", view=view)
        self.page = printer.page(self.title, self.part.html, printer.fragment("dice.html.j2", view=view))
        edition, dice = view.edition, view.dice
        about = {"week": edition.week, "rerun": edition.rerun, "preview": edition.preview}
        rolls = {"dice_owner": dice.owner, "dice_key": dice.key, "seal": dice.seal, "next_seal": dice.next_seal}
        rolls |= {"world_dice_key": view.world_dice.key, "world_next_seal": view.world_dice.next_seal}
        self.json = _json(about | asdict(view.position) | asdict(view.account) | rolls | {"rolls": dice.rolls})

    def files(self, folder: Path, slug: str) -> dict[Path, bytes | str]:
        return {folder / "factions" / f"{slug}.html": self.page, folder / "factions" / f"{slug}.json": self.json}


def save_gm_report(view: GMView, paper: Paper, printer: Printer, folder: Path | None, buttons: object) -> None:
    """With no folder it is only rendered, to try the templates."""
    title = printer.wording.say("report_subject", view.edition, "GM", template="mail.txt.j2")
    page = printer.sheet(title, "gm.html.j2", view=view, paper=paper, mailed=False, blind=False, agenda=buttons)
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
            position.faction: _pick(position, *_GM_KEYS) | {"dice_key": dice.key}
            for position, dice in zip(view.positions, view.dice, strict=True)
        },
        "merchants": {each.merchant.name: _pick(each, "purse", "vault") for each in view.merchants},
    }


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"


def _pick(record: Struct, *fields: str) -> dict[str, object]:
    return {field: getattr(record, field) for field in fields}


def _json(data: object) -> bytes:
    return json.format(json.encode(data), indent=1) + b"\n"


def _neat(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", re.sub(r" +\n", "\n", text)).strip() + "\n"


def _price_chart(view: PublicView) -> bytes:
    items = list(view.difficulties)[:_MOST_CHARTED]
    lines = {
        label: charts.Series([min(float(prices[item]), 1e15) for prices in view.prices.values()])
        for label, item in zip(charts.labels(items, 14), items, strict=True)
    }
    return charts.line_chart(list(view.prices), lines)
