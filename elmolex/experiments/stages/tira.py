"""A rehearsal of the shared task: build a TIRA folder, run a system on it, score what it wrote."""

import json
import logging
import shutil
from pathlib import Path
from statistics import mean

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.base import TEST, Stage
from elmolex.experiments.stages.tira_interface import (
    Entry,
    ModelShelf,
    read_metadata,
    run_tira,
    write_metadata,
)
from elmolex.experiments.stages.udpipe import write_tagged
from elmolex.formats.files import read_chunks
from elmolex.pipeline.neural.loading import Compute
from elmolex.progress import MILESTONE
from elmolex.segmentation.text import segment_text
from elmolex.segmentation.udpipe import UDPipe
from elmolex.store.folder import UDPIPE
from elmolex.strict import Strict

log = logging.getLogger(__name__)
_INPUT, _GOLD = "input", "gold"


class TiraTestSet(Strict):
    code: str
    corpus: Path
    tokenizer: Path
    tagger: Path


class TiraFolders(Stage):
    """The gold files go in a folder of their own, which the systems are not shown."""

    rule = "tira_folders"
    test_sets: tuple[TiraTestSet, ...]

    def run(self, output: Path, threads: int) -> None:
        inputs, gold = output / _INPUT, output / _GOLD
        inputs.mkdir(parents=True)
        gold.mkdir()
        entries = []
        for test_set in self.test_sets:
            code = test_set.code
            raw, presegmented, result = f"{code}.txt", f"{code}-udpipe.conllu", f"{code}.conllu"
            shutil.copyfile(test_set.corpus / TEST, gold / result)
            shutil.copyfile((test_set.corpus / TEST).with_suffix(".txt"), inputs / raw)
            segmenter = UDPipe(test_set.tokenizer / UDPIPE).segment
            sentences = segment_text(read_chunks(inputs / raw), segmenter)
            write_tagged(inputs / presegmented, sentences, test_set.tagger)
            lcode, _, tcode = code.partition("_")
            entries.append(
                Entry(
                    lcode=lcode, tcode=tcode, rawfile=raw, psegmorfile=presegmented, outfile=result
                )
            )
        write_metadata(inputs, entries)
        write_metadata(gold, [e.model_copy(update={"goldfile": e.outfile}) for e in entries])


class TiraRun(Stage):
    rule = "tira_run"
    folders: Path
    models: tuple[Path, ...]
    presegmented: bool
    plugins: tuple[str, ...] = ()

    def run(self, output: Path, threads: int) -> None:
        output.mkdir()
        shelf, compute = ModelShelf(self.models), Compute(threads=threads, plugins=self.plugins)
        run_tira(self.folders / _INPUT, output, shelf, self.presegmented, compute)


class TiraScore(Stage):
    """As in the shared task, a missing or invalid output counts as 0 in the macro average."""

    rule, suffixes = "tira_score", (".json",)
    folders: Path
    outputs: Path

    def run(self, output: Path, threads: int) -> None:
        from elmolex.evaluation.scoring import METRICS, Evaluation

        scores: dict[str, dict[str, float]] = {}
        failures: dict[str, str] = {}
        for entry in map(Entry.model_validate, read_metadata(self.folders / _GOLD)):
            gold = self.folders / _GOLD / str(entry.goldfile)
            try:
                scores[entry.code] = Evaluation(gold, self.outputs / entry.outfile).f1()
            except ElmolexError as error:
                scores[entry.code], failures[entry.code] = dict.fromkeys(METRICS, 0.0), str(error)
        average = {m: round(mean(one[m] for one in scores.values()), 2) for m in METRICS}
        result = {"macro_average": average, "test_sets": scores, "failures": failures}
        output.write_text(json.dumps(result, indent=2) + "\n", encoding="utf-8")
        log.info(
            "LAS %.2f over %d test sets, %d failed",
            average["LAS"],
            len(scores),
            len(failures),
            extra=MILESTONE,
        )
