"""Run the tests: python3 scripts/test.py. Any arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import ROOT, ready

MEMORY = Path("/dev/shm")
ROOM = 2 * 2**30  # bytes


def pytest(*args: str, **variables: str) -> int:
    return subprocess.call([ready("test"), "-m", "pytest", *args], cwd=ROOT, env=os.environ | variables)


def run_them_all() -> int:
    """Their files are kept in memory, where there is room. To look at a test's files, run that test by name."""
    args = ("-n", "auto", "--dist", "worksteal", "-q", "-rs")
    if "TMPDIR" in os.environ or not os.access(MEMORY, os.W_OK) or shutil.disk_usage(MEMORY).free < ROOM:
        return pytest(*args)
    with tempfile.TemporaryDirectory(prefix="bourse-", dir=MEMORY, ignore_cleanup_errors=True) as folder:
        Path(folder).chmod(0o711)  # dovecot's users must get through it
        return pytest(*args, TMPDIR=folder)


if __name__ == "__main__":
    sys.exit(pytest(*sys.argv[1:]) if sys.argv[1:] else run_them_all())
