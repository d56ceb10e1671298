"""What an annotated sentence must satisfy to be scored or trained on."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path

from elmolex.errors import ElmolexError, error_of_all, unknown_name
from elmolex.formats.cells import ARC, PREDICTED, blank_predicted, predicted_columns
from elmolex.formats.conllu import parse_conllu
from elmolex.formats.enhanced import deps_faults
from elmolex.formats.files import display_name, read_lines
from elmolex.formats.sentence import UPOS_TAGS, Sentence, canonical_feats, split_items
from elmolex.formats.ud_rules import is_root, universal_relation

log = logging.getLogger(__name__)
Check = Callable[[Sentence], Iterable[ElmolexError]]
# SUD adds deep features after @ or $, mSUD marks relations within a word with /, spaCy has ROOT.
DEPREL = re.compile(r"_|ROOT|[a-z]+(:[a-z]+|[@$/]\w+)*")
RELATIONS = """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det
    discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan
    parataxis punct reparandum root vocative xcomp"""
_FEATURE = re.compile(
    r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*"
)


def read_trees(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """Read a parser's output: at least one sentence, each of them a tree."""
    return read_checked(path, encoding, lambda _: [missing_heads, head_faults], is_gold=False)


def read_gold(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """Read trees to score against."""
    return read_checked(path, encoding, lambda _: [missing_gold_arcs, head_faults])


def read_checked(
    path: Path,
    encoding: str,
    checks_for: Callable[[Sequence[Sentence]], Sequence[Check]],
    is_gold: bool = True,
) -> list[Sentence]:
    """Read at least one sentence. One error lists the faults that the reader and the checks find.

    `checks_for` chooses the checks, given the sentences that could be read. In gold data, the
    cells that are marked as predicted are emptied first.
    """
    name, sentences = display_name(path), list[Sentence]()
    # Each fault comes with the number of sentences read before it, which puts them in order.
    faults: list[tuple[int, ElmolexError]] = []
    lines = read_lines(path, encoding)
    for sentence in parse_conllu(lines, name, lambda one: faults.append((len(sentences), one))):
        sentences.append(sentence)  # noqa: PERF402
    if is_gold and (count := blank_predicted(sentences)):
        cause = "and count as unannotated; delete the marks of those that you have checked"
        log.warning("%s: %s cells are marked %s, %s", name, f"{count:,}", PREDICTED, cause)
    checks = checks_for(sentences) if sentences else ()
    for place, sentence in enumerate(sentences):
        faults += ((place, fault) for check in checks for fault in check(sentence))
    _refuse([fault for _, fault in sorted(faults, key=itemgetter(0))], name)
    if not sentences:
        raise ElmolexError(f"{path}: holds no sentence")
    return sentences


def with_sound_arcs(sentence: Sentence) -> Sentence:
    """Refuse heads and relations that no one tree can hold, and malformed DEPS."""
    checks = head_faults, root_faults, deps_faults
    _refuse([fault for check in checks for fault in check(sentence)], sentence.source)
    return sentence


def _refuse(faults: Sequence[ElmolexError], source: str) -> None:
    if faults:
        raise error_of_all(faults, source)


def missing_heads(sentence: Sentence) -> Iterator[ElmolexError]:
    if word := next((word for word in sentence.words if word.head == "_"), None):
        yield sentence.error("HEAD is missing: the file must be annotated", word)


def missing_gold_arcs(sentence: Sentence) -> Iterator[ElmolexError]:
    blanked = (
        w for w in sentence.words for c in predicted_columns(w) if c in ARC and getattr(w, c) == "_"
    )
    if word := next(blanked, None):
        yield sentence.error(f"an arc is marked {PREDICTED}: the file must be annotated", word)
    else:
        yield from missing_heads(sentence)


def head_faults(sentence: Sentence) -> Iterator[ElmolexError]:
    """Why the heads that are given cannot be part of a tree."""
    words = sentence.words
    numbers = {"0": 0, "_": 0} | {word.id: int(word.id) for word in words}
    for word in words:
        if word.head not in numbers:
            yield sentence.error(f"HEAD '{word.head}' is not 0 or a word of the sentence", word)
    roots = [w.id for w in words if w.head == "0" or (w.head == "_" and is_root(w.deprel))]
    if len(roots) > 1:
        yield sentence.error(f"more than one root: words {_listed(roots)}")
    if cycle := find_cycle([numbers.get(word.head, 0) for word in words]):
        cause = f"a cycle of words {_listed(sorted(cycle))}"
        if len(cycle) == 1:
            cause = f"a cycle of word {cycle[0]}, which is its own head; a root has HEAD 0"
        yield sentence.error(cause)


def root_faults(sentence: Sentence) -> Iterator[ElmolexError]:
    """Where the relations that are given contradict the place of the root."""
    words = sentence.words
    heads = {"0", *(word.id for word in words)}
    for word in words:
        if word.head in heads and word.deprel != "_" and (word.head == "0") != is_root(word.deprel):
            cause = f"'{word.deprel}' with HEAD {word.head}: root goes with HEAD 0, and only there"
            yield sentence.error(cause, word)
    unattached = [word for word in words if word.head in ("_", "0")]
    if unattached and all(w.head == "_" != w.deprel and not is_root(w.deprel) for w in unattached):
        yield sentence.error("no word can be the root: each has a head or another relation")


def label_faults(
    sentence: Sentence, any_tag: bool = False, any_relation: bool = False
) -> Iterator[ElmolexError]:
    """Malformed labels, which a model trained on them would write too."""
    for word in sentence.words:
        usual_tag = word.upos in ("_", *UPOS_TAGS) or (any_tag and len(word.upos.split()) == 1)
        if not usual_tag and word.upos == "CONJ":
            yield sentence.error("UPOS 'CONJ' is from UD 1; did you mean 'CCONJ'?", word)
        elif not usual_tag:
            yield sentence.error(unknown_name("UPOS", word.upos, UPOS_TAGS), word)
        if len(word.xpos.split()) > 1:
            yield sentence.error(f"XPOS '{word.xpos}' holds a space", word)
        if not (len(word.deprel.split()) == 1 if any_relation else DEPREL.fullmatch(word.deprel)):
            cause = f"DEPREL '{word.deprel}' is not a relation such as obj or acl:relcl"
            yield sentence.error(cause, word)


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


def is_ud_relation(deprel: str) -> bool:
    """With any subtype."""
    return universal_relation(deprel) in RELATIONS.split()


def warn_of_repeated_ids(sentences: Sequence[Sentence]) -> None:
    first: dict[str, Sentence] = {}
    named = ((name, one) for one in sentences if (name := one.comment("sent_id")))
    if repeats := [(name, one) for name, one in named if first.setdefault(name, one) is not one]:
        name, sentence = repeats[0]
        cause = f"its sent_id is also that of line {first[name].line}"
        log.warning("%s (%d repeated in all)", sentence.error(cause), len(repeats))


def warn_of_other_relations(sentences: Sequence[Sentence]) -> None:
    found = {universal_relation(word.deprel) for one in sentences for word in one.words}
    if others := sorted(name for name in found if name != "_" and not is_ud_relation(name)):
        cause = "these relations are not UD v2's, so the model's output will not be valid UD"
        log.warning("%s: %s: %s", sentences[0].source, cause, ", ".join(others))


def _listed(items: Sequence[object]) -> str:
    *rest, last = map(str, items)
    return f"{', '.join(rest)} and {last}" if rest else last
