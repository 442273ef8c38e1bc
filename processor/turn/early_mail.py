"""Hearing the GM. Their replies are taken before all else, since each may change the week that the rest is for."""

from contextlib import closing

from processor.campaign.gm_log import GmUpdate, covered_by_a_confirm
from processor.campaign.records import Shown
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.intake.gm import GmSide
from processor.intake.loose_files import loose_files
from processor.intake.opening import open_books
from processor.intake.reading import Reading
from processor.intake.taken import Intake, archive, clear_away
from processor.reports.rulings import Waiting
from processor.rules.names import GM
from processor.turn.at_once import follow_entries
from processor.turn.collect import prepare, teams_now
from processor.turn.rulings import waiting_now


def hear_the_gm(store: Store, gm: GmSide) -> GmSide:
    """Returns their side as it is afterwards."""
    while _hear_one(store, gm):
        unattended = gm.week.unattended
        gm = prepare(gm.week.folder, store)
        gm.change_week(unattended=unattended)
    return gm


def _hear_one(store: Store, gm: GmSide) -> bool:
    week = gm.week
    places = [place for place in loose_files(week) if place.lower().endswith(".eml")]
    if not places:
        return False
    from processor.intake.gm_mails import gms_mails, read_gms_mail

    with store.transaction(), closing(Reading(store, week, teams_now(store, gm))) as reading:
        if not (found := gms_mails(reading, places)):
            return False
        gms = found[0]
        if not store.has_source(gms.mail.id):
            from processor.turn.gm_commands import Acting

            store.add_source(gms.mail.id)
            waiting, teams = _waiting(store, gm, reading.teams), reading.teams
            update = GmUpdate(
                week.number, week.now.timestamp(), sender=gms.mail.sender, mail=gms.mail.headers.message_id
            )
            reply = read_gms_mail(reading, gms, [each.name for each in waiting.rulings if each.approval])
            Acting(store, gm, teams, waiting, gms.shown, update).take(reply, gms.other_address)
        archive(store, week, Intake({}, loose=[gms.mail.file], settled={gms.mail.file.label}))
    clear_away(week.folder, store)
    return not week.folder.path(gms.mail.file.place).exists()


def enter_as_the_gm(store: Store, gm: GmSide, text: str) -> GmUpdate:
    """As a reply to the last receipt."""
    from processor.intake.gm_mails import understand_the_gm
    from processor.turn.gm_commands import Acting

    week, update = gm.week, GmUpdate(gm.week.number, gm.week.now.timestamp())
    with store.transaction():
        teams = teams_now(store, gm)
        waiting = _waiting(store, gm, teams)
        earlier = [each for each in week.gm_log.updates if each.receipt or each.asks][-1:]
        shown = Shown("", GM, week.number, to_confirm=covered_by_a_confirm(earlier, waiting))
        reply = understand_the_gm(week, text, [each.name for each in waiting.rulings if each.approval])
        Acting(store, gm, teams, waiting, shown, update).take(reply)
    return update


def _waiting(store: Store, gm: GmSide, teams: Teams) -> Waiting:
    open_books(store, gm.week, teams)
    books = {id: gm.week.judge(team, {}) for id, team in teams.items() if gm.week.is_playing(team)}
    return waiting_now(store, gm, teams, books, follow_entries(store, gm))
