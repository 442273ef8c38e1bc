"""bourse start"""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.store import Store
from processor.commands.screens import show
from processor.intake.gm import GmSide
from processor.outbox.delivery import Delivery
from processor.problems import Problem, Refusal, counted
from processor.turn.check import check_week
from processor.turn.collect import fetch_mail, prepare
from processor.turn.early_mail import hear_early_mail
from processor.turn.finish import after_finishing, is_unfinished


def start(folder: Folder, by_itself: bool = False) -> int:
    """On a campaign that has started, it issues again whatever workbook or tab has gone missing."""
    with starting(folder, _must_have_a_cast) as store:
        return _issue(folder, store, by_itself)


@contextmanager
def starting(folder: Folder, check: Callable[[GmSide], object], signing_up: bool = False) -> Iterator[Store]:
    """The database, under the lock. If there is none, `check` comes first, so that a mistake leaves none behind."""
    with folder.locked():
        if not folder.database.exists():
            with folder.reading(started=False) as nothing:
                check(prepare(folder, nothing))
        with folder.writing(secrets.token_bytes(32), signing_up) as store:
            yield store


def _must_have_a_cast(gm: GmSide) -> None:
    if not gm.week.roster.members:
        invite = gm.week.folder.command("invite")
        text = f"there are no factions yet. Add a row for each, or let people make their own: {invite} ADDRESS"
        gm.mistakes.append(Problem(text, gm.label, "Factions"))
    gm.sound()


def _issue(folder: Folder, store: Store, by_itself: bool) -> int:
    first, delivery = not store.homes(), Delivery()
    gm = after_finishing(folder, store, delivery)
    if gm.week.is_signing_up:
        fetch_mail(store, gm)
        _must_have_a_cast(hear_early_mail(store, gm))
        store.keep_signing_up(False)
        gm = prepare(folder, store)
    if is_unfinished(store, gm.week):
        return delivery.report(folder)
    folder.inbox.mkdir(exist_ok=True)
    collection, _ = check_week(store, gm.sound(), delivery, {}, notify=None, reissue=True)
    delivery.problems += [each for id in collection.judged for each in collection.stoppers(id)]
    if not (first or delivery.filed or delivery.workbooks or delivery.sent or delivery.problems):
        raise Refusal(f"This campaign has already started, and week {gm.week.number} is open. No workbook is missing.")
    console.heading(f"Week {gm.week.number} of {gm.week.masthead.name} is open.")
    console.say(f"Issued {counted(delivery.workbooks, 'workbook')}.")
    code = delivery.report(folder)
    if not by_itself:
        show("next_steps", folder=folder, played=None, deadline=gm.week.deadline.shown)
    return code
