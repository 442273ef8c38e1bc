"""Whole campaigns on Google Sheets: the same as on xlsx, and the same when interrupted."""

from itertools import count
from types import SimpleNamespace

import pytest

from tests.support.game import buy, give
from tests.support.sheets_game import GM, NAMES, SheetGame
from tests.support.sheets_redirect import Redirect

pytest_plugins = ["tests.support.sheets_fixtures"]
pytestmark = pytest.mark.usefixtures("short_tabs")


def play(game, weeks):
    for week in range(1, weeks + 1):
        game.orders("Birch", buy("Insight", week, Price=9.5), {"Order": "Article", "Note": f"=Week {week}"})
        game.orders("Cedar", buy("Military", "2", Cy="Yes", Di="y", Ed="No"), give(1, "Ash", Cy="No", Di="No"))
        if week == 1:
            game.orders("Ash", give("1,5", "Birch", Repeat="Yes"), buy("Insigt", 1))
            game.gm(Scenes=[{"Week": 2, "Scene": "Duel", "Merchant": "Mara", "Against": "Nico", "Stake": 2.5}])
        if week == 2:
            game.coins("Ash", {"Scene": "Duel", "Merchant": "Mara", "Coin": 5})
            game.gm(Entries=[{"Week": 2, "Entry": "Announce", "Note": "Rain."}])
        game.do("run")
    return [game.text("gm.json", week) for week in range(1, weeks + 1)]


def test_xlsx_sheets_and_a_mixture_give_the_same_campaign(google, tmp_path, monkeypatch):
    monkeypatch.setattr("processor.commands.start.secrets", SimpleNamespace(token_bytes=bytes))
    files = SheetGame.on(google, tmp_path / "files", [])
    mixed = SheetGame.on(google, tmp_path / "mixed", ["Ash", "Cedar"])
    online = SheetGame.on(google, tmp_path / "online", [GM, *NAMES], locale="de_DE")
    results = play(files, 6)
    assert play(online, 6) == results and play(mixed, 3) == results[:3]
    assert len(set(results)) == 6
    titles = online.online["Ash"].titles()
    assert "Orders week 1" not in titles and "Orders week 4" in titles
    assert online.rows(online.root / "archive/week-001/ash.xlsx", "Orders week 1")[0]["Amount"] == "1,5"
    online.do("verify")


class Killed(BaseException):
    pass


def kill_at(monkeypatch, write, landed):
    """The command dies as it sends its nth write, which may have got through. Nothing more is sent."""
    send, writes, dead = Redirect.send, count(), []

    def dying(adapter, request, **options):
        if not dead and request.method == "POST" and next(writes) == write:
            dead.append(True)
            if landed:
                send(adapter, request, **options)
        if dead:
            raise Killed
        return send(adapter, request, **options)

    monkeypatch.setattr(Redirect, "send", dying)


@pytest.mark.parametrize("command", ["check", "run", "undo"])
def test_killed_at_each_write_the_same_command_finishes_the_job(sheet_game, google, monkeypatch, tmp_path, command):
    game = sheet_game(GM, "Ash")
    game.orders("Ash", give(2, "Birch", Repeat="Yes"), {"Order": "Venture", "Item": "Mara", "Note": "Cross the pass"})
    if command == "check":
        game.gm(
            Scenes=[{"Week": 1, "Scene": "The ford", "Merchant": "Mara", "GM coin": 2}],
            Champions=[{"Champion": "Pike"}],
        )
    if command == "undo":
        game.run()
    args, saved = () if command == "check" else ("--week", 1), google.save()

    def afresh(name):
        google.restore(saved)
        google.calls.clear()
        return game.clone_on(google, tmp_path / name)

    def outcome(twin):
        files = twin.files()
        return twin.sheets(), sorted(files), {path: data for path, data in files.items() if path.startswith("reports")}

    calm = afresh("calm")
    calm.do(command, *args)
    assert google.count("write") == 2
    for write, landed in ((0, False), (0, True), (1, False), (1, True)):
        twin = afresh(f"{write}-{landed}")
        with monkeypatch.context() as patch, pytest.raises(Killed):
            kill_at(patch, write, landed)
            twin.do(command, *args)
        twin.do(command, *args)
        assert outcome(twin) == outcome(calm)
