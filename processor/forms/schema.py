"""The descriptions in sheets_schema/, as typed records."""

from importlib.resources import files
from typing import TypeVar

import msgspec
from msgspec import Struct

from processor.rules.house_rules import HouseRules

T = TypeVar("T")
Tabs = dict[str, list[dict[str, str | int | float]]]  # rows of cells by header, for each of the GM's tabs


class Column(Struct, frozen=True, forbid_unknown_fields=True):
    header: str
    help: str
    width: int = 10
    choices: str = ""
    open: bool = False
    number: bool = False
    wrap: bool = False
    low: int = 0
    high: int = 1000
    needed: bool = False
    written: bool = False
    commerce: bool = False
    vote: bool = False
    added: bool = False
    formerly: tuple[str, ...] = ()  # other headers that it may have


class TabSchema(Struct, frozen=True, forbid_unknown_fields=True):
    help: str
    columns: tuple[Column, ...]
    commerce: bool = False
    added: bool = False


class Form(Struct, frozen=True, forbid_unknown_fields=True):
    """How an order, an entry, a command of the GM's or an effect is written."""

    help: str
    cells: dict[str, str] = {}
    says: tuple[str, ...] = ()
    may_say: tuple[str, ...] = ()
    reads: str = ""
    example: dict[str, str] = {}
    rule: str = "commerce"
    vote: bool = True
    told: bool = False
    commerce_help: str = ""  # said only where there is Commerce

    def words(self, rules: HouseRules) -> str:
        return f"{self.help} {self.commerce_help if rules.commerce else ''}".strip()

    def is_on(self, rules: HouseRules) -> bool:
        return not self.rule or (rules.commerce and bool(getattr(rules, self.rule)))


class FullGame(Struct):
    settings: dict[str, object]
    tabs: Tabs
    solo: Tabs  # more tabs, for one person against Bourse


class Sentences(Struct, frozen=True, forbid_unknown_fields=True):
    says: tuple[str, ...]
    may_say: tuple[str, ...] = ()


class English(Struct, frozen=True, forbid_unknown_fields=True):
    """english.toml explains each."""

    actions: dict[str, Sentences]
    answers: dict[str, Sentences]
    lists: dict[str, str]
    stats: dict[str, str]
    nouns: dict[str, str]
    words: dict[str, str]
    signs: dict[str, str]
    numbers: dict[str, str]


class _Tabs(Struct):
    lists: dict[str, list[str]]
    tabs: dict[str, TabSchema]


def _load(name: str, shape: type[T]) -> T:
    return msgspec.toml.decode(files("processor.sheets_schema").joinpath(name).read_bytes(), type=shape)


def load_full_game() -> FullGame:
    game = _load("full_game.toml", FullGame)
    game.tabs |= _load("deck.toml", Tabs)
    return game


_tabs = _load("tabs.toml", _Tabs)
LISTS = _tabs.lists
ORDERS_TAB = _tabs.tabs.pop("Orders week N")
SCENES_TAB = _tabs.tabs.pop("Scenes week N")
GM_TABS = _tabs.tabs
ORDERS = _load("orders.toml", dict[str, Form])
ENTRIES = _load("entries.toml", dict[str, Form])
COMMANDS = _load("commands.toml", dict[str, Form])
EFFECTS = _load("effects.toml", dict[str, Form])
ENGLISH = _load("english.toml", English)

NUMBERS = ("Amount", "Price", "Weeks", "Coin", "Up to", "Bounce")
MOST_FACTIONS = 500
MOST_LINES = 200
MOST_POINTS = 1000
LONGEST_NOTE = 5000
LONGEST_NAME = 100
MOST_MONEY = 10**12
