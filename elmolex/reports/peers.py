"""The tables that set an experiment beside UDPipe 2's and Stanza's published scores."""

from collections.abc import Iterator, Sequence

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import notes
from elmolex.evaluation.results import Result, averaged
from elmolex.reports.published import PEER_METRICS, STANZA, UDPIPE_2, of_peers
from elmolex.reports.table import Cell, Table, caption_of, failed_rows, gap_cells, gap_header

_RIVALS = (UDPIPE_2, STANZA)
_NOT_SHARED = (
    " UDPipe 2 is scored on the same release; it reads multilingual BERT, and for a language with "
    "several treebanks it may have trained on all. Stanza's scores are on UD 2.12, whose data "
    "differs, and it has pretrained word vectors."
)


def tables_against_peers(experiment: Experiment) -> Iterator[Table]:
    header = gap_header(PEER_METRICS, _RIVALS)
    for system in experiment.systems:
        results = [one for one in experiment.of(system).values() if of_peers(one.first)]
        if not results:
            continue
        rows: list[list[Cell]] = [[one.first.name, *_gaps([one])] for one in results]
        alike, own = averaged(results), experiment.only(system)
        rows += failed_rows(own, len(header))
        rows.append([f"mean of {len(alike.kept)}", *_gaps(alike.kept)])
        others = [name for name, one in own.of(system).items() if not of_peers(one.first)]
        caption = caption_of(
            f"{experiment.name}: {system} on the test sets of UD 2.15, from raw text, and its "
            f"differences from UDPipe 2 and from Stanza.{_NOT_SHARED}{_stands_on(system, results)}",
            f"Left out for having no such figures: {', '.join(others)}." * bool(others),
            notes(own, [alike]),
        )
        yield Table(f"{system}-against-peers", caption, rows, ["treebank", *header], footer_rows=1)


def _gaps(results: Sequence[Result]) -> Iterator[Cell]:
    return gap_cells(results, PEER_METRICS, _RIVALS, of_peers)


def _stands_on(system: str, results: Sequence[Result]) -> str:
    if results[0].first.external:
        return f" {system} is an external system."
    encoders = sorted({name for result in results for name in result.first.pretrained})
    text = (
        f" {system} stands on {', '.join(encoders)}."
        if encoders
        else f" {system} has no pretrained encoder."
    )
    if helped := [result.first.name for result in results if result.first.related]:
        text += f" It also trained on related treebanks for {', '.join(helped)}."
    return text
