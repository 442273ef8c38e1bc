"""Planning a faction's whole workbook, so that it matches the database."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from processor.reports.shapes import Account
from processor.reports.tabs import faction_tabs
from processor.reports.views import Press
from processor.reports.wording import money
from processor.rules.names import fold
from processor.rules.state import STATS
from processor.sheets import lines, pages
from processor.sheets.binding import bind, page_name
from processor.sheets.book import BookError
from processor.sheets.contents import Contents, Tab
from processor.sheets.editor import Editor
from processor.sheets.plan import Plan
from processor.sheets.schema import ORDERS, ORDERS_TAB, SCENES_TAB
from processor.sheets.stamp import SCENES, Stamp, read_stamp
from processor.turn import closed_tabs, open_tabs
from processor.turn.open_tabs import Review
from processor.turn.sitting import WEEKS_KEPT, Sitting, token

OPEN, CLOSED = "#2e7d46", "#b9b2a5"


class FactionBook:
    """`copies` are the workbooks that the week just run was read from, best first, if they are not just this one.

    `as_read` says that nothing in this workbook has changed since it was archived.
    """

    def __init__(
        self,
        sitting: Sitting,
        press: Press | None,
        id: str,
        contents: Contents,
        review: Review | None = None,
        copies: Sequence[Contents] = (),
        as_read: bool = False,
    ) -> None:
        self.sitting, self.press, self.id, self.contents = sitting, press, id, contents
        self.review, self.copies, self.as_read = review or Review(), copies, as_read
        self.stamp = read_stamp(contents)
        if self.stamp.token not in ("", token(sitting.secret, id)):
            raise BookError(f"this is not {sitting.names[id]}'s workbook. Move it away, and theirs will be put back.")
        self.merchants = sitting.directory.merchants.get(id, [])
        position = sitting.outlook.position(id, quotes=False)
        self.treasury = position.wealth
        self.edition = sitting.edition(
            position.next_week, [each.merchant for each in position.merchants], self.review.post
        )
        self.changed = self.stamp.edition != self.edition
        self.borrowed = self._borrow()

    @cached_property
    def _weekly(self) -> tuple[list[Editor], list[Editor], list[int]]:
        """The open week's tabs, the other weeks' tabs, and the weeks whose tabs are old enough to go."""
        sitting, weeks = self.sitting, self.stamp.weeks
        old = [week for week in weeks if week < sitting.week - WEEKS_KEPT and self.as_read]
        others = sorted(weeks.keys() - {*old, None if sitting.over else sitting.week}, reverse=True)
        return (
            [] if sitting.over else self._open_week(),
            [tab for week in others for tab in self._other_week(week)],
            old,
        )

    def outdated(self) -> bool:
        if self.changed:
            return True
        opened, others, _ = self._weekly
        return self.changed or any(editor.changed for editor in opened + others)

    def plan(self) -> Plan | None:
        """None if the workbook is already as it should be."""
        if not self.outdated():
            return None
        sitting, stamp, week = self.sitting, self.stamp, self.sitting.week
        opened, others, old = self._weekly
        lists, ranges = pages.lists_tab(page_name(self.contents, self.borrowed, "Lists"), self._lists())
        position = sitting.outlook.position(self.id)
        tabs = [
            *(editor.finish(sitting.rules, ranges, OPEN) for editor in opened),
            *faction_tabs(sitting.wording, week, position, self.account, self.review.post, sitting.rules.commerce),
            pages.faction_help(sitting.rules, bool(self.merchants)),
            *(editor.finish(sitting.rules, None, CLOSED) for editor in others),
            lists,
        ]
        kept = {each: marks for each, marks in stamp.weeks.items() if each not in old}
        plan = bind(self.contents, tabs, self.borrowed, Stamp(token(sitting.secret, self.id), self.edition, weeks=kept))
        plan.remove += [tab.name for tab in self.contents.tabs if lines.week_of(tab) in old]
        plan.names = {name: refers for copy in reversed(self.copies) for name, refers in copy.names.items()}
        return plan

    @cached_property
    def account(self) -> Account | None:
        return self.press.account(self.id) if self.press and self.sitting.submitted(self.id) else None

    def _borrow(self) -> dict[str, Tab]:
        """Tabs that come from other copies, by folded name: the lines that ran, and the players' own tabs."""
        tabs: dict[str, Tab] = {}
        ran, oldest = self.sitting.week - 1, self.sitting.week - WEEKS_KEPT
        for copy in self.copies:
            stamp = read_stamp(copy)
            for tab in copy.tabs:
                week, ours = lines.week_of(tab) or 0, self.contents.tab(tab.name)
                if (week == ran or (week >= oldest and not ours)) if week in stamp.weeks else not stamp.owns(tab):
                    tabs.setdefault(fold(tab.name), replace(tab, name=ours.name) if ours else tab)
            self.stamp.weeks = {week: stamp.weeks[week] for week in stamp.weeks if week >= oldest} | self.stamp.weeks
        return tabs

    def _tab(self, name: str) -> Tab | None:
        return self.borrowed.get(fold(name)) or self.contents.tab(name)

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
        week, stamp = self.sitting.week, self.stamp
        orders, scenes = self._editors(week, make=True)
        marks = stamp.carried(week)
        if orders:
            marks = open_tabs.edit_orders(orders, self.sitting, self.id, [] if orders.new else marks, self.review)
        if scenes:
            open_tabs.edit_scenes(scenes, self.sitting, self.id)
        issued = marks + ([SCENES] if scenes else [])
        self.changed = self.changed or stamp.weeks.get(week) != issued
        stamp.weeks[week] = issued
        editors = [each for each in (orders, scenes) if each]
        return editors if self.sitting.rules.commerce else editors[::-1]

    def _other_week(self, week: int) -> list[Editor]:
        orders, scenes = self._editors(week, make=False)
        sent = self.sitting.submitted(self.id)
        seen = sent.seen.get(week) if sent else None
        account = self.account if self.changed and week == self.sitting.week - 1 else None
        merged = sent if sent and account and len(sent.copies) > 1 and (self.as_read or self.copies) else None
        if orders:
            voters = self.sitting.voters(week, self.id)
            rows = closed_tabs.show_merged_votes(orders, merged, voters) if merged else lines.typed_orders(orders.table)
            results = closed_tabs.order_results(rows, sent, account) if sent and account else None
            closed_tabs.write_closed(orders, rows, seen, results)
        if scenes:
            rows = closed_tabs.show_merged_coins(scenes, merged) if merged else scenes.table.rows()
            results = closed_tabs.scene_results(rows, sent, account) if sent and account else None
            closed_tabs.write_closed(scenes, lines.with_a_choice(rows), seen, results)
        return [each for each in (orders, scenes) if each]

    def _lists(self) -> dict[str, list[str]]:
        sitting, directory = self.sitting, self.sitting.directory
        traded = [*sitting.rules.market, STATS[0], *directory.for_hire(), *directory.bribable(self.id)]
        return pages.fixed_lists("Yes or No", "Coins") | {
            "Orders": [name for name, form in ORDERS.items() if form.is_on(sitting.rules)],
            "Items": (traded if sitting.rules.commerce else []) + self.merchants,
            "Factions": [name for name in directory.factions.names if name != sitting.names[self.id]],
        }
