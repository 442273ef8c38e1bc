"""reports/index.html: the GM's way into every report, with what is owed."""

from msgspec import Struct, json

from processor import files
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.forms.grid.contents import digest
from processor.outbox.agenda import gms_agenda
from processor.reports.shapes import Edition, Name

_SHOWS = "index shows"


class IndexView(Struct):
    edition: Edition
    factions: list[Name]


def _mark(store: Store, week: OpenWeek) -> str:
    """Nothing is written until the week's newsletter is."""
    latest = store.recall(f"issue {week.number - 1}")
    return (
        digest([week.run_name, week.settings.mail.address, latest, json.encode(store.waiting().rulings)])
        if latest
        else ""
    )


def write_index(store: Store, week: OpenWeek) -> None:
    """If it is out of date."""
    mark = _mark(store, week)
    if not (week.last and mark) or (mark == store.recall(_SHOWS) and week.folder.index.exists()):
        return
    from processor.outbox.chronicle import stored_issues
    from processor.reports.documents import Printer

    last = week.last
    view = IndexView(
        Edition(last.masthead, last.week, last.rules.commerce, last.run > 1, False, last.finale),
        [Name(id, name, last.roster.members[id].slug) for id, name in last.roster.names().items()],
    )
    issues = stored_issues(store, store.played_weeks())
    about = {"rulings": store.waiting().rulings, "agenda": gms_agenda(store, week.settings, week.number)}
    page = Printer(week.wording).unmailed_page("Reports", "reports_index.html.j2", view=view, issues=issues, **about)
    files.save_renewable(week.folder.index, page)
    store.remember(_SHOWS, mark)
