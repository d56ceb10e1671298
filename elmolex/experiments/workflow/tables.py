"""The command of the rule `tables`, which needs no config and no run."""

from pathlib import Path

from elmolex.reporting import reported
from elmolex.reports.rebuild import rebuild

if __name__ == "__main__":
    with reported():
        rebuild(Path("results"))
