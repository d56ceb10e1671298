"""One class for each word: a tag, or the rule that makes its lemma."""

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elmolex.corpus.lemma_rules import apply_rule, find_rule
from elmolex.corpus.sentence import Row
from elmolex.network.batch import Batch
from elmolex.network.heads.base import Head, Prediction, dense
from elmolex.network.settings import TagHeadSettings
from elmolex.network.vocabulary import Vocabularies

_RULES_TRIED = 5


class TagHead(Head):
    def __init__(
        self,
        input_size: int,
        column: str,
        settings: TagHeadSettings,
        dropout: float,
        vocabularies: Vocabularies,
    ) -> None:
        super().__init__()
        self.column, self.metric, self.reads = column, column.upper(), settings.layer
        self.vocabulary = vocabularies.get(f"head.{column}", lambda e: map(self._class_of, e.words))
        self.dense = dense(input_size, settings.size, dropout)
        self.output = nn.Linear(settings.size, len(self.vocabulary.items))

    def _class_of(self, word: Row) -> str:
        return getattr(word, self.column)

    def _scores(self, states: Tensor, batch: Batch) -> Tensor:
        return self.output(self.dense(batch.flatten(states)))

    def _gold(self, batch: Batch) -> Tensor:
        return batch.tensor(self.vocabulary.numbers(map(self._class_of, batch.words))) - 1

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        return cross_entropy(self._scores(states, batch), self._gold(batch), reduction="sum")

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        best = self._scores(states, batch).argmax(1).tolist()
        return {self.column: [self.vocabulary.items[index] for index in best]}

    def merit(self, states: Tensor, batch: Batch) -> float:
        return float((self._scores(states, batch).argmax(1) == self._gold(batch)).sum())


class LemmaHead(TagHead):
    """A form and UPOS seen in training get their commonest lemma; others, the best rule's."""

    def __init__(
        self, input_size: int, settings: TagHeadSettings, dropout: float, vocabularies: Vocabularies
    ) -> None:
        super().__init__(input_size, "lemma", settings, dropout, vocabularies)
        self.metric = "lemma rules"
        seen = vocabularies.get(
            "head.dictionary", lambda e: (f"{w.form}\t{w.upos}\t{w.lemma}" for w in e.words)
        )
        rarest_first = (entry.split("\t") for entry in reversed(seen.items))
        self.dictionary = {(form, upos): lemma for form, upos, lemma in rarest_first}

    def _class_of(self, word: Row) -> str:
        return find_rule(word.form, word.lemma)

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        """The words must already have their predicted UPOS."""
        scores = self._scores(states, batch)
        ranked = scores.topk(min(_RULES_TRIED, scores.shape[1])).indices.tolist()
        return {"lemma": list(map(self._lemma, batch.words, ranked))}

    def _lemma(self, word: Row, rules: list[int]) -> str:
        edited = (apply_rule(self.vocabulary.items[rule], word.form) for rule in rules)
        return self.dictionary.get((word.form, word.upos)) or next(filter(None, edited), word.form)
