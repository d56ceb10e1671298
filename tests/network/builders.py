"""Small networks with random weights."""

import torch

from elmolex.formats.conllu import read_conllu
from elmolex.lexicon.files import read_lexicon
from elmolex.network.batch import Example
from elmolex.network.network import Network
from elmolex.network.vocabulary import Vocabularies
from elmolex.store.network_settings import NetworkSettings
from tests.support import SAMPLE, SPANISH

LEXICON = read_lexicon(SAMPLE / "lexicons/es.conllul")
WORD, TAGS = {"size": 12}, {"size": 6}
CNN = {"embedding_size": 5, "size": 12}
LSTM = {**CNN, "kind": "lstm"}
TREE = {"tree": {"arc_size": 16, "label_size": 8}}
TAG_HEADS = {"tags": {"size": 16}}


def examples(split="dev"):
    return [Example(sentence.words, LEXICON) for sentence in read_conllu(SPANISH[split])]


def build(
    features, heads, vectors=None, language_model=None, randomise=True, vocabularies=None, **encoder
):
    torch.manual_seed(0)
    settings = NetworkSettings(
        features=features, encoder={"layers": 2, "size": 6, **encoder}, heads=heads
    )
    vocabularies = vocabularies or Vocabularies({}, examples("train"))
    network = Network(settings, vocabularies, vectors, language_model)
    if randomise:
        # Some weights start at zero, which would hide what they multiply.
        with torch.no_grad():
            for weights in network.parameters():
                weights += 0.3 * torch.randn_like(weights)
    return network.eval()


def language_model(**options):
    features = {"word": WORD, "characters": CNN, "tags": TAGS}
    return build(features, {"next_word": {"bptt": 3}}, **options)


def parser(**options):
    features = {"word": WORD, "characters": CNN, "tags": TAGS, "lexicon": TAGS, "elmo": True}
    return build(features, TREE, language_model=language_model(), **options)


def tagger(kind="embedded", **options):
    features = {"word": WORD, "characters": LSTM, "lexicon": {**WORD, "kind": kind}}
    return build({**features, "combine": "sum"}, TAG_HEADS, **options)


def joint(lexicon=True, **options):
    features = {"word": WORD, "characters": LSTM, "ngrams": WORD}
    features["lexicon"] = {**TAGS, "kind": "analyses"} if lexicon else None
    heads = {
        "tags": {"size": 16, "layer": "first", "factored": True},
        "lemmas": True,
        "tree": {**TREE["tree"], "labels": "sum", "distances": True, "whole_tree": True},
    }
    return build(features, heads, **options)
