"""The command of the rule `tables`, which needs no config and no run."""

import sys
from pathlib import Path

from elmolex.reporting import reported


def make_tables() -> None:
    from elmolex.reports.rebuild import rebuild

    rebuild(Path("results"))


if __name__ == "__main__" and "--after-record" not in sys.argv:
    with reported():
        make_tables()
