"""The labels of rolls, so that a result set by hand can be checked without touching the dice."""

import re

from processor.rules.catalogue import Catalogue
from processor.rules.house_rules import HouseRules
from processor.rules.names import fold

_CHECKS = ("fortune", "invest", "labour", "loyalty", "riot talks", "hire champion", "bribe")
_CONTESTS = re.compile("sellto|buyfrom|guardagainst|swindle|resist|tradewar")
_COINS = re.compile(r"flip\d+try\d+.*(coin|again|flair|gambler)$")


def plain_labels(rules: HouseRules) -> dict[str, int]:
    """Each label that names nobody, with the sides of its die."""
    return dict.fromkeys([*(f"buy {item}" for item in rules.market), *_CHECKS], rules.check_die) | {
        "order": rules.order_die,
        "riot grows": rules.riots.grow_die,
        "riot fades": rules.riots.fade_die,
        "fortune table": min(len(rules.fortune.windfalls), len(rules.fortune.mishaps)),
        "shock": rules.shock.die,
        "shock item": len(rules.market),
    }


def most_of(rules: HouseRules, catalogue: Catalogue, label: str) -> int | None:
    """The highest result of a roll. None for a battle, whose dice depend on the day, and for an unknown label."""
    numbered = "|".join(re.escape(fold(name)) for name in ("check", *(action.name for action in catalogue.actions)))
    if re.fullmatch(rf"({numbered})\d+(resist)?", fold(label)):
        return rules.check_die
    if _COINS.search(fold(label)):
        return 2
    if _CONTESTS.match(fold(label)):
        return rules.check_die
    return next((sides for plain, sides in plain_labels(rules).items() if fold(plain) == fold(label)), None)


def is_battle(label: str) -> bool:
    return bool(re.fullmatch(r"(strike|mutiny)round\d+(own|enemy)", fold(label)))
