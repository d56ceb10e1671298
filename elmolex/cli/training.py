"""The command that trains one model."""

from pathlib import Path
from typing import Annotated

from typer import Option

from elmolex.cli.options import Device, Encoding, Threads, all_cores
from elmolex.cli.reporting import reported


def train(
    train: Annotated[list[Path], Option(help="A treebank in CoNLL-U; repeat it for several.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    dev: Annotated[list[Path] | None, Option(help="A dev set; repeat it for several.")] = None,
    start_from: Annotated[
        Path | None, Option("--from", metavar="MODEL", help="Go on training this model.")
    ] = None,
    system: Annotated[
        str | None,
        Option(
            help="fast, best, paper, udpipe, or a YAML file that adapts one."
            "  [default: fast, or that of --from]"
        ),
    ] = None,
    lexicon: Annotated[Path | None, Option(help="A UDLexicons file or UniMorph table.")] = None,
    vectors: Annotated[Path | None, Option(help="A fastText .vec file.")] = None,
    raw_text: Annotated[Path | None, Option(help="More text for the language model.")] = None,
    udpipe_model: Annotated[Path | None, Option(help="Use this UDPipe model; train none.")] = None,
    language: Annotated[
        str | None, Option(help="[default: a UD code that starts --train's name]")
    ] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a system setting.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Fixes the result on the same CPU.")] = 1,
    encoding: Encoding = "utf-8",
    resource_encoding: Annotated[
        str | None, Option(help="If that of the lexicon and vectors is not --encoding.")
    ] = None,
    threads: Threads = None,
    device: Device = "cpu",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model at --out.")] = False,
    verbose: Annotated[bool, Option("--verbose", help="Show every epoch of every job.")] = False,
) -> None:
    """Train a model on your own treebank."""
    from elmolex.running.single_model import train_model
    from elmolex.running.train_options import single_treebank_config

    files = {
        "train": train,
        "dev": dev,
        "start_from": start_from,
        "lexicon": lexicon,
        "vectors": vectors,
        "raw_text": raw_text,
        "udpipe_model": udpipe_model,
        "language": language,
        "encoding": encoding,
        "resource_encoding": resource_encoding,
    }
    cores = threads or all_cores()
    with reported():
        config = single_treebank_config(files, system, assignments or (), seed, cores, device)
        if table := train_model(config, out, cores, overwrite, verbose).to_text():
            scored = "the dev set" if dev else "a held-out tenth of the treebank"
            print(f"\nF1 from the raw text of {scored}:\n\n{table}\n")
        else:
            print("No scores: the model may have learnt from every sentence.")
            hint = "" if udpipe_model else ", or hold out a tenth with --set hold_out=true"
            print(f"To get some, give --dev{hint}.")
        print(f"The model is in {out}")
