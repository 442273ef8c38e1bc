"""Delivering what a run or an undo has left to deliver, and whatever mail is waiting."""

from collections.abc import Mapping

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.store import Store
from processor.campaign.team import Teams
from processor.intake.gm import GmSide
from processor.outbox.delivery import Delivery
from processor.outbox.drain import drain, unwritten
from processor.outbox.findings import Findings, Occasion, with_rivals_bids
from processor.outbox.jobs import Home
from processor.outbox.other_notices import write_notices
from processor.outbox.sending import send_waiting, withdraw_from_leavers
from processor.outbox.wanted import files_of_the_last_command, mail_of_the_last_run, wanted
from processor.turn.collect import gms_home, prepare, teams_now


def after_finishing(folder: Folder, store: Store, delivery: Delivery) -> GmSide:
    """The GM's side, once the last run has written all that it can."""
    gm = prepare(folder, store)
    if not is_unfinished(store, gm.week):
        return gm
    console.say(f"Finishing the delivery of week {gm.week.number - 1} first.")
    finish(store, gm, delivery)
    return prepare(folder, store)


def is_unfinished(store: Store, week: OpenWeek) -> bool:
    """Whether the last run has files left to write."""
    return not week.deadline.undone and bool(unwritten(store, week))


def finish(store: Store, gm: GmSide, delivery: Delivery) -> None:
    """People may have left since, so the People tab is followed first."""
    known = len(gm.warnings)
    deliver(store, gm.week, teams_now(store, gm), gms_home(gm), delivery)
    delivery.warnings += gm.warnings[known:]
    if gm.mistakes and (unwritten(store, gm.week) or store.unsent()):
        delivery.problems += gm.mistakes


def deliver(
    store: Store, week: OpenWeek, teams: Teams, homes: Mapping[str, Home], delivery: Delivery, is_a_run: bool = False
) -> None:
    """Nothing has been taken in, so only the factions that are owed something are touched."""
    withdraw_from_leavers(week.folder, store, teams)
    keys = [*files_of_the_last_command(week), *mail_of_the_last_run(week, teams)]
    owed = {key.faction for key in store.without_envelopes(keys)}
    playing = [id for id, team in teams.items() if id in owed and week.is_playing(team)]
    advice = with_rivals_bids(week, playing, store.bids(week.number))
    findings = {id: Findings(week.judge(teams[id], {}), advice[id]) for id in playing}
    drain(store, week, teams, wanted(week, teams, findings, {}, Occasion()), findings, homes, delivery, notify=False)
    if is_a_run:
        write_notices(store, week, teams, delivery, notify=False)
    send_waiting(store, week, teams, delivery)
