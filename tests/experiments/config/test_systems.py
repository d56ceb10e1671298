import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.stored_settings import flattened
from elmolex.experiments.config.systems import presets, resolve_system
from elmolex.segmentation.settings import UDPipeSettings


def nested(key, value):
    for name in reversed(key.split(".")):
        value = {name: value}
    return value


def resolved(preset, key=None, value=None):
    return resolve_system(preset, {preset: nested(key, value)} if key else {}, UDPipeSettings())


TUNED_PAIR = {"ensemble": 2, "features": {"transformer": {"fine_tune": True}}}
CANNOT_HAVE = [
    ("fast", "segmenter.features.tags"),
    ("fast", "segmenter.features.lexicon"),
    ("fast", "segmenter.heads.tree"),
    ("fast", "parser.features.tags"),
    ("fast", "parser.features.cues"),
    ("fast", "parser.heads.next_word"),
    ("paper", "parser.heads.boundaries"),
    ("paper", "language_model.features.transformer"),
    ("paper", "language_model.features.lexicon"),
    ("paper", "language_model.features.elmo"),
    ("paper", "tagger.features.tags"),
    ("paper", "tagger.features.elmo"),
    ("paper", "tagger.heads.tree"),
]


@pytest.mark.parametrize(("preset", "key"), CANNOT_HAVE)
def test_a_network_refuses_a_part_of_another_kind_unless_it_is_off(preset, key):
    place, _, part = key.rpartition(".")
    with pytest.raises(ElmolexError, match=f"^settings.{preset}: {place}: .*{part}"):
        resolved(preset, key, {})
    assert resolved(preset, key, "none") == resolved(preset, key, False) == resolved(preset)


@pytest.mark.parametrize(
    ("preset", "key", "value", "message"),
    [
        ("fast", "parser.features.wrod", {}, "parser.features: .*did you mean 'word'"),
        ("fast", "segmenter.heads.boundries", None, "segmenter.heads: .*mean 'boundaries'"),
        ("fast", "parser.heads.tree.arcsize", 3, "parser.heads.tree: .*did you mean 'arc_size'"),
        ("best", "transfer.multilingual.parser.features.wrod", {}, "multilingual.parser.*'word'"),
        ("best", "transfer.multilingual.parser.encoder.size", 0, "multilingual.parser: encoder"),
        ("fast", "parser", "big", "parser: Input should be a valid dictionary"),
        ("fast", "parser.heads.tree", None, "parser.heads.tree: "),
        ("fast", "parser.heads.lemmas", False, "parser.heads.lemmas: Input should be True"),
        ("fast", "parser.heads.tags.columns", ["upos"] * 3, "columns: .*at least 3"),
        ("fast", "parser.features.lexicon.kind", "attention", "kind: .*'analyses'"),
        ("paper", "tagger.features.lexicon.kind", "attention", "kind: .*'embedded'"),
        ("best", "parser.features.transformer.on_demand", True, "on_demand: .*False"),
        ("fast", "segmenter.training.schedule", "plateau", "schedule: .*'linear'"),
        ("paper", "tagger.features", {"word": None, "characters": None}, "one of these must be on"),
        ("paper", "tagger", None, "no tagger predicts"),
        ("paper", "language_model", None, "need a language_model"),
        ("paper", "related_words", 5, "predicts its own tags"),
        ("paper", "hold_out", False, "hold_out: false needs"),
        ("paper", "word2vec", {}, "word2vec is for UDPipe's parser"),
        ("fast", "parser.ensemble", 0, "parser.ensemble: "),
        ("fast", "parser.ensemble.a/b", {}, "parser.ensemble.a/b"),
        ("fast", "parser.ensemble.b.heads", {}, "ensemble.b.heads.*'features', 'encoder'"),
        ("fast", "parser.ensemble.b.encoder.sise", 8, "ensemble.b: encoder: .*mean 'size'"),
        ("fast", "parser.ensemble.b.features.transformer", {}, "only features that the first has"),
        ("fast", "segmenter.ensemble.b.features.ngrams.longest", 2, "longest: must be the same"),
        ("best", "parser", TUNED_PAIR, "only the first member can read a tuned"),
        ("best", "teacher", "large", "like fast"),
        ("best", "parser.features.transformer", None, "multilingual needs"),
        ("fast", "tags_only", True, "one network tags and parses"),
        ("fast", "parser", None, "segmenter needs a parser"),
        ("fast", "distillation.gold_only", 0.2, "gold_only: is now always 0.1"),
        ("best", "transfer.multilingual.start_below", 0, "start_below: is now always 500"),
    ],
)
def test_a_mistake_is_named(preset, key, value, message):
    with pytest.raises(ElmolexError, match=message) as raised:
        resolved(preset, key, value)
    assert str(raised.value).startswith(f"settings.{preset}") and "\n" not in str(raised.value)


def test_a_segmenter_keeps_its_cues():
    assert resolved("fast", "segmenter.features.cues", "none").segmenter.recipe.features.cues


@pytest.mark.parametrize("preset", presets())
def test_a_models_settings_can_be_pasted_into_a_config(preset):
    stored = resolved(preset).model_dump(mode="json")
    pasted = resolve_system("mine", {"mine": {"preset": "udpipe", **stored}}, UDPipeSettings())
    assert pasted == resolve_system(preset, {preset: {"udpipe": stored["udpipe"]}}, pasted.udpipe)


def test_a_removed_setting_tells_results_apart_only_where_it_was_changed():
    stored = resolved("fast").model_dump(mode="json")
    usual, changed = (stored | nested("distillation.gold_only", share) for share in (0.1, 0.3))
    today = flattened(stored)
    assert flattened(usual) == today
    assert flattened(changed) == today | {"distillation.gold_only": 0.3}
