"""bourse enter"""

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Delegate
from processor.campaign.team import Teams
from processor.intake import replies
from processor.outbox.delivery import Delivery
from processor.outbox.findings import Occasion
from processor.outbox.mails import rulebook_of
from processor.outbox.receipts import Receipt, gms_help, receipt
from processor.problems import Refusal, did_you_mean
from processor.rules.names import GM, fold
from processor.turn.check import check_week
from processor.turn.collect import prepare
from processor.turn.early_mail import enter_as_the_gm
from processor.turn.finish import after_finishing, is_unfinished
from processor.turn.no_open_week import check_with_no_week


def enter(folder: Folder, name: str, text: str) -> int:
    if fold(name) == fold(GM):
        return _enter_as_the_gm(folder, text)
    with folder.locked(), folder.writing() as store:
        gm, delivery, receipts = prepare(folder, store).sound(), Delivery(), list[Receipt]()
        if is_unfinished(store, gm.week):
            raise Refusal(f"Week {store.last_week()} is not all delivered yet. First run: {folder.command('run')}")

        def take(teams: Teams) -> None:
            delegate = _delegate_named(gm.week, teams, name)
            replies.enter(store, gm.week, teams[delegate.faction], delegate, text)
            log = teams[delegate.faction].books[gm.week.number].log
            receipts.append(receipt(log, len(log) - 1))
            console.heading(f"Week {gm.week.number}: {delegate.name}, of {gm.week.names[delegate.faction]}")

        check_week(store, gm, delivery, {}, notify=None, then=take)
        (taken,) = receipts
        console.bullets("Entered", (f"Line {number}. {text}" if number else text for number, text in taken.understood))
        console.bullets("Not entered", taken.not_understood, "red")
        console.bullets('Not sure, so not entered. If this is meant, enter "confirm"', taken.questions, "yellow")
        console.bullets("No order; this is kept for your report", taken.for_the_gm, "yellow")
        console.say(f"\nTo send them a receipt: {folder.command('check')} --notify")
        undelivered = delivery.report(folder)
        return console.REFUSED if taken.not_understood or taken.questions else undelivered


def _enter_as_the_gm(folder: Folder, text: str) -> int:
    with folder.locked(), folder.writing() as store:
        delivery = Delivery()
        update = enter_as_the_gm(store, after_finishing(folder, store, delivery), text)
        gm = prepare(folder, store)
        week, asked = gm.week, [each.sentence for each in update.asks]
        is_to_be_run = week.deadline.is_run_asked and not (week.over or gm.mistakes)
        if week.over or week.is_signing_up:
            check_with_no_week(store, gm, delivery)
        elif not is_to_be_run:
            check_week(store, gm, delivery, {}, Occasion())
        for label, line in update.receipt:
            console.say(f"{label}: {line}")
        console.bullets('Not done yet. If this is meant, enter "confirm"', asked, "yellow")
        console.bullets("What you can write", map(": ".join, gms_help(week)) if "help" in update.wants else ())
        if "rules" in update.wants:
            console.say(week.wording.render("rules.txt.j2", book=rulebook_of(week)))
        console.bullets("Problems", gm.mistakes, "red")
        entries = store.waiting().entries
        console.bullets("Your entries", (f"{number}. {entries[number]}" for number in entries))
        undelivered = delivery.report(folder)
    if is_to_be_run:
        from processor.commands.run import Options, run

        return run(folder, Options(week.number))
    if "status" in update.wants:
        from processor.commands.status import status

        return status(folder)
    return console.REFUSED if asked or not update.is_all_taken else undelivered


def _delegate_named(week: OpenWeek, teams: Teams, name: str) -> Delegate:
    """By their name or address, with their faction's name before a slash if need be."""
    playing = [each for charter in week.roster.active for each in teams[charter.id].present]
    in_full = {each: f"{week.names[each.faction]}/{each.name}" for each in playing}
    meant = [each for each in playing if fold(name) in map(fold, filter(None, (each.name, each.email, in_full[each])))]
    if len(meant) > 1:
        raise Refusal(f'--as: "{name}" could be several. Say which: {", ".join(in_full[each] for each in meant)}')
    if not meant:
        hint = did_you_mean(name, [each.name for each in playing])
        raise Refusal(f'--as: "{name}" is not a delegate on the People tab.{hint}')
    return meant[0]
