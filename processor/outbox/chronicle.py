"""Keeping site/ up to date, and the newsletter's memory with them."""

from processor import files
from processor.campaign.folder import EARLIER, Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.outbox.mails import rulebook_of
from processor.reports import site
from processor.reports.documents import Newsletter, Printer
from processor.reports.memory import Memory
from processor.reports.newsletter import edit_paper
from processor.reports.site import Issue, Mentions
from processor.reports.views import CHARTED_WEEKS, WeekViews
from processor.reports.wording import Wording

_WRITTEN = "files of the site"


def newsletter_of(store: Store, views: WeekViews, wording: Wording) -> Newsletter:
    return Newsletter(views.public(), Printer(wording), _memory_after(store, views.edition.week - 1, wording))


def stored_issues(store: Store, weeks: range) -> list[Issue]:
    return [issue for week in weeks if (issue := store.recall_as(Issue, f"issue {week}"))]


def _views(store: Store, week: int, wording: Wording) -> WeekViews:
    record, history = store.record(week), store.history(week - CHARTED_WEEKS + 1, week)
    assert record
    return WeekViews(record, store.facts(week), history, store.secret, wording)


def _memory_after(store: Store, week: int, wording: Wording) -> Memory:
    """The newsletter's memory once `week` is printed. Weeks that an older release played are read again for it."""
    before = store.first_week() - 1
    known = next((each for each in range(week, before, -1) if store.recall(f"memory {each}")), before)
    memory = store.recall_as(Memory, f"memory {known}") or Memory()
    for unread in range(known + 1, week + 1):
        memory = edit_paper(_views(store, unread, wording).public(), wording, memory)[1]
    return memory


def publish(store: Store, week: OpenWeek, newsletter: Newsletter | None) -> None:
    """`newsletter` is the last week's, if that has just been played. Any page that has gone missing is made again."""
    folder, wording, played = week.folder, week.wording, store.played_weeks()
    if not played:
        files.delete(folder.index)
        _remove_all_but(folder, store, [])
        return
    for number in played[:-1]:
        if not (store.recall(f"pages {number}") and (folder.site / site.week_page(number)).exists()):
            _keep(folder, store, newsletter_of(store, _views(store, number, wording), wording))
    newsletter = newsletter or newsletter_of(store, _views(store, played[-1], wording), wording)
    _keep(folder, store, newsletter)
    mentions = {number: store.recall_as(Mentions, f"pages {number}") or {} for number in played}
    earlier = f"{EARLIER}/index.html" if (folder.site / EARLIER / "index.html").exists() else ""
    issues, book = stored_issues(store, played), rulebook_of(week)
    pages = site.changing_pages(newsletter.printer, newsletter.paper, mentions, issues, book, earlier)
    _remove_all_but(folder, store, [*map(site.week_page, played), *pages])
    for name, content in pages.items():
        files.save_renewable(folder.site / name, content)


def _keep(folder: Folder, store: Store, newsletter: Newsletter) -> None:
    week = newsletter.paper.view.edition.week
    files.save(folder.site / site.week_page(week), site.issue_html(newsletter))
    with store.transaction():
        store.remember_as(f"memory {week}", newsletter.memory)
        store.remember_as(f"issue {week}", site.issue_of(newsletter.paper))
        store.remember_as(f"pages {week}", site.mentions_in(newsletter))


def _remove_all_but(folder: Folder, store: Store, wanted: list[str]) -> None:
    """Only files that Bourse wrote are removed, so whatever the GM has put in site/ stays."""
    for name in set(store.recall_as(list[str], _WRITTEN) or ()) - set(wanted):
        files.delete(folder.site / name)
    store.remember_as(_WRITTEN, wanted)
