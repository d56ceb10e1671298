"""Treebanks that are still being annotated: any word may lack a head, relation, tag or lemma."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from elmolex.errors import ElmolexError
from elmolex.formats.cells import MAY_BE_EMPTY, annotated, predicted_columns
from elmolex.formats.checks import head_faults, read_checked, warn_of_repeated_ids
from elmolex.formats.enhanced import deps_faults
from elmolex.formats.folds import split_fold
from elmolex.formats.schemes import adopt_scheme
from elmolex.formats.sentence import Sentence
from elmolex.formats.ud_rules import is_root

log = logging.getLogger(__name__)
_COUNTED = ("head", "deprel", "upos", "lemma")


def read_training(path: Path, encoding: str) -> list[Sentence]:
    """Also logs how many words lack what."""
    sentences = read_checked(path, encoding, lambda read: [head_faults, *adopt_scheme(read)])
    warn_of_repeated_ids(sentences)
    _blank_faulty_graphs(sentences)
    words = [word for sentence in sentences for word in sentence.words]
    # Either half of the root's arc implies the other.
    root = next((word.deprel for word in words if is_root(word.deprel)), "root")
    for word in words:
        if word.head == "0" and word.deprel == "_":
            word.deprel = root
        elif is_root(word.deprel):
            word.head = "0"
    missing = {column: sum(getattr(word, column) == "_" for word in words) for column in _COUNTED}
    if counts := [f"{count:,} lack {column.upper()}" for column, count in missing.items() if count]:
        trees = f"{len(complete_in(sentences, 'head')):,} of {len(sentences):,} trees are whole"
        log.info("%s: of %s words, %s; %s", path, f"{len(words):,}", ", ".join(counts), trees)
    return sentences


def _blank_faulty_graphs(sentences: Sequence[Sentence]) -> None:
    faulty = [(one, fault) for one in sentences if (fault := next(deps_faults(one), None))]
    if faulty:
        log.warning("%s; the DEPS of %d sentence(s) are not learnt", faulty[0][1], len(faulty))
    for row in (row for sentence, _ in faulty for row in sentence.rows):
        row.deps = "_"


def read_dev(path: Path, encoding: str) -> list[Sentence]:
    """The sentences that the official scorer can score."""
    sentences = read_checked(path, encoding, lambda _: [head_faults])
    warn_of_repeated_ids(sentences)
    if not (kept := scorable(sentences)):
        raise ElmolexError(
            f"{path}: HEAD is missing in every sentence, and only whole trees can be scored; "
            "train on this file too, or leave it out"
        )
    if len(kept) < len(sentences):
        cause = "sentences are fully annotated, and only those are scored"
        log.warning("%s: %d of its %d %s", path, len(kept), len(sentences), cause)
    return kept


def check_trainable(sentences: Sequence[Sentence]) -> None:
    words = [word for sentence in sentences for word in sentence.words]
    if all(word.head == "_" for word in words):
        raise sentences[0].error(
            "HEAD is missing, here and in every word: there is no arc to learn"
        )
    if all(word.upos == "_" for word in words):
        log.warning("no word has a UPOS, so the model learns no tags")
    if all(word.deprel == "_" or is_root(word.deprel) for word in words):
        log.warning("no word but the root has a DEPREL, so the model learns no relations")


def hold_out(sentences: Sequence[Sentence], seed: int) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to train on, and a tenth of the whole trees, or with none of all sentences."""
    _, held_out = split_fold(scorable(sentences) or sentences, 0, 10, seed)
    taken = set(map(id, held_out))
    return [sentence for sentence in sentences if id(sentence) not in taken], held_out


def is_annotated(sentence: Sentence) -> bool:
    """Whether any word has a head, a relation or a UPOS."""
    return any((word.head, word.deprel, word.upos) != ("_", "_", "_") for word in sentence.words)


def complete_in(sentences: Sequence[Sentence], *columns: str) -> list[Sentence]:
    """Those in which every word has these columns."""
    return [s for s in sentences if all(getattr(w, c) != "_" for w in s.words for c in columns)]


def scorable(sentences: Sequence[Sentence]) -> list[Sentence]:
    """The scorer needs whole trees, and counts a missing relation or tag as the parser's error."""
    kept = complete_in(sentences, "head")
    for column in ("deprel", "upos"):
        kept = complete_in(kept, column) or kept
    return [s for s in kept if not any(map(predicted_columns, s.words))] or kept


def with_gaps_guessed(sentences: Sequence[Sentence]) -> list[Sentence]:
    """For a learner that cannot skip a lemma, XPOS or FEATS: the word's commonest elsewhere.

    Failing that, a lemma is the form, and a tag is the commonest with the word's UPOS. A column
    that no word has is left as it is.
    """
    copies = [replace(sentence, rows=list(map(copy, sentence.rows))) for sentence in sentences]
    for column in ("lemma", *MAY_BE_EMPTY):
        seen: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        gaps = []
        for words in (sentence.words for sentence in copies):
            for word, is_known in zip(words, annotated(words, column), strict=True):
                if not is_known:
                    gaps.append(word)
                    continue
                for key in ((word.upos, word.form), (word.upos,)):
                    seen[key][getattr(word, column)] += 1
        if all(set(values) == {"_"} for values in seen.values()):
            continue
        commonest = {key: values.most_common(1)[0][0] for key, values in seen.items()}
        for word in gaps:
            fallback = word.form if column == "lemma" else commonest.get((word.upos,), "_")
            setattr(word, column, commonest.get((word.upos, word.form), fallback))
    return copies
