"""The one privacy filter. Reports, sheets and mail are built from these views, and are never handed the state."""

from collections import defaultdict
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from processor.forms.typed import describe
from processor.orderbook.verdicts import Verdict
from processor.reports import glance, shapes
from processor.reports.record import Record, Summary
from processor.reports.shapes import Position, Told
from processor.reports.wording import Wording
from processor.rules.actions import Acted
from processor.rules.champions import FellThrough, employers, missing_champions
from processor.rules.dice import dice_key, seal
from processor.rules.events import Event, Fact, Ledger, Rolled
from processor.rules.house_rules import HouseRules
from processor.rules.inputs import Cast, Merchant, Scene
from processor.rules.market import Negotiated
from processor.rules.merchants.briefs import briefs
from processor.rules.merchants.scenes import ScenePlayed
from processor.rules.money import money
from processor.rules.names import WORLD, fold
from processor.rules.odds import Bookmaker
from processor.rules.pricing import going_rate
from processor.rules.quotes import forecast
from processor.rules.ranking import standing
from processor.rules.roster import CommerceOrder
from processor.rules.state import Dispute, Loan, Secret, State

T = TypeVar("T")
CHARTED_WEEKS = 12
# Events of these kinds are sorted, so that nothing shows in what order they were played.
_ORDER_IS_SECRET = ("Shopped", "Outbid", "Courted", "ChampionHired", "SetByHand", "Attempted")
_FIELDS_WITH_IDS = ("faction", "other", "lender", "borrower", "by", "against")


def summarise(rules: HouseRules, state: State) -> Summary:
    prices = {item: money(going_rate(rules, state, state.week + 1, item)) for item in rules.market}
    return Summary(state.week, prices, {id: faction.balance for id, faction in state.factions.items()})


def _is_hoarding(position: Position) -> bool:
    return position.investment_return > 2 * position.next_week["Commerce"] + 10


def _with_coins(merchant: Merchant, state: State) -> shapes.MerchantView:
    coins = state.coins[fold(merchant.name)]
    return shapes.MerchantView(merchant, coins.purse, coins.vault)


class Outlook:
    """Views of a state: how things stand as the next week opens."""

    def __init__(self, rules: HouseRules, state: State, cast: Cast, scenes: list[Scene]) -> None:
        self.rules, self._state, self.cast = rules, state, cast
        self.names = {id: faction.name for id, faction in state.factions.items()}
        self._any_renamed = any(id != name for id, name in self.names.items())
        self.pool = state.pool(rules)
        self.briefs = briefs(rules, state, cast, scenes)
        self._last_position: dict[str, Position] = {}

    def named(self, value: T) -> T:
        """The same value with each faction's current name in place of its id."""
        return self._rename(value) if self._any_renamed else value

    def _rename(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._rename(each) for each in value]
        if not isinstance(value, Struct):
            return value
        renamed = {
            field: self.names.get(each, each) if field in _FIELDS_WITH_IDS else self._rename(each)
            for field, each in asdict(value).items()
        }
        return replace(value, **renamed)

    @cached_property
    def _by_party(self) -> dict[str, list[Any]]:
        """Loans, disputes, Secrets and merchants, under each faction that is a party to them."""
        found: dict[str, list[Any]] = defaultdict(list)
        state = self._state
        for loan in state.loans:
            for party in (loan.lender, loan.borrower):
                found[party].append(replace(loan, terms=""))  # the terms are kept for the GM
        for dispute in state.disputes:
            for party in (dispute.by, dispute.against):
                found[party].append(dispute)
        for secret in state.secrets:
            found[secret.faction].append(secret)
        for merchant in self.cast.merchants:
            found[merchant.faction].append(_with_coins(merchant, state))
        return found

    def position(self, id: str, quotes: bool = True) -> Position:
        """For the faction itself, and the GM."""
        if id in self._last_position:
            return self._last_position[id]
        state, faction = self._state, self._state.factions[id]
        affairs = self.named(self._by_party[id])
        odds = self._bookmaker.odds(id) if quotes else []
        ahead = forecast(self.rules, state, id, self.pool) if quotes and self.rules.commerce else None
        aimed = {each.name for each in self.cast.catalogue.actions if each.has_target}
        position = Position(
            faction=faction.name,
            wealth=faction.balance,
            debt_limit=-faction.overdraft,
            frozen=faction.frozen,
            investment_return=faction.investment_return,
            next_week=faction.stats(state.week + 1),
            workers=len(faction.workers),
            mercenaries=len(faction.mercenaries),
            mutineers=faction.mutineers,
            riot=faction.riot,
            lost_production=faction.lost_production,
            casualties=faction.casualties,
            champion=faction.champion(state.week + 1),
            enemies=sorted(self.names[side] for war in state.wars if id in war for side in war if side != id),
            loans=[each for each in affairs if isinstance(each, Loan)],
            disputes=[each for each in affairs if isinstance(each, Dispute)],
            secrets=[each for each in affairs if isinstance(each, Secret)],
            merchants=[each for each in affairs if isinstance(each, shapes.MerchantView)],
            scenes=self.briefs.get(id, []),
            forecast=ahead,
            tracks={name: faction.track(name) for name in self.cast.catalogue.track_names},
            odds=odds,
            moves=glance.best_moves(odds, aimed, ahead.credit if ahead else faction.credit),
        )
        if quotes:
            self._last_position = {id: position}  # one faction's report, workbook and mail are made together
        return position

    @cached_property
    def _bookmaker(self) -> Bookmaker:
        return Bookmaker(self.rules, self._state, self.cast.catalogue)

    def public_score(self, final: bool) -> str:
        """A secret track ranks nobody until the finale."""
        return self.rules.score if final else self.cast.catalogue.public_score(self.rules)

    def standings(self, final: bool) -> list[shapes.Standing]:
        """For everyone. Treasuries are left out unless the books are open."""
        week, score = self._state.week + 1, self.public_score(final)
        rules = replace(self.rules, score=score)
        open_books = self.rules.commerce and (final or self.rules.public_treasuries)
        tracks = [track.name for track in self.cast.catalogue.tracks if not track.secret or track.name == score]
        factions = [each for each in self._state.factions.values() if each.active]
        factions.sort(key=lambda each: (-each.in_force("Commerce", week), each.name.casefold()))
        ranks: dict[object, int] = {}
        if score or open_books:
            factions.sort(key=lambda each: standing(rules, each, final), reverse=True)
            for place, each in enumerate(factions, 1):
                ranks.setdefault(standing(rules, each, final), place)
        return [
            shapes.Standing(
                each.id,
                each.name,
                each.stats(week),
                each.riot,
                each.mutineers,
                wealth=each.balance if open_books else None,
                tracks={name: each.track(name) for name in tracks},
                rank=ranks.get(standing(rules, each, final)),
            )
            for each in factions
        ]

    def champions(self) -> list[shapes.ChampionView]:
        hired = employers(self._state, self._state.week + 1)
        missing = set(map(fold, missing_champions(self._state)))
        return [
            shapes.ChampionView(
                each.name,
                self.names.get(each.faction, ""),
                each.tier,
                self.names.get(hired.get(fold(each.name), ""), ""),
                fold(each.name) in missing,
            )
            for each in sorted(self.cast.champions, key=lambda each: each.name.casefold())
        ]

    def affairs(self) -> shapes.Affairs:
        """For the GM."""
        state = self._state
        return self.named(shapes.Affairs(list(state.loans), list(state.disputes), list(state.secrets)))


