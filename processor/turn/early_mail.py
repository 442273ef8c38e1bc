"""Hearing the GM, invitees and onlookers before all else, since a reply of theirs may change the week or the cast."""

from contextlib import closing
from typing import TYPE_CHECKING

from processor.campaign.gm_log import GmUpdate, covered_by_a_confirm
from processor.campaign.records import SetAside, Shown
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.errors import EXPECTED
from processor.intake.gm import GmSide
from processor.intake.loose_files import waiting_mail
from processor.intake.opening import open_books
from processor.intake.reading import Reading
from processor.intake.taken import Intake, archive, archived_at
from processor.reports.rulings import Waiting
from processor.rules.names import GM
from processor.turn.absences import hear_an_onlooker
from processor.turn.at_once import follow_entries
from processor.turn.collect import prepare, teams_now
from processor.turn.rulings import waiting_now

if TYPE_CHECKING:
    from processor.intake.early_mail import EarlyMail


def hear_early_mail(store: Store, gm: GmSide) -> GmSide:
    """Returns the GM's side as it is afterwards."""
    places = waiting_mail(gm.week)
    if not (places and (gm.week.settings.mail.gm_addresses or gm.week.invitees or gm.week.onlookers)):
        return gm
    from processor.intake.early_mail import early_mails

    while places:
        with closing(Reading(store, gm.week, teams_now(store, gm))) as reading:
            # An invitee waits while the cast cannot be read, since a name could not be checked.
            found = [each for each in early_mails(reading, places) if gm.contents or each.source.gms_sign]
            if not found:
                break
            _take_safely(store, gm, reading, found[0])
        places = [each.mail.file.place for each in found[1:]]
        gm = gm.followed_by(prepare(gm.week.folder, store, earlier=gm))
    return gm


def _take_safely(store: Store, gm: GmSide, reading: Reading, early: "EarlyMail") -> None:
    """No reply may stop a pass, so one that meets a fault is set aside."""
    week, file = gm.week, early.mail.file
    try:
        with store.transaction():
            if not store.has_source(early.mail.id):
                store.add_source(early.mail.id)
                _take(store, gm, reading, early)
            archive(store, week, Intake({}, loose=[file], settled={file.label}))
    except EXPECTED:
        raise
    except Exception:
        with store.transaction():
            store.add_source(
                early.mail.id, SetAside(week.wording.problem("damaged", file=file.label), archived_at(week, file))
            )
            archive(store, week, Intake({}, loose=[file], settled={file.label}))


def _take(store: Store, gm: GmSide, reading: Reading, early: "EarlyMail") -> None:
    from processor.intake.early_mail import read_gms_mail, read_invitees_mail
    from processor.turn.gm_commands import Acting
    from processor.turn.joining import Joining

    week, mail, now = gm.week, early.mail, gm.week.now.timestamp()
    if early.remark:
        hear_an_onlooker(store, gm, mail.sender, early.remark.words, early.remark.asks_to_leave)
    elif shown := early.source.gms_sign:
        waiting = _waiting(store, gm, reading.teams)
        update = GmUpdate(week.number, now, sender=mail.sender, mail=mail.headers.message_id)
        acting = Acting(store, gm, reading.teams, waiting, shown, update, min(mail.file.arrived or now, now))
        other_address = "" if early.role == "gm" else mail.sender or "no address"
        acting.take(read_gms_mail(reading, early, shown, _names_in(waiting)), other_address)
    else:
        invitee = week.invitees.get(early.source.invitation) or week.invitees[mail.sender]
        signs = filter(None, map(store.shown, mail.headers.codes))
        offered = next((each.offer for each in signs if each.invitee == invitee.id), None)
        reply, other = read_invitees_mail(reading, mail), None if early.role == "invitee" else mail.sender
        Joining(store, gm, invitee).take(reply, mail.headers.message_id, offered, other)


def enter_as_the_gm(store: Store, gm: GmSide, text: str) -> GmUpdate:
    """Take the GM's typed words as if they were a reply to their last receipt."""
    from processor.intake.early_mail import understand_the_gm
    from processor.turn.gm_commands import Acting

    week, update = gm.week, GmUpdate(gm.week.number, gm.week.now.timestamp())
    with store.transaction():
        teams = teams_now(store, gm)
        waiting = _waiting(store, gm, teams)
        earlier = [each for each in week.gm_log.updates if each.receipt or each.asks][-1:]
        shown = Shown("", GM, week.number, to_confirm=covered_by_a_confirm(earlier, waiting))
        acting = Acting(store, gm, teams, waiting, shown, update, update.taken)
        acting.take(understand_the_gm(week, text, _names_in(waiting)))
    return update


def _names_in(waiting: Waiting) -> list[str]:
    return [each.name for each in waiting.rulings if each.approval or each.grant]


def _waiting(store: Store, gm: GmSide, teams: Teams) -> Waiting:
    open_books(store, gm.week, teams)
    books = {id: gm.week.judge(team, {}) for id, team in teams.items() if gm.week.is_playing(team)}
    return waiting_now(store, gm, teams, books, follow_entries(store, gm))
