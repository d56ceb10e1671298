"""Keeping Snakemake's account of every job off the terminal. Its own log file still has it."""

import logging
import sys
from collections.abc import Container
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

_PREAMBLE = (LogEvent.WORKFLOW_STARTED, LogEvent.RUN_INFO, LogEvent.RESOURCES_INFO)
_ABOUT_A_JOB = (LogEvent.JOB_INFO, LogEvent.JOB_ERROR)
_OUR_COMMAND = "elmolex.experiments.workflow.job"


class QuietSnakemake(logging.Filter):
    """All that concerns a user's own rules still shows."""

    def __init__(self, our_rules: Container[str]) -> None:
        super().__init__()
        self._our_rules = our_rules
        self.running = False
        """Until then, a message may be the answer to the command, such as `Nothing to be done`."""
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and isinstance(
                handler, logging.StreamHandler
            ):
                handler.addFilter(self)
                if handler.stream is sys.stderr:
                    handler.setStream(_CurrentStandardError())

    def filter(self, record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        if not self.running:
            return event not in _PREAMBLE
        if event in _ABOUT_A_JOB:
            return getattr(record, "rule_name", None) not in self._our_rules
        return record.levelno >= logging.WARNING and _OUR_COMMAND not in record.getMessage()


class _CurrentStandardError:
    """Live bars replace `sys.stderr`, to keep messages above them."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)
