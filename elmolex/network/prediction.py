"""Writing the predictions of a network's heads into a batch's words, so that they agree."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

import torch
from torch import Tensor

from elmolex.formats.addresses import addresses_replaced
from elmolex.formats.cells import copy_annotated
from elmolex.formats.sentence import Row, canonical_feats, split_items
from elmolex.formats.ud_rules import Rules
from elmolex.network.batch import Batch, Example
from elmolex.network.heads.base import Head, Prediction
from elmolex.network.heads.tags import TagHead
from elmolex.network.heads.tree import TreeHead, TreeScores
from elmolex.network.repair import Options, repair
from elmolex.pipeline.keep import Keep

_OTHER_HEADS_TRIED = 4


def annotate_batch(
    heads: Mapping[str, Head],
    states: Mapping[str, Tensor],
    batch: Batch,
    confidence: bool,
    keep: Keep,
) -> None:
    """Tags come first. The tree may correct them, and the lemmas depend on them."""
    given = list(map(copy, batch.words)) if any(keep) else batch.words
    for _, head in sorted(heads.items(), key=lambda item: item[0] == "lemma"):
        if not isinstance(head, TreeHead):
            _write(head.predict(states[head.reads], batch), batch.words)
            continue
        scores = head.scores(states[head.reads], batch)
        _write(head.decode(scores, keep.heads), batch.words)
        if head.rules:
            _Repairs(head, scores, heads.get("upos"), states, given, keep).make(head.rules)
        if confidence:
            chosen = batch.tensor([[int(word.head)] for word in batch.words])
            probabilities = scores.arcs.softmax(1).gather(1, chosen).flatten().tolist()
            for word, probability in zip(batch.words, probabilities, strict=True):
                word.set_misc("ArcConfidence", f"{probability:.3f}")
    if isinstance(tree := heads.get("tree"), TreeHead) and tree.rules and "lemma" in heads:
        _settle_split_words(batch, given if keep.heads else ())


def _settle_split_words(batch: Batch, given: Sequence[Row]) -> None:
    """UD annotates a word that a space has split at its first part, which the others follow.

    A `goeswith` that cannot be such a part, and was not `given`, becomes `dep`.
    """
    kept = {id(word) for word, one in zip(batch.words, given, strict=False) if one.deprel != "_"}
    for words in (example.words for example in batch.examples):
        for place, part in enumerate(words):
            if part.deprel != "goeswith" or part.upos != "X":
                continue
            before = words[place - 1]
            first = before.head if before.deprel == "goeswith" else before.id
            follows = place > 0 and part.head == first and before.space_after
            if id(part) in kept or (follows and all(word.head != part.id for word in words)):
                part.lemma = part.feats = "_"
                if any(word.feats != "_" for word in words):
                    head = words[int(part.head) - 1]
                    head.feats = canonical_feats([*split_items(head.feats), "Typo=Yes"])
            else:
                part.deprel = "dep"


@contextmanager
def addresses_as_names(heads: Mapping[str, Head], examples: Sequence[Example]) -> Iterator[None]:
    """A network that has seen no addresses reads a name in their place."""
    tree = heads.get("tree")
    if not (isinstance(tree, TreeHead) and tree.stand_in and "lemma" in heads):
        yield
        return
    words = (word for example in examples for word in example.words)
    with addresses_replaced(words, tree.stand_in) as addresses:
        yield
    for word in addresses:
        if word.lemma != "_":
            word.lemma = word.form


def _write(prediction: Prediction, words: Sequence[Row]) -> None:
    for column, values in prediction.items():
        for word, value in zip(words, values, strict=True):
            setattr(word, column, value)


class _Repairs(NamedTuple):
    """Scores the options of the words that break a rule. `places` count the batch's words."""

    tree: TreeHead
    scores: TreeScores
    tagger: Head | None
    states: Mapping[str, Tensor]
    given: Sequence[Row]
    keep: Keep

    def make(self, rules: Rules) -> None:
        batch, start = self.scores.batch, 0
        sentence_of: dict[int, int] = {}
        for index, example in enumerate(batch.examples):
            end = start + len(example.words)
            if self.keep.tags:
                copy_annotated(self.given[start:end], example.words, ("upos", "feats"))
            sentence_of |= {start + place: index for place in rules.breaches(example.words)}
            start = end
        if not sentence_of:
            return
        doubtful = defaultdict(list)
        for index, options in zip(sentence_of.values(), self._options([*sentence_of]), strict=True):
            doubtful[index].append(options)
        for index, all_options in doubtful.items():
            repair(batch.examples[index].words, all_options, rules)

    def _options(self, places: list[int]) -> Iterator[Options]:
        batch = self.scores.batch
        words = batch.tensor(places)
        arcs = self.scores.arcs[words].log_softmax(1)
        present = batch.tensor([[int(batch.words[place].head)] for place in places])
        # The root stays where it is.
        others = arcs.scatter(1, present, -torch.inf)[:, 1:]
        heads = torch.cat(
            [present, others.topk(min(_OTHER_HEADS_TRIED, others.shape[1]))[1] + 1], dim=1
        )
        labels = self.scores.labels(heads.flatten(), words.repeat_interleave(heads.shape[1]))
        labels = labels.float().log_softmax(1).view(*heads.shape, -1)
        scores = (arcs.gather(1, heads)[..., None] + labels).cpu().numpy()
        in_sentence = arcs.gather(1, heads).isfinite().cpu().numpy()
        for place, candidates, usable, table, tags in zip(
            places, heads.cpu().numpy(), in_sentence, scores, self._tags(places), strict=True
        ):
            word, given = batch.words[place], self.given[place]
            if self.keep.heads and given.deprel != "_":
                yield Options(word, [word.head], [word.deprel], table[:1, :1], tags)
                continue
            if self.keep.heads and given.head != "_":
                usable[1:] = False
            names = list(map(str, candidates[usable]))
            yield Options(word, names, self.tree.labels, table[usable], tags)

    def _tags(self, places: list[int]) -> list[dict[str, float]]:
        """A word's own tag is its only one where it was given, or the network reads tags."""
        batch = self.scores.batch
        own = [{batch.words[place].upos: 0.0} for place in places]
        if not isinstance(self.tagger, TagHead):
            return own
        ranked = self.tagger.log_probabilities(self.states[self.tagger.reads][batch.tensor(places)])
        return [
            only if self.keep.tags and self.given[place].upos != "_" else predicted
            for place, only, predicted in zip(places, own, ranked, strict=True)
        ]
