"""Run Bourse from a checkout, as in: python3 scripts/run.py demo"""

import os
import subprocess
import sys

from environment import ready

if __name__ == "__main__":
    launcher = f"{'py' if os.name == 'nt' else 'python3'} {sys.argv[0]}"  # so that its hints can be typed as they are
    try:
        sys.exit(
            subprocess.call([ready(), "-m", "processor", *sys.argv[1:]], env=os.environ | {"BOURSE_COMMAND": launcher})
        )
    except KeyboardInterrupt:
        sys.exit(1)
