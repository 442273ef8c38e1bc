"""Times `bourse run` on the stand-in Sheets server, with latency and with its quotas in real time.

python -m tests.support.measure_sheets 12 --repeat 5
python -m tests.support.measure_sheets 100 --weeks 1
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.game import Game, buy, faction, give, person
from tests.support.sheets_game import GM, SheetGame
from tests.support.sheets_server import SheetsServer

# A fresh process, so that starting up and signing in are counted.
_BOURSE = """
import sys
from processor.cli import main
from processor.channels.google import api as google_api
from tests.support.sheets_redirect import redirected
google_api.make_session = redirected(sys.argv.pop(1))
main()
"""


def campaign(server, folder, size):
    names = [f"Guild {number}" for number in range(1, size + 1)]
    books = {name: server.blank() for name in (GM, *names)}
    game = Game.new(
        folder / "game",
        [faction(name, 100, Sheet=books[name].url) for name in names],
        people=[person(name.replace(" ", ""), name) for name in names],
        start=False,
        google={"key_file": str(server.write_key(folder / "key.json")), "gm_sheet": books[GM].url},
    )
    game.do("start")
    return SheetGame(game.root, books), names


def write_orders(game, names):
    for name, neighbour in zip(names, names[1:] + names[:1], strict=True):
        lines = [buy(item, 1) for item in ("Insight", "Politics", "Military")]
        game.orders(name, *lines, give(1, neighbour), {"Order": "Article", "Note": "All is well."})


def timed_week(server, game):
    server.calls.clear()
    server.used = {"read": [], "write": []}  # a week has gone by
    command = [sys.executable, "-c", _BOURSE, server.url, "run", str(game.root)]
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
    seconds, most = time.monotonic() - began, max(server.count(book=book) for book in game.online.values())
    load = f", load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores" if hasattr(os, "getloadavg") else ""
    return (
        f"week {game.week - 1}: {seconds:.1f} s, {server.count('read')} reads, {server.count('write')} writes, "
        f"at most {most} a workbook, {server.count(status=429)} refused with 429{load}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("factions", type=int, help="each is on a Sheet, and so is the GM")
    parser.add_argument("--weeks", type=int, default=5, help="played first, untimed; by 5 a workbook is at full size")
    parser.add_argument("--repeat", type=int, default=1, help="weeks to time")
    parser.add_argument("--latency", type=float, default=0.3, help="seconds for each request")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, SheetsServer() as server, pytest.MonkeyPatch.context() as patch:
        server.install(patch)
        game, names = campaign(server, Path(folder), options.factions)
        for _ in range(options.weeks):
            write_orders(game, names)
            game.run()
        server.clock, server.latency = time, options.latency
        for _ in range(options.repeat):
            write_orders(game, names)
            print(f"{options.factions} factions, {timed_week(server, game)}", flush=True)


if __name__ == "__main__":
    main()
