"""Run the tests: python3 scripts/test.py. Any arguments go to pytest."""

import subprocess
import sys

from environment import ROOT, ready

if __name__ == "__main__":
    sys.exit(subprocess.call([ready("test"), "-m", "pytest", *(sys.argv[1:] or ["-n", "auto", "-q", "-rs"])], cwd=ROOT))
