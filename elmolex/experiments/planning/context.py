"""What the planners of all families of systems share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import Config
from elmolex.experiments.config.networks import Recipe
from elmolex.experiments.config.sweeps import Values
from elmolex.experiments.config.systems import System
from elmolex.experiments.planning.corpora import Corpora
from elmolex.experiments.planning.ensembles import plan_network
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.treebank import Treebank
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.experiments.stages import data
from elmolex.experiments.stages.networks import Corpus, TrainNetwork
from elmolex.experiments.stages.overlap import EncodedFile
from elmolex.experiments.stages.transformer import CheckTransformer
from elmolex.lexicon.lemma_list import lemma_files
from elmolex.store.folder import LEXICON, MANIFEST, VECTORS


class Training(TypedDict):
    """The fields that the jobs of several networks have."""

    recipe: Recipe
    seed: int
    device: str
    corpora: tuple[Corpus, ...]
    transformer: Path | None
    plugins: tuple[str, ...]
    vectors: NotRequired[Path | None]
    lemmas: NotRequired[tuple[EncodedFile, ...]]
    continue_from: NotRequired[Path | None]
    changes_language: NotRequired[bool]
    elmo: NotRequired[Path]
    lm_init: NotRequired[Path]


@dataclass(frozen=True)
class Entrant:
    """One system with one seed."""

    name: str
    seed: int
    config: Config
    trial: int | None = field(default=None, kw_only=True)
    """Its number, if it is one of those that a sweep chooses from."""

    @property
    def label(self) -> str:
        name = f"{self.name}@trial{self.trial}" if self.trial else self.name
        return name if self.seed == self.config.seed else f"{name}@seed{self.seed}"

    @property
    def has_first_seed(self) -> bool:
        return self.seed == self.config.each_seed[0]


@dataclass(frozen=True)
class SystemPlan(Entrant):
    """One of ours. A method that returns a path plans the job that makes it."""

    system: System
    treebanks: Treebanks
    jobs: Jobs
    corpora: Corpora
    teacher: "SystemPlan | str | None" = None
    """Another system, or else the name of a model."""
    trials: "tuple[tuple[Values, SystemPlan], ...]" = ()
    """Those of a sweep, for which `system` and `teacher` are the first one's."""

    @property
    def device(self) -> str:
        """Where its model parses."""
        systems = (self.system, *(trial.system for _, trial in self.trials))
        return self.config.device if any(one.parser or one.tagger for one in systems) else "cpu"

    def suits(self, treebank: Treebank) -> bool:
        return self.has_lexicon(treebank) or not self.system.needs_lexicon

    def reads(self, treebank: Treebank) -> set[str]:
        """The keys of `data` that make a difference to its model, and that a catalogue may fill."""
        system = self.system
        recipes = filter(None, (system.parser_recipe, system.tagger_recipe))
        features = [recipe.features for recipe in recipes]
        borrows = not (system.transfer.multilingual or system.teacher)
        used = {
            "lexicon": any(one.lexicon for one in features),
            "vectors": treebank.trainable and any(one.word for one in features),
            "udpipe_model": True,
            "sources": borrows and system.parser_recipe,
            "udpipe_from": borrows and not (treebank.trainable or treebank.files.udpipe_model),
        }
        own = {key for key, is_used in used.items() if is_used}
        return own.union(*(trial.reads(treebank) for _, trial in self.trials))

    def uses_all(self, treebank: Treebank) -> bool:
        """Whether the parser also trains on the tenth that stands in for a dev set."""
        holds_out = self.system.hold_out or treebank.curve_needs_a_tenth
        return treebank.divisible and not (treebank.files.dev or holds_out)

    def teacher_uses_all(self, treebank: Treebank) -> bool:
        teacher = self.teacher
        return isinstance(teacher, SystemPlan) and (
            teacher.uses_all(treebank) or teacher.teacher_uses_all(treebank)
        )

    def borrowed(self, treebank: Treebank, names: tuple[str, ...], key: str) -> list[Treebank]:
        """Those that `key` names, without the sentences on which `treebank` is scored."""
        sources = self.treebanks.sources(names, f"data.{treebank.code}.{key}")
        return list(map(treebank.borrow, sources))

    def corpus(self, treebank: Treebank) -> Path:
        return self.corpora.training(treebank)

    def network(self, stage: TrainNetwork, label: str) -> Path:
        return plan_network(self.jobs, stage, label)

    def start_model(self, treebank: Treebank, part: str | None = None) -> Path | None:
        """The copy of the model that training starts from, if there is one and it holds `part`."""
        folder, manifest = treebank.files.start_from, treebank.start_manifest
        if not (folder and manifest and self.system.joint) or (part and not manifest.holds(part)):
            return None
        if bool(manifest.transformer) != self.system.reads_transformer:
            fitting = "best" if manifest.transformer else "fast"
            raise ElmolexError(f"{folder}: the system to go on training it is {fitting}")
        return self.jobs.shared(data.CheckStartModel(manifest=folder / MANIFEST), treebank.code)

    def has_lexicon(self, treebank: Treebank) -> bool:
        return bool(treebank.files.lexicon or self.start_model(treebank, LEXICON))

    def lexicon(self, treebank: Treebank) -> Path | None:
        if not treebank.files.lexicon:
            return self.start_model(treebank, LEXICON)
        corpus = self.corpus(treebank) if treebank.files.train else None
        stage = data.CompileLexicon(
            source=treebank.files.lexicon,
            encoding=treebank.resource_encoding,
            corpus=corpus,
            may_be_empty=bool(self.jobs.maker(treebank.files.lexicon)),
        )
        # A borrowed copy of a treebank has a name of its own, and must not replace the original.
        name = corpus.name if corpus else treebank.code
        return self.jobs.named(stage, name)

    def vectors(self, treebank: Treebank) -> Path | None:
        if not treebank.files.vectors:
            return self.start_model(treebank, VECTORS)
        stage = data.CompileVectors(
            source=treebank.files.vectors,
            encoding=treebank.resource_encoding,
            corpus=self.corpus(treebank) if treebank.files.train else None,
            limit=self.system.max_vectors,
        )
        return self.jobs.shared(stage, treebank.code)

    def transformer(self, treebank: Treebank) -> Path:
        check = CheckTransformer(settings=self.system.transformer)
        return self.start_model(treebank) or self.jobs.shared(check, "encoder")

    def training(self, recipe: Recipe, treebank: Treebank, folder: Path | None = None) -> Training:
        """On a treebank, with its resources. `folder` replaces its sentences."""
        if not self.has_lexicon(treebank):
            recipe = recipe.without("lexicon")
        features, heads = recipe.features, recipe.heads
        corpus = Corpus(
            folder=folder or self.corpus(treebank),
            lexicon=self.lexicon(treebank) if features.lexicon else None,
            whole=self.uses_all(treebank) and bool(heads.tree or heads.boundaries),
        )
        fields = self.training_for(recipe, treebank, corpus)
        if (features.word or features.elmo) and not heads.boundaries:
            fields["vectors"] = self.vectors(treebank)
        if heads.lemmas and treebank.files.lemmas:
            files = lemma_files(treebank.files.lemmas)
            fields["lemmas"] = tuple((path, treebank.resource_encoding) for path in files)
        if heads.joint and (start := treebank.start_manifest):
            fields["changes_language"] = start.language != treebank.language
        return fields

    def training_for(self, recipe: Recipe, target: Treebank, corpus: Corpus) -> Training:
        """On any corpus, with no resource of the target's but its transformer."""
        return Training(
            recipe=recipe,
            seed=self.seed,
            device=self.config.device,
            corpora=(corpus,),
            transformer=self.transformer(target) if recipe.features.transformer else None,
            plugins=self.system.plugins if recipe.has_added_parts else (),
        )
