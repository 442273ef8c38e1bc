"""Checking a faction's report against its seal, and a whole campaign against its record."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.game import buy, cli, give


@pytest.fixture(scope="module")
def _played(_started, tmp_path_factory):
    game = _started.clone(tmp_path_factory.mktemp("played") / "game")
    for _ in range(2):
        game.orders("Ash", buy("Insight", 2), give(3, "Birch"))
        game.do("run")
    return game


@pytest.fixture
def played(_played, tmp_path):
    return _played.clone(tmp_path / "game")


def test_a_report_verifies_against_the_previous_one_or_a_seal(played, tmp_path):
    report = played.reports() / "factions/ash.json"
    assert "matches the seal" in cli("verify", report).output
    alone = shutil.copy(report, tmp_path / "mine.json")
    assert "NOT checked" in cli("verify", alone).output
    assert "matches the seal" in cli("verify", alone, played.reports(1) / "factions/ash.json").output
    cli("verify", alone, "--seal", played.report("Ash", 1)["next_seal"].upper())
    assert "does not match the seal" in cli("verify", alone, "--seal", "0" * 64, code=1).output
    assert "not the same faction's" in cli("verify", alone, played.reports(1) / "factions/birch.json", code=1).output


def test_the_welcome_seals_week_one(played):
    (welcome,) = (mail for mail in played.mails("welcome") if "ann@" in mail["To"])
    seal = re.search("Your seal for week 1: (\\w+)", welcome.get_body(["plain"]).get_content())[1]
    assert "matches the seal" in cli("verify", played.reports(1) / "factions/ash.json", "--seal", seal).output


@pytest.mark.parametrize(
    "roll_in", [lambda report: report["rolls"][0], lambda report: report["lines"][0]["events"][0]["check"]["roll"]]
)
def test_a_doctored_roll_fails(played, roll_in):
    report, path = played.report("Ash"), played.reports() / "factions/ash.json"
    roll_in(report)["result"] += 1
    path.write_text(json.dumps(report))
    assert "buy Insight: the report says" in cli("verify", path, code=1).output


@pytest.mark.parametrize(
    "change",
    [
        """UPDATE weeks SET record = replace(record, '"amount":"3.00"', '"amount":"4.00"') WHERE week = 1""",
        """UPDATE weeks SET record = replace(record, '"dead":0', '"dead":1') WHERE week = 2""",
        """UPDATE weeks SET facts = replace(facts, '"amount":"3.00"', '"amount":"4.00"') WHERE week = 2""",
        """UPDATE weeks SET record = replace(record, '"other":"Birch"', '"other":"Nobody"')""",
        "UPDATE meta SET value = '00' WHERE key = 'secret'",
        "DELETE FROM weeks WHERE week = 1",
    ],
)
def test_a_doctored_week_fails(played, change):
    played.do("verify")
    with closing(sqlite3.connect(played.root / "campaign.db")) as database, database:
        database.execute(change)
    assert "does not verify" in played.do("verify", code=1)


@pytest.mark.parametrize(
    "content", [b"", b"[1]", b"\xff\xfe", b'{"week": 1}', pytest.param(b"[" * 100_000, id="nested")]
)
def test_something_that_is_no_report_is_refused(tmp_path, content):
    (tmp_path / "report.json").write_bytes(content)
    assert "not a faction's JSON report" in cli("verify", tmp_path / "report.json", code=1).output
