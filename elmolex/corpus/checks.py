"""What an annotated sentence must satisfy to be scored or trained on."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from elmolex.corpus.conllu import read_conllu
from elmolex.corpus.sentence import UPOS_TAGS, Sentence, canonical_feats, split_items
from elmolex.errors import ElmolexError, unknown_name

log = logging.getLogger(__name__)
_DEPREL = re.compile(r"[a-z]+(:[a-z]+)?")
_RELATIONS = """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det
    discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan
    parataxis punct reparandum root vocative xcomp"""
_FEATURE = re.compile(
    r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*"
)


def read_trees(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """Read a file that must hold at least one sentence, each of them a tree."""
    sentences = list(read_conllu(path, encoding))
    if not sentences:
        raise ElmolexError(f"{path}: holds no sentence")
    for sentence in sentences:
        check_tree(sentence)
    return sentences


def check_tree(sentence: Sentence) -> None:
    words = sentence.words
    valid_heads = {"0", *(word.id for word in words)}
    for word in words:
        if word.head == "_":
            raise sentence.error("HEAD is missing: the file must be annotated", word)
        if word.head not in valid_heads:
            raise sentence.error(f"HEAD '{word.head}' is not 0 or a word of the sentence", word)
    roots = [word.id for word in words if word.head == "0"]
    if len(roots) > 1:
        raise sentence.error(f"more than one root: words {_listed(roots)}")
    if cycle := find_cycle([int(word.head) for word in words]):
        raise sentence.error(f"a cycle of word{'s' * (len(cycle) > 1)} {_listed(sorted(cycle))}")


def find_cycle(heads: Sequence[int]) -> list[int]:
    """The words of one cycle, if any. `heads[i]` is the head of word `i + 1`; 0 is the root."""
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        word = start
        while word and not reached_from[word]:
            reached_from[word], word = start, heads[word - 1]
        if word and reached_from[word] == start:
            cycle = [word]
            while heads[cycle[-1] - 1] != word:
                cycle.append(heads[cycle[-1] - 1])
            return cycle
    return []


def check_labels(sentence: Sentence) -> None:
    """Refuse missing or malformed labels, which a model trained on them would write too."""
    for word in sentence.words:
        if word.upos == "_":
            raise sentence.error("UPOS is missing", word)
        if word.upos not in UPOS_TAGS:
            raise sentence.error(unknown_name("UPOS", word.upos, UPOS_TAGS), word)
        if len(word.xpos.split()) > 1:
            raise sentence.error(f"XPOS '{word.xpos}' holds a space", word)
        if not _DEPREL.fullmatch(word.deprel):
            cause = f"DEPREL '{word.deprel}' is not a relation such as obj or acl:relcl"
            raise sentence.error(cause, word)
        if (word.head == "0") != (word.deprel.partition(":")[0] == "root"):
            cause = f"'{word.deprel}' with HEAD {word.head}: root goes with HEAD 0, and only there"
            raise sentence.error(cause, word)


def mend_feats(sentences: Iterable[Sentence]) -> None:
    """Put FEATS in UD's form, so that predicted ones are too. Warns once about each fault."""
    first_place: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for sentence in sentences:
        for word in sentence.words:
            items = split_items(word.feats)
            well_formed = list(filter(_FEATURE.fullmatch, items))
            if (feats := canonical_feats(well_formed)) == word.feats:
                continue
            fault = (
                "FEATS are unsorted or repeat a name, and are learnt in sorted form"
                if well_formed == items
                else "FEATS that are not of the form Name=Value are not learnt"
            )
            first_place.setdefault(fault, f"{sentence.source}, line {sentence.line_of(word)}")
            counts[fault] += 1
            word.feats = feats
    for fault, place in first_place.items():
        log.warning("%s: %s (%d in all)", place, fault, counts[fault])


def warn_of_other_relations(sentences: Sequence[Sentence]) -> None:
    found = {word.deprel.partition(":")[0] for sentence in sentences for word in sentence.words}
    if others := sorted(found - set(_RELATIONS.split())):
        cause = "these relations are not UD v2's, so the model's output will not be valid UD"
        log.warning("%s: %s: %s", sentences[0].source, cause, ", ".join(others))


def warn_of_overlap(train: Sequence[Sentence], other: Sequence[Sentence]) -> None:
    """Real treebanks repeat a few short sentences; a larger share is a mistake."""
    seen = {tuple(word.form for word in sentence.words) for sentence in train}
    shared = [s for s in other if tuple(word.form for word in s.words) in seen]
    if sum(len(s.words) for s in shared) > sum(len(s.words) for s in other) / 5:
        cause = "sentences are also in the training set, so scores on it will be too high"
        log.warning("%s: %d of its %d %s", other[0].source, len(shared), len(other), cause)


def _listed(items: Sequence[object]) -> str:
    *rest, last = map(str, items)
    return f"{', '.join(rest)} and {last}" if rest else last
