"""The commands that score and compare parses."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from elmolex.cli.options import Encoding
from elmolex.reporting import reported

log = logging.getLogger(__name__)


def evaluate(
    gold: Annotated[Path, Argument(help="The right annotation, in CoNLL-U.")],
    system: Annotated[Path, Argument(help="A parser's annotation of the same text.")],
    as_json: Annotated[bool, Option("--json", help="Print each metric's F1 as JSON.")] = False,
    encoding: Encoding = "utf-8",
    system_encoding: Annotated[str | None, Option(help="If SYSTEM's is not --encoding.")] = None,
) -> None:
    """Score a parse with the official CoNLL 2018 scorer."""
    from elmolex.evaluation.caveats import caveats
    from elmolex.evaluation.scoring import Evaluation

    with reported():
        evaluation = Evaluation(gold, system, (encoding, system_encoding or encoding))
        print(json.dumps(evaluation.f1()) if as_json else evaluation.table(), flush=True)
        for fault in evaluation.faults_in_deps[:1]:
            log.warning("%s; so there is no ELAS", fault)
        for caveat in caveats(evaluation.alignment()):
            log.info("note: %s", caveat)


def compare(
    gold: Annotated[Path, Argument(help="The right annotation, in CoNLL-U.")],
    a: Annotated[Path, Argument(help="One parser's annotation of the same text.")],
    b: Annotated[Path, Argument(help="Another's. Its words and sentences may differ.")],
    samples: Annotated[int, Option(min=100, max=1_000_000, help="Resamplings.")] = 10_000,
    seed: Annotated[int, Option(min=0, help="Fixes the resamplings.")] = 1,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    encoding: Encoding = "utf-8",
    system_encoding: Annotated[str | None, Option(help="If A's and B's is not --encoding.")] = None,
) -> None:
    """Tell a real gain from noise, by a paired bootstrap of LAS, MLAS and BLEX."""
    from elmolex.evaluation.bootstrap import Comparison
    from elmolex.evaluation.scoring import Evaluation

    encodings = encoding, system_encoding or encoding
    with reported():
        first, second = (Evaluation(gold, path, encodings).alignment() for path in (a, b))
        comparison = Comparison(first, second, samples, seed)
        print(comparison.to_json() if as_json else comparison.to_text(), flush=True)
