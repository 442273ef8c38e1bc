"""Print the oldest version of each library that pyproject.toml allows, as requirements for pip."""

import tomllib

from environment import ROOT

if __name__ == "__main__":
    for requirement in tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]:
        print(requirement.replace(">=", "=="))
