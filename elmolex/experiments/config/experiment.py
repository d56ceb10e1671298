"""An experiment's configuration. config/README.md describes the keys for users."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    model_validator,
)

from elmolex.errors import ElmolexError, error_at
from elmolex.experiments.config.merging import ONE_OR_SEVERAL, merged
from elmolex.experiments.config.systems import Plugins
from elmolex.formats.files import read_chunks
from elmolex.locations import PROJECT
from elmolex.segmentation.settings import UDPipeSettings
from elmolex.store.credits import Credit
from elmolex.strict import Strict, validated

RUNS = Path("results/runs")
STUDIES = ("ablation", "tagger", "tags", "epe")
"""The papers' experiments, each with a file in config/."""


def _as_text(given: object) -> object:
    # YAML reads Norwegian's code `no` as false, and a name such as 2018 as a number.
    return "no" if given is False else str(given).strip() if type(given) in (int, str) else given


def _check_name(name: str) -> str:
    # Scripts such as Devanagari write their vowels as marks, which `\w` does not match.
    letters = "".join("a" if unicodedata.category(c).startswith("M") else c for c in name)
    if not re.fullmatch(r"\w[\w.-]{0,59}", letters):
        raise ValueError(f"'{name}' cannot name a folder: use up to 60 letters, digits, _ . and -")
    return name


def _check_group(name: str) -> str:
    if name in ("all", "test", "dev", "cv"):
        raise ValueError(f"'{name}' already names a ranking; give the group another name")
    return name


def _check_tag(tag: str) -> str:
    if not re.fullmatch(r"r\d+\.\d+", tag):
        raise ValueError(f"'{tag}' is not a release's tag, such as r2.2")
    return tag


def _as_list(given: object) -> object:
    return given.replace(",", " ").split() if isinstance(given, str) else given or ()


