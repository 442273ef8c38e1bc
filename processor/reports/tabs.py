"""Views as the written-back tabs of a workbook."""

from collections.abc import Iterator

from processor.forms.grid.pages import Given, Page
from processor.forms.grid.plan import TabPlan
from processor.reports.filters import coins
from processor.reports.shapes import Account, Affairs, GMView, LineView, Position, Told
from processor.reports.wording import Wording
from processor.rules.odds import Odds
from processor.rules.quotes import QUOTED, Quote

_POST = ("Message", "Offer")  # shown on the Post tab, and so left off Results
_NOT_RUN_YET = "No week has been run yet."


def faction_tabs(
    wording: Wording, week: int, position: Position, account: Account | None, post: list[Told], commerce: bool
) -> Iterator[TabPlan]:
    """`week` is the one that is open, and `account` tells of the one before."""
    yield _status(wording, week, position, commerce)
    yield _post(week, account, post)
    yield _results(wording, week - 1, account)
    if position.forecast or position.odds:
        yield _quotes(wording, week, position)
    if commerce:
        yield _ledger(week - 1, account)


def _ledger(week: int, account: Account | None) -> TabPlan:
    page = Page("Ledger", f"Ledger for week {week}" if account else "Ledger", 44, 14, 14)
    page.table(["What for", "Amount", "Balance"], _ledger_rows(account) if account else (), _NOT_RUN_YET)
    return page.plan


def _quotes(wording: Wording, week: int, position: Position) -> TabPlan:
    page = Page("Quotes", f"Quotes for week {week}", 18, 11, 15, 11, 11, *[13] * len(QUOTED))
    if position.forecast:
        page.hint("Prices are before any discount that your roll earns.")
        page.hint(wording.say("quotes_basis", position.forecast))
        headers = ["Item", "Difficulty", "1st point", "3rd point", "5th point", *(f"Chance of {n}" for n in QUOTED)]
        page.table(headers, map(_quote_row, position.forecast.quotes))
    page.table(["Action", "Cost", "Worth", "Chance", "Against"], [_odds_row(wording, each) for each in position.odds])
    if position.odds:
        page.hint(wording.say("worth_basis"))
    return page.plan


def _quote_row(quote: Quote) -> list[Given]:
    prices = [quote.prices[n - 1] for n in QUOTED]
    chances = [(float(quote.chances[n] / 100), "percent") for n in QUOTED]
    return [(quote.item, "label"), quote.difficulty, *prices, *chances]


def _odds_row(wording: Wording, odds: Odds) -> list[Given]:
    """All to the left, since a figure on the right would run into the words that follow it."""
    return [
        (odds.action, "label"),
        (float(odds.cost), "left money"),
        (wording.say("worth", odds), "left"),
        (float(odds.chance / 100), "left percent"),
        (wording.say("targets", odds), "left"),
    ]


def _status(wording: Wording, week: int, position: Position, commerce: bool) -> TabPlan:
    page = Page("Status", f"{position.faction} at the start of week {week}", 24, 76)
    if commerce:
        page.row(("Treasury", "label"), (float(position.wealth), "left money"))
        for stat, value in position.next_week.items():
            page.row((stat, "label"), (value, "left"))
    for label, text in wording.labelled("status", position, commerce):
        page.row((label, "label"), text)
    return page.plan


def _post(week: int, account: Account | None, post: list[Told]) -> TabPlan:
    page = Page("Post", "Messages and offers", 8, 22, 80)
    earlier = [told for told in account.news if told.event.kind in _POST] if account else []
    rows: list[list[Given]] = [
        [(when, "left"), getattr(told.event, "faction", ""), getattr(told.event, "text", told.text)]
        for when, letters in ((week, post), (week - 1, earlier))
        for told in letters
    ]
    page.table(["Week", "From", "What they say"], rows, "Nothing has come for you.", freeze=True)
    return page.plan


def _results(wording: Wording, week: int, account: Account | None) -> TabPlan:
    page = Page("Results", f"What happened in week {week}" if account else "Results", 38, 13, 76)
    if not account:
        page.hint(_NOT_RUN_YET)
        return page.plan
    page.table(["Your line", "Outcome", "Why"], _line_rows(wording, account), "You wrote no orders.")
    news = [["", "", told.text] for told in account.news if told.event.kind not in _POST]
    page.table(["", "", "Also this week"], news)
    return page.plan


def _line_row(line: LineView) -> list[Given]:
    return [line.order + (" (standing order)" if line.carried else ""), (line.verdict, line.tone), line.why]


