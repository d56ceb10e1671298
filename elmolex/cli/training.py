"""The command that trains one model."""

from pathlib import Path
from typing import Annotated

from typer import Option

from elmolex.cli.options import Assignments, Device, Encoding, Seed, Threads, Verbose
from elmolex.processes import all_cores
from elmolex.reporting import reported


def train(
    out: Annotated[Path, Option(help="The model folder to write.")],
    train: Annotated[
        list[Path] | None,
        Option(help="A treebank in CoNLL-U. Repeat it for several; the first is scored."),
    ] = None,
    dev: Annotated[list[Path] | None, Option(help="A dev set; repeat it for several.")] = None,
    folds: Annotated[
        int | None, Option(min=2, max=100, help="Also cross-validate, in so many folds.")
    ] = None,
    learning_curve: Annotated[
        bool, Option("--learning-curve", help="Also train on a quarter and on half of it.")
    ] = False,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Go on training this model.")
    ] = None,
    system: Annotated[
        str | None,
        Option(
            help="fast, best, large, paper, udpipe, or a YAML file that adapts one."
            "  [default: fast, or that of --from]"
        ),
    ] = None,
    lexicon: Annotated[Path | None, Option(help="UDLexicons, UniMorph, or a table.")] = None,
    lemmas: Annotated[
        Path | None, Option(help="A folder of lemmas and irregular forms, such as WordNet's.")
    ] = None,
    vectors: Annotated[Path | None, Option(help="A fastText .vec file.")] = None,
    teacher: Annotated[
        str | None,
        Option(metavar="MODEL", help="Also learn from this model's parse of --raw-text."),
    ] = None,
    raw_text: Annotated[
        Path | None,
        Option(help="A file or folder of text, for abbreviations, a teacher or a language model."),
    ] = None,
    udpipe_model: Annotated[Path | None, Option(help="Use this UDPipe model; train none.")] = None,
    language: Annotated[
        str | None, Option(help="[default: a UD code that starts --train's name]")
    ] = None,
    assignments: Assignments = None,
    seed: Seed = 1,
    encoding: Encoding = "utf-8",
    resource_encoding: Annotated[
        str | None, Option(help="If that of --lexicon, --lemmas and --vectors is not --encoding.")
    ] = None,
    threads: Threads = None,
    device: Device = "cpu",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model at --out.")] = False,
    verbose: Verbose = False,
) -> None:
    """Train a model on your own treebank."""
    from elmolex.experiments.config.experiment import assigned
    from elmolex.experiments.single.options import single_treebank_config
    from elmolex.experiments.single.training import scores_text, train_model
    from elmolex.store.finding import find_model

    files: dict[str, object] = {
        "train": train or [],
        "dev": dev,
        "cross_validate": folds,
        "learning_curve": learning_curve,
        "lexicon": lexicon,
        "lemmas": lemmas,
        "vectors": vectors,
        "raw_text": raw_text,
        "udpipe_model": udpipe_model,
        "language": language,
        "encoding": encoding,
        "resource_encoding": resource_encoding,
    }
    cores = threads or all_cores()
    with reported():
        files["start_from"] = find_model(start_from) if start_from else None
        config = single_treebank_config(
            files,
            system,
            assigned(assignments or ()),
            seed,
            cores,
            device,
            find_model(teacher) if teacher else None,
        )
        print(scores_text(train_model(config, out, cores, overwrite, verbose), config, out))
