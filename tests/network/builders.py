"""Small networks with random weights."""

import torch

from elmolex.formats.conllu import read_conllu
from elmolex.lexicon.files import read_lexicon
from elmolex.network.ensemble import Ensemble, tensors
from elmolex.network.initialisation import take_language_model
from elmolex.network.network import layout_of
from elmolex.pipeline.neural.batch import Batch, Example
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.parts import Setup
from elmolex.pipeline.neural.vocabulary import tidied
from elmolex.store.network import State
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
    features,
    heads,
    vectors=None,
    language_model=None,
    randomise=True,
    state=None,
    data=None,
    **encoder,
):
    """`data` extends a copy of `state`."""
    settings = NetworkSettings(
        features=features, encoder={"layers": 2, "size": 6, **encoder}, heads=heads
    )
    data = examples("train") if data is None else data
    inner = language_model and language_model.codec
    setup = Setup(settings, tidied(state or State()), data, vectors, language_model=inner)
    network = ensemble(setup, randomise)
    if language_model:
        take_language_model(network.networks[0], language_model.networks[0])
    return network


def ensemble(setup, randomise=True):
    torch.manual_seed(0)
    network = Ensemble(Codec(setup))
    if randomise:
        # Some weights start at zero, which would hide what they multiply.
        with torch.no_grad():
            for weights in network.parameters():
                weights += 0.3 * torch.randn_like(weights)
    return network.eval()


def inputs(network, group):
    return tensors(network.codec.inputs(Batch(group), network.training), "cpu")


def embedded(network, name, group):
    return network.networks[0].embed(inputs(network, group))[name]


def layers(network, group):
    """The encoder's states, `[words, size]` for each layer."""
    member, given = network.networks[0], inputs(network, group)
    return list(map(layout_of(given).flatten, member.encode(member.embed(given), given)))


def head_module(network, name):
    return network.networks[0].heads[name]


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
