"""A merchant's Purse and Vault, and choosing a coin."""

from typing import get_args

from processor.rules.house_rules import HouseRules, Pence
from processor.rules.inputs import Merchant
from processor.rules.state import Coins

COINS: tuple[int, ...] = get_args(Pence)


def starting_coins(rules: HouseRules, merchant: Merchant) -> Coins:
    extra = rules.merchants.pockets if merchant.advantage == "Bottomless Pockets" else ()
    return Coins(tuple(sorted(rules.merchants.purse + extra)))


def choose(purse: tuple[int, ...], named: int) -> int:
    """The coin named, or else the largest below it, or else the smallest held."""
    return named if named in purse else max((coin for coin in purse if coin <= named), default=purse[0])


def lose(coins: Coins, coin: int) -> Coins:
    purse = list(coins.purse)
    purse.remove(coin)
    return Coins(tuple(purse), tuple(sorted((*coins.vault, coin))))


def take_back(coins: Coins, count: int) -> Coins:
    """The lowest coins in the Vault return to the Purse."""
    return Coins(tuple(sorted(coins.purse + coins.vault[:count])), coins.vault[count:])
