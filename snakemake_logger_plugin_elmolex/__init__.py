"""`snakemake --logger elmolex`: bars for ELMoLex's jobs, in place of Snakemake's account of them.

All that concerns a user's own rules still shows. Snakemake finds the plugin by this package's name,
and imports it for every workflow, so the rest of ELMoLex is imported only once it is used.
"""

import logging
import os
import sys

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_PREAMBLE = (LogEvent.WORKFLOW_STARTED, LogEvent.RUN_INFO, LogEvent.RESOURCES_INFO)
_CHATTER = ("Assuming unrestricted", "Using shell", "Conda environments: ignored")
_OUR_COMMANDS = "elmolex.experiments.workflow"


class LogHandler(LogHandlerBase):
    writes_to_stream, writes_to_file = True, False
    has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from elmolex.experiments.stages.events import WATCHED

        self._our_rules: set[str] = set()
        self._counts: dict[str, int] | None = None
        """Of the jobs by rule, once the run has begun."""
        self._has_failed = False
        if not self.common_settings.verbose:
            os.environ[WATCHED] = "1"

    def emit(self, record: logging.LogRecord) -> None:
        from elmolex.experiments.workflow.hooks import RUNS

        settings, fields = self.common_settings, vars(record)
        event = fields.get("event")
        self._has_failed |= record.levelno >= logging.ERROR
        if event == LogEvent.JOB_INFO and not settings.dryrun:
            # A rule with no command and no output only names other rules' files.
            command = fields["shellcmd"] or ""
            if _OUR_COMMANDS in command or not (command or fields["output"]):
                self._our_rules.add(fields["rule_name"])
            for run in RUNS:
                run.job_started(fields["log"], self._counts or {}, watched=not settings.verbose)
        if self._shows(record, event) and (text := self.format(record)) not in ("", "None"):
            gap = "\n" if event == LogEvent.JOB_INFO else ""
            print(gap + text, file=sys.stdout if settings.stdout else sys.stderr, flush=True)
        if event == LogEvent.RUN_INFO:
            self._counts = fields.get("stats", {})

    def _shows(self, record: logging.LogRecord, event: LogEvent | None) -> bool:
        settings = self.common_settings
        if settings.verbose or settings.dryrun or settings.printshellcmds:
            return True
        if self._counts is None:
            # It may be the answer to the command, such as `Nothing to be done`.
            return event not in _PREAMBLE and not record.getMessage().startswith(_CHATTER)
        if event in (LogEvent.JOB_INFO, LogEvent.JOB_ERROR):
            return vars(record)["rule_name"] not in self._our_rules
        return record.levelno >= logging.WARNING and _OUR_COMMANDS not in record.getMessage()

    def close(self) -> None:
        if self._counts is not None:
            from elmolex.experiments.workflow.hooks import RUNS

            for run in RUNS:
                run.finish(succeeded=not self._has_failed)
        super().close()
