"""The cycle: take in what has arrived, see what is now wanted, and drain the outbox. It plays nothing."""

from collections.abc import Callable, Mapping

from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.intake.gm import GmSide
from processor.intake.taken import archive, clear_away
from processor.orderbook.copies import Answer
from processor.outbox.delivery import Delivery
from processor.outbox.drain import drain
from processor.outbox.findings import Advice, Findings, Occasion
from processor.outbox.other_notices import write_notices
from processor.outbox.sending import send_waiting, withdraw_from_leavers
from processor.outbox.wanted import wanted
from processor.outbox.workbooks.faction_workbook import FactionWorkbook, HeldWorkbook, to_issue
from processor.outbox.workbooks.gm_workbook import gm_outdated
from processor.turn.absences import follow_leavers
from processor.turn.advice import advise
from processor.turn.collect import Collection, collect, play_if_wanted
from processor.turn.quiet_homes import QuietHomes


def check_week(
    store: Store,
    gm: GmSide,
    delivery: Delivery,
    answers: Mapping[str, Answer],
    notify: Occasion | None,
    reissue: bool = False,
    then: Callable[[Teams], None] | None = None,
) -> tuple[Collection, dict[str, Advice]]:
    """With no occasion to `notify`, no notices go. `then` may add to the order books, once all else is in them."""
    week, quiet = gm.week, QuietHomes(gm.week)
    with store.transaction():
        collection = collect(gm, store, answers, reissue, quiet)
        teams, intake = collection.teams, collection.intake
        if then:
            then(teams)
            follow_leavers(store, gm, teams)
            play_if_wanted(store, week, teams)
        advice = advise(store, collection)
        store.keep_waiting(collection.waiting(store))
        archive(store, week, intake)
    clear_away(week.folder, store)
    up_to_date = {id for id in collection.judged if _is_up_to_date(collection, quiet, id, advice[id])}
    quiet.note(intake, advice, up_to_date)
    homes, kept_at, findings = collection.homes(), store.homes(), {}
    homes[""].is_outdated = bool(gm.contents and gm_outdated(gm.contents, week))
    for id, judged in collection.judged.items():
        homes[id].is_outdated = id not in up_to_date or week.roster.homes[id] not in kept_at.get(id, ())
        homes[id].is_left_alone = intake.home_unreadable(id) or id in intake.typing
        has_unread = bool(intake.troubles[id]) or id in intake.typing
        findings[id] = Findings(judged, advice[id], collection.to_tell(id), has_unread, intake.away)
    withdraw_from_leavers(week.folder, store, teams)
    items = wanted(week, teams, findings, collection.spoken, notify or Occasion())
    drain(store, week, teams, items, findings, homes, delivery, bool(notify))
    write_notices(store, week, teams, delivery, bool(notify))
    send_waiting(store, week, teams, delivery)
    # If Bourse sends the mail, a bid in a workbook is not notice enough.
    if collection.bids and (not week.settings.mail.smtp_host or (notify and not delivery.mail_is_down)):
        store.keep_bids(week.number, collection.bids)
    return collection, advice


def _is_up_to_date(collection: Collection, quiet: QuietHomes, id: str, advice: Advice) -> bool:
    """Whether a faction's home workbook already shows all that it should, and so need not be written."""
    week, team, home = collection.week, collection.teams[id], collection.intake.homes.get(id)
    if id in collection.intake.typing:
        return False
    if id in collection.intake.unchanged:
        return quiet.is_up_to_date(id, advice)
    issued = collection.intake.issued[id] if home and not collection.intake.home_unreadable(id) else None
    if not (home and home.contents and issued == to_issue(week, team, None)):
        return False
    held = HeldWorkbook(home.contents, issued, taken_in=True)
    return not FactionWorkbook(week, None, team, held, home.stamp.token, advice).outdated()