Name = Annotated[str, BeforeValidator(_as_text), AfterValidator(_check_name)]
Names = Annotated[
    tuple[Name, ...],
    BeforeValidator(lambda given: ["no"] if given is False else _as_list(given)),
    AfterValidator(lambda names: tuple(dict.fromkeys(names))),
]
Tag = Annotated[str, BeforeValidator(str), AfterValidator(_check_tag)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Seeds = Annotated[
    tuple[Seed, ...],
    BeforeValidator(lambda given: [given] if isinstance(given, int) else _as_list(given)),
    AfterValidator(lambda seeds: tuple(dict.fromkeys(seeds))),
]
Addresses = Annotated[
    tuple[str, ...],
    Field(min_length=1),
    BeforeValidator(
        lambda given: [given] if isinstance(given, str) else given,
        json_schema_input_type=str | list[str],
    ),
]
Shares = Annotated[
    tuple[Annotated[float, Field(gt=0, le=1)], ...],
    BeforeValidator(
        lambda given: (0.25, 0.5) if given is True else given or (),
        json_schema_input_type=bool | list[float],
    ),
    AfterValidator(lambda shares: tuple(sorted(set(shares)))),
]
Location = Annotated[Path, AfterValidator(Path.expanduser)]
Locations = Annotated[tuple[Location, ...], ONE_OR_SEVERAL]


class _Keys(Strict):
    # For the schema. It takes reading the source, which is too slow for every class of every job.
    model_config = ConfigDict(use_attribute_docstrings=True)


class TreebankConfig(_Keys):
    """What is given here replaces what the catalogue and the folders supply."""

    train: Locations = ()
    """A file, or several to train on together. Only the first has sentences held out."""
    dev: Locations = ()
    test: Location | None = None
    cross_validate: Annotated[int, Field(ge=2, le=100)] | None = None
    """Score the training set too, in so many folds."""
    learning_curve: Shares = ()
    """Shares of the training sentences to train on too; `true` is a quarter and a half."""
    merge: Names = ()
    """Treebanks whose training sets, and whose dev sets, together make this one's."""
    test_sets: Names = ()
    """Other treebanks on whose test sets this one's models are scored too."""
    group: Annotated[Name, AfterValidator(_check_group)] | None = None
    """The leaderboard ranks on each group too. By default, its group by the rules of 2018."""
    tokenization: Location | None = None
    """The test text as another tool split it, for a system with `supplied_tokenization`."""
    language: Name | None = None
    encoding: str = "utf-8"
    resource_encoding: str | None = None
    """Of the lexicon, lemmas and vectors named here, if it is not `encoding`."""
    lexicon: Location | None = None
    lemmas: Location | None = None
    """A folder with the language's lemmas and irregular forms, such as WordNet's."""
    vectors: Location | None = None
    raw_text: Locations = ()
    """Files and folders of more text, for abbreviations, a language model or a teacher."""
    credits: tuple[Credit, ...] = ()
    """Sources that a model's card names beside its treebanks."""
    start_from: Location | None = None
    """A model folder whose network goes on training."""
    udpipe_model: Location | None = None
    udpipe_from: Name | None = None
    """With no training data: the treebank whose UDPipe model is borrowed, or `mixed`."""
    sources: Names | None = None
    """With at most 50 training sentences: the treebanks to transfer from, or `mixed`."""

    def paths(self) -> Iterator[tuple[str, Path]]:
        for key, value in self:
            values = value if isinstance(value, tuple) else [value]
            yield from ((key, path) for path in values if isinstance(path, Path))


class TextConfig(_Keys):
    text: Annotated[Locations, Field(min_length=1)]
    """Files and folders of text, or of tables with a column of texts."""
    input: Literal["text", "lines"] | None = None
    encoding: str = "utf-8"
    text_column: str | None = None
    id_column: str | None = None
    skip_unreadable: bool = False
    """List the files that cannot be read, and go on without them."""
    shard_mb: PositiveFloat = 4
    """The text that one job parses."""


class CorpusConfig(TextConfig):
    model: str | None = None
    """A folder or a name, as `elmolex parse` takes it."""
    system: Name | None = None
    treebank: Name | None = None
    """With `system`, in place of `model`: one that this run trains."""
    plugins: Plugins = ()
    """Python files or modules that register the features and heads of your own that it has."""

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if bool(self.model) == bool(self.system) or bool(self.system) != bool(self.treebank):
            raise ValueError("name either a model, or a system and a treebank")
        return self


class EventsConfig(_Keys):
    corpus: Location | None = None
    tees: Location | None = None
    python2: Location | None = None
    svm: Location | None = None
    scorer: Location | None = None


class OpinionsConfig(_Keys):
    corpus: Location | None = None


class NegationConfig(_Keys):
    corpus: Location | None = None
    sherlock: Location | None = None
    wapiti: Location | None = None


class TiraConfig(_Keys):
    test_sets: Names = ()
    """By default, the experiment's treebanks."""
    presegmented: bool = False


class Urls(_Keys):
    """Each is an address, or several that are tried in turn."""

    treebank: Addresses = (
        "https://github.com/UniversalDependencies/{repository}/archive/refs/tags/{release}.tar.gz",
        "https://codeload.github.com/UniversalDependencies/{repository}/tar.gz/refs/tags/{release}",
    )
    lexicons: Addresses = ("https://pauillac.inria.fr/~sagot/UDLexicons.0.2.zip",)
    vectors: Addresses = (
        "https://dl.fbaipublicfiles.com/fasttext/vectors-wiki/wiki.{language}.vec",
    )


class Config(_Keys):
    base: Literal["conll18"] | None = None
    """A shipped config that gives every value which this one leaves out."""
    experiment: Name = "experiment"
    treebanks: Names = ()
    systems: Annotated[Names, Field(min_length=1)] = ("udpipe", "paper")
    baseline: Name | None = None
    """The system against which the table `gains` tests the others."""
    seed: Seed = 1
    seeds: Seeds = ()
    """Each system is trained once with each. Held-out sentences still go by `seed`."""
    evaluate_on: Literal["test", "dev"] = "test"
    """With `dev`, a tenth of the training set selects the model, and no test file is read."""
    export_epe: bool = False
    """Write each prediction as EPE too."""
    redo_outdated: bool = False
    """Make again the results that come from other code, before an edit or an upgrade."""
    record_outdated: bool = False
    """Let `record` take such results as they are."""
    retire: Names = ()
    """Systems and treebanks whose recorded scores `record` moves to results/retired/."""
    threads: PositiveInt | Literal["auto"] = "auto"
    """For each job that trains or runs a network; `auto` goes by the treebank's size."""
    device: Annotated[str, Field(pattern=r"^(cpu|auto|cuda(:\d+)?)$")] = "cpu"
    """Where networks are trained and run."""
    ud_release: Tag | None = None
    """The tag, such as r2.2, at which treebanks are downloaded if there is no `ud_root`."""
    download: Annotated[tuple[Literal["lexicons", "vectors"], ...], BeforeValidator(_as_list)] = ()
    """The resources that are downloaded where no folder is named for them."""
    urls: Urls = Urls()
    ud_root: Location | None = None
    mix_dir: Location | None = None
    """More treebanks for the multilingual model, of which a dev file is enough."""
    lexicon_dir: Location | None = None
    unimorph_dir: Location | None = None
    vectors_dir: Location | None = None
    udpipe_dir: Location | None = None
    data: dict[Name, TreebankConfig] = {}
    corpora: dict[Name, CorpusConfig] = {}
    """Text to parse."""
    events: EventsConfig | None = None
    """Also score each English parser by event extraction."""
    negation: NegationConfig | None = None
    """Also score each English parser by negation resolution."""
    opinions: OpinionsConfig | None = None
    """Also score each English parser by finding the holders and targets of opinions."""
    tira: TiraConfig = TiraConfig()
    udpipe: UDPipeSettings = UDPipeSettings()
    """UDPipe's options, for every system."""
    settings: dict[Name, dict[str, Any]] = {}
    """Overrides by preset, and systems of your own."""
    _borrows_name: bool = PrivateAttr(False)

    @property
    def borrows_name(self) -> bool:
        """Whether `experiment` is the shared task's only because nothing else was said."""
        return self._borrows_name

    @property
    def each_seed(self) -> tuple[int, ...]:
        return self.seeds or (self.seed,)

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.treebanks or self.corpora):
            raise ValueError("treebanks: name at least one, or some corpora to parse")
        return self


