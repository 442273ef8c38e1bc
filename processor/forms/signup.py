"""The [signup] table, and the stats that a new faction may have under it."""

from collections.abc import Iterator, Mapping
from typing import Annotated as A

from msgspec import Meta, Struct

from processor.rules.catalogue import BASE_STATS
from processor.rules.house_rules import about

Points = A[int, Meta(ge=0, le=1000)]


class Signup(Struct, frozen=True):
    points: A[A[int, Meta(ge=0, le=6000)], about("What an invited player shares among the six stats")] = 60
    least: A[Points, about("The lowest that any of them may be")] = 7
    most: A[Points, about("The highest")] = 13

    def mistakes(self) -> Iterator[str]:
        if self.least > self.most:
            yield f"signup.least is above signup.most, which is {self.most}."
        elif self.least * len(BASE_STATS) > self.points:
            yield f"signup.points must be at least {self.least * len(BASE_STATS)}, to give each stat its least."

    def allows(self, given: Mapping[str, int]) -> bool:
        return given == self.nearest_to(given)

    def nearest_to(self, given: Mapping[str, int]) -> dict[str, int]:
        """What is too much comes off the highest."""
        stats = {stat: min(max(value, self.least), self.most) for stat, value in given.items()}
        while sum(stats.values()) + self.least * (len(BASE_STATS) - len(stats)) > self.points:
            stats[max(reversed(stats), key=stats.__getitem__)] -= 1
        return stats

    def with_the_rest(self, given: Mapping[str, int]) -> dict[str, int]:
        """Stats that are left out share what is left, and the first get any odd points."""
        others = [stat for stat in BASE_STATS if stat not in given]
        each, odd = divmod(self.points - sum(given.values()), len(others) or 1)
        shares = {stat: min(each + (place < odd), self.most) for place, stat in enumerate(others)}
        return {stat: (shares | dict(given))[stat] for stat in BASE_STATS}
