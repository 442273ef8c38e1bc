"""Planning a faction's whole workbook, so that it matches the database."""

from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from processor.reports.shapes import Account
from processor.reports.tabs import faction_tabs
from processor.reports.views import Press
from processor.reports.wording import money
from processor.rules.names import fold
from processor.rules.state import STATS
from processor.rules.votes import balloted
from processor.sheets import lines, pages
from processor.sheets.binding import bind, page_name
from processor.sheets.book import BookError
from processor.sheets.contents import Contents, Tab
from processor.sheets.editor import Editor
from processor.sheets.marks import mark
from processor.sheets.plan import Plan
from processor.sheets.schema import ORDERS, ORDERS_TAB, SCENES_TAB
from processor.sheets.stamp import read_stamp
from processor.sheets.table import Row
from processor.turn import amend, closed_tabs, feedback, open_tabs
from processor.turn.borrowing import Borrowed, own_tabs
from processor.turn.drafts import stamped
from processor.turn.open_tabs import Review
from processor.turn.sitting import Sitting, token

OPEN, CLOSED = "#2e7d46", "#b9b2a5"


class FactionBook:
    """`borrowed` is given when a run is being written back.

    `as_read` then says that nothing in this workbook has changed since it was archived.
    """

    def __init__(
        self,
        sitting: Sitting,
        press: Press | None,
        id: str,
        contents: Contents,
        review: Review | None = None,
        borrowed: Borrowed | None = None,
        as_read: bool = False,
    ) -> None:
        self.sitting, self.press, self.id, self.contents = sitting, press, id, contents
        self.review, self.borrowed, self.as_read = review or Review(), borrowed or Borrowed(), as_read
        self.before = read_stamp(contents)
        if self.before.token not in ("", token(sitting.secret, id)):
            raise BookError(f"this is not {sitting.names[id]}'s workbook. Move it away, and theirs will be put back.")
        self.merchants = sitting.directory.merchants.get(id, [])
        position = sitting.outlook.position(id, quotes=False)
        self.treasury = position.wealth
        edition = sitting.edition(position.next_week, position.merchants, position.scenes, self.review.post)
        self.new_edition = edition != self.before.edition
        self.stamp = replace(self.before, token=token(sitting.secret, id), edition=edition)
        self.stamp.weeks = self.before.weeks | self.borrowed.weeks
        if borrowed:
            theirs = {fold(tab.name): tab for tab in own_tabs(contents, self.before)} | borrowed.tabs
            self.stamp.own = sorted(tab.fingerprint() for tab in theirs.values() if not lines.week_of(tab))
        self.old = [week for week in self.stamp.weeks if week < sitting.oldest_week and as_read]
        others = sorted(self.stamp.weeks.keys() - {*self.old, None if sitting.over else sitting.week}, reverse=True)
        self.open = [] if sitting.over else self._open_week()
        self.closed = [editor for week in others for editor in self._other_week(week)]

    def outdated(self) -> bool:
        return self.stamp != self.before or any(editor.changed for editor in self.open + self.closed)

    def plan(self) -> Plan | None:
        """None if the workbook is already as it should be."""
        if not self.outdated():
            return None
        sitting, rules = self.sitting, self.sitting.rules
        lists, ranges = pages.lists_tab(page_name(self.contents, self.borrowed.tabs, "Lists"), self._lists())
        position = sitting.outlook.position(self.id)
        if sitting.over:
            position = replace(position, forecast=None)
        tabs = [
            *(editor.finish(rules, ranges, OPEN) for editor in self.open),
            *faction_tabs(sitting.wording, sitting.week, position, self.account, self.review.post, rules.commerce),
            pages.faction_help(rules, bool(self.merchants)),
            *(editor.finish(rules, None, CLOSED) for editor in self.closed),
            lists,
        ]
        kept = {week: issue for week, issue in self.stamp.weeks.items() if week not in self.old}
        plan = bind(self.contents, tabs, self.borrowed.tabs, replace(self.stamp, weeks=kept))
        plan.remove += [tab.name for tab in self.contents.tabs if lines.week_of(tab) in self.old]
        plan.names = self.borrowed.names
        return plan

    @cached_property
    def account(self) -> Account | None:
        return self.press.account(self.id) if self.press and self.sitting.submitted(self.id) else None

    def _tab(self, name: str) -> Tab | None:
        return self.borrowed.tabs.get(fold(name)) or self.contents.tab(name)

    def _banner(self, week: int, help: str) -> list[str]:
        sitting = self.sitting
        facts = [f"Week {week}", sitting.names[self.id]]
        if week != sitting.week or sitting.over:
            help = "This week is closed. What is typed here now will not run."
            if week >= sitting.week:
                help = "This week is not open at the moment. What is typed here is kept until it is."
        else:
            facts += [f"treasury {money(self.treasury)}"] if sitting.rules.commerce else []
            facts += [f"due {sitting.masthead.deadline}"] if sitting.masthead.deadline else []
        return [" · ".join(facts), f"Note · {help}"]

    def _editors(self, week: int, make: bool) -> tuple[Editor | None, Editor | None]:
        """A tab whose header is broken is left as it is, and the next check says so."""
        orders = scenes = None
        name = lines.orders_tab(week)
        with suppress(BookError):
            if make or self._tab(name):
                columns = lines.order_columns(self.sitting.voters(week, self.id))
                orders = Editor(name, self._tab(name), columns, self._banner(week, ORDERS_TAB.help))
        name = lines.scenes_tab(week)
        with suppress(BookError):
            if (make and self.merchants) or self._tab(name):
                scenes = Editor(name, self._tab(name), SCENES_TAB.columns, self._banner(week, SCENES_TAB.help))
        return orders, scenes

    def _open_week(self) -> list[Editor]:
        sitting, review, week = self.sitting, self.review, self.sitting.week
        seat, issue = sitting.seats[week][self.id], replace(self.stamp.issue(week))
        orders, scenes = self._editors(week, make=True)
        fingerprint = self.contents.fingerprint()
        chosen = review.sent.copies[:1] == [fingerprint]
        merging = chosen and len(review.sent.copies) > 1
        rows: list[Row] = []
        coins: list[Row] = []
        if orders:
            for voter in balloted(seat.voters):
                orders.column(voter)
            rows, issue.carried = amend.carry_in(orders, seat, issue.carried)
            issue.written_in = not orders.new and (
                issue.written_in or [mark(row.values) for row in rows] != issue.carried
            )
            if merging:
                amend.show_votes(orders, rows, review.sent, seat.voters)
            open_tabs.review_orders(orders, rows, sitting, self.id, review)
        if scenes:
            issue.scenes = True
            coins = open_tabs.post_scenes(scenes, sitting, self.id, reword=self.new_edition)
            if merging:
                amend.show_coins(scenes, coins, review.sent)
            open_tabs.review_coins(scenes, coins, sitting, self.id)
        if self.contents.file is not None and fingerprint in review.rounds:
            issue = stamped(issue, rows, coins, seat.voters, review.rounds[fingerprint], merged=chosen)
        self.stamp.weeks[week] = issue
        editors = [each for each in (orders, scenes) if each]
        return editors if sitting.rules.commerce else editors[::-1]

    def _other_week(self, week: int) -> list[Editor]:
        sitting, (orders, scenes) = self.sitting, self._editors(week, make=False)
        editors = [each for each in (orders, scenes) if each]
        if week >= sitting.week:
            for editor in editors:
                feedback.write_results(editor, {})
            return editors
        sent, seat = sitting.submitted(self.id), sitting.seats.get(week, {}).get(self.id)
        seen, latest = sent.seen.get(week) if sent else None, week == sitting.week - 1
        skipped = latest and bool(sent and sent.skipped)
        account = self.account if latest and self.new_edition else None
        # The tab is only made to show what ran if it is the very one that was read.
        ran = sent if latest and not skipped and (self.as_read or week in self.borrowed.weeks) else None
        rows, coins = lines.typed_orders(orders.rows) if orders else [], scenes.rows if scenes else []
        if ran and seat and orders:
            issue = replace(self.stamp.issue(week))
            rows, issue.carried = amend.carry_in(orders, seat, issue.carried)
            amend.show_votes(orders, rows, ran, seat.voters)
            if scenes:
                amend.show_coins(scenes, coins, ran)
            self.stamp.weeks[week] = stamped(issue, rows, coins, seat.voters, ran.round + 1, merged=True)
        if orders:
            results = closed_tabs.order_results(rows, sent, account) if sent and account else None
            closed_tabs.write_closed(orders, rows, seen, results, skipped)
        if scenes:
            results = closed_tabs.scene_results(coins, sent, account) if sent and account else None
            closed_tabs.write_closed(scenes, lines.with_a_choice(coins), seen, results, skipped)
        return editors

    def _lists(self) -> dict[str, list[str]]:
        sitting, directory = self.sitting, self.sitting.directory
        traded = [*sitting.rules.market, STATS[0], *directory.for_hire(), *directory.bribable(self.id)]
        return pages.fixed_lists("Yes or No", "Coins") | {
            "Orders": [name for name, form in ORDERS.items() if form.is_on(sitting.rules)],
            "Items": (traded if sitting.rules.commerce else []) + self.merchants,
            "Factions": [name for name in directory.factions.names if name != sitting.names[self.id]],
        }