def _line_rows(wording: Wording, account: Account) -> list[list[Given]]:
    lines = [_line_row(line) for line in account.lines]
    lines += [_line_row(line) for line in account.coins if line.why]
    lines += [[late.text, ("Not run", "bad"), wording.say("stray", late)] for late in account.late_edits]
    return lines + [["", ("Not counted", "doubt"), remark] for remark in account.remarks]


def _ledger_rows(account: Account) -> list[list[Given]]:
    postings: list[list[Given]] = [list(posting) for posting in account.ledger]
    return [
        [("Opening balance", "label"), None, account.opening],
        *postings,
        [("Closing balance", "label"), None, account.closing],
    ]


def gm_tabs(
    wording: Wording, week: int, positions: list[Position], affairs: Affairs, view: GMView | None, commerce: bool
) -> Iterator[TabPlan]:
    """Each is hidden while it has no table."""
    accounts = view.accounts if view else []
    if commerce or any(each.tracks for each in positions):
        yield _standings(week, positions)
    yield _purses(week, positions)
    yield _every_line(wording, week - 1, accounts)
    if commerce:
        yield from (_every_ledger(week - 1, accounts), _loans(affairs), _disputes(affairs), _secrets(affairs))


def _every_line(wording: Wording, week: int, accounts: list[Account]) -> TabPlan:
    page = Page("Results", f"Every line of week {week}" if accounts else "Results", 22, 38, 13, 80)
    rows = [[account.faction, *row] for account in accounts for row in _line_rows(wording, account)]
    page.table(["Faction", "Line", "Outcome", "Why"], rows, "No lines have been run.", freeze=True)
    return page.hidden_if_empty()


def _every_ledger(week: int, accounts: list[Account]) -> TabPlan:
    page = Page("Ledger", f"Ledgers for week {week}" if accounts else "Ledgers", 22, 44, 14, 14)
    rows = [[account.faction, *row] for account in accounts for row in _ledger_rows(account)]
    page.table(["Faction", "What for", "Amount", "Balance"], rows, _NOT_RUN_YET, freeze=True)
    return page.hidden_if_empty()


def _loans(affairs: Affairs) -> TabPlan:
    page = Page("Loans", "Loans with something still owed", 22, 22, 12, 12, 60)
    rows = [
        (loan.lender, loan.borrower, (float(loan.owed), "left money"), (loan.due, "left"), loan.terms)
        for loan in affairs.loans
    ]
    page.table(["Lender", "Borrower", "Owed", "Due week", "Other terms"], rows, "There are none.", freeze=True)
    return page.hidden_if_empty()


def _disputes(affairs: Affairs) -> TabPlan:
    page = Page("Disputes", "Open disputes", 22, 22, 12, 12, 10)
    rows = [(each.by, each.against, each.cause, (each.week, "left"), _yes(each.public)) for each in affairs.disputes]
    page.table(["Held by", "Against", "Over a", "Since week", "Public"], rows, "There are none.", freeze=True)
    return page.hidden_if_empty()


def _secrets(affairs: Affairs) -> TabPlan:
    page = Page("Secrets", "Bribes paid", 22, 22, 10, 10)
    rows = [(each.faction, each.champion, (each.week, "left"), _yes(each.public)) for each in affairs.secrets]
    page.table(["Faction", "Champion", "Week", "Public"], rows, "There are none.", freeze=True)
    return page.hidden_if_empty()


def _yes(flag: bool) -> str:
    return "Yes" if flag else "No"


def _standings(week: int, positions: list[Position]) -> TabPlan:
    stats = [*positions[0].next_week, *positions[0].tracks] if positions else []
    page = Page("Standings", f"At the start of week {week}", 24, 14, *[12] * (len(stats) + 5))
    rows: list[list[Given]] = [
        [
            each.faction,
            each.wealth,
            *each.next_week.values(),
            *each.tracks.values(),
            each.workers,
            each.mercenaries,
            each.mutineers,
            each.riot,
            _yes(each.frozen),
        ]
        for each in positions
    ]
    page.table(
        ["Faction", "Wealth", *stats, "Workers", "Mercenaries", "Mutineers", "Riot", "Frozen"], rows, freeze=True
    )
    return page.plan


def _purses(week: int, positions: list[Position]) -> TabPlan:
    page = Page("Purses", f"Purses at the start of week {week}", 24, 24, 34, 34)
    rows = [
        [view.merchant.name, each.faction, coins(view.purse), coins(view.vault)]
        for each in positions
        for view in each.merchants
    ]
    page.table(["Merchant", "Faction", "Purse", "Vault"], rows, "There are no merchants.", freeze=True)
    return page.hidden_if_empty()
