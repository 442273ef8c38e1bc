"""Whole seasons under `auto` alone, whatever arrives and whatever fails. SEASONS="3 4 5" plays other seeds."""

import os
from collections import Counter
from unittest.mock import patch

import pytest

from tests.support.replies import address, text_of
from tests.support.season import FACTIONS, Season, is_a_report, marks_in

WEEKS = 6


@pytest.mark.parametrize("seed", [int(seed) for seed in os.environ.get("SEASONS", "2 9").split()])
@patch("processor.intake.reading.SECONDS", 1)
def test_a_season_keeps_going_and_tells_everything_once(unattended, seed):
    season = Season(unattended({"grace_hours": 3}, last_week=WEEKS), seed)
    try:
        for week in range(1, WEEKS + 1):
            season.play_week(is_the_finale=week == WEEKS)
            assert season.game.week == week + 1
    finally:
        print("\n".join(season.story))
    season.game.do("verify")
    each_reply_has_one_answer(season)
    strangers_get_nothing(season)
    nothing_is_told_twice(season)
    only_a_factions_own_orders_are_played(season)


def each_reply_has_one_answer(season):
    answers = {id: [mail["Subject"] for mail in season.answers(id)] for id in season.replies}
    assert answers
    assert {id: subjects for id, subjects in answers.items() if len(subjects) != 1} == {}


def strangers_get_nothing(season):
    assert set(season.servers.smtp.addresses) == {address(who) for who in (*FACTIONS, "Rex", "gm")}


def nothing_is_told_twice(season):
    told = Counter()
    for who in (*FACTIONS, "gm"):
        mails = season.received(who)
        assert sum(map(is_a_report, mails)) == WEEKS, who
        assert sum("welcome" in mail["Subject"] for mail in mails) == 1, who
        assert len({(mail["Subject"], text_of(mail)) for mail in mails}) == len(mails), who
        told.update((who, mark) for mail in mails if not is_a_report(mail) for mark in marks_in(mail))
    assert len(season.received("Rex")) == WEEKS
    assert [each for each, times in told.items() if times > 1] == []
    assert {"«vote", "«reminder"} <= {mark.split()[0] for _, mark in told}  # or the marks are not being seen
    for id, reader, mark in season.letters:
        assert _timed_out(season, id) or any(mark in text_of(mail) for mail in season.received(reader)), id


def only_a_factions_own_orders_are_played(season):
    played = [
        (week, name, line)
        for week in range(1, WEEKS + 1)
        for name in set(FACTIONS.values())
        for line, _ in season.game.played(name, week)
        if line.startswith("Give")
    ]
    amounts = Counter(float(line.split()[1].replace(",", "")) for _, _, line in played)
    assert set(amounts.values()) == {1}
    assert amounts.keys().isdisjoint(season.forged)
    for id, (week, name, line) in season.gifts.items():
        # A later gift to the same faction replaces it, and a receipt says so.
        withdrawn = any(
            f"Withdrew: {line[0].lower()}{line[1:]}" in text_of(mail) for mail in season.received(season.replies[id])
        )
        assert (week, name, line) in played or withdrawn or _timed_out(season, id), id


def _timed_out(season, id):
    """On a busy computer even a good mail may, and then its sender is told."""
    return "takes too long" in text_of(season.answers(id)[0])
