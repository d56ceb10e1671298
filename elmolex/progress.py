"""How long work tells whoever is watching how far it has come."""

import logging
from typing import NamedTuple

log = logging.getLogger(__name__)
MILESTONE = {"milestone": True}
"""The `extra` of a log message that belongs on the terminal too, not only in the job's log."""


class Progress(NamedTuple):
    done: float
    """Epochs, with the fraction of the one under way."""
    total: int
    note: str = ""
    """The latest figures, such as `dev LAS 71.20`."""


def report_progress(done: float, total: int, note: str = "") -> None:
    log.debug("%.2f of %d", done, total, extra={"progress": Progress(done, total, note)})
