"""The folds of a cross-validation, which are blocks of consecutive sentences.

Sentences drawn at random would have their neighbours in the training set, and so score too high.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from elmolex.formats.partial import is_annotated, scorable
from elmolex.formats.sentence import Sentence


def assign_blocks(sentences: Sequence[Sentence], folds: int) -> list[int]:
    """Each sentence's fold. Finished, half-done and untouched sentences are each shared evenly."""
    finished = set(map(id, scorable(sentences)))
    by_state = defaultdict(list)
    for place, sentence in enumerate(sentences):
        by_state[id(sentence) in finished, is_annotated(sentence)].append(place)
    assignment = [0] * len(sentences)
    for places in by_state.values():
        for rank, place in enumerate(places):
            assignment[place] = rank * folds // len(places)
    return assignment


def split_block(
    sentences: Sequence[Sentence], fold: int, folds: int
) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to train on, and those of one fold."""
    pairs = list(zip(sentences, assign_blocks(sentences, folds), strict=True))
    held_out = [sentence for sentence, at in pairs if at == fold]
    return without_copies(sentences, held_out), held_out


def without_copies(sentences: Iterable[Sentence], held_out: Iterable[Sentence]) -> list[Sentence]:
    """Those whose words are not those of a held-out sentence."""
    taken = set(map(forms_of, held_out))
    return [sentence for sentence in sentences if forms_of(sentence) not in taken]


def forms_of(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word.form for word in sentence.words)
