"""For the benchmark of `elmolex review`: the parser of `fast`, trained with no segmenter."""

from collections.abc import Sequence
from pathlib import Path

from elmolex.experiments.config.systems import resolve_system
from elmolex.formats.sentence import Sentence
from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.ensemble import Ensemble
from elmolex.network.runtime import prepare_for_training
from elmolex.network.stored import load_network, save_network
from elmolex.pipeline.neural.batch import Example
from elmolex.pipeline.neural.codec import Codec
from elmolex.pipeline.neural.parts import Setup
from elmolex.pipeline.neural.predictor import Predictor
from elmolex.review.asking import ask
from elmolex.review.ranking import Judged
from elmolex.segmentation.settings import UDPipeSettings
from elmolex.store.network import State
from elmolex.store.network_settings import NetworkSettings
from elmolex.training.loop import train


def examples_of(sentences: Sequence[Sentence]) -> list[Example]:
    lexicon = Lexicon()
    return [Example(sentence.words, lexicon) for sentence in sentences]


def trained(sentences: Sequence[Sentence], epochs: int | None, seed: int, kept: Path) -> Predictor:
    """The network is kept in a folder, from which a second run takes it."""
    prepare_for_training(1, seed)
    if not kept.exists():
        recipe = resolve_system("fast", {}, UDPipeSettings()).parser_recipe
        assert recipe
        recipe = recipe.changed(features={"lexicon": None}, training={"max_epochs": epochs})
        settings = NetworkSettings.model_validate(recipe.model_dump(exclude={"training"}))
        examples = examples_of(sentences)
        network = Ensemble(Codec(Setup(settings, State(), examples)))
        train(network, examples, [], recipe.training, seed)
        kept.parent.mkdir(parents=True, exist_ok=True)
        save_network(network, kept)
    return load_network(kept, None).predictor()


def judged_by(network: Predictor, sentences: Sequence[Sentence]) -> list[Judged]:
    choices = ask(network, Lexicon(), [sentence.words for sentence in sentences])
    return [Judged(sentence, "", one) for sentence, one in zip(sentences, choices, strict=True)]
