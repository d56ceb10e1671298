"""How every command logs, and how it ends when something is wrong."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from elmolex.errors import ElmolexError


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return prefix + record.getMessage()


@contextmanager
def reported() -> Iterator[None]:
    handler, log = logging.StreamHandler(), logging.getLogger("elmolex")
    handler.setFormatter(_Formatter())
    handler.setLevel(logging.INFO)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    except BrokenPipeError:
        # Python flushes standard output again on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except ElmolexError as error:
        log.error("%s", error)
        sys.exit(1)
    except OSError as error:
        log.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        log.removeHandler(handler)
