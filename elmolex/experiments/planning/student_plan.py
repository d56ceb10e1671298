"""What a teacher adds to a system's jobs: labelling raw text, and learning from the labels."""

from pathlib import Path
from typing import Any

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config, TextConfig
from elmolex.experiments.config.systems import Recipe, System
from elmolex.experiments.planning.corpora import Corpora
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.sharding import named_model, plan_shards
from elmolex.experiments.planning.system_plan import SystemPlan
from elmolex.experiments.planning.treebank import FOLD_MARK, Treebank
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.experiments.stages.assembly import AssembleModel
from elmolex.experiments.stages.distillation import CollectLabels, StudentParser, StudentSegmenter
from elmolex.experiments.stages.networks import Corpus
from elmolex.store.folder import MANIFEST, read_manifest

_SHARD_MB = 0.6
"""A few minutes of `best`, which is the most that an interrupted run loses."""


class StudentPlan(SystemPlan):
    def __init__(
        self,
        name: str,
        system: System,
        seed: int,
        treebanks: Treebanks,
        jobs: Jobs,
        config: Config,
        teacher: SystemPlan | str,
    ) -> None:
        """`teacher` is another system, or else the name of a model."""
        super().__init__(name, system, seed, treebanks, jobs, config)
        self._teacher = teacher
        self._labels_of: dict[str, Path] = {}

    def model(self, treebank: Treebank) -> AssembleModel:
        return super().model(treebank).model_copy(update={"labelled": self._labels(treebank)})

    def _labels(self, treebank: Treebank) -> Path:
        code, files = treebank.code, treebank.files
        if code in self._labels_of:
            return self._labels_of[code]
        if not files.raw_text:
            raise ElmolexError(
                f"{self.name} has a teacher, and {code} no text for it to label: "
                f"give --raw-text, or in a config data.{code}.raw_text"
            )
        manifest = self._teachers_manifest(treebank)
        source = TextConfig(text=(files.raw_text,), encoding=files.encoding, shard_mb=_SHARD_MB)
        parsed = plan_shards(self._jobs, code, source, manifest, self._device, True).parsed
        stage = CollectLabels(
            text=files.raw_text, manifest=manifest, parsed=parsed, scored=self._scored(treebank)
        )
        self._labels_of[code] = labels = self._jobs.shared(stage, code)
        self._jobs.words[labels] = sum(self._jobs.words[shard] for shard in parsed)
        return labels

    def _teachers_manifest(self, treebank: Treebank) -> Path:
        if isinstance(teacher := self._teacher, SystemPlan):
            model = f"models/{teacher.label}/{treebank.code}"
            return self._jobs.add(teacher.model(treebank), model) / MANIFEST
        if FOLD_MARK in treebank.code:
            raise ElmolexError(
                f"{teacher} may have trained on any fold, so its student cannot be "
                "cross-validated; name a system of the run as the teacher"
            )
        manifest = named_model(teacher.replace("{treebank}", treebank.code))
        if read_manifest(manifest.parent).tags_only:
            raise ElmolexError(f"{manifest.parent}: has no parser, so it cannot teach one")
        return manifest

    def _scored(self, treebank: Treebank) -> tuple[Path, ...]:
        """The folders of the dev and test sets. A fold's has both."""
        own = [self.corpus(treebank)] if treebank.files.train or treebank.files.dev else []
        if FOLD_MARK in treebank.code:
            return tuple(own)
        tested = (one for one in (treebank, *self._treebanks.test_sets(treebank)) if one.test_files)
        return (*own, *map(Corpora(self._jobs, self._config.seed).test, tested))

    def _lender(self, treebank: Treebank) -> None:
        return None

    def _sources(self, treebank: Treebank) -> list[Treebank]:
        return []

    def _xpos_tags(self, treebank: Treebank) -> tuple[str, ...] | None:
        return () if treebank.files.train else None

    def _gold(self, treebank: Treebank, recipe: Recipe) -> dict[str, Any]:
        """The fields of a network's job. With no treebank, it has no corpora."""
        if treebank.files.train:
            return self._training(recipe, (treebank, self.corpus(treebank)))
        return self._training(recipe, (treebank, self._labels(treebank))) | {"corpora": ()}

    def _segmenter(self, treebank: Treebank, recipe: Recipe) -> Path | None:
        if treebank.files.udpipe_model:
            return None
        stage = StudentSegmenter(**self._gold(treebank, recipe), labelled=self._labels(treebank))
        return self._jobs.shared(stage, treebank.code)

    def _parser(self, treebank: Treebank, recipe: Recipe) -> Path:
        fields = self._gold(treebank, recipe)
        lexicon = self._lexicon(treebank) if fields["recipe"].features.lexicon else None
        fields["corpora"] += (*self._related_corpora(treebank, lexicon),)
        stage = StudentParser(
            **fields,
            continue_from=self._start_parser(treebank, recipe),
            labelled=Corpus(folder=self._labels(treebank), lexicon=lexicon),
            distillation=self.system.distillation,
        )
        return self._jobs.shared(stage, treebank.code)

    _transfer_parser = _parser