def load_config(given: Mapping[str, Any], from_file: bool) -> Config:
    """With no file, the base is the sample's config, or conll18's once real data is named.

    Snakemake's own `configfile:` would merge the sample's tiny sizes into every experiment.
    """
    if (
        not from_file
        and not given.keys() & {"treebanks", "ud_root", "ud_release", "data"}
        and "corpora" in given
    ):
        return validated(Config, dict(given), "config")
    is_named = "experiment" in given
    if not from_file:
        real_data = given.keys() & {"ud_root", "ud_release", "data"}
        # Nothing is downloaded unasked, and `best` would download its transformer.
        offline = {"ud_release": None, "download": (), "systems": ("udpipe", "paper")}
        base = shipped_config("conll18") | offline
        given = merged(base if real_data else sample_config(), given)
    elif given.get("base") == "conll18":
        given = merged(shipped_config("conll18"), given)
    config = validated(Config, dict(given), "config")
    config._borrows_name = config.experiment == "conll18" and not is_named
    return config


def sample_config() -> dict[str, Any]:
    """config/config.yaml, with paths that hold in any folder."""
    values = shipped_config("config")
    values["ud_root"] = PROJECT / values["ud_root"]
    for files in values["data"].values():
        files["lexicon"] = PROJECT / files["lexicon"]
    return values


def shipped_config(name: str) -> dict[str, Any]:
    return yaml.load((PROJECT / "config" / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load("".join(read_chunks(path)))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise error_at(path, line, f"not YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise ElmolexError(f"{path}: not YAML: {error}") from None
    if not isinstance(values, dict):
        raise ElmolexError(f"{path}: must hold `key: value` lines")
    return values


def assigned(assignments: Iterable[str], option: str = "--set") -> dict[str, Any]:
    """From such as `parser.encoder.layers=2`, whose value is YAML."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        try:
            value = yaml.safe_load(text)
        except (yaml.YAMLError, ValueError):
            equals = ""
        if not equals:
            example = "parser.encoder.layers=2" if option == "--set" else "seed=2"
            raise ElmolexError(f"{option} {assignment}: write KEY=VALUE, such as {example}")
        for name in reversed(key.strip().split(".")):
            value = {name: value}
        values = merged(values, value)
    return values
