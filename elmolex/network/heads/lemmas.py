"""Lemmas: from the training set, from the lexicon, or by the edit rule that scores best."""

from collections import Counter
from collections.abc import Sequence

from torch import Tensor

from elmolex.formats.lemma_rules import apply_rule, find_rule, has_lemma, placeholder_lemma
from elmolex.formats.private import is_locator, is_private
from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.batch import Batch, Example
from elmolex.network.heads.base import Prediction
from elmolex.network.heads.tags import TagHead
from elmolex.network.vocabulary import Vocabularies, tidied
from elmolex.store.network_settings import TagHeadSettings

_DICTIONARY, _BY_STYLE = "head.dictionary", "head.dictionary_by_style"
_TAUGHT = "head.taught_lemmas"
_RULES_TRIED = 8
# What is added to a rule's log-probability if its lemma is known.
_IN_LEXICON, _IN_TRAINING = 4.0, 2.0


class LemmaHead(TagHead):
    most_classes = 2000

    def __init__(
        self, input_size: int, settings: TagHeadSettings, dropout: float, vocabularies: Vocabularies
    ) -> None:
        super().__init__(input_size, "lemma", settings, dropout, vocabularies)
        self.metric = "lemma rules"
        known: set[str] = set()
        taught = (w for one in vocabularies.examples if not one.is_gold for w in one.words)
        if any(map(has_lemma, taught)):
            vocabularies.stored[_TAUGHT] = []
        self.learnt_from_teacher = _TAUGHT in vocabularies.stored
        if vocabularies.examples:
            old = _real(vocabularies.stored.get(_DICTIONARY, []))
            known = {entry.partition("\t")[0] for entry in old}
            counts = Counter(
                entry for one in vocabularies.examples for entry in _entries(one, known)
            )
            new = [entry for entry, _ in counts.most_common()]
            vocabularies.stored |= tidied({_DICTIONARY: new + old})
        rarest_first = [entry.split("\t") for entry in reversed(vocabularies.stored[_DICTIONARY])]
        self.dictionary = {(form, upos): lemma for form, upos, lemma in rarest_first}
        self.lemmas = {(upos, lemma) for _, upos, lemma in rarest_first}
        self.by_style = _departures(vocabularies, self.dictionary, known)

    def has_gold(self, words: Sequence[Row]) -> list[bool]:
        """The edit that corrects a typo is no rule of the language, nor is that of an address."""
        return [has_lemma(w) and not (_is_typo(w) or is_locator(w.form)) for w in words]

    def _class_of(self, word: Row) -> str:
        return find_rule(word.form, word.lemma)

    def _parts_of(self, tag: str) -> list[str]:
        return [f"{place} {edit}" for place, edit in enumerate(tag.split("\t"))]

    def predict(self, states: Tensor, batch: Batch) -> Prediction:
        """The words must already have their UPOS. A network that has seen no lemma writes `_`."""
        if not (self.lemmas or self.learnt_from_teacher):
            return {"lemma": ["_"] * len(batch.words)}
        known = self.dictionary.get
        # An entry has the UPOS `_` if its word had none in training.
        lemmas = [known((w.form, w.upos)) or known((w.form, "_"), "") for w in batch.words]
        if self.by_style:
            keys = ((one.style, w.form, w.upos) for one in batch.examples for w in one.words)
            lemmas = list(map(self.by_style.get, keys, lemmas))
        if unseen := [place for place, lemma in enumerate(lemmas) if not lemma]:
            lexicons = [example.lexicon for example in batch.examples for _ in example.words]
            scores = self(states[batch.tensor(unseen)]).float()
            values, rules = scores.topk(min(_RULES_TRIED, scores.shape[1]))
            for place, *ranked in zip(unseen, rules.tolist(), values.tolist(), strict=True):
                lemmas[place] = self._guess(batch.words[place], lexicons[place], *ranked)
        return {"lemma": lemmas}

    def _guess(self, word: Row, lexicon: Lexicon, rules: list[int], scores: list[float]) -> str:
        # Some treebanks give all numbers one lemma, by a rule of its own.
        is_number = is_private(word.form) and not word.form[-1].isalpha()
        if is_locator(word.form) or (is_number and not self.classes[rules[0]].startswith("=")):
            return word.form
        listed = [lemma for upos, lemma in lexicon.lemmas(word.form) if upos == word.upos]
        most_gain = _IN_TRAINING + _IN_LEXICON * bool(listed)
        best, best_score = word.form, -float("inf")
        for rule, score in zip(rules, scores, strict=True):
            if score + most_gain <= best_score:
                break
            if lemma := apply_rule(self.classes[rule], word.form):
                score += _IN_LEXICON * (lemma in listed)
                score += _IN_TRAINING * ((word.upos, lemma) in self.lemmas)
                if score > best_score:
                    best, best_score = lemma, score
        if (word.upos, best) in self.lemmas or best in listed:
            return best
        # An irregular form of a lemma that the treebank has.
        return next((lemma for lemma in listed if (word.upos, lemma) in self.lemmas), best)


def _is_typo(word: Row) -> bool:
    return "Typo=Yes" in word.feats


def _entries(example: Example, known: set[str]) -> list[str]:
    """A typo's lemma is left out if its form is a `known` word, or only the start of a word."""
    if not example.is_gold:
        return []
    broken = {word.head for word in example.words if word.deprel == "goeswith"}
    return [
        f"{word.form}\t{word.upos}\t{word.lemma}"
        for word in example.words
        if has_lemma(word) and not (_is_typo(word) and (word.form in known or word.id in broken))
        if not (is_private(word.form) or is_private(word.lemma))
    ]


def _departures(
    vocabularies: Vocabularies, dictionary: dict[tuple[str, str], str], known: set[str]
) -> dict[tuple[str, ...], str]:
    """The lemmas in which a treebank departs from the dictionary, by style, form and UPOS."""
    found = {
        tuple(key): lemma
        for *key, lemma in (entry.split("\t") for entry in vocabularies.stored.get(_BY_STYLE, ()))
    }
    if found or any(example.style for example in vocabularies.examples):
        counts = Counter(
            (e.style, one) for e in vocabularies.examples for one in _entries(e, known)
        )
        for (style, entry), _ in reversed(counts.most_common()):
            form, upos, lemma = entry.split("\t")
            found[style, form, upos] = lemma
        found = {key: one for key, one in found.items() if dictionary.get((key[1], key[2])) != one}
        vocabularies.stored[_BY_STYLE] = sorted("\t".join((*k, one)) for k, one in found.items())
    return found


def _real(entries: list[str]) -> list[str]:
    """What a dictionary passes on to further training: no `_`, and no placeholders.

    A multilingual model is known by having nothing but placeholders.
    """
    rows = [(entry, *entry.split("\t")) for entry in entries]
    if all(lemma == placeholder_lemma(form, upos) for _, form, upos, lemma in rows):
        return []
    return [entry for entry, _, _, lemma in rows if lemma != "_"]
