"""The CPU time and disk that an experiment will take, by the estimates that size its jobs.

It needs no data. In the folder of a run, it also compares the estimates with what the jobs took.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

from elmolex.experiments.config.experiment import load_config, read_yaml
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.ensembles import JoinMembers
from elmolex.experiments.stages.networks import TrainNetwork

_BYTES_A_WORD = 90
"""In CoNLL-U, with the dev and test words that go with a training word."""
_FIXED_MB = {
    "compile_vectors": 185,
    "compile_lexicon": 2,
    "download_lexicon": 40,
    "score_downstream": 60,
}


def megabytes_on_disk(plan: Plan, job: Path) -> float:
    stage, words = plan.jobs.by_output[job], plan.estimates.words(job)
    # A vocabulary grows with about the 0.7th power of the text.
    forms = 6 * words**0.7
    if isinstance(stage, TrainNetwork) and not stage.fold:
        encoder, word = stage.recipe.encoder, stage.recipe.features.word
        weights = 36 * encoder.layers * encoder.size**2 + forms * (word.size if word else 0)
        return 4 * weights / 1e6 + (megabytes_on_disk(plan, stage.elmo) if stage.elmo else 0)
    if isinstance(stage, JoinMembers):
        return sum(megabytes_on_disk(plan, member) for member in stage.members)
    if stage.rule == "assemble_model":
        parts = (path for key, path in stage if key != "jobs" and isinstance(path, Path))
        return sum(megabytes_on_disk(plan, part) for part in set(parts))
    if stage.rule in ("check_treebank", "predicted_tags", "tagger_fold", "predict"):
        # A checked treebank is there as a download too.
        copies = {"check_treebank": 2, "predict": 0.3}.get(stage.rule, 1)
        return copies * max(words, 20_000) * _BYTES_A_WORD / 1e6
    if stage.rule in ("udpipe_tagger", "udpipe_parser"):
        return 1 + forms * 3e-4
    return _FIXED_MB.get(stage.rule, 0)


def totals(plan: Plan) -> Iterator[list[object]]:
    groups = {name: [name] for name in plan.config.systems} | {"all": list(plan.config.systems)}
    for name, systems in groups.items():
        jobs = {job for one in plan.targets if one.system in systems for job in one.jobs}
        seconds = [plan.estimates.cost(job).cpu_seconds for job in jobs]
        disk = sum(megabytes_on_disk(plan, job) for job in jobs)
        memory = max(plan.estimates.megabytes(job, 1) for job in jobs)
        yield [name, len(jobs), sum(seconds) / 3600, max(seconds) / 3600, memory / 1e3, disk / 1e3]


def comparisons(plan: Plan) -> Iterator[list[object]]:
    """Measured over estimated: the lowest and the highest among each rule's jobs."""
    ratios: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for job, stage in plan.jobs.by_output.items():
        name = plan.jobs.log(job).relative_to(plan.run / "logs").with_suffix(".tsv")
        if not (job.exists() and (path := plan.run / "benchmarks" / name).exists()):
            continue
        (took,) = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
        if took["max_rss"] != "NA":
            seconds, megabytes = plan.estimates.cost(job)
            disk = sum(file.stat().st_size for file in job.rglob("*")) / 1e6
            ratios[stage.rule].append(
                (
                    float(took["cpu_time"]) / seconds,
                    float(took["max_rss"]) / megabytes,
                    disk / max(1, megabytes_on_disk(plan, job)),
                )
            )
    for rule, jobs in ratios.items():
        ranges = (f"{min(kind):.1f} to {max(kind):.1f}" for kind in zip(*jobs, strict=True))
        yield [rule, len(jobs), *ranges]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configfile", type=Path)
    plan = Plan(load_config(read_yaml(parser.parse_args().configfile), from_file=True))
    header = ["system", "jobs", "CPU hours", "longest job", "most memory, GB", "disk, GB"]
    print(tabulate(totals(plan), header, floatfmt=".1f"))
    if rows := list(comparisons(plan)):
        print(f"\n{tabulate(rows, ['measured / estimated', 'jobs', 'time', 'memory', 'disk'])}")


if __name__ == "__main__":
    main()
