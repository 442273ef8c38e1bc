"""Planning a faction's whole workbook, so that it matches the database."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import json
from msgspec.structs import replace

from processor.campaign.copies import has_news, own_tabs, updates_shown
from processor.campaign.open_week import OpenWeek
from processor.campaign.records import Shown
from processor.campaign.store import WEEKS_KEPT
from processor.campaign.team import Team
from processor.forms.editor import Editor
from processor.forms.grid import pages
from processor.forms.grid.binding import bind, page_name
from processor.forms.grid.book import BookError
from processor.forms.grid.contents import Contents, Tab, digest
from processor.forms.grid.plan import CLOSED, OPEN, Plan, TabPlan
from processor.forms.grid.stamp import Stamp, read_stamp
from processor.forms.schema import ORDERS_TAB, SCENES_TAB
from processor.forms.weekly_tabs import order_columns, orders_tab, scenes_tab, week_of, written_lines
from processor.orderbook.book import OrderBook
from processor.outbox.findings import Advice
from processor.outbox.workbooks.help_tabs import faction_help, fixed_lists
from processor.outbox.workbooks.history import history_tab
from processor.outbox.workbooks.own_tabs import borrow, has_new_work
from processor.outbox.workbooks.weekly_tabs import WeekTabs
from processor.reports.filters import money
from processor.reports.shapes import Account
from processor.reports.tabs import faction_tabs
from processor.reports.views import WeekViews
from processor.rules.names import fold


@dataclass
class HeldWorkbook:
    """A workbook that is to be brought up to date, and what is known of it."""

    contents: Contents = field(default_factory=Contents)
    issued: Shown | None = None
    taken_in: bool = False  # nothing in it is news to the order book
    archived: bool = False  # just as it is, so that old tabs may go
    copies: dict[str, Contents] = field(default_factory=dict)  # taken in since it was written, by their archive paths

    def shown(self, stamp: Stamp, number: int) -> int:
        return (updates_shown(stamp, self.issued, number) if self.issued else None) or 0


def to_issue(week: OpenWeek, team: Team, delegate: str | None) -> Shown:
    """What a workbook that is written now will hold."""
    updates = {number: len(book.log) for number, book in sorted(team.books.items())}
    holders, latest = () if delegate else tuple(each.id for each in team.present), max(updates, default=0)
    scenes = team.id in week.directory.merchants and not week.over and latest == week.number
    return Shown(team.id, delegate, latest, updates, holders, scenes)


class FactionWorkbook:
    def __init__(
        self,
        week: OpenWeek,
        views: WeekViews | None,
        team: Team,
        held: HeldWorkbook,
        token: str,
        advice: Advice,
        is_home: bool = True,
    ) -> None:
        self.week, self.views, self.held, self.advice, self.is_home = week, views, held, advice, is_home
        self.team, self.id = team, team.id
        self.contents, self.before = held.contents, read_stamp(held.contents)
        self.merchants = week.directory.merchants.get(team.id, [])
        position = week.outlook.position(team.id, quotes=False)
        self.treasury = position.wealth
        self.post = [*advice.post.values(), *advice.bids.values()]
        private = json.encode([position.next_week, position.tracks, position.merchants, position.scenes, self.post])
        version, work = digest([week.public_version, private]), self.before.work if is_home else ""
        self.stamp = replace(self.before, token=token, version=version, weeks={}, work=work)
        self.old = [number for number in self.before.weeks if number < week.number - WEEKS_KEPT]
        if not held.archived:
            self.stamp.weeks, self.old = dict.fromkeys(self.old), []
        self.has_formulas = False
        self.open: list[Editor] = []
        self.closed: list[Editor] = []
        self.settled: list[TabPlan] = []
        for number in sorted(team.books, reverse=True):
            self._plan_week(number)
        for tab in (tab for tab in self.contents.tabs if not is_home and week_of(tab) in self.old):
            self._close(tab)

    @property
    def shows_only_the_book(self) -> bool:
        """Whether a copy of it would come back as it went, if its reader changed nothing."""
        return not self.has_formulas and all(shown is None for shown in self.stamp.weeks.values())

    def outdated(self) -> bool:
        return self.stamp != self.before or any(editor.changed for editor in self.open + self.closed)

    def plan(self) -> Plan | None:
        """None if the workbook is already as it should be."""
        return self.full_plan() if self.outdated() else None

    def full_plan(self) -> Plan:
        week, rules, borrowed = self.week, self.week.rules, borrow(self.contents, list(self.held.copies.values()))
        lists, ranges = pages.lists_tab(page_name(self.contents, self.before, borrowed, "Lists"), self._lists())
        position = week.outlook.position(self.id)
        unhide = rules.commerce and not self.before.has_page("Ledger")
        if week.over:
            position = replace(position, forecast=None, odds=[])
        tabs = [
            *(editor.finish(rules, ranges, OPEN, unhide) for editor in self.open),
            *faction_tabs(week.wording, week.number, position, self.account, self.post, rules.commerce),
            history_tab(week.number, self.team),
            faction_help(rules, week.directory.offered(self.id), bool(self.merchants)),
            *(editor.finish(rules, None, CLOSED) for editor in self.closed),
            *self.settled,
            lists,
        ]
        kept = [tab for tab in own_tabs(self.contents, self.before) if week_of(tab) not in self.stamp.weeks]
        theirs = {fold(tab.name): tab for tab in kept if not self.contents.blank} | borrowed
        stamp = replace(self.stamp, own=sorted(tab.fingerprint() for tab in theirs.values()))
        is_sheet = self.contents.tabs and self.contents.file is None
        if self.is_home and not is_sheet and (borrowed or not stamp.work or has_new_work(self.contents)):
            stamp.work = digest([stamp.work, stamp.token, stamp.own])
        plan = bind(self.contents, tabs, borrowed, stamp)
        plan.remove += [tab.name for tab in self.contents.tabs if week_of(tab) in self.old]
        first = next((tab.name for tab in self.contents.tabs if week_of(tab) in self.stamp.weeks), None)
        plan.arrange = plan.arrange or (self.before.version != self.stamp.version and first != plan.tabs[0].name)
        return plan

    @cached_property
    def account(self) -> Account | None:
        return self.views.account(self.id) if self.views and self.week.submitted(self.id) else None

    def _shown(self, number: int) -> int:
        return self.held.shown(self.before, number)

    def _plan_week(self, number: int) -> None:
        week = self.week
        is_open = number == week.number and not week.over
        if self._is_settled(number):
            self.stamp.weeks[number] = None
            self.settled += [TabPlan(tab.name) for tab in self.contents.tabs if week_of(tab) == number]
            return
        try:
            tabs = self._week_tabs(number, is_open)
            in_step = not tabs or tabs.orders.new or self._in_step(number)
        except BookError:  # a tab whose header is broken is left as it is, and the next check says so
            if not self.is_home:
                raise
            self.stamp.weeks[number] = self._shown(number)
            return
        if not tabs:
            return
        self.stamp.weeks[number] = None if in_step else self._shown(number)
        if is_open:
            tabs.post_scenes(reword=self.stamp.version != self.before.version)
        if in_step:
            tabs.show_book()
        if number >= week.number:
            self.has_formulas |= any(line.formulas for line in written_lines(tabs.orders.table))
        if is_open:
            tabs.give_feedback(self.advice)
            self.open = tabs.editors if week.rules.commerce else tabs.editors[::-1]
            return
        if number >= week.number:
            tabs.clear_results()
        elif number == week.number - 1:
            tabs.give_results(week.submitted(self.id), self.account)
        else:
            tabs.give_results(None, None)
        self.closed += tabs.editors

    def _close(self, tab: Tab) -> None:
        """An old week may still be open in a delegate's last workbook, and its tab stays if their work draws on it."""
        schema = ORDERS_TAB if fold(tab.name).startswith("orders") else SCENES_TAB
        with suppress(BookError):
            self.closed.append(Editor(tab.name, tab, schema.columns, self._banner(week_of(tab) or 0, "")))

    def _is_settled(self, number: int) -> bool:
        """Whether an old week's tabs had their results when they were last written, and nothing has changed since."""
        issued, log = self.held.issued, self.team.books[number].log
        if not (issued and self.held.taken_in and number < min(issued.week, self.week.number - 1)):
            return False
        return updates_shown(self.before, issued, number) == len(log) and self.before.weeks[number] is None

    def _in_step(self, number: int) -> bool:
        """False if a tab holds something that has yet to be taken in. What is typed on it is then left alone."""
        issued = self.held.issued
        if not self.is_home:
            return True
        if not issued or updates_shown(self.before, issued, number) is None:
            return False
        return self.held.taken_in or not has_news(self.week, self.team, self.contents, issued, number)

    def _week_tabs(self, number: int, is_open: bool) -> WeekTabs | None:
        """A week that is not open gets new tabs only in a new workbook, and only if it has something to show."""
        stored, orders, scenes = self.team.books[number], orders_tab(number), scenes_tab(number)
        book = OrderBook(stored.log) if self.contents.blank else OrderBook()
        if not (is_open or self.contents.tab(orders) or book.lines or book.coins):
            return None
        banner, coins = self._banner(number, ORDERS_TAB.help), None
        lines = Editor(orders, self.contents.tab(orders), order_columns(stored.voters), banner)
        if self.contents.tab(scenes) or book.coins or (is_open and self.merchants):
            coins = Editor(scenes, self.contents.tab(scenes), SCENES_TAB.columns, self._banner(number, SCENES_TAB.help))
        return WeekTabs(self.week, self.team, number, lines, coins)

    def _banner(self, number: int, help: str) -> list[str]:
        week = self.week
        facts = [f"Week {number}", week.names[self.id]]
        if number < week.number:
            help = "This week is closed. What is typed here now will not run."
        elif number > week.number or week.over:
            help = "This week is not open at the moment. What is typed here is kept until it is."
        else:
            facts += [f"treasury {money(self.treasury)}"] if week.rules.commerce else []
            facts += [f"due {week.masthead.deadline}"] if week.masthead.deadline else []
        return [" · ".join(facts), f"Note · {help}"]

    def _lists(self) -> dict[str, list[str]]:
        week, directory = self.week, self.week.directory
        traded = [
            *dict.fromkeys([*week.rules.market, *directory.catalogue.stats]),
            *directory.for_hire(),
            *directory.bribable(self.id),
        ]
        return fixed_lists("Yes or No", "Coins") | {
            "Orders": list(directory.offered(self.id)),
            "Items": (traded if week.rules.commerce else []) + self.merchants,
            "Factions": [name for name in directory.factions.names if name != week.names[self.id]],
        }
