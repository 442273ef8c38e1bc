"""Rendering all that a run will, and keeping none of it, so that a broken template stops the run in time."""

from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Key, Kind
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.outbox.agenda import agendas, gms_agenda
from processor.outbox.chronicle import newsletter_of
from processor.outbox.faction_mails import FactionMails
from processor.outbox.findings import Advice, Findings, Occasion
from processor.outbox.gm_mails import GmMails
from processor.outbox.jobs import Home, Job
from processor.outbox.mails import News, rulebook_of
from processor.outbox.wanted import by_faction, wanted
from processor.outbox.workbooks.faction_workbook import FactionWorkbook, HeldWorkbook
from processor.reports import site
from processor.reports.documents import FactionReport, save_gm_report
from processor.reports.views import WeekViews
from processor.rules.names import GM


def rehearse(store: Store, week: OpenWeek, teams: Teams, views: WeekViews) -> None:
    """`week` is the one that the run opens."""
    newsletter, played = newsletter_of(store, views, week.wording), week.number - 1
    paper, printer, news = newsletter.paper, newsletter.printer, News.of(newsletter)
    site.issue_html(newsletter)
    site.changing_pages(
        printer, paper, {played: site.mentions_in(newsletter)}, [site.issue_of(paper)], rulebook_of(week)
    )
    printer.part("rules", book=rulebook_of(week))
    buttons = gms_agenda(store, week.settings, week.number)
    save_gm_report(views.gm(), paper, printer, None, buttons)
    GmMails(week).report(Key(Kind.REPORT, played, "", GM), views.gm(), news, buttons)
    findings = {id: Findings(week.judge(team, {}), Advice()) for id, team in teams.items() if week.is_playing(team)}
    due = by_faction(wanted(week, teams, findings, {}, Occasion()))
    for team in (team for team in teams.values() if week.submitted(team.id)):
        FactionWorkbook(week, views, team, HeldWorkbook(), "", Advice()).plan()
        job = Job(team.id, Home(), due[team.id], agendas=agendas(store, week, team, findings.get(team.id)))
        FactionMails(week, team, job, {}).write_all(news, FactionReport(views.faction(team.id), printer), True)
