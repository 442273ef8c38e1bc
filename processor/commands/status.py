"""bourse status"""

from processor import clock, console
from processor.campaign.folder import Folder
from processor.campaign.needs import things_wanted
from processor.campaign.open_week import OpenWeek, open_deadline
from processor.campaign.records import Kind, Setup
from processor.campaign.schedule import Schedule
from processor.campaign.settings import Settings, load_settings
from processor.campaign.store import Store
from processor.campaign.this_computer import LAST_PASS, noted_time
from processor.commands.screens import say_what_waits, say_who_has_joined
from processor.outbox.drain import unwritten
from processor.problems import counted
from processor.reports.record import Record
from processor.reports.wording import Wording
from processor.rules.names import fold
from processor.rules.ranking import standing


def status(folder: Folder) -> int:
    """Reads only the database, so it is quick and safe beside another command."""
    with folder.reading() as store:
        settings, record = load_settings(folder.root)[0], store.record(store.last_week())
        setup = store.setup() or (Setup.after(record, settings) if record else None)
        week = OpenWeek.load(folder, store, setup, clock.now()) if setup else None
        if week and week.is_signing_up:
            say_who_has_joined(week)
        elif settings.masthead.ends_with(store.last_week()):
            console.heading(f"{settings.masthead.name} ended with week {store.last_week()}.")
        else:
            _open_week(folder, store, settings)
            _still_wanted(store, week)
        say_what_waits(folder, store.waiting(), Wording(folder.templates))
        if record:
            console.say()
            _standings(record)
        elif store.members():
            console.say(f"Factions: {console.some(member.names[-1] for member in store.members().values())}")
        return _undelivered(folder, store, week)


def _open_week(folder: Folder, store: Store, settings: Settings) -> None:
    masthead, now = settings.masthead, clock.now().timestamp()
    deadline = open_deadline(store, Schedule() if any(settings.schedule.mistakes()) else settings.schedule, now)
    of = f" of {masthead.last_week}" if masthead.last_week else ""
    due = f", due {shown}" if (shown := deadline.shown or masthead.deadline) else ""
    due = ", and the game is paused" if deadline.paused else due
    console.heading(f"{masthead.name}: week {store.last_week() + 1}{of} is open{due}.")
    if deadline.due:
        console.say(f"That {'was' if deadline.has_passed(now) else 'is'} {_from_now(deadline.due - now)}.")
        if grace := settings.schedule.grace_hours:
            console.say(f"A faction that has sent nothing by then gets {counted(grace, 'hour')} more.")
    if passed := noted_time(folder.root, LAST_PASS):
        console.say(f"The last pass was {_from_now(passed.timestamp() - now)}, at {passed:%Y-%m-%d %H:%M}.")
        console.bullets("Passes have found this for you", (each.problem for each in store.found()), "yellow")
    elif deadline.due:
        auto = folder.command("auto")
        console.say(f"This computer has made no pass yet, so nothing runs by itself. To begin: {auto}")


def _still_wanted(store: Store, week: OpenWeek | None) -> None:
    teams = [team for team in store.teams(week.roster.members).values() if week.is_playing(team)] if week else []
    lines = [
        f"{week.names[team.id]}: {', '.join(things)}"
        for team in teams
        if week and (things := things_wanted(week, team))
    ]
    console.bullets("Still wanted, when Bourse last looked", lines)
    if teams and not lines:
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
    lines = [(each.name, f"{each.balance:,.2f}", *own.values()) for each, own in zip(factions, stats, strict=True)]
    console.table([header, *lines])


def _undelivered(folder: Folder, store: Store, week: OpenWeek | None) -> int:
    names = {week.names.get(key.faction, "the GM"): None for key in unwritten(store, week)} if week else {}
    waiting = [f"Workbooks and reports for {console.some(names)}"] if names else []
    for path, each in {each.path: each for each in store.unsent()}.items():
        waiting.append(f"{'A post' if each.key.kind is Kind.POST else 'Mail'} to {each.address} ({path})")
    console.bullets(f"Not yet delivered. To finish: {folder.command('check')}", waiting, "red")
    latest = [
        each
        for each in store.envelopes(store.last_week(), store.last_week())
        if each.key.kind not in (Kind.POST, Kind.SHARE)
    ]
    refused = {each.address: None for each in latest if each.status == "refused"}
    console.warnings(f"Mail to {address} was refused for good. Check the address." for address in refused)
    if waiting:
        return console.UNDELIVERED
    if any(each.status == "filed" for each in latest):
        console.say(f"\nThe latest mail is in {folder.outbox}, for you to send.")
    else:
        console.say("\nEverything has been delivered.")
    return console.DONE
