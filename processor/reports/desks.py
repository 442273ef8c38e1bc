"""The paper's policy: for each kind of story, its section, its list of colour, and how dramatic it is."""

from typing import NamedTuple

from processor.reports.memory import Noticed
from processor.rules import champions, luck, market, mutinies, riots, roster, trades
from processor.rules.entries import Decreed
from processor.rules.events import Event
from processor.rules.merchants.scenes import ScenePlayed

SECTIONS = ("scenes", "feuds", "league", "fortunes", "market", "champions")
WORTH_A_HEADLINE = 15  # with less drama than this, the week is a quiet one
DRAMA_OF_A_MISSING_CHAMPION = 52
MOST_REMARKS = 3  # of the things that the paper has noticed, apart from feuds


class Desk(NamedTuple):
    section: str
    colour: str  # the name of a list in templates/stories/, or blank for none
    drama: float


_ENTRIES = {
    "War": Desk("feuds", "war", 95),
    "Reveal secret": Desk("league", "scandal", 90),
    "New arc": Desk("league", "new arc", 78),
    "Peace": Desk("feuds", "peace", 76),
    "Rout mutineers": Desk("league", "mutiny over", 40),
    "Price": Desk("market", "prices", 30),
    "Settle dispute": Desk("feuds", "verdict", 44),
}
_NOTICED = {
    "new leader": Desk("league", "new leader", 54),
    "long lead": Desk("league", "long lead", 41),
    "record week": Desk("league", "record", 47),
    "climb": Desk("league", "climb", 37),
    "record riot": Desk("league", "", 0),
    "record purchase": Desk("market", "spree", 31),
    "record price": Desk("market", "", 0),
    "lucky streak": Desk("fortunes", "lucky streak", 24),
    "coup": Desk("feuds", "coup", 45),
    "tables turned": Desk("feuds", "tables turned", 39),
    "upper hand": Desk("feuds", "upper hand", 29),
    "feud": Desk("feuds", "feud", 26),
}


def desk_for(event: Event | Noticed) -> Desk | None:
    """None for what is no story by itself, and is laid out by the templates."""
    match event:
        case Noticed(kind=kind):
            desk = _NOTICED.get(kind)
            if desk and desk.section == "feuds":
                return desk._replace(drama=desk.drama + min(int(event.count), 5))
            return desk
        case Decreed(entry="Riot"):
            return Desk("league", "riot", 64) if event.amount else Desk("league", "riot over", 30)
        case Decreed():
            return _ENTRIES.get(event.entry)
        case ScenePlayed():
            return Desk("scenes", _how_it_went(event), 36 + min(float(event.stake), 15) + (12 if event.other else 0))
        case luck.Windfall():
            return Desk("fortunes", f"{_size(event.face)} windfall", 6 + 2 * min(event.face, 6))
        case luck.Mishap():
            return Desk("fortunes", f"{_size(event.face)} mishap", 18 + 2 * min(event.face, 6))
    return _in_the_league(event) or _dealings(event)


def _size(face: int) -> str:
    if face <= 2:
        return "small"
    return "middling" if face <= 4 else "great"


def _how_it_went(scene: ScenePlayed) -> str:
    if scene.verdict == "tie":
        return "stalemate"
    if scene.opponent:
        return "duel"
    return "triumph" if scene.verdict == "first" else "defeat"


def _in_the_league(event: Event) -> Desk | None:
    match event:
        case mutinies.Mutiny():
            return Desk("league", "mutiny", 80 + min(event.size, 9))
        case mutinies.MutineersFought():
            return Desk("league", "mutiny over" if event.battle.won else "rout", 62)
        case mutinies.Looted():
            return Desk("league", "looting", 28)
        case riots.RiotBrokeOut():
            return Desk("league", "riot", 65 + min(event.size, 20) / 2)
        case riots.StrikeFought():
            return Desk("league", "strike broken" if event.battle.won else "rout", 63)
        case riots.RiotTalks() | riots.RiotWaited():
            return Desk("league", "riot goes on", 23) if event.size else Desk("league", "riot over", 35)
        case roster.Joined():
            return Desk("league", "return" if event.is_back else "newcomer", 57)
        case roster.Retired():
            return Desk("league", "departure", 56)
        case roster.Renamed():
            return Desk("league", "new name", 33)
    return None


def _dealings(event: Event) -> Desk | None:
    match event:
        case trades.Petitioned():
            return Desk("feuds", "petition", 58)
        case luck.TradeWar():
            return Desk("feuds", "squeeze", 55) if event.check.margin > 0 else Desk("feuds", "squeeze failed", 35)
        case market.Outbid():
            return Desk("feuds", "outbid", 38 + min(event.count, 9))
        case luck.MarketShock():
            return Desk("market", "shortage" if event.shortage else "glut", 34)
        case trades.Traded():
            return Desk("market", "trade", 16 + min(event.points, 9))
        case champions.ChampionHired():
            return Desk("champions", "champion", 34)
        case champions.Courted():
            return Desk("champions", "", 0)
    return None
