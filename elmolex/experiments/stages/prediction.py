"""A model's predictions for a test set."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from elmolex.experiments.stages.base import TEST, Stage
from elmolex.experiments.stages.gpus import own_device
from elmolex.experiments.stages.timing import Timing
from elmolex.formats.conllu import read_conllu
from elmolex.formats.epe import to_epe
from elmolex.formats.output import write_documents
from elmolex.formats.rawtext import find_spans
from elmolex.formats.sources import Source
from elmolex.pipeline.documents import annotate_documents
from elmolex.pipeline.neural.loading import Compute
from elmolex.pipeline.options import Options
from elmolex.pipeline.pipeline import Pipeline
from elmolex.processes import cpu_seconds
from elmolex.store import folder

if TYPE_CHECKING:
    # The pipeline imports it by name, which a stage's fingerprint would not follow.
    import elmolex.network.engine  # noqa: F401


def open_pipeline(model: Path, device: str, threads: int, plugins: tuple[str, ...]) -> Pipeline:
    own = "cpu" if device == "cpu" else own_device(device)
    return Pipeline(model, Compute(own, threads, plugins=plugins))


class Predict(Stage):
    rule, suffixes = "predict", (".conllu", ".json")
    model: Path
    source: Path
    """Raw text, a gold file of which only the words are used, or a checked tokenization."""
    device: str = "cpu"
    plugins: tuple[str, ...] = ()

    def execute(self, output: Path, threads: int) -> None:
        pipeline = open_pipeline(self.model, self.device, threads, self.plugins).load()
        source, device = self._source(), pipeline.compute.device
        annotated = list(annotate_documents(pipeline, [source], Options()))
        write_documents(annotated, output, "conllu")
        timing = Timing(
            cpu_seconds=cpu_seconds(),
            words=sum(len(sentence.words) for sentence in filter(None, annotated)),
            # A GPU's time is not the CPU's.
            comparable=source.kind == "text" and device == "cpu",
            precision=_precision(pipeline),
        )
        timing.save(output, self)

    def _source(self) -> Source:
        if self.source.is_dir():
            return Source.of_file(self.source / TEST)
        if self.source.suffix == ".txt":
            return Source.of_file(self.source)
        bare = (sentence.without_annotation().to_conllu() for sentence in read_conllu(self.source))
        return Source(bare, "conllu", str(self.source))


def _precision(pipeline: Pipeline) -> str:
    """What `--precision auto` comes to on this machine, such as `bf16, transformer int8`."""
    manifest, device = pipeline.manifest, pipeline.compute.device
    if pipeline.networks.runs_as_graphs(folder.PARSER):
        return "int8"
    if not any(map(manifest.holds, (folder.TAGGER, folder.PARSER))):
        return "fp32"
    from elmolex.network.runtime import choose_device, encoder_type, transformer_type

    where = choose_device(device, None)
    names = [str(encoder_type("auto", where))]
    if manifest.transformer:
        names.append(f"transformer {transformer_type('auto', where, manifest.transformer)}")
    return ", ".join(names).replace("torch.", "").replace("bfloat", "bf").replace("float", "fp")


class ExportEpe(Stage):
    rule, suffixes = "export_epe", (".epe",)
    prediction: Path
    text: Path

    def run(self, output: Path, threads: int) -> None:
        text, position = self.text.read_bytes().decode(), 0
        with output.open("w", encoding="utf-8", newline="\n") as stream:
            for number, sentence in enumerate(read_conllu(self.prediction), 1):
                sentence.spans = find_spans(text, (t.row.form for t in sentence.tokens()), position)
                position = sentence.spans[-1][1]
                stream.write(to_epe(sentence, number))


class EpeText(Stage):
    """The text that the offsets of an EPE file refer to."""

    rule, suffixes = "epe_text", (".txt",)
    text: Path

    def run(self, output: Path, threads: int) -> None:
        shutil.copyfile(self.text, output)
