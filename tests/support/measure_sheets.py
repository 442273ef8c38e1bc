"""Times commands on a Drive folder of Sheets on the stand-in, with latency and with its quotas in real time.

python -m tests.support.measure_sheets 12 --repeat 5
python -m tests.support.measure_sheets 100 --weeks 1
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.folder_game import FolderGame
from tests.support.game import buy, give
from tests.support.sheets_game import NAMES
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


def campaign(server, root, size):
    names = [*NAMES, *(f"Guild{number}" for number in range(len(NAMES), size))]
    game = FolderGame.made(server, root / "game", names, start=False)
    game.settings(google={"gm_sheet": server.drive.sheet(game.folder).book.url})
    return game, names


def write_orders(game, names):
    for name, neighbour in zip(names, names[1:] + names[:1], strict=True):
        lines = [buy(item, 1) for item in ("Insight", "Politics", "Military")]
        game.orders(name, *lines, give(1, neighbour), {"Order": "Article", "Note": "All is well."})


def timed(server, game, latency, *command):
    clock, server.clock, server.latency = server.clock, time, latency
    server.calls.clear()
    server.refill_quotas()  # time has gone by
    began = time.monotonic()
    bourse = [sys.executable, "-c", _BOURSE, server.url, *command, str(game.root)]
    subprocess.run(bourse, check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
    seconds, reads, writes = time.monotonic() - began, server.count("read"), server.count("write")
    server.clock, server.latency = clock, 0
    server.refill_quotas()
    for file in server.drive.files.values():  # their dates are by the other clock
        file.versions[:] = [(min(at, clock.monotonic()), *rest) for at, *rest in file.versions]
    others = f"{server.count() - reads - writes} of Drive, {server.count(status=429)} refused for quota"
    print(f"{' '.join(command)}: {seconds:.1f} s, {reads} reads, {writes} writes, {others}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("factions", type=int, help="each is on a Sheet, and so is the GM")
    parser.add_argument("--weeks", type=int, default=5, help="played first, untimed; by 5 a workbook is at full size")
    parser.add_argument("--repeat", type=int, default=1, help="weeks to time")
    parser.add_argument("--latency", type=float, default=0.3, help="seconds for each request")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        SheetsServer(Path(folder) / "key.json") as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        server.install(patch)
        patch.setenv("XDG_CONFIG_HOME", folder)  # where passes keep their notes
        game, names = campaign(server, Path(folder), options.factions)
        timed(server, game, options.latency, "start")
        for _ in range(options.weeks):
            write_orders(game, names)
            game.run()
        for _ in range(options.repeat):
            write_orders(game, names)
            timed(server, game, options.latency, "run")
        game.do("auto", "--once")
        timed(server, game, options.latency, "auto", "--once")


if __name__ == "__main__":
    main()
