"""Treebanks with tags and relations of their own, as CoNLL-X and CoNLL 2009 files mostly have."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from elmolex.formats.checks import DEPREL, Check, label_faults, root_faults
from elmolex.formats.sentence import UPOS_TAGS, Sentence
from elmolex.formats.ud_rules import is_root

log = logging.getLogger(__name__)
_FEWEST_LABELS = 2


def adopt_scheme(sentences: Sequence[Sentence]) -> list[Check]:
    """The checks that suit a training set's labels. In a scheme of its own, roots become `root`."""
    words = [word for sentence in sentences for word in sentence.words]
    own_tags = _mostly_not((word.upos for word in words), lambda tag: tag.upper() in UPOS_TAGS)
    own_relations = _mostly_not((w.deprel for w in words if w.head != "0"), DEPREL.fullmatch)
    source = sentences[0].source
    if own_tags:
        cause = (
            "its tags are not UD's; they are learnt, and the model's output will not be valid UD"
        )
        log.warning("%s: %s", source, cause)
    if own_relations:
        roots = [w for w in words if w.head == "0" and w.deprel != "_" and not is_root(w.deprel)]
        if roots:
            cause = "is learnt as 'root', which a test set with the old label counts as wrong"
            log.warning("%s: a root's relation, such as '%s', %s", source, roots[0].deprel, cause)
        for word in roots:
            word.deprel = "root"
    return [root_faults, partial(label_faults, any_tag=own_tags, any_relation=own_relations)]


def _mostly_not(labels: Iterable[str], is_usual: Callable[[str], object]) -> bool:
    """A few strange labels, or one over and over, are slips and no scheme."""
    given = [label for label in labels if label != "_"]
    strange = [label for label in given if not is_usual(label)]
    return len(set(strange)) >= _FEWEST_LABELS and len(strange) > len(given) / 2
