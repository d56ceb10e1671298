"""The leaderboard, and the rankings for every metric and group of test sets."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from elmolex.evaluation.experiment import Experiment
from elmolex.evaluation.notes import left_out_of_means, notes, overlap_remark
from elmolex.evaluation.results import SCOPES, Result, Scope
from elmolex.evaluation.rounding import rounded
from elmolex.reports import plotting
from elmolex.reports.gains import UNTESTED, compared_metrics
from elmolex.reports.ranking import Ranking, Standing, ranking
from elmolex.reports.table import Cell, Number, Table, caption_of
from elmolex.treebanks.catalogue import CATALOGUE_RELEASE, GROUPS, read_catalogue

ALL = "all"
_MOST_NAMED = 12
_MAY_BE_OF_2018 = (None, CATALOGUE_RELEASE)


class Leaderboard:
    """Of the scores from one input."""

    def __init__(self, view: Experiment, suffix: str = "") -> None:
        self.view, self.suffix = view, suffix
        self.scope, *self._other_scopes = [
            scope for scope in SCOPES if any(one.scope == scope for one in view.results)
        ]
        compared = compared_metrics(view) + ["ELAS"] * any(r.metric("ELAS") for r in view.results)
        self.metrics = list(dict.fromkeys([view.headline, *compared]))
        """The first one orders the leaderboard."""
        self._names = {score.system: score.team or score.system for score in view.scores}

    def _entries(self, scope: Scope) -> dict[str, dict[str, Result]]:
        view = self.view
        return {
            system: {one.first.name: one for one in kept if not self._is_on_other_data(one)}
            for system in view.systems
            if (kept := view.means[system, scope].kept)
            or (scope == self.scope and not view.of(system))
        }

    def _is_on_other_data(self, result: Result) -> bool:
        """Than most systems are, on its test set."""
        return result.differs_in_data(self._usual[result.first.name, result.scope])

    @cached_property
    def _usual(self) -> dict[tuple[str, Scope], Result]:
        """By test set, the result whose data the fewest others differ from."""
        rivals: dict[tuple[str, Scope], list[Result]] = defaultdict(list)
        for one in self.view.results:
            rivals[one.first.name, one.scope].append(one)
        return {
            key: min(some, key=lambda one: sum(map(one.differs_in_data, some)))
            if any(map(some[0].differs_in_data, some))
            else some[0]
            for key, some in rivals.items()
        }

    def _test_sets(self, scope: Scope) -> list[str]:
        """A system that we did not run alike on a test set has missed nothing, so that is no 0."""
        view, entries = self.view, self._entries(scope)
        ours = {score.system for score in view.scores if not score.external}.intersection(entries)
        apart = (one.first for system in entries for one in view.means[system, scope].left_out)
        unlike = {score.name for score in apart if not score.is_upload}
        tried = (name for name in self._tried(scope) if name not in unlike)
        return [name for name in tried if all(view.states(one, name) for one in ours)]

    def _tried(self, scope: Scope) -> list[str]:
        """Those on which everyone failed count too, but not those that no mean may hold."""
        scored = set[str]().union(*self._entries(scope).values())
        return [
            name
            for name in self.view.test_sets
            if name in scored or (scope == self.scope and not (self.view.on(name) or "@" in name))
        ]

    @cached_property
    def rankings(self) -> dict[tuple[str, str], Ranking]:
        """By group and metric. As in 2018, a group is ranked by the main metrics alone."""
        view, names = self.view, self._test_sets(self.scope)
        entries, groups = self._entries(self.scope), _groups(view, names)
        every = dict.fromkeys([*self.metrics, *(m for r in view.results for m in r.first.headline)])
        found = {(ALL, metric): ranking(view, entries, names, metric) for metric in every}
        parts = {group: (entries, members) for group, members in groups.items()}
        for scope in self._other_scopes:
            parts[scope.split + scope.suffix] = self._entries(scope), self._test_sets(scope)
        for group, part in parts.items():
            found |= {(group, metric): ranking(view, *part, metric) for metric in self.metrics}
        return {key: one for key, one in found.items() if one.standings}

    @property
    def main(self) -> list[Ranking]:
        return [self.rankings[ALL, m] for m in self.metrics if (ALL, m) in self.rankings]

    @property
    def title(self) -> str:
        count, source = len(self.main[0].test_sets), "raw text"
        if any(self.view.inputs):
            source = "gold words and sentences"
        kind = {"cv": "cross-validated treebank"}.get(self.scope.split, f"{self.scope.split} set")
        sets = f"{count:,} {kind}{'s' * (count > 1)}{self.scope.suffix}"
        return f"{self.view.name}: mean F1 from {source} on {sets}"

    def _not_run(self) -> Iterator[str]:
        """Unlike a failure, a run that was not made, or made otherwise, is no fault."""
        view, first = self.view, self.main[0]
        some = [
            one.system
            for one in first.standings
            if one.missing > sum(bool(view.failure(one.system, name)) for name in first.test_sets)
        ]
        if fewer := len(self._tried(self.scope)) - len(self._test_sets(self.scope)):
            yield f"Test sets left out, as not every system was run alike there: {fewer}."
        if some:
            yield f"Not run alike on every test set, and so ranked too low: {', '.join(some)}."

    def table(self) -> Table:
        """A row for each system, the best first."""
        view, (first, *others) = self.view, self.main
        by_system = [{one.system: one for one in other.standings} for other in others]
        rows: list[list[Cell]] = []
        for one in first.standings:
            kept = view.means[one.system, self.scope].kept
            remark = overlap_remark([r for r in kept if r.first.name in first.test_sets])
            name = self._names[one.system]
            row = [_rank(first, one), name, _score(first, one, remark), *_interval(one)]
            for other, standings in zip(others, by_system, strict=True):
                own = standings.get(one.system)
                row += [_score(other, own), _rank(other, own)] if own else [None, None]
            rows.append([*row, Number(one.missing, 0)])
        header = ["rank", "system", first.metric, "from", "to"]
        header += (label for one in others for label in (one.metric, f"rank ({one.metric})"))
        named = ", ".join(first.test_sets) if len(first.test_sets) <= _MOST_NAMED else ""
        ranked = {one.system for one in first.standings}
        apart = ", ".join(system for system in view.systems if system not in ranked)
        unpaired = (one.first for one in view.results if self._is_on_other_data(one))
        zeros = ", ".join(f"{score.system} on {score.name}" for score in unpaired)
        caption = caption_of(
            f"{self.title}{f' ({named})' * bool(named)}, ranked by {first.metric}.",
            explanation(self.main),
            self._not_run(),
            f"Missing for being scored on other data: {zeros}." * bool(zeros),
            f"Left out for having no score on those: {apart}." * bool(apart),
            notes(view, (view.means[system, self.scope] for system in view.systems)),
        )
        name, header = f"leaderboard{self.suffix}", [*header, "missing"]
        return Table(name, caption, rows, header, compact=True).without_empty_columns()

    def rankings_table(self) -> Table:
        rows: list[list[Cell]] = [
            [
                *(group, Number(len(found.test_sets), 0), metric, _rank(found, one)),
                *(
                    self._names[one.system],
                    _score(found, one),
                    *_interval(one),
                    Number(one.missing, 0),
                ),
            ]
            for (group, metric), found in self.rankings.items()
            for one in found.standings
        ]
        caption = caption_of(
            f"{self.title}, ranked by each metric, and on each group.",
            explanation(list(self.rankings.values())),
            self._not_run(),
            left_out_of_means(self.view.means.values()),
        )
        header = ["group", "test sets", "metric", "rank", "system", "F1", "from", "to", "missing"]
        return Table(f"rankings{self.suffix}", caption, rows, header, compact=True)

    def figures(self) -> dict[str, Callable[[], Figure | None]]:
        """By name: one with a panel for each main metric, and one for each group."""
        metrics = {one.metric: one for one in self.main}
        groups = {
            f"{metric}, {group} ({len(one.test_sets)})": one
            for (group, metric), one in self.rankings.items()
            if group != ALL and metric == self.metrics[0]
        }
        both = {"leaderboard": metrics, "rankings": groups}
        return {name + self.suffix: partial(self._figure, one) for name, one in both.items() if one}

    def _figure(self, shown: dict[str, Ranking]) -> Figure:
        shown = dict(list(shown.items())[: plotting.MOST_PANELS])
        systems = [one.system for one in self.main[0].standings]
        noted = ["Each row ends in a rank and a score. A hollow point lacks some test sets."]
        noted += (*self._not_run(), *explanation(list(shown.values())))
        figure, panels = plotting.panels(self.title, noted, len(shown), 0.7 + 0.2 * len(systems))
        for axes, (title, found) in zip(panels, shown.items(), strict=True):
            _draw(axes, found, systems)
            plotting.rows(axes, [self._names[system] for system in systems])
            axes.set_title(title)
        return figure


def _draw(axes: Axes, found: Ranking, systems: Sequence[str]) -> None:
    for one in (one for one in found.standings if one.system in systems):
        row = systems.index(one.system)
        if one.interval:
            axes.plot(one.interval[:2], [row, row], "k|-", lw=1, ms=6)
        axes.plot(one.score, row, "ko", ms=4, mfc="w" if one.missing else "k")
        text = f"{one.rank}{UNTESTED if found.untested else '.'}  {rounded(one.score)}"
        axes.annotate(text, (1.02, row), xycoords=("axes fraction", "data"), va="center", size=8)
    place = axes.get_subplotspec()
    axes.tick_params(labelleft=not place or place.is_first_col())
    axes.margins(x=0.1)
    axes.locator_params("x", nbins=4)


def leaderboards(experiment: Experiment) -> list[Leaderboard]:
    """One for each input that has systems to rank."""
    views = [view for view in map(experiment.view, experiment.inputs) if view.results]
    boards = [Leaderboard(view, "-gold-words" * place) for place, view in enumerate(views)]
    return [board for board in boards if board.main]


def leaderboard_tables(experiment: Experiment) -> Iterator[Table]:
    for board in leaderboards(experiment):
        yield from (board.table(), board.rankings_table())


def leaderboard_figures(experiment: Experiment) -> dict[str, Callable[[], Figure | None]]:
    return {name: draw for one in leaderboards(experiment) for name, draw in one.figures().items()}


def explanation(rankings: Sequence[Ranking]) -> Iterator[str]:
    if any(one.missing for found in rankings for one in found.standings):
        yield "A missing or invalid output counts as 0."
    if not all(found.untested for found in rankings):
        yield (
            "The 95% intervals are by a bootstrap of the sentences. Systems share a rank unless "
            "paired tests find all of one rank better than all of the next (p < 0.05 after Holm's "
            "correction)."
        )
    if causes := dict.fromkeys(found.untested for found in rankings if found.untested):
        yield f"{UNTESTED} marks a rank that could not be tested, as {' or '.join(causes)}."


def _groups(view: Experiment, names: Sequence[str]) -> dict[str, list[str]]:
    """Older score files name none, but may be on a test set of 2018."""
    of_2018 = {code: entry.group for code, entry in read_catalogue().items()}
    group_of = {s.name: of_2018.get(s.name) for s in view.scores if s.release in _MAY_BE_OF_2018}
    groups = group_of | {score.name: score.group for score in view.scores if score.group}
    ordered = dict.fromkeys([*GROUPS, *sorted(filter(None, groups.values()))])
    found = {group: [name for name in names if groups.get(name) == group] for group in ordered}
    return {group: members for group, members in found.items() if 0 < len(members) < len(names)}


def _rank(found: Ranking, one: Standing) -> Cell:
    return Number(one.rank, 0, mark=UNTESTED * bool(found.untested))


def _score(found: Ranking, one: Standing, remark: str = "") -> Cell:
    best, *others = found.standings
    is_best = bool(others) and rounded(one.score) == rounded(best.score)
    return Number(one.score, bold=is_best, remark=remark)


def _interval(one: Standing) -> list[Cell]:
    return [Number(one.interval.low), Number(one.interval.high)] if one.interval else [None, None]
