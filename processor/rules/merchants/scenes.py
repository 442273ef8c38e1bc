"""Playing the week's scenes: flips, Risked coins, Stakes, Prizes and rest."""

from decimal import Decimal
from itertools import count

from msgspec import Struct

from processor.rules.context import Week
from processor.rules.effects import move_track
from processor.rules.events import Event
from processor.rules.inputs import Cast, Merchant, Pick, Scene
from processor.rules.merchants import flip, purse
from processor.rules.merchants.flip import Decision, FallenCoin, Hand
from processor.rules.money import ZERO
from processor.rules.names import fold
from processor.rules.state import Owed


class Flip(Struct, frozen=True):
    verdict: Decision
    coins: tuple[int, int]  # each side's primary coin
    shown: tuple[FallenCoin, FallenCoin] | None = None  # None: an empty Purse settled it without a flip
    tries: int = 0
    opened: tuple[int, int] | None = None  # the coins that were first put down
    raises: list[tuple[int, int]] = []  # each side that changed its coin, and to what
    fallen: list[dict[str, FallenCoin]] = []  # all of each side's coins, by their parts of the dice label
    turned_by: str = ""


class Contribution(Struct, frozen=True):
    """What one merchant brought to a scene."""

    merchant: str
    does: str
    traits: list[str]  # that helped
    flair: list[str]  # their Persona, their Quirk or both, if that helped


class ScenePlayed(Event, frozen=True):
    title: str
    story: str
    merchant: str
    faction: str
    opponent: str  # blank: the environment
    other: str  # the opposing merchant's faction
    flips: list[Flip]
    verdict: Decision
    stake: Decimal  # as called for
    private: bool
    parts: list[Contribution] = []
    ending: str = ""
    risking: bool = False
    prize: int = 0  # as won
    score: str = ""  # what the Prize is in


class CoinsMoved(Event, frozen=True):
    merchant: str
    scene: str  # blank: a week of rest
    lost: list[int]
    regained: list[int]


class TwistOwed(Event, frozen=True):
    merchant: str
    scene: str


class Captured(Event, frozen=True):
    merchant: str
    scene: str


class SceneSkipped(Event, frozen=True):
    scene: str


def playable(cast: Cast, scenes: list[Scene]) -> list[tuple[Scene, list[Merchant]]]:
    """Scenes with their merchants, leaving out any in which a merchant's faction is inactive."""
    active = {charter.id for charter in cast.factions if charter.active}
    merchants = {merchant.name: merchant for merchant in cast.merchants if merchant.faction in active}
    ready = [scene for scene in scenes if scene.merchant in merchants and (not scene.rival or scene.rival in merchants)]
    return [(scene, [merchants[name] for name in scene.merchants]) for scene in ready]


def play_scenes(week: Week) -> None:
    """In the order of the GM's sheet. Afterwards, merchants who were in none of them rest."""
    picks = {(pick.scene, pick.merchant): pick for pick in week.inputs.picks}
    played = set()
    busy: set[str] = set()
    for scene, merchants in playable(week.inputs.cast, week.inputs.scenes):
        sides = [(each, picks.get((scene.title, each.name)) or Pick(scene.title, each.name)) for each in merchants]
        _Conflict(week, scene, sides).play()
        played.add(scene.title)
        busy.update(scene.merchants)
        if scene.card:
            week.state.cards_played = week.state.cards_played | {scene.card: scene.shuffle}
    for scene in week.inputs.scenes:
        if scene.title not in played:
            week.tell_gm(SceneSkipped(scene.title))
    for merchant in week.inputs.cast.merchants:
        coins, rest = week.state.coins[fold(merchant.name)], week.rules.merchants.rest
        if merchant.name not in busy and week[merchant.faction].active and coins.vault[:rest]:
            week.state.coins[fold(merchant.name)] = purse.take_back(coins, rest)
            week.tell(CoinsMoved(merchant.name, "", [], list(coins.vault[:rest])), merchant.faction)


