"""Whole and partly blanked trees."""

import random

from elmolex.formats.checks import head_faults, label_faults, missing_heads, root_faults


def assert_tree(sentence):
    checks = missing_heads, head_faults, root_faults, label_faults
    assert [str(fault) for check in checks for fault in check(sentence)] == []
    assert all(word.upos != "_" != word.deprel for word in sentence.words)


def blanked(sentences, *columns, share=0.5):
    """In place: each column is blanked in its own share of the words."""
    generator = random.Random(0)
    for word in (word for sentence in sentences for word in sentence.words):
        for column in columns:
            if generator.random() < share:
                setattr(word, column, "_")
    return sentences
