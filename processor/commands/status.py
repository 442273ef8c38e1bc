"""bourse status"""

from processor import console
from processor.campaign.folder import Folder
from processor.campaign.records import Record
from processor.campaign.settings import load_settings
from processor.campaign.store import Store
from processor.rules.names import fold


def status(folder: Folder) -> int:
    """Reads only the database, so it is quick and safe beside another command."""
    with folder.reading() as store:
        masthead, record = load_settings(folder.root)[0].masthead, store.record(store.last_week())
        week = store.last_week() + 1
        if masthead.last_week and week > masthead.last_week:
            console.heading(f"{masthead.name} ended with week {week - 1}.")
        else:
            of, due = (
                f" of {masthead.last_week}" * bool(masthead.last_week),
                f", due {masthead.deadline}" * bool(masthead.deadline),
            )
            console.heading(f"{masthead.name}: week {week}{of} is open{due}.")
        if record:
            console.say()
            _standings(record)
        else:
            console.say(f"Factions: {console.some(member.names[-1] for member in store.members().values())}")
        return _undelivered(folder, store)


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
    factions = sorted((each for each in state.factions.values() if each.active), key=lambda each: -each.balance)
    stats = [each.stats(state.week + 1) for each in factions]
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
    waiting += [f"Mail to {envelope.address} ({envelope.path})" for envelope in store.mail(status="waiting")]
    console.bullets(f"Not yet delivered. To finish: {folder.command('check')}", waiting, "red")
    refused = store.mail(status="refused", week=store.last_week())
    console.warnings(f"Mail to {envelope.address} was refused for good. Check the address." for envelope in refused)
    if not waiting:
        by_hand = store.mail(status="filed", week=store.last_week())
        console.say(
            f"\nThe latest mail is in {folder.outbox}, for you to send."
            if by_hand
            else "\nEverything has been delivered."
        )
    return console.UNDELIVERED if waiting else console.DONE