class WeekViews:
    """Views of a resolved week. A preview has no dice keys."""

    def __init__(
        self,
        record: Record,
        facts: list[Fact],
        history: list[Summary],
        secret: bytes,
        wording: Wording,
        preview: bool = False,
    ) -> None:
        self._record, self._history, self._secret, self._wording = record, history, secret, wording
        self.edition = shapes.Edition(
            record.masthead,
            record.week,
            record.rules.commerce,
            record.run > 1,
            preview,
            record.finale,
            record.previewed,
            record.undone_because,
        )
        self._public = [fact.event for fact in facts if fact.public]
        self._for_gm = [fact.event for fact in facts if not (fact.public or fact.factions)]
        self._private: dict[str, list[Fact]] = defaultdict(list)
        for fact in facts:
            for id in fact.factions:
                self._private[id].append(fact)
        self._last_account: dict[str, shapes.Account] = {}

    @cached_property
    def outlook(self) -> Outlook:
        record = self._record
        return Outlook(record.rules, record.state, record.roster.cast, [] if record.finale else record.next_scenes)

    def _dice(self, owner: str, events: list[Event]) -> shapes.DiceView:
        week = self._record.week
        key = dice_key(self._secret, week, owner)
        rolls = [roll for event in events if isinstance(event, Rolled) for roll in event.rolls]
        shown = None if self.edition.preview else key.hex()
        return shapes.DiceView(owner, shown, seal(key), seal(dice_key(self._secret, week + 1, owner)), rolls)

    def _faction_dice(self, id: str) -> shapes.DiceView:
        return self._dice(id, [fact.event for fact in self._private[id]])

    @cached_property
    def _world_dice(self) -> shapes.DiceView:
        return self._dice(WORLD, self._public)

    @cached_property
    def _standings(self) -> list[shapes.Standing]:
        return self.outlook.standings(self._record.finale)

    @cached_property
    def _merchants(self) -> list[Merchant]:
        return sorted(self._record.roster.cast.merchants, key=lambda each: each.name.casefold())

    def _told(self, event: Event, you: str) -> Told:
        event = self.outlook.named(event)
        return Told(self._wording.result(event, you), event)

    def public(self) -> shapes.PublicView:
        record, names = self._record, self.outlook.names
        base = {item: each.base_cost for item, each in record.rules.market.items()}
        listed = self._prices_by_week(base)
        order = [id for event in self._public if isinstance(event, CommerceOrder) for id in event.order]
        events = [self.outlook.named(each) for each in self._public if not isinstance(each, Rolled | CommerceOrder)]
        return shapes.PublicView(
            self.edition,
            events=sorted(events, key=lambda event: repr(event) if event.kind in _ORDER_IS_SECRET else ""),
            commerce_order=[names[id] for id in order],
            factions=[shapes.Name(id, name, record.roster.members[id].slug) for id, name in names.items()],
            merchants=[
                shapes.Character(each.name, names[each.faction], each.persona, each.quirk) for each in self._merchants
            ],
            standings=self._standings,
            prices={week: {item: then.get(item, base[item]) for item in base} for week, then in listed.items()},
            price_history={item: {week: then[item] for week, then in listed.items() if item in then} for item in base},
            difficulties={item: each.difficulty for item, each in record.rules.market.items()},
            score=self.outlook.public_score(record.finale),
            pool=self.outlook.pool,
            champions=self.outlook.champions(),
            wars=sorted(sorted(names[id] for id in war) for war in record.state.wars),
            played_by_bourse=sorted(names[id] for id in record.roster.played_by if id in record.submissions),
            dice=self._world_dice,
        )

    def _prices_by_week(self, base: dict[str, Decimal]) -> dict[int, dict[str, Decimal]]:
        """As each week opened. A summary has those of the week after it, so none has the first week's."""
        record, prices = self._record, {}
        if record.week == 1:
            prices[1] = base
        elif record.opening_prices:
            prices[record.week] = record.opening_prices
        present_name = record.roster.cast.catalogue.present_name
        for summary in self._history:
            prices[summary.week + 1] = {present_name(item): price for item, price in summary.prices.items()}
        return prices

    def account(self, id: str) -> shapes.Account:
        if id in self._last_account:
            return self._last_account[id]
        name, facts, sent = self.outlook.names[id], self._private[id], self._record.submissions[id]
        answers: dict[int | None, list[Told]] = defaultdict(list)
        for fact in facts:
            if not isinstance(fact.event, Ledger | Rolled):
                answers[fact.line].append(self._told(fact.event, name))
        ledger = self.outlook.named(next(fact.event for fact in facts if isinstance(fact.event, Ledger)))
        account = shapes.Account(
            name,
            lines=[self._line(line, answers[place]) for place, line in enumerate(sent.lines)],
            coins=[self._line(line, []) for line in sent.coins],
            news=answers[None],
            late_edits=sent.late_edits,
            remarks=sent.remarks,
            skipped=sent.skipped,
            wrote=sent.fresh,
            opening=ledger.opening,
            ledger=[(self._wording.posting(each), each.amount, each.balance) for each in ledger.postings],
            closing=ledger.closing,
        )
        self._last_account = {id: account}
        return account

    def _line(self, line: Verdict, told: list[Told]) -> shapes.LineView:
        status: str = line.verdict
        if status == "ready":
            status = told[-1].event.outcome if told else "done"
        why = " ".join([each.text for each in told] + line.remarks)
        return shapes.LineView(
            line.number,
            line.row,
            describe(line.cells),
            status,
            why,
            line.carried and line.repeat,
            line.votes,
            [each.event for each in told],
            " ".join(filter(None, [self._gist(each) for each in told] + line.remarks)),
        )

    def _gist(self, told: Told) -> str:
        if isinstance(told.event, Acted | FellThrough | Negotiated):
            return self._wording.say(f"gist_of_{told.event.kind}", told.event)
        return told.text

    def faction(self, id: str) -> shapes.FactionView:
        history: dict[int, Decimal] = {each.week: each.wealth[id] for each in self._history if id in each.wealth}
        outlook, account, finale = self.outlook, self.account(id), self._record.finale
        return shapes.FactionView(
            self.edition,
            outlook.position(id),
            account,
            history,
            self._faction_dice(id),
            self._world_dice,
            glance.standpoint(id, self._standings, outlook.public_score(finale)),
            glance.results(account, outlook.cast.catalogue.scoring(outlook.rules)),
        )

    def gm(self) -> shapes.GMView:
        record = self._record
        active = sorted(record.submissions, key=lambda id: self.outlook.names[id].casefold())
        accounts = [self.account(id) for id in active]
        private_scenes = {
            told.event.title: told.event
            for account in accounts
            for told in account.news
            if isinstance(told.event, ScenePlayed) and told.event.private
        }
        positions = [self.outlook.position(id, quotes=False) for id in active]
        is_for_wealth = record.rules.commerce and not (record.rules.score or record.finale)
        return shapes.GMView(
            self.edition,
            public=self.public(),
            private_scenes=list(private_scenes.values()),
            rulings=record.rulings,
            notes=[self._told(event, "") for event in self._for_gm],
            words=[(self.outlook.names[id], text) for id in active for text in record.submissions[id].words],
            warnings=[str(warning) for warning in record.warnings],
            positions=positions,
            accounts=accounts,
            dice=[self._faction_dice(id) for id in active],
            merchants=self.outlook.named([_with_coins(each, record.state) for each in self._merchants]),
            missing=missing_champions(record.state),
            owed=list(record.state.owed),
            hoarders=[each for each in positions if is_for_wealth and _is_hoarding(each)],
            affairs=self.outlook.affairs(),
        )
