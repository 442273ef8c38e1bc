"""A campaign's stats, tracks and actions: the six stats of the Commerce System, and whatever its GM has added."""

from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from processor.rules.house_rules import HouseRules, Item
from processor.rules.money import ZERO, money
from processor.rules.names import fold

BASE_STATS = ("Commerce", "Insight", "Politics", "Espionage", "Production", "Military")
_MOST_EXTRA = Decimal(1_000_000)  # or a lead that feeds on itself would outgrow any cell

POINT_LOST = "Point lost"


class Stat(Struct, frozen=True):
    name: str
    market: Item | None = None


class Track(Struct, frozen=True):
    name: str
    secret: bool = False
    counts_at_finale: bool = False


class Effect(Struct, frozen=True, omit_defaults=True):
    kind: str
    when: str = "Always"
    on_target: bool = False
    item: str = ""
    amount: Decimal = ZERO
    per_margin: Decimal = ZERO
    weeks: int = 1
    note: str = ""
    extra: Decimal = ZERO
    for_each: str = ""  # what is counted, for the Extra

    def applies(self, margin: int) -> bool:
        return self.when != ("Success" if margin < 0 else "Failure")

    def size(self, margin: int, count: Decimal | int = 0) -> Decimal:
        """`count` is of what For each names. Anything but money is rounded towards 0."""
        size = self.amount + self.per_margin * abs(margin)
        if count:
            extra = self.extra * count
            size += extra if abs(extra) < _MOST_EXTRA else _MOST_EXTRA.copy_sign(extra)
        return money(size) if self.kind in ("Wealth", "Theft") else Decimal(int(size))

    @property
    def needs_a_target(self) -> bool:
        counts_the_target = self.for_each not in ("", "Champion", POINT_LOST)
        return self.on_target or self.kind in ("Dispute", "Reveal", "Guard") or counts_the_target


class Action(Struct, frozen=True, omit_defaults=True):
    name: str
    help: str = ""
    cost: Decimal = ZERO
    stat: str = ""  # blank: it needs no roll
    difficulty: int = 0
    resisted_by: str = ""  # the target's stat, whose roll sets the Difficulty
    limit: int = 1
    public: bool = False
    effects: tuple[Effect, ...] = ()

    @property
    def has_target(self) -> bool:
        return bool(self.resisted_by) or any(each.needs_a_target for each in self.effects)

    @property
    def guards(self) -> bool:
        return any(each.kind == "Guard" for each in self.effects)

    def margins(self, rules: HouseRules, own: int, theirs: int) -> list[tuple[int, int]]:
        """Each margin that these stats can give, with how many of the ways that the dice fall give it."""
        faces = rules.check_die
        if not self.stat:
            return [(0, 1)]
        if not self.resisted_by:
            return [(face + own - self.difficulty, 1) for face in range(1, faces + 1)]
        return [(lead + own - theirs, faces - abs(lead)) for lead in range(1 - faces, faces)]


class Catalogue(Struct, frozen=True, omit_defaults=True):
    own_stats: tuple[Stat, ...] = ()
    tracks: tuple[Track, ...] = ()
    actions: tuple[Action, ...] = ()
    formerly: tuple[tuple[str, str], ...] = ()  # each old name of a stat or a track, with its present one

    @property
    def stats(self) -> tuple[str, ...]:
        return (*BASE_STATS, *(stat.name for stat in self.own_stats))

    @property
    def rolled(self) -> tuple[str, ...]:
        return (*self.stats, "Strength")

    @property
    def track_names(self) -> tuple[str, ...]:
        return tuple(track.name for track in self.tracks)

    @property
    def settles_petitions(self) -> bool:
        return any(effect.for_each == "Petition" for action in self.actions for effect in action.effects)

    def present_name(self, name: str) -> str:
        """Of a stat or a track. Any other name comes back as it is."""
        names = [(each, each) for each in (*self.stats, *self.track_names)] + list(self.formerly)
        return next((present for known, present in names if fold(known) == fold(name)), name)

    def public_score(self, rules: HouseRules) -> str:
        """Blank if there is no score, or it is secret."""
        return next((each.name for each in self.tracks if not each.secret and fold(each.name) == fold(rules.score)), "")

    def scoring(self, rules: HouseRules) -> set[str]:
        """The score, and the tracks that end up in it."""
        return {rules.score, *(each.name for each in self.tracks if each.counts_at_finale)} if rules.score else set()

    def on_the_market(self, rules: HouseRules) -> HouseRules:
        """The house rules, with the GM's own commodities after the others, and the score by its present name."""
        market = rules.market | {stat.name: stat.market for stat in self.own_stats if stat.market}
        return replace(rules, market=market, score=self.present_name(rules.score))