class _Conflict:
    def __init__(self, week: Week, scene: Scene, sides: list[tuple[Merchant, Pick]]) -> None:
        self.week, self.scene, self.sides = week, scene, sides
        self.factions = [merchant.faction for merchant, _ in sides]
        self.parties = tuple(dict.fromkeys(self.factions))
        self.moved = [CoinsMoved(merchant.name, scene.title, [], []) for merchant, _ in sides]
        self.twists: list[Merchant] = []
        self.beaten_empty: set[str] = set()

    def play(self) -> None:
        """Flip until a side has won more than half of the flips, or all are played."""
        week, scene = self.week, self.scene
        flips: list[Flip] = []
        wins = dict.fromkeys(("first", "second", "tie"), 0)
        while len(flips) < scene.flips and 2 * max(wins["first"], wins["second"]) <= scene.flips:
            flips.append(self.flip(len(flips) + 1))
            wins[flips[-1].verdict] += 1
        verdict: Decision = "tie"
        if wins["first"] != wins["second"]:
            verdict = "first" if wins["first"] > wins["second"] else "second"
        own = self.factions[0]
        other = self.factions[1] if scene.rival else ""
        prize = 0
        if verdict != "tie" and own != other:
            winner, payer = (own, other) if verdict == "first" else (other, own)
            self.pay_stake(winner, payer)
            if winner and scene.prize and week.rules.score:
                prize = move_track(week[winner], week.rules.score, scene.prize)
        opponent = scene.rival or scene.character
        stake = scene.stake if week.rules.commerce else ZERO
        played = ScenePlayed(
            scene.title,
            scene.story,
            scene.merchant,
            own,
            opponent,
            other,
            flips,
            verdict,
            stake,
            scene.private,
            parts=[self.part(merchant, pick) for merchant, pick in self.sides],
            ending={"first": scene.if_won, "second": scene.if_lost, "tie": scene.if_tied}[verdict],
            risking=scene.risking,
            prize=prize,
            score=week.rules.score if prize else "",
        )
        week.tell(played, *self.parties)
        if not scene.private:
            week.announce(played)
        for moved, faction in zip(self.moved, self.factions, strict=True):
            if moved.lost or moved.regained:
                week.tell(moved, faction)
        for merchant in self.twists:
            week.tell(TwistOwed(merchant.name, scene.title), merchant.faction)
            week.state.owed += (Owed(merchant.name, scene.title, week.number, capture=False),)
        loser = scene.rival if verdict == "first" else scene.merchant
        if verdict != "tie" and loser in self.beaten_empty:
            week.tell_gm(Captured(loser, scene.title))
            week.state.owed += (Owed(loser, scene.title, week.number, capture=True),)

    def part(self, merchant: Merchant, pick: Pick) -> Contribution:
        traits = [trait for trait in merchant.traits if trait in self.scene.traits]
        flair = []
        if self.scene.has_flair(merchant.name):
            ways = {name: text for name, text in (("Persona", merchant.persona), ("Quirk", merchant.quirk)) if text}
            flair = [text for name, text in ways.items() if name in pick.leans_on] or list(ways.values())
        return Contribution(
            merchant.name, pick.does, [each for each in traits if each in pick.leans_on] or traits, flair
        )

    def flip(self, number: int) -> Flip:
        rules, scene, coins = self.week.rules, self.scene, self.week.state.coins
        hands = [
            flip.merchant_hand(rules, scene, merchant, coins[fold(merchant.name)].purse, pick, number)
            for merchant, pick in self.sides
        ]
        first, second = hands if scene.rival else (hands[0], flip.gm_hand(rules, scene))
        opened = first.coin, second.coin
        raises = flip.change_minds(first, second) if scene.open else []
        if verdict := flip.walkover(scene, first, second):
            result = Flip(verdict, (0, 0))  # no coin was played, so none is shown
        else:
            for attempt in count(1):
                label = f"{scene.title} flip {number} try {attempt}"
                fallen = [self.toss(first, self.factions[0], label), self.toss(second, self.factions[-1], label)]
                shown = max(fallen[0].values()), max(fallen[1].values())
                if (verdict := flip.judge(rules, scene, (first, second), *shown)) != "again":
                    turned_by = flip.turned_by(rules, scene, (first, second), fallen)
                    result = Flip(verdict, (first.coin, second.coin), shown, attempt, opened, raises, fallen, turned_by)
                    break
        if result.verdict != "tie":
            for side, hand in enumerate(hands):
                self.settle(side, hand, won=result.verdict == ("first", "second")[side])
        return result

    def toss(self, hand: Hand, owner: str, label: str) -> dict[str, FallenCoin]:
        fallen = {}
        for part, value in hand.coins(self.week.rules).items():
            roll = self.week.roll(owner, f"{label} {hand.name} {part}", 2)
            self.week.show(roll, to=self.parties if self.scene.private else ())
            fallen[part] = FallenCoin(roll.result == 2, value)
        return fallen

    def settle(self, side: int, hand: Hand, won: bool) -> None:
        """When Risking, the winner takes back its lowest coin and the loser gives up the one it played."""
        merchant, pick = self.sides[side]
        coins = self.week.state.coins[fold(merchant.name)]
        if hand.empty and not won:
            self.beaten_empty.add(merchant.name)
        elif hand.risking and won:
            self.moved[side].regained.extend(coins.vault[:1])
            coins = purse.take_back(coins, 1)
        elif hand.risking:
            lost = hand.coin
            if hand.advantage == "Dead Cat Bounce" and pick.bounce > lost and pick.bounce in coins.purse:
                lost = pick.bounce
                self.twists.append(merchant)
            self.moved[side].lost.append(lost)
            coins = purse.lose(coins, lost)
        self.week.state.coins[fold(merchant.name)] = coins

    def pay_stake(self, winner: str, loser: str) -> None:
        """The loser pays from cash, as far as it can. The GM's side, which is blank, always pays in full."""
        week, paid = self.week, self.scene.stake
        if loser:
            paid = week.seize(week[loser], paid, "stake", self.scene.title, winner)
        if winner:
            week.gain(week[winner], paid, "stake", self.scene.title, loser)
