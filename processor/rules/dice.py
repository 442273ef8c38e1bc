"""Keyed dice: every roll follows from the campaign secret, the week, its owner and its label."""

import hashlib
import hmac
from collections.abc import Iterable

from msgspec import Struct

from processor.rules.names import fold


class SetRoll(Struct, frozen=True):
    """A result that the GM set by hand."""

    owner: str
    label: str
    result: int


class Roll(Struct, frozen=True):
    owner: str
    label: str
    count: int
    sides: int
    result: int
    by_hand: bool = False


class Check(Struct, frozen=True):
    """A die plus a stat, against a Difficulty."""

    roll: Roll
    bonus: int
    difficulty: int

    @property
    def total(self) -> int:
        return self.roll.result + self.bonus

    @property
    def margin(self) -> int:
        return self.total - self.difficulty

    @property
    def failed(self) -> bool:
        return self.margin < 0

    @property
    def critical_success(self) -> bool:
        return self.roll.result == self.roll.sides

    @property
    def critical_failure(self) -> bool:
        return self.roll.result == 1

    @property
    def carried(self) -> bool:
        """Success, for the rules in which criticals count."""
        return self.critical_success or not (self.failed or self.critical_failure)


def dice_key(secret: bytes, week: int, owner: str) -> bytes:
    return hmac.digest(secret, f"{week}:{owner}".encode(), "sha256")


def seal(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()


def throw(key: bytes, label: str, count: int, sides: int) -> int:
    total = count
    for die in range(count):
        total += int.from_bytes(hmac.digest(key, f"{label}:{die}".encode(), "sha256")) % sides
    return total


class Dice:
    """One week's dice. A label rolled again reads the same result."""

    def __init__(self, secret: bytes, week: int, set_rolls: Iterable[SetRoll] = ()) -> None:
        self._secret = secret
        self._week = week
        self._keys: dict[str, bytes] = {}
        self._set = {(roll.owner, fold(roll.label)): roll for roll in set_rolls}
        self.rolled: dict[tuple[str, str], Roll] = {}

    def roll(self, owner: str, label: str, count: int, sides: int) -> Roll:
        if made := self.rolled.get((owner, label)):
            return made
        if self._set and (by_hand := self._set.get((owner, fold(label)))):
            made = Roll(owner, label, count, sides, by_hand.result, by_hand=True)
        else:
            if owner not in self._keys:
                self._keys[owner] = dice_key(self._secret, self._week, owner)
            made = Roll(owner, label, count, sides, throw(self._keys[owner], label, count, sides))
        self.rolled[owner, label] = made
        return made

    def unused(self) -> list[SetRoll]:
        used = {(roll.owner, fold(roll.label)) for roll in self.rolled.values() if roll.by_hand}
        return [roll for key, roll in self._set.items() if key not in used]
