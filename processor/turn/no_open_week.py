"""The cycle while people sign up, and after the finale: the GM and invitees are answered, and no order is taken."""

from contextlib import closing
from datetime import date

from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.intake.gm import GmSide
from processor.intake.loose_files import waiting_mail
from processor.intake.reading import Reading
from processor.intake.taken import Intake, archive, clear_away
from processor.outbox.delivery import Delivery
from processor.outbox.drain import drain
from processor.outbox.findings import Occasion
from processor.outbox.other_notices import write_notices
from processor.outbox.sending import send_waiting
from processor.outbox.wanted import wanted
from processor.outbox.workbooks.gm_workbook import gm_outdated
from processor.turn.absences import onlookers_remark
from processor.turn.at_once import follow_entries
from processor.turn.collect import gms_home, teams_now
from processor.turn.rulings import waiting_now

_PATIENCE = 3  # days of signing up, before the GM is told who has not answered


def check_with_no_week(store: Store, gm: GmSide, delivery: Delivery) -> None:
    week, occasion = gm.week, Occasion()
    with store.transaction():
        teams = teams_now(store, gm)
        spoken = {} if week.is_signing_up else follow_entries(store, gm)
        if week.is_signing_up:
            _take_other_mail(store, gm)
            _warn_of_a_slow_start(store, gm)
        elif waiting_mail(week):
            occasion = Occasion(still_writing=_hear_late_orders(store, gm, teams))
        gm.warnings += [each.as_told for each in store.set_aside()]
        store.keep_waiting(waiting_now(store, gm, teams, {}, spoken))
    clear_away(week.folder, store)
    homes, items = gms_home(gm), wanted(week, teams, {}, spoken, occasion)
    homes[""].is_outdated = bool(gm.contents and gm_outdated(gm.contents, week))
    drain(store, week, teams, items, {}, homes, delivery, notify=True)
    write_notices(store, week, teams, delivery, notify=True)
    send_waiting(store, week, teams, delivery)


def _take_other_mail(store: Store, gm: GmSide) -> None:
    """Take in mail that is neither the GM's nor an invitee's, such as a bounced invitation."""
    if places := waiting_mail(gm.week):
        from processor.intake.mails import take_mails

        intake = Intake({})
        with closing(Reading(store, gm.week, {})) as reading:
            take_mails(reading, intake, places)
        archive(store, gm.week, intake)


def _hear_late_orders(store: Store, gm: GmSide, teams: Teams) -> frozenset[str]:
    """They stay in the inbox, and the GM is given their words. Returns the addresses of the writers to tell."""
    from processor.intake.early_mail import onlookers_words
    from processor.intake.mails import read_mail

    week, writers = gm.week, set()
    played = week.last.played_at if week.last else 0
    gm.warnings.append(week.wording.problem("mail_after_the_finale"))
    with closing(Reading(store, week, teams)) as reading:
        for mail in filter(None, (read_mail(reading, Intake({}), place) for place in waiting_mail(week))):
            if said := onlookers_words(reading, mail):
                if said.words:
                    gm.warnings.append(onlookers_remark(week, mail.sender, said.words))
                if (mail.file.arrived or played) >= played:  # or the last report has said that it was late
                    writers.add(mail.sender)
    return frozenset(writers)


def _warn_of_a_slow_start(store: Store, gm: GmSide) -> None:
    week = gm.week
    if week.yet_to_join and (week.now.date() - date.fromisoformat(store.recall("started"))).days >= _PATIENCE:
        gm.warnings.append(week.wording.problem("slow_start", [each.name for each in week.yet_to_join]))


def may_open(gm: GmSide) -> bool:
    """Whether all who are invited have joined or declined."""
    return bool(gm.week.roster.active) and not (gm.week.yet_to_join or gm.mistakes)
