"""A score's training curves, with whose data each is on and what chose the epoch that was kept."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from elmolex.evaluation.rounding import rounded
from elmolex.evaluation.score_file import Curve, ScoreFile
from elmolex.treebanks.routes import FEWEST_SENTENCES_TO_DIVIDE, Route


class Chart(NamedTuple):
    """Places on its axes run from 0 to 1."""

    title: str
    summary: str
    kept: float
    points: list[tuple[float, float]]
    x_ticks: list[tuple[str, float]]
    y_ticks: list[tuple[str, float]]


class Learning(NamedTuple):
    """One network's charts, or why it has none."""

    explanation: str
    charts: Sequence[Chart] = ()


def learning(score: ScoreFile) -> Iterator[Learning]:
    if score.external:
        yield Learning("There are no curves: an external system does not report its training.")
    elif not score.learning_curves and score.has_network:
        yield Learning("There are no curves: the score file holds none.")
    elif not score.learning_curves:
        yield Learning("There are no curves: they are kept for our networks, and not for UDPipe.")
    elif "tagger" not in score.learning_curves and _lacks_its_tagger(score):
        yield Learning("The tagger has no curve: with too few sentences to train on, UDPipe tags.")
    for network, curve in score.learning_curves.items():
        on_sources = network == "parser" and _learnt_on_sources(score)
        place = "the sources" if on_sources else score.model_of or score.treebank
        explanation = f"{_data(score, network, curve, on_sources)} {_choice(score, network, curve)}"
        yield Learning(explanation, list(_charts(network, curve, place)))


def _lacks_its_tagger(score: ScoreFile) -> bool:
    wanted = score.settings.get("tagger") and score.settings.get("tags_from") == "tagger"
    return bool(wanted) and not score.joint and score.route == Route.TRANSFER


def _learnt_on_sources(score: ScoreFile) -> bool:
    """A `parser` job after the transfer adapts to the target, and the curve is then that job's."""
    adapted = "parser" in score.training_cpu_seconds_by_rule
    return score.route == Route.TRANSFER and not (adapted or score.model_of or score.teacher)


def _data(score: ScoreFile, network: str, curve: Curve, on_sources: bool) -> str:
    too_few = score.train_sentences < FEWEST_SENTENCES_TO_DIVIDE
    if on_sources:
        own = f" and on {score.treebank}" if score.joint and not too_few else ""
        trained = f"The {network} learnt on the source languages ({score.sources_label}){own}."
        measured = f"their held-out sentences, so it is not the accuracy on {score.treebank}"
    elif score.model_of:
        trained = f"The {network} is that of {score.model_of}, and learnt there."
        measured = f"held-out sentences of {score.model_of}, not on {score.treebank}"
    else:
        trained = f"The {network} learnt on {score.treebank}."
        if score.related:
            trained += f" It also read {', '.join(score.related)}."
        if score.teacher:
            trained += " It also read a teacher's labels, and most of its loss is on those."
        elif score.route == Route.TRANSFER and network == "parser":
            trained += " Its earlier training on the source languages is not shown."
        measured = "its held-out sentences"
        if too_few and score.route == Route.FOLDS:
            measured = "the training sentences themselves, too few to hold any out"
    if not curve.dev:
        return f"{trained} It has no held-out curve, because it trained on every sentence."
    return f"{trained} Its score is measured on the gold words of {measured}."


def _choice(score: ScoreFile, network: str, curve: Curve) -> str:
    names = list(curve.dev)
    if not names:
        choice = f"The last epoch, {curve.best_epoch}, was kept."
    elif len(names) == 1:
        choice = f"Epoch {curve.best_epoch} was kept for its {names[0]} there."
    else:
        listed = f"{', '.join(names[:-1])} and {names[-1]}"
        choice = f"Epoch {curve.best_epoch} was kept for the best sum of {listed} there."
    if network == "parser" and "estimate_epochs" in score.training_cpu_seconds_by_rule:
        choice += " Earlier runs on folds of the training set limited the number of epochs."
    return choice


def _charts(network: str, curve: Curve, place: str) -> Iterator[Chart]:
    series: dict[str, Sequence[float | None]] = {"training loss": curve.loss}
    if metric := next((name for name in ("LAS", "UPOS") if name in curve.dev), None):
        series[f"{metric} on {place}"] = curve.dev[metric]
    for name, values in series.items():
        known = {epoch: value for epoch, value in enumerate(values, 1) if value is not None}
        if known:
            yield _chart(f"{network}: {name}", known, len(values), curve.best_epoch)


def _chart(title: str, values: dict[int, float], epochs: int, kept: int) -> Chart:
    low, high = min(values.values()), max(values.values())
    levels = MaxNLocator(5, steps=(1, 2, 5, 10)).tick_values(low, high if high > low else low + 1)
    marked = MaxNLocator(6, steps=(1, 2, 5, 10), integer=True).tick_values(0, epochs)

    def x(epoch: float) -> float:
        return (epoch - 1) / max(1, epochs - 1)

    def y(value: float) -> float:
        return float((value - levels[0]) / (levels[-1] - levels[0]))

    return Chart(
        title,
        f"{kept} was kept" + (f", at {rounded(values[kept])}" if kept in values else ""),
        x(kept),
        [(x(epoch), y(value)) for epoch, value in values.items()],
        [
            (f"{epoch:g}", x(epoch))
            for epoch in sorted({1, *map(int, marked)})
            if 0 < epoch <= epochs
        ],
        [(f"{level:g}", y(level)) for level in levels],
    )
