"""Time every command as a whole process, beside a process that only loads and saves the same workbooks.

Run it with the checkout's Python, once the tests have been installed: .venv/bin/python scripts/benchmark.py.
It takes about twelve minutes.
"""

import argparse
import compileall
import fnmatch
import os
import platform
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from benchmark_campaign import Generated
from environment import ROOT

from processor.campaign.folder import Folder
from processor.commands.demo.players import reply
from processor.intake.gm import read_gm_side
from processor.outbox.chronicle import publish

BOURSE = (sys.executable, "-m", "processor")
BASELINE = (
    sys.executable,
    "-c",
    "import glob, openpyxl\n"
    "for path in ['gm.xlsx', *glob.glob('orders/*.xlsx')]: openpyxl.load_workbook(path).save(path)",
)
IMPORTS = (sys.executable, "-c", "import openpyxl, jinja2, gspread")
# Prints the peak of the largest process. A fresh parent starts it, because Linux counts a parent's peak in its child's.
PEAK = (
    sys.executable,
    "-c",
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], capture_output=True); "
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10))",
)
# In this order, on one copy of the campaign.
SEQUENCE = {
    "run --dry-run": ("run", "--dry-run"),
    "run": ("run",),
    "check, nothing new": ("check",),
    "status": ("status",),
    "verify": ("verify",),
    "undo": ("undo", "--week", "{week}"),
}

BETWEEN_RUNS = {
    "enter an entry as the GM": ("enter", ".", "--as", "GM", 'wealth "{faction}" 5: A legacy.'),
    "invite": ("invite", ".", "newcomer@example.org"),
    "new --from": ("new", "season-2", "--from", "."),
}
FROM_NOTHING = (
    ("new", "plain"),
    ("new", "full", "--full-game"),
    ("new", "solo", "--solo"),
    ("run", "solo", "--week", "1"),
    ("demo",),
)

HERE = "127.0.0.1"

Times = dict[str, float]


class Target(NamedTuple):
    what: str
    measured: float
    must: float  # at most
    goal: float | None = None


