"""bourse status"""

from processor import clock, console
from processor.campaign.folder import Folder
from processor.campaign.schedule import Schedule
from processor.campaign.settings import Settings, load_settings
from processor.campaign.store import ALERTS, WANTED, Store
from processor.campaign.this_computer import last_pass
from processor.problems import counted
from processor.reports.record import Record
from processor.rules.names import fold
from processor.rules.ranking import standing


def status(folder: Folder) -> int:
    """Reads only the database, so it is quick and safe beside another command."""
    with folder.reading() as store:
        settings, record = load_settings(folder.root)[0], store.record(store.last_week())
        if settings.masthead.ends_with(store.last_week()):
            console.heading(f"{settings.masthead.name} ended with week {store.last_week()}.")
        else:
            _open_week(folder, store, settings)
        if record:
            console.say()
            _standings(record)
        else:
            console.say(f"Factions: {console.some(member.names[-1] for member in store.members().values())}")
        return _undelivered(folder, store)


def _open_week(folder: Folder, store: Store, settings: Settings) -> None:
    masthead, now = settings.masthead, clock.now().timestamp()
    deadline = store.open_deadline(Schedule() if any(settings.schedule.mistakes()) else settings.schedule, now)
    of = f" of {masthead.last_week}" if masthead.last_week else ""
    due = f", due {shown}" if (shown := deadline.shown or masthead.deadline) else ""
    console.heading(f"{masthead.name}: week {store.last_week() + 1}{of} is open{due}.")
    if deadline.due:
        console.say(f"That {'was' if deadline.has_passed(now) else 'is'} {_from_now(deadline.due - now)}.")
        if grace := settings.schedule.grace_hours:
            console.say(f"A faction that has sent nothing by then gets {counted(grace, 'hour')} more.")
    if passed := last_pass(folder.root):
        console.say(f"The last pass was {_from_now(passed.timestamp() - now)}, at {passed:%Y-%m-%d %H:%M}.")
        console.bullets("Passes have found this for you", store.recall_as(dict[str, bool], ALERTS) or (), "yellow")
    elif deadline.due:
        console.say(
            f"This computer has made no pass yet, so nothing runs by itself. To begin: {folder.command('auto')}"
        )
    wanted = store.recall_as(dict[str, list[str]], WANTED) or {}
    lines = [f"{faction}: {', '.join(things)}" for faction, things in wanted.items() if things]
    console.bullets("Still wanted, when Bourse last looked", lines)
    if wanted and not lines:
        console.say("Nothing more is wanted from anyone.")


def _from_now(seconds: float) -> str:
    minutes = round(abs(seconds) / 60)
    if minutes < 120:
        span = counted(minutes, "minute")
    else:
        span = counted(minutes // 60, "hour") if minutes < 48 * 60 else counted(minutes // (24 * 60), "day")
    return f"in {span}" if seconds > 0 else f"{span} ago"


def _standings(record: Record) -> None:
    state = record.state
    if not record.rules.commerce:
        rows = [
            (each.name, state.factions[each.faction].name, state.coins[fold(each.name)])
            for each in record.roster.cast.merchants
        ]
        purses = [(name, faction, f"{sum(coins.purse)}p", f"{sum(coins.vault)}p") for name, faction, coins in rows]
        console.table([("Merchant", "Faction", "Purse", "Vault"), *purses], text_columns=2)
        return
    factions = [each for each in state.factions.values() if each.active]
    factions.sort(key=lambda each: standing(record.rules, each, final=True), reverse=True)
    tracks = record.roster.cast.catalogue.track_names
    stats = [{name: each.track(name) for name in tracks} | each.stats(state.week + 1) for each in factions]
    header = ("Faction", "Wealth", *(stats[0] if stats else ()))
    console.table(
        [
            header,
            *((each.name, f"{each.balance:,.2f}", *own.values()) for each, own in zip(factions, stats, strict=True)),
        ]
    )


def _undelivered(folder: Folder, store: Store) -> int:
    members = store.members()
    names = [members[id].names[-1] if id in members else "the GM" for id in store.chores()]
    waiting = [f"Workbooks and reports for {console.some(names)}"] if names else []
    waiting += [
        f"{'A post' if envelope.is_post else 'Mail'} to {envelope.address} ({envelope.path})"
        for envelope in store.mail(status="waiting")
    ]
    console.bullets(f"Not yet delivered. To finish: {folder.command('check')}", waiting, "red")
    refused = [each for each in store.mail(status="refused", week=store.last_week()) if not each.is_post]
    console.warnings(f"Mail to {envelope.address} was refused for good. Check the address." for envelope in refused)
    if not waiting:
        by_hand = store.mail(status="filed", week=store.last_week())
        console.say(
            f"\nThe latest mail is in {folder.outbox}, for you to send."
            if by_hand
            else "\nEverything has been delivered."
        )
    return console.UNDELIVERED if waiting else console.DONE
