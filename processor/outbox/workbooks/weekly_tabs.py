"""One week's two tabs in a faction's workbook: the order book's lines, the scenes, and a Result beside each."""

from collections.abc import Mapping

from processor.campaign.open_week import OpenWeek
from processor.campaign.team import Team
from processor.forms.editor import Editor
from processor.forms.grid.contents import Cell
from processor.forms.table import Row
from processor.forms.typed import CHOICES, RowPlace, SceneKey, scene_of
from processor.forms.weekly_tabs import chosen_coins, is_struck, order_rows, row_place
from processor.orderbook.book import OrderBook
from processor.outbox.findings import Advice
from processor.outbox.workbooks import results_column, rows
from processor.reports.record import Submission
from processor.reports.shapes import Account
from processor.rules.names import fold
from processor.rules.votes import balloted

_STRUCK = "Withdrawn: this line is struck through."


class WeekTabs:
    def __init__(self, week: OpenWeek, team: Team, number: int, orders: Editor, scenes: Editor | None) -> None:
        self.week, self.team, self.number, self.orders, self.scenes = week, team, number, orders, scenes
        self.stored = team.books[number]
        self.book = OrderBook(self.stored.log)
        self.rows = rows.find_lines(orders, self.book.lines, week.reader(team.id), closed=number < week.number)
        self.earlier_results = {line: results_column.split(orders, row)[0] for line, row in self.rows.items()}

    @property
    def editors(self) -> list[Editor]:
        return [self.orders, self.scenes] if self.scenes else [self.orders]

    def post_scenes(self, reword: bool) -> None:
        """Give each of the faction's scenes a row. Without `reword`, terms that are there stay."""
        if not (editor := self.scenes):
            return
        editor.add_new_columns()
        can_use = {header for brief in self.week.briefs(self.team.id) for header in brief.choices}
        editor.offered = {header: header in can_use or not can_use for header in CHOICES}
        by_scene = {scene_of(row.values): row for row in reversed(editor.rows)}
        for brief in self.week.briefs(self.team.id):
            names: dict[str, Cell] = {"Scene": brief.terms.title, "Merchant": brief.terms.merchant}
            row = by_scene.get(scene_of(names)) or editor.append(names)
            terms = ("" if reword else editor.get(row.index, "Terms")) or self.week.wording.say("terms", brief)
            for header, text in {"Story": brief.story, "Terms": terms}.items():
                editor.set(row.index, header, text or None, "given")

    def show_book(self) -> None:
        voters = balloted(self.stored.voters)
        if self.number == self.week.number:
            for voter in voters:
                self.orders.column(voter)  # adds it if it is missing
        self.rows = rows.show_lines(self.orders, self.book.lines, self.rows, voters)
        self.orders.unmerge_if_changed()
        if self.scenes:
            rows.show_coins(self.scenes, self.book.coins)
            self.scenes.unmerge_if_changed()

    def give_feedback(self, advice: Advice) -> None:
        """For the open week."""
        places: dict[int | SceneKey, RowPlace] = {
            line: row_place(self.orders.table, row) for line, row in self.rows.items()
        }
        coin_rows = self._coin_rows()
        if self.scenes:
            places |= {scene: row_place(self.scenes.table, row.index) for scene, row in coin_rows.items()}
        judged = self.week.judge(self.team, places)
        self._write_orders(
            {line.number: results_column.feedback(line, advice.about(line.number)) for line in judged.lines}
        )
        if self.scenes:
            in_play = {(fold(each.terms.title), fold(each.terms.merchant)) for each in self.week.briefs(self.team.id)}
            results = {}
            for row in self.scenes.rows:
                if scene_of(row.values) not in in_play:
                    results[row.index] = "Withdrawn: this scene is not in play this week."
                elif row is not coin_rows[scene_of(row.values)] and row.values.keys() & CHOICES:
                    results[row.index] = "Not run: a row above already chooses for this merchant in this scene."
            for scene, verdict in zip(self.book.coins, judged.coins, strict=True):
                if scene in coin_rows:
                    results[coin_rows[scene].index] = results_column.feedback(verdict)
            results_column.write_results(self.scenes, results)

    def clear_results(self) -> None:
        """For a week that was open before an undo."""
        for editor in self.editors:
            results_column.write_results(editor, {})

    def give_results(self, played: Submission | None, account: Account | None) -> None:
        """For a closed week. With no `account` of it, the results that are there stay."""
        in_time = OrderBook(self.stored.log[: self.stored.cutoff or 0])
        unread = self.stored.cutoff is None or bool(played and played.skipped)
        results = dict(self.earlier_results)
        if played and account:
            views = zip(played.lines, account.lines, strict=True)
            results |= {line.number: f"{view.verdict}: {view.why}" for line, view in views}
        for line in self.book.lines:
            ran = in_time.numbered.get(line.number)
            if not ran or ran.typed.differs_in(line.typed):
                results[line.number] = results_column.not_run(unread, results.get(line.number, ""))
        self._write_orders(results)
        if self.scenes:
            stories = {row.index: results_column.split(self.scenes, row.index)[0] for row in self.scenes.rows}
            if played and account:
                stories = {row.index: _scene_result(row, played, account) for row in self.scenes.rows}
            for scene, row in self._coin_rows().items():
                typed, chosen = self.book.coins.get(scene), in_time.coins.get(scene)
                if typed and (not chosen or chosen.differs_in(typed)):
                    stories[row.index] = results_column.not_run(unread, stories[row.index])
            results_column.write_results(self.scenes, stories)

    def _write_orders(self, by_number: Mapping[int, str]) -> None:
        table = self.orders.table
        results = {row.index: _STRUCK for row in order_rows(table) if is_struck(table, row)} if table.tab.struck else {}
        results |= {row: by_number.get(line, "") for line, row in self.rows.items()}
        results_column.write_results(self.orders, results)

    def _coin_rows(self) -> dict[SceneKey, Row]:
        """The row that speaks for each merchant in each scene."""
        if not self.scenes:
            return {}
        by_index = {row.index: row for row in self.scenes.rows}
        found = {scene_of(row.values): row for row in reversed(self.scenes.rows)}
        for scene, typed in chosen_coins(self.scenes.table).items():
            if typed.place and by_index[typed.place.row].values.keys() & CHOICES:
                found[scene] = by_index[typed.place.row]
        return found


def _scene_result(row: Row, played: Submission, account: Account) -> str:
    scene = scene_of(row.values)
    stories = (told.text for told in account.news if fold(getattr(told.event, "title", "")) == (scene[0] or None))
    story = next(stories, "")
    for coin in played.coins:
        if coin.remarks and scene_of(coin.cells) == scene:
            return f"Skipped: {' '.join(coin.remarks)} {story}".strip()
    return f"Played: {story}" if story else "Withdrawn: this scene was not played."
