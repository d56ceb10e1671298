"""From trained parts to a model folder."""

import json
import shutil
from pathlib import Path
from typing import Any

from elmolex.evaluation.score_file import Curve
from elmolex.experiments.stages import provenance
from elmolex.experiments.stages.base import NETWORK, REFINEMENT, TEACHER, TRAIN, TRANSFORMER, Stage
from elmolex.experiments.stages.code import joined_code
from elmolex.experiments.stages.model_card import write_card
from elmolex.experiments.stages.networks import open_transformer
from elmolex.experiments.stages.sweep import Trial, copy_best
from elmolex.formats.conllu import read_conllu
from elmolex.formats.private import without_paths
from elmolex.lexicon.vectors import Vectors
from elmolex.segmentation.settings import EVIDENCE, Refinement
from elmolex.segmentation.udpipe_training import Component, train_udpipe
from elmolex.store import folder
from elmolex.store.encoders import without_place
from elmolex.store.network import read_description
from elmolex.store.network_settings import TransformerSettings
from elmolex.store.ownership import check_own_model
from elmolex.store.weights import round_weights
from elmolex.training.history import History


class AssembleModel(Stage):
    rule = "assemble_model"
    manifest: folder.Manifest
    segmenter: Path | None = None
    udpipe_tokenizer: Path | None = None
    udpipe_tagger: Path | None = None
    udpipe_parser: Path | None = None
    tagger: Path | None = None
    parser: Path | None = None
    lexicon: Path | None = None
    vectors: Path | None = None
    transformer: Path | None = None
    boundaries: Path | None = None
    """The copy of a start model, whose segmenter or refiner this model keeps."""
    xpos_from: Path | None = None
    """The corpus whose training set adds to the manifest's `xpos_tags`."""
    labelled: Path | None = None
    """The teacher's labels that it has learnt from."""
    looks_up: bool = False
    """Whether the lexicon has the last word on lemmas and features."""
    split_waw: bool = False
    round_weights: bool = False
    jobs: tuple[Path, ...] = ()
    """Every job that led to the model."""
    trials: tuple[Trial, ...] = ()
    """Of a sweep. The model is a copy of the best, and the parts above are the first one's."""

    def steps(self, refines: bool = False) -> tuple[folder.StepName, ...]:
        """Only the start model's copy tells whether it `refines`."""
        present = {
            "segmenter": not self.udpipe_tokenizer,
            "udpipe_tokenizer": self.udpipe_tokenizer,
            "refiner": refines,
            "split_waw": self.split_waw,
            "normaliser": not self.udpipe_tokenizer,
            "udpipe_tagger": self.udpipe_tagger,
            "tagger": self.tagger,
            "udpipe_parser": not (self.parser or self.manifest.tags_only),
            "parser" if self.udpipe_tagger else "joint_parser": self.parser,
            "lookup": self.looks_up,
        }
        return folder.in_order([name for name, is_present in present.items() if is_present])

    def check_replaceable(self, output: Path) -> None:
        check_own_model(output)

    def run(self, output: Path, threads: int) -> None:
        if self.trials:
            copy_best(self.trials, self.jobs, output)
            return
        output.mkdir()
        trained: dict[Component, Path | None] = {
            "tokenizer": self.udpipe_tokenizer,
            "tagger": self.udpipe_tagger,
            "parser": self.udpipe_parser,
        }
        if parts := {name: job / folder.UDPIPE for name, job in trained.items() if job}:
            (output / folder.UDPIPE).write_bytes(train_udpipe([], [], {}, parts))
        if self.segmenter:
            shutil.copytree(self.segmenter / NETWORK, output / folder.SEGMENTER)
        curves = {}
        for job, name in ((self.tagger, folder.TAGGER), (self.parser, folder.PARSER)):
            if job and (history := History.load(job)):
                shutil.copytree(job / NETWORK, output / name)
                curves[name] = Curve.of(history).model_dump()
        for job, name in ((self.lexicon, folder.LEXICON), (self.vectors, folder.VECTORS)):
            if job:
                shutil.copyfile(job / name, output / name)
        made_by = self.manifest.provenance | provenance.summarise(self.jobs)
        named = self.manifest.provenance.get("treebanks", ())
        made_by["treebanks"] += (one for one in named if one not in made_by["treebanks"])
        made_by["modules"] = joined_code([made_by["modules"], self.code()])
        made_by["learning_curves"] = curves
        if self.labelled:
            made_by["teacher"] = teacher = json.loads((self.labelled / TEACHER).read_bytes())
            made_by["pretrained"] = sorted({*made_by.get("pretrained", ()), *teacher["pretrained"]})
        found: dict[str, Any] = {
            "provenance": made_by,
            "settings": without_paths(self.manifest.settings),
        }
        if self.xpos_from:
            tags = {word.xpos for s in read_conllu(self.xpos_from / TRAIN) for word in s.words}
            found["xpos_tags"] = tuple(sorted(tags.union(self.manifest.xpos_tags or ()) - {"_"}))
        if self.transformer:
            stored = (self.transformer / TRANSFORMER).read_bytes()
            pinned = TransformerSettings.model_validate_json(stored)
            found["transformer"] = without_place(pinned)
            made_by["outside_resources"][pinned.name] = pinned.revision
        if self.boundaries:
            stored = (self.boundaries / REFINEMENT).read_bytes()
            found["refinement"] = Refinement.model_validate_json(stored)
            if found["refinement"]:
                made_by["refinement"] = found["refinement"].model_dump()
            if (segmenter := self.boundaries / folder.SEGMENTER).exists():
                self._tidy_segmenter(shutil.copytree(segmenter, output / folder.SEGMENTER))
        for weights in output.glob(f"*/{folder.WEIGHTS}") if self.round_weights else ():
            round_weights(weights.parent)
        found["steps"] = self.steps(refines=bool(found.get("refinement")))
        manifest = self.manifest.model_copy(update=found)
        add_graphs(output, manifest)
        folder.write_manifest(output, manifest)
        write_card(output)

    def _tidy_segmenter(self, segmenter: Path) -> None:
        """One that is kept from another model may hold what no model should."""
        from elmolex.network.stored import tidy_network
        from elmolex.segmentation.learned import Knowledge

        tidy_network(
            segmenter, open_transformer(self.transformer, "cpu") if self.transformer else None
        )
        if (segmenter / EVIDENCE).exists():
            spelling, evidence, conventions = Knowledge.load(segmenter)
            public = evidence.without_private(), conventions.without_private()
            Knowledge(spelling, *public).save(segmenter)


def add_graphs(model: Path, manifest: folder.Manifest) -> None:
    """If its networks can then run without torch.

    A trace would not notice where a plugin's code depends on its input, so those stay in torch.
    """
    # A part that is kept from another model comes with that one's graphs.
    for graphs in list(model.glob(f"*/{folder.GRAPHS}")):
        shutil.rmtree(graphs)
    if not manifest.is_joint or manifest.transformer:
        return
    settings = {
        path.parent.name: read_description(path.parent).settings
        for path in model.glob(f"*/{folder.DESCRIPTION}")
    }
    if any(one.has_added_parts or one.features.elmo for one in settings.values()):
        return
    from elmolex.network.export import export_graphs

    vectors = Vectors.load(path) if (path := model / folder.VECTORS).exists() else None
    for name in settings:
        export_graphs(model / name, None if name == folder.SEGMENTER else vectors)
