"""`fast`'s networks as graphs: traced on one input, they serve those of every other size."""

import pytest
import torch

from elmolex.formats.conllu import read_conllu
from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.ensemble import tensors
from elmolex.network.stored import load_network
from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.pipeline.segmenters import load_segmenter
from elmolex.store.finding import find_model
from tests.support import SPANISH

pytestmark = pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:.*torch.jit")


class Graphs:
    """A back end that runs the network's Python only at the first call of each function."""

    def __init__(self, network):
        self.network, self.traced = network.requires_grad_(False), {}

    def run(self, name, function, inputs):
        given = tensors(inputs, "cpu")
        if name not in self.traced:
            self.traced[name] = torch.jit.trace(function, [given], strict=False, check_trace=False)
        return self.traced[name](given)

    def embed_forms(self, feature, inputs):
        return self.run(feature, lambda one: self.network.features[feature](**one), inputs).numpy()

    def score(self, inputs):
        outputs = self.run("score", lambda one: self.network(one), inputs)
        return {name: one.numpy() for name, one in outputs.items()}

    def follow_up(self, head, inputs):
        return self.run(head, lambda one: self.network.heads[head].follow_up(**one), inputs).numpy()


def both_back_ends(name):
    network = load_network(find_model("en") / name, None)
    graphs = Graphs(network.networks[0])
    return network.predictor(), Predictor(network.codec, [graphs]), graphs


def test_the_parser_runs_as_graphs():
    *predictors, graphs = both_back_ends("parser")
    parses = [list(read_conllu(SPANISH["dev"])) for _ in predictors]
    for predictor, sentences in zip(predictors, parses, strict=True):
        for sentence in sentences:
            predictor.annotate([Example(sentence.words, Lexicon())])
    assert parses[0] == parses[1]
    assert set(graphs.traced) == {"characters", "ngrams", "score", "tree", "lemma"}


def test_the_segmenter_runs_as_graphs():
    *predictors, graphs = both_back_ends("segmenter")
    texts = ["It isn't far.", "We can't stay, and Ottoline's dog won't. Why didn't you ring?", "No"]
    segmenters = [load_segmenter(one, find_model("en") / "segmenter") for one in predictors]
    assert all(segmenters[0]([text]) == segmenters[1]([text]) for text in texts)
    assert set(graphs.traced) == {"ngrams", "score", "segments"}
