"""A user's own feature and head: the example's, from a file and from an installed package."""

import shutil
import sys
from contextlib import chdir

import pytest
import yaml

import elmolex
from elmolex.errors import ElmolexError
from elmolex.experiments.config.merging import merged
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.sentence import Row, split_items
from elmolex.lexicon.lexicon import Lexicon
from elmolex.network.stored import load_network, save_network
from elmolex.pipeline.neural import plugins
from elmolex.pipeline.neural.parts import FEATURES, HEADS
from elmolex.plugins import Classifier, Example, Setup
from elmolex.store.network import State, read_description
from elmolex.store.network_settings import NetworkSettings
from tests.network import builders
from tests.support import PROJECT, SPANISH, quick_config, run_in_process, sentences_of, write

EXAMPLE = PROJECT / "examples/plugin"
WITH_LENGTH = NetworkSettings(features={"length": True}, heads=builders.TREE)


def forget_plugins():
    for registry in (FEATURES, HEADS):
        for name in [
            n for n, part in registry.items() if not part.__module__.startswith("elmolex.")
        ]:
            sys.modules.pop(registry.pop(name).__module__, None)
    plugins._sources_as_loaded.clear()


@pytest.fixture(autouse=True)
def _no_plugins_before_or_after():
    forget_plugins()
    yield
    forget_plugins()


@pytest.fixture
def file(tmp_path):
    return shutil.copyfile(EXAMPLE / "my_parts.py", tmp_path / "my_parts.py")


def config(file, **changes):
    own = yaml.safe_load((EXAMPLE / "config.yaml").read_text())["settings"]["mine"]
    own = merged(own, {"plugins": [str(file)], **changes})
    return {"treebanks": ["es_sample"], "systems": ["mine"], "settings": {"mine": own}}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    changes = config(EXAMPLE / "my_parts.py", parser={"training": {"max_epochs": 6}})
    return folder / run_in_process(folder, **changes).models["mine"][0]


def test_a_head_learns_and_writes_into_misc(model, file, cli):
    result = cli("parse", model, SPANISH["dev"], "--plugin", file, "--threads", "1")
    predicted, gold = (sentences_of(text) for text in (result.stdout, SPANISH["dev"].read_text()))
    right = [
        f"Side={'Left' if int(own.head) < int(own.id) else 'Right'}" in split_items(word.misc)
        for one, other in zip(predicted, gold, strict=True)
        for word, own in zip(one.words, other.words, strict=True)
    ]
    assert sum(right) / len(right) > 0.75
    assert read_description(model / "parser").settings.features.added == {"length": {"size": 16}}


def test_a_head_learns_classes_that_look_private_but_no_private_word():
    class Sense(Classifier):
        def class_of(self, word):
            return word.lemma

    words = [Row("1", "dog", "noun.animal"), Row("2", "ran", "51.3.2"), Row("3", "a@b.c", "a@b.c")]
    setup = Setup(WITH_LENGTH, State(), [Example(words, Lexicon())])
    assert Sense("Sense", Sense.Settings(), setup).classes == ["51.3.2", "noun.animal"]


def test_a_model_imports_nothing_and_says_what_is_missing(model, cli, monkeypatch):
    monkeypatch.chdir(EXAMPLE)
    monkeypatch.syspath_prepend(EXAMPLE)
    result = cli("parse", model, "--threads", "1", input="Voy al mar.")
    assert result.exit_code and "length" not in FEATURES
    assert all(part in result.stderr for part in ("feature 'length'", "my_parts.py", "--plugin"))
    assert not [path for path in model.rglob("*.*") if str(EXAMPLE).encode() in path.read_bytes()]


def test_the_card_and_a_corpus_name_the_plugin(model, file, tmp_path):
    assert "parse MODEL story.txt --plugin my_parts.py\n" in (model / "README.md").read_text()
    text = write(tmp_path / "a.txt", "Voy al mar.")
    corpora = {"mine": {"text": text, "model": str(model), "plugins": str(file)}}
    (parsed,) = run_in_process(tmp_path, treebanks=[], corpora=corpora).parsed
    assert "Side=" in (tmp_path / parsed).read_text()


def test_a_plugin_that_no_longer_fits_its_model_is_refused(model, file):
    write(file, file.read_text().replace("Embedding(16", "Embedding(17"))
    with pytest.raises(ElmolexError, match="use its plugin as that was in training"):
        elmolex.load(model, plugins=[file])
    write(file, file.read_text().replace("size: int", "width: int"))
    with pytest.raises(ElmolexError, match="plugin has changed.*features.length.*'size'"):
        elmolex.load(model, plugins=[file])


def test_an_edit_counts_only_for_the_network_that_uses_it(file, tmp_path):
    with chdir(tmp_path):
        stages = Plan(quick_config(**config(file))).jobs.by_output.values()
        [parser] = [stage for stage in stages if file in stage.named_files()]
        before = parser._key()
        write(file, file.read_text().replace("size: int = 8", "size: int = 9"))
        assert parser.rule == "parser" and parser._key() != before
    assert plugins.check_parts(WITH_LENGTH).features.added == {"length": {"size": 9}}


def test_a_stored_model_can_take_new_parts(file, tmp_path):
    start = {"es_sample": {"start_from": PROJECT / "tests/release/b81f5d2/models/fast-es_sample"}}
    [model] = run_in_process(tmp_path, **config(file), data=start).models["mine"]
    assert "Side=" in elmolex.load(tmp_path / model).parse("Voy al mar.").to_conllu()
    assert "length" in read_description(tmp_path / model / "parser").settings.features.added


def test_an_installed_package_needs_no_naming(file, tmp_path, monkeypatch):
    (info := tmp_path / "word_length-1.dist-info").mkdir()
    write(info / "METADATA", "Name: word-length\nVersion: 1\n")
    write(info / "top_level.txt", "my_parts\n")
    write(info / "entry_points.txt", "[elmolex.plugins]\nlength = my_parts\n")
    with monkeypatch.context() as installed:
        installed.syspath_prepend(tmp_path)
        assert plugins.source_files([], WITH_LENGTH) == [file]
        save_network(builders.build({"length": {}}, builders.TREE), tmp_path / "network")
        forget_plugins()
        assert "length" in load_network(tmp_path / "network", None).codec.features
        write(file, file.read_text() + "\n")
        with pytest.raises(ElmolexError, match="edited since Python imported it"):
            plugins.source_files([], WITH_LENGTH)
    forget_plugins()
    with pytest.raises(ElmolexError, match="from word-length, which you must install"):
        load_network(tmp_path / "network", None)


@pytest.mark.parametrize(
    ("edit", "changes", "message"),
    [
        (("", ""), {"parser": {"features": {"lenght": {}}}}, "'lenght'; did you mean 'length'"),
        (("", ""), {"parser": {"heads": {"Side": {"size": "x"}}}}, "parser.heads.Side: size: "),
        (("", ""), {"plugins": ["absent.py"]}, "absent.py: No such file"),
        (("", ""), {"plugins": ["absent"]}, "No module named 'absent'"),
        (("import numpy", "import nunpy"), {}, "my_parts.py, line 3: ModuleNotFoundError"),
        (('"length"', '"word"'), {}, "line 9: a feature cannot be called 'word'"),
    ],
)
def test_a_mistake_is_named_before_any_job_runs(file, edit, changes, message):
    write(file, file.read_text().replace(*edit))
    with pytest.raises(ElmolexError, match=message):
        Plan(quick_config(**config(file, **changes)))
