"""Time every command as a whole process, beside a process that only loads and saves the same workbooks.

Run it with the checkout's Python: .venv/bin/python scripts/benchmark.py. It takes about fifteen minutes.
"""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmark_campaign import Generated

from processor.campaign.folder import Folder
from processor.demo.players import reply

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

Times = dict[str, float]


def timed(command: tuple[str, ...], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
    return time.perf_counter() - start


def fresh_copy(root: Path) -> Path:
    """Without the old reports and mail, which take long to copy."""
    shutil.rmtree(copy := root.with_name("copy"), ignore_errors=True)
    return shutil.copytree(root, copy, ignore=shutil.ignore_patterns("week-*"))


def measure(game: Generated, repeats: int) -> Times:
    root, samples = game.folder.root, []
    for _ in range(repeats):
        sample = {"baseline": timed(BASELINE, fresh_copy(root))}
        sample["check, all new"] = timed((*BOURSE, "check"), copy := fresh_copy(root))
        sample["check again"] = timed((*BOURSE, "check"), copy)
        timed((*BOURSE, "check", "--notify"), copy)
        reply(Folder(copy), "Ann0", "buy 1 Insight\ngive 2 to nobody")
        sample["answer one reply"] = timed((*BOURSE, "check", "--notify"), copy)
        copy = fresh_copy(root)
        for name, arguments in SEQUENCE.items():
            sample[name] = timed((*BOURSE, *(each.format(week=game.week) for each in arguments)), copy)
            if name == "run":
                sample["workbook KB"] = statistics.mean(path.stat().st_size for path in copy.glob("orders/*")) / 1000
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[8, 50, 500])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        played = {size: campaign(scratch, size, options.seed, options.repeats) for size in sorted(options.sizes)}
        times = {size: each for size, (_, each) in played.items()}
        small, large = min(times), max(times)
        played[small][0].advance_to(52)
        late = measure(played[small][0], options.repeats)
        quick = {"imports": IMPORTS, "--help": (*BOURSE, "--help")}
        startup = {name: statistics.median(timed(each, scratch) for _ in range(7)) for name, each in quick.items()}
        simulate = timed((*BOURSE, "simulate"), Generated(scratch / "simulated", 6, options.seed).folder.root)
        once = {"new": timed((*BOURSE, "new", "new"), scratch), "demo": timed((*BOURSE, "demo"), scratch)}
        peak = subprocess.run(
            (*PEAK, *BOURSE, "run"), cwd=fresh_copy(played[large][0].folder.root), capture_output=True
        )

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    columns = {f"{size} factions": each for size, each in times.items()} | {f"{small}, week 52": late}
    rows = [
        [name, *(f"{each[name]:.2f}" if name in each else "" for each in columns.values())] for name in times[small]
    ]
    table([["seconds, in week 5", *columns], *rows])
    print(", ".join(f"{name}: {seconds:.2f} s" for name, seconds in (startup | once).items()), end="\n\n")

    targets: list[tuple[str, float, float]] = [
        (f"run against the baseline, {size} factions", each["run"] / each["baseline"], 0.25)
        for size, each in times.items()
    ]
    targets += [
        (f"{name}, week 52 against week 5", late[name] / times[small][name], most)
        for name, most in (("run", 1.2), ("workbook KB", 1.5))
    ]
    if {50, 500} <= times.keys():
        targets.append(("run, 500 factions against 50", times[500]["run"] / times[50]["run"], 11))
    answered = times[large]["answer one reply"] / times[small]["answer one reply"]
    targets.append((f"answer one reply, {large} factions against {small}", answered, 1))
    for size, each in times.items():
        idle = max(each["check, nothing new"], each["check again"])
        targets.append((f"check with nothing new against run, {size} factions", idle / each["run"], 0.5))
    targets.append(("--help against the imports", startup["--help"] / startup["imports"], 1))
    targets.append((f"status against the imports, {large} factions", times[large]["status"] / startup["imports"], 1))
    targets.append(("simulate 1,000 arcs of 12 weeks and 6 factions, in seconds", simulate, 10))
    if peak.returncode == 0:  # Windows has no resource module
        processes = 1 + min(os.cpu_count() or 1, 8)
        targets.append(
            (f"run, {large} factions: largest process times {processes}, in MB", processes * float(peak.stdout), 1000)
        )
    rows = [[name, f"{value:.2f}", f"{most}", "yes" if value <= most else "NO"] for name, value, most in targets]
    table([["measure", "measured", "at most", "met"], *rows])


if __name__ == "__main__":
    main()
