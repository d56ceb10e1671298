"""What made a result: the code, the machine and the time."""

import platform
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from elmolex.experiments.stages.code import joined_code, package_fingerprint
from elmolex.locations import PROJECT
from elmolex.strict import Strict
from elmolex.training.history import History

if TYPE_CHECKING:
    from elmolex.experiments.stages.base import Stage

JOB_RECORD = "job.json"
_REDUCED_PRECISION = {"avx512_bf16": "bf16", "avx512_vnni": "VNNI"}


class JobRecord(Strict):
    """Left in the folder of every job that leads to a model."""

    rule: str
    commit: str | None
    code: str | None = None
    modules: dict[str, str] = {}
    processor: str
    gpu: str | None = None
    threads: int
    cpu_seconds: float
    checksums: dict[str, str]
    """Of the outside files that the job read, by name."""
    treebanks: list[dict[str, Any]] = []
    """The credits of the data that the job brings into a model."""

    @classmethod
    def of(cls, stage: "Stage", threads: int, cpu_seconds: float) -> Self:
        """For a job of this process."""
        return cls(
            rule=stage.rule,
            modules=stage.code(),
            commit=commit(),
            code=package_fingerprint(),
            processor=processor(),
            threads=threads,
            cpu_seconds=cpu_seconds,
            checksums={},
        )

    def save(self, folder: Path) -> None:
        (folder / JOB_RECORD).write_text(self.model_dump_json(), encoding="utf-8")


def commit() -> str | None:
    """The checkout's commit, marked `-dirty` if the code differs. An installed copy has none."""
    if not (PROJECT / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(PROJECT), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        changed = git("status", "--porcelain", "elmolex", "workflow", "Snakefile")
        return git("rev-parse", "HEAD") + ("-dirty" if changed else "")
    except (OSError, subprocess.CalledProcessError):
        return None


def processor() -> str:
    details = Path("/proc/cpuinfo")
    described = describe_processor(details.read_text()) if details.exists() else None
    return described or platform.processor() or platform.machine()


def describe_processor(cpuinfo: str) -> str | None:
    """With the instructions that decide the precision: a virtual machine's name may not tell."""
    name = re.search(r"model name\s*: (.*)", cpuinfo)
    if not name:
        return None
    words = cpuinfo.split()
    reduced = " and ".join(label for flag, label in _REDUCED_PRECISION.items() if flag in words)
    return f"{name[1]} with {reduced}" if reduced else name[1]


def gpu() -> str | None:
    """The one that this process has used."""
    torch = sys.modules.get("torch")
    return torch.cuda.get_device_name() if torch and torch.cuda.is_initialized() else None


def summarise(job_folders: Sequence[Path]) -> dict[str, Any]:
    """The provenance of a model, from all the jobs that led to it, shared ones included."""
    jobs = [JobRecord.model_validate_json((f / JOB_RECORD).read_bytes()) for f in job_folders]
    seconds: dict[str, float] = defaultdict(float)
    epoch_seconds: dict[str, float] = defaultdict(float)
    data: dict[str, str] = {}
    resources: dict[str, str] = {}
    treebanks: list[dict[str, Any]] = []
    for job, folder in zip(jobs, job_folders, strict=True):
        seconds[job.rule] += job.cpu_seconds
        if history := History.load(folder):
            epoch_seconds[job.rule] += sum(epoch.seconds for epoch in history.epochs)
        treebanks += (one for one in job.treebanks if one not in treebanks)
        known = data if job.rule in ("check_treebank", "check_test_set") else resources
        for name, checksum in job.checksums.items():
            # Two treebanks may each have a train.conllu.
            taken = known.get(name, checksum) != checksum
            known[f"{folder.name}/{name}" if taken else name] = checksum
    return {
        "training_commits": sorted({job.commit for job in jobs if job.commit}),
        "training_code": sorted({job.code for job in jobs if job.code}),
        "modules": joined_code(job.modules for job in jobs),
        "versions": {name: version(name) for name in ("elmolex", "torch", "ufal.udpipe")},
        "treebanks": treebanks,
        "data_checksums": data,
        "outside_resources": resources,
        "training_cpu_seconds": round(sum(seconds.values())),
        "training_cpu_seconds_by_rule": {rule: round(spent) for rule, spent in seconds.items()},
        "epoch_seconds_by_rule": {rule: round(spent) for rule, spent in epoch_seconds.items()},
        "hardware": sorted(
            {f"{job.processor}, {job.threads} thread(s) a job" for job in jobs}
            | {job.gpu for job in jobs if job.gpu}
        ),
    }
