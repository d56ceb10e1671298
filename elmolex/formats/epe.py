"""The JSON Lines format of the Extrinsic Parser Evaluation."""

import json
from collections import defaultdict
from typing import Any

from elmolex.formats.sentence import Sentence, split_items


def to_epe(sentence: Sentence, number: int) -> str:
    """One line for a parsed sentence with spans."""
    return json.dumps({"id": number, "nodes": epe_nodes(sentence)}, ensure_ascii=False) + "\n"


def epe_nodes(sentence: Sentence) -> list[dict[str, Any]]:
    """A multiword token's words share its span."""
    assert sentence.spans is not None
    edges = defaultdict(list)
    for word in sentence.words:
        edges[word.head].append({"label": word.deprel, "target": int(word.id)})
    nodes = []
    for token, (start, end) in zip(sentence.tokens(), sentence.spans, strict=True):
        for word in token.words:
            node = {"id": int(word.id), "form": word.form, "start": start, "end": end}
            if word.head == "0":
                node["top"] = True
            xpos = "" if word.xpos == "_" else word.xpos
            features = dict(item.partition("=")[::2] for item in split_items(word.feats))
            node["properties"] = {"lemma": word.lemma, "upos": word.upos, "xpos": xpos, **features}
            if word.id in edges:
                node["edges"] = edges[word.id]
            nodes.append(node)
    return nodes
