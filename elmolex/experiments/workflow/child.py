"""Snakemake, ending with its parent. The first argument is the process id of that."""

import os
import sys
import threading
import time

from snakemake.cli import main

_SECONDS_BETWEEN_LOOKS = 0.2


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    # Its jobs see that, and end too.
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=[int(sys.argv.pop(1))], daemon=True).start()
    main()
