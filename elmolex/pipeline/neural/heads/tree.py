"""The best tree for the scores of arcs and labels, within what was given and what UD allows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from elmolex.formats.addresses import choose_stand_in
from elmolex.formats.cells import ARC_CONFIDENCE, copy_annotated
from elmolex.formats.sentence import Row
from elmolex.formats.ud_rules import Rules, find_exceptions, is_root
from elmolex.pipeline.neural.batch import Array, Arrays, Batch, Example, integers
from elmolex.pipeline.neural.ensemble import Scores, best_of, log_softmax
from elmolex.pipeline.neural.heads.decoding import RULED_OUT, best_trees
from elmolex.pipeline.neural.heads.repair import Options, repair
from elmolex.pipeline.neural.heads.tags import TagHead
from elmolex.pipeline.neural.parts import Head, Request, Setup, register_head
from elmolex.store.network import TreeState
from elmolex.store.network_settings import TreeHeadSettings

NOT_GIVEN = -1
_OTHER_HEADS_TRIED = 4


@register_head("tree")
class TreeHead(Head):
    """Its scores are `[words, 1 + longest]`: the root, then each word of the sentence, as the head.

    `root` is not among the labels: it goes with head 0 by rule.
    """

    Settings = TreeHeadSettings
    metric, turn = "LAS", 0
    sample_query = {name: integers([0, 0]) for name in ("words", "sentences", "positions", "heads")}

    def __init__(self, name: str, settings: TreeHeadSettings, setup: Setup) -> None:
        super().__init__(name, settings, setup)
        self.vocabulary = setup.vocabulary("head.deprel", _relations)
        self.labels = self.vocabulary.items or ["dep"]
        state = setup.state.tree
        if setup.examples:
            _learn(state, setup.examples, settings.ud_rules)
        self.root_label = state.root_label
        self.rules = Rules(state.exceptions) if settings.ud_rules else None

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        return [word.head != "_" or word.deprel != "_" for word in words]

    def targets(self, batch: Batch) -> Arrays:
        heads = integers(NOT_GIVEN if word.head == "_" else int(word.head) for word in batch.words)
        labels = integers(self.vocabulary.numbers(word.deprel for word in batch.words)) - 1
        free = heads == NOT_GIVEN
        return {"heads": heads, "labels": labels} | ({"free": free} if free.any() else {})

    def label_scores(
        self, batch: Batch, scores: Scores, heads: Array, words: Array | None = None
    ) -> Array:
        """`[words, labels]`, for the given head of each word only."""
        words = np.arange(len(heads)) if words is None else words
        sentences, positions = (
            batch.layout[one][words] for one in ("sentence_of_word", "position")
        )
        return scores.follow_up(words=words, sentences=sentences, positions=positions, heads=heads)

    def _best(self, batch: Batch, scores: Scores, arcs: Array) -> Iterator[tuple[str, str]]:
        """Each word's head and relation."""
        heads = best_trees(arcs, batch.lengths)
        labels = self.label_scores(batch, scores, integers(heads)).argmax(1).tolist()
        for head, label in zip(heads, labels, strict=True):
            yield str(head), self.labels[label] if head else self.root_label

    def decode(self, batch: Batch, scores: Scores, request: Request) -> None:
        keep = request.keep.heads
        arcs = self._held_to_given(batch, scores) if keep else scores.values
        for word, (head, deprel) in zip(batch.words, self._best(batch, scores, arcs), strict=True):
            word.head, word.deprel = head, word.deprel if keep and word.deprel != "_" else deprel
        if self.rules:
            self._repair(batch, request, self.rules)
        if request.confidence:
            for word, row in zip(batch.words, log_softmax(scores.values), strict=True):
                word.set_misc(ARC_CONFIDENCE, f"{np.exp(row[int(word.head)]):.3f}")

    def _held_to_given(self, batch: Batch, scores: Scores) -> Array:
        """The arc scores, with the arcs ruled out that contradict a given head or relation."""
        arcs = scores.values.copy()
        heads = np.arange(arcs.shape[1])
        for place, (word, row) in enumerate(zip(batch.words, arcs, strict=True)):
            if word.head != "_" or is_root(word.deprel):
                row.clip(max=RULED_OUT, out=row)[0 if word.head == "_" else int(word.head)] = 0
            elif word.deprel != "_":
                # The relation says something about its head.
                for label in self.vocabulary.known([word.deprel]):
                    labels = self.label_scores(batch, scores, heads, np.full_like(heads, place))
                    row += log_softmax(labels)[:, label - 1]
                row[0] = RULED_OUT
        return arcs

    def _repair(self, batch: Batch, request: Request, rules: Rules) -> None:
        start, sentence_of = 0, dict[int, int]()
        for index, example in enumerate(batch.examples):
            end = start + len(example.words)
            if request.keep.tags:
                copy_annotated(request.given[start:end], example.words, ("upos", "feats"))
            sentence_of |= {start + place: index for place in rules.breaches(example.words)}
            start = end
        if not sentence_of:
            return
        doubtful = defaultdict(list)
        for place, options in self._options(batch, request, integers(sentence_of)):
            doubtful[sentence_of[place]].append(options)
        for index, all_options in doubtful.items():
            repair(batch.examples[index].words, all_options, rules)

    def _options(
        self, batch: Batch, request: Request, places: Array
    ) -> Iterator[tuple[int, Options]]:
        """What the words at those places in the batch may become."""
        scores, keep = request.scores[self.name], request.keep
        arcs = log_softmax(scores.values[places])
        present = integers(int(batch.words[place].head) for place in places)[:, None]
        others = np.where(np.arange(arcs.shape[1]) == present, -np.inf, arcs)
        # The root stays where it is.
        heads = np.hstack([present, best_of(others[:, 1:], _OTHER_HEADS_TRIED) + 1])
        labels = self.label_scores(batch, scores, heads.flatten(), places.repeat(heads.shape[1]))
        chosen = np.take_along_axis(arcs, heads, 1)
        tables = chosen[..., None] + log_softmax(labels).reshape(*heads.shape, -1)
        for place, candidates, usable, table in zip(
            places.tolist(), heads, np.isfinite(chosen), tables, strict=True
        ):
            word, given = batch.words[place], request.given[place]
            tags = _tag_options(word, place, request)
            if keep.heads and given.deprel != "_":
                yield place, Options(word, [word.head], [word.deprel], table[:1, :1], tags)
                continue
            if keep.heads and given.head != "_":
                usable[1:] = False
            names = list(map(str, candidates[usable]))
            yield place, Options(word, names, self.labels, table[usable], tags)

    def dev_score(self, batch: Batch, scores: Scores) -> float:
        best = self._best(batch, scores, scores.values)
        # Like the official LAS, this ignores subtypes.
        return sum(
            is_known
            and word.head in (head, "_")
            and word.deprel.partition(":")[0] in (label.partition(":")[0], "_")
            for word, is_known, (head, label) in zip(
                batch.words, self.has_gold(batch.words), best, strict=True
            )
        )


def _tag_options(word: Row, place: int, request: Request) -> dict[str, float]:
    """A word's own tag is its only one where it was given, or the network reads tags."""
    tagger = request.heads.get("upos")
    if not isinstance(tagger, TagHead) or (request.keep.tags and request.given[place].upos != "_"):
        return {word.upos: 0.0}
    row = log_softmax(request.scores["upos"].values[place])
    return dict(zip(tagger.classes, row.tolist(), strict=True))


def _relations(example: Example) -> Iterator[str]:
    return (w.deprel for w in example.words if w.deprel != "_" and not is_root(w.deprel))


def _learn(state: TreeState, examples: Sequence[Example], ud_rules: bool) -> None:
    words = [word for example in examples for word in example.words]
    counts = Counter(word.deprel for word in words)
    # A treebank may have spaCy's `ROOT`.
    if counts["ROOT"] != counts["root"]:
        state.root_label = max("root", "ROOT", key=counts.__getitem__)
    if ud_rules:
        found = find_exceptions(example.words for example in examples)
        state.exceptions = sorted({*state.exceptions, *found})
        if not state.reads_addresses:
            state.stand_in = choose_stand_in(words)
            state.reads_addresses = not state.stand_in
