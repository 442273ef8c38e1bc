"""Check that Bourse installs with no compiler on each kind of computer: .venv/bin/python scripts/wheels.py [3.N ...]

A plain install takes the newest release of each library even if it must then be built. So it is not enough that some
release has a wheel: on each computer, pip must come to the same releases as it does on Linux.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from environment import ROOT
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
_GLIBC = ("2014", "_2_17", "_2_24", "_2_26", "_2_27", "_2_28")
# Each has its sys.platform, its machine, and the wheels that it can use.
COMPUTERS = {
    "Linux on x86": ("linux", "x86_64", [f"manylinux{glibc}_x86_64" for glibc in _GLIBC]),
    "Linux on ARM": ("linux", "aarch64", [f"manylinux{glibc}_aarch64" for glibc in _GLIBC]),
    "Windows on x86": ("win32", "AMD64", ["win_amd64"]),
    "Windows on ARM": ("win32", "ARM64", ["win_arm64"]),
    "an Intel Mac": ("darwin", "x86_64", ["macosx_11_0_x86_64"]),
    "an ARM Mac": ("darwin", "arm64", ["macosx_11_0_arm64"]),
}


def needs(computer: str) -> list[Requirement]:
    """pip judges a requirement's conditions by the computer that it runs on, so that is done here."""
    system, machine, _ = COMPUTERS[computer]
    listed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    there = {"sys_platform": system, "platform_machine": machine}
    return [each for each in listed if not each.marker or each.marker.evaluate(there)]


def releases(computer: str, python: str) -> dict[str, str]:
    """What pip downloads if it may take only wheels."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "-qq", "--disable-pip-version-check", "--only-binary=:all:"]
        command += ["--dest", folder, "--python-version", python]
        command += [f"--platform={platform}" for platform in COMPUTERS[computer][2]]
        subprocess.run([*command, *(f"{each.name}{each.specifier}" for each in needs(computer))], check=True)
        wheels = (parse_wheel_filename(path.name) for path in Path(folder).iterdir())
        return {name: str(version) for name, version, _, _ in wheels}


def main() -> int:
    faults = 0
    for python in sys.argv[1:] or PYTHONS:
        found = {computer: releases(computer, python) for computer in COMPUTERS}
        newest = found["Linux on x86"]
        for computer, its in found.items():
            held_back = {each.name for each in needs(computer) if each.marker}
            older = [name for name in its if its[name] != newest.get(name, its[name]) and name not in held_back]
            said = ", ".join(f"{name} {newest[name]} has no wheel, though {its[name]} has" for name in older)
            print(f"Python {python}, {computer}: {said or f'{len(its)} wheels'}")
            faults += len(older)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