def timed(command: tuple[str, ...], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
    return time.perf_counter() - start


def fresh_copy(root: Path) -> Path:
    """Without the old reports and archives, which take long to copy."""

    def old_weeks(folder: str, names: list[str]) -> list[str]:
        return fnmatch.filter(names, "week-*") if Path(folder).name in ("reports", "archive") else []

    shutil.rmtree(copy := root.with_name("copy"), ignore_errors=True)
    shutil.copytree(root, copy, ignore=old_weeks)
    return copy


def site_time(folder: Folder) -> float:
    """In this process, and not counting the first time, which loads the templates."""
    with folder.writing() as store:
        week = read_gm_side(folder, store).week
        for _ in range(2):
            start = time.perf_counter()
            publish(store, week, None)
    return time.perf_counter() - start


def measure(game: Generated, repeats: int) -> Times:
    root, samples = game.folder.root, []
    for _ in range(repeats):
        sample = {"baseline": timed(BASELINE, fresh_copy(root))}
        sample["check, all new"] = timed((*BOURSE, "check"), copy := fresh_copy(root))
        sample["check again"] = timed((*BOURSE, "check"), copy)
        timed((*BOURSE, "check", "--notify"), copy)
        reply(Folder(copy), str(max(copy.glob("outbox/week-*/*-ann0-*.eml"))), "buy 1 Insight\ngive 2 to nobody")
        sample["answer one reply"] = timed((*BOURSE, "check", "--notify"), copy)
        for _ in range(3):
            sample["idle pass"] = timed((*BOURSE, "auto", "--once"), copy)
        for name, arguments in BETWEEN_RUNS.items():
            sample[name] = timed((*BOURSE, *(each.format(faction=game.names[0]) for each in arguments)), copy)
        copy = fresh_copy(root)
        for name, arguments in SEQUENCE.items():
            sample[name] = timed((*BOURSE, *(each.format(week=game.week) for each in arguments)), copy)
            if name == "run":
                sample["workbook KB"] = statistics.mean(path.stat().st_size for path in copy.glob("orders/*")) / 1000
                sample["build the site"] = site_time(Folder(copy))
        samples.append(sample)
    return {name: statistics.median(sample[name] for sample in samples) for name in samples[0]}


def campaign(scratch: Path, factions: int, seed: int, repeats: int) -> tuple[Generated, Times]:
    print(f"{factions} factions...", file=sys.stderr)
    game = Generated(scratch / str(factions), factions, seed)
    start = timed((*BOURSE, "start"), game.folder.root)
    game.write_orders()
    game.advance_to(5)
    return game, {"start": start} | measure(game, repeats)


def table(rows: list[list[str]]) -> None:
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print(f"| {' | '.join(row)} |")
    print()


def folder_size(scratch: Path, seed: int, weeks: int) -> float:
    """In MB, of eight factions whose mail is sent, to a server on this computer that keeps none of it."""
    with socket.create_server((HERE, 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Sink(), HERE, port)
    server.start()
    mail = {"mail.sender": "gm@example.org", "mail.smtp_host": HERE, "mail.smtp_port": port, "mail.security": "none"}
    game = Generated(scratch / "mailed", 8, seed, mail)
    timed((*BOURSE, "start"), game.folder.root)
    game.write_orders()
    game.advance_to(weeks + 1)
    server.stop()
    return sum(path.stat().st_size for path in game.folder.root.rglob("*") if path.is_file()) / 1e6


def simulation(scratch: Path, seed: int, factions: int, full_game: bool) -> float:
    game = Generated(scratch / f"simulated-{factions}", factions, seed, full_game=full_game)
    return timed((*BOURSE, "simulate"), game.folder.root)


def long_mails(game: Generated) -> list[Target]:
    """Each is one reply that is just within the limit, and is read by a check of its own."""
    lines = {
        "talk": "The harbour was quiet on day {}, when we went to see the gulls over the ropewalk.",
        "ambiguous lines": "sell {} to 1 to 2 for 3 at 4 to 5 for 6 over 7 and lend 8 to 9 for 10 over 11 weeks",
    }
    targets: list[Target] = []
    for name, line in lines.items():
        timed((*BOURSE, "check", "--notify"), copy := fresh_copy(game.folder.root))
        text = "\n".join(map(line.format, range(10_000)))[:490_000]
        reply(Folder(copy), str(max(copy.glob("outbox/week-*/*-ann0-*.eml"))), f"buy 1 Insight\n\n{text}")
        seconds = timed((*BOURSE, "check", "--notify"), copy)
        targets.append(Target(f"a reply of 500,000 characters of {name}, in seconds", seconds, 2))
    return targets


def comparisons(times: dict[int, Times], late: Times, startup: Times) -> Iterator[Target]:
    small, large = min(times), max(times)
    for size, each in times.items():
        must, goal = (0.75, 0.5) if size < 100 else (0.4, 0.25) if size < 500 else (0.35, 0.25)
        yield Target(f"run against the baseline, {size} factions", each["run"] / each["baseline"], must, goal)
    for size in sorted(times)[1:]:
        answered = times[size]["answer one reply"] / times[small]["answer one reply"]
        yield Target(f"answer one reply, {size} factions against {small}", answered, 2, 1.1)
    for size, each in times.items():
        yield Target(f"an idle pass against status, {size} factions", each["idle pass"] / each["status"], 2, 1.2)
    for name, most in (("run", 1.2), ("workbook KB", 1.5), ("build the site", 1.5)):
        yield Target(f"{name}, week 52 against week 5", late[name] / times[small][name], most)
    if {100, 500} <= times.keys():
        yield Target("run, 500 factions against 100", times[500]["run"] / times[100]["run"], 5.5)
    for size, each in times.items():
        idle = max(each["check, nothing new"], each["check again"])
        yield Target(f"check with nothing new against run, {size} factions", idle / each["run"], 0.5)
    yield Target("--help against the imports", startup["--help"] / startup["imports"], 1)
    yield Target(f"status against the imports, {large} factions", times[large]["status"] / startup["imports"], 1)


def memory(root: Path, factions: int) -> list[Target]:
    peak = subprocess.run((*PEAK, *BOURSE, "run"), cwd=fresh_copy(root), capture_output=True)
    if peak.returncode:  # Windows has no resource module
        return []
    processes = 1 + min(os.cpu_count() or 1, 8)
    name = f"run, {factions} factions: largest process times {processes}, in MB"
    return [Target(name, processes * float(peak.stdout), 800, 500)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[8, 100, 500])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "processor", quiet=1)  # as installing does, and did for the baseline's openpyxl
    with tempfile.TemporaryDirectory() as name:
        scratch, seed = Path(name), options.seed
        os.environ["XDG_CONFIG_HOME"] = name  # where passes keep their notes
        played = {size: campaign(scratch, size, seed, options.repeats) for size in sorted(options.sizes)}
        times = {size: each for size, (_, each) in played.items()}
        small, large = min(times), max(times)
        played[small][0].advance_to(52)
        late = measure(played[small][0], options.repeats)
        quick = {"imports": IMPORTS, "--help": (*BOURSE, "--help")}
        startup = {name: statistics.median(timed(each, scratch) for _ in range(7)) for name, each in quick.items()}
        once = {" ".join(each): timed((*BOURSE, *each), scratch) for each in FROM_NOTHING}
        targets = [
            *comparisons(times, late, startup),
            *long_mails(played[small][0]),
            Target("simulate 1,000 arcs, 6 factions, in seconds", simulation(scratch, seed, 6, full_game=False), 10),
            Target("the same in the full game, 7 factions", simulation(scratch, seed, 7, full_game=True), 8, 3),
            Target("the folder after 100 weeks of 8 factions, in MB", folder_size(scratch, seed, 100), 50, 30),
            *memory(played[large][0].folder.root, large),
        ]

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    rows = [
        [what, f"{measured:.2f}", f"{must}", f"{goal or ''}", "yes" if measured <= must else "no"]
        for what, measured, must, goal in targets
    ]
    table([["measure", "measured", "must", "goal", "met"], *rows])
    columns = {f"{size} factions": each for size, each in times.items()} | {f"{small}, week 52": late}
    rows = [
        [name, *(f"{each[name]:.2f}" if name in each else "" for each in columns.values())] for name in times[small]
    ]
    table([["seconds, in week 5", *columns], *rows])
    print(", ".join(f"{name}: {seconds:.2f} s" for name, seconds in (startup | once).items()))


if __name__ == "__main__":
    main()
