"""One parser for several treebanks, which keeps their conventions apart."""

from contextlib import chdir
from pathlib import Path

import pytest

import elmolex
from elmolex.errors import ElmolexError
from elmolex.experiments.planning.plan import Plan
from elmolex.formats.conllu import read_conllu, write_conllu
from elmolex.formats.styles import styles_of_files
from tests.experiments.stages.test_honesty import execute
from tests.support import SPANISH, quick_config

LONGER = {"fast": {"parser": {"training": {"max_epochs": 12, "learning_rate": 0.02}}}}


@pytest.fixture
def other(tmp_path):
    """The same sentences, by other conventions."""
    sentences = list(read_conllu(SPANISH["train"]))
    for word in (word for sentence in sentences for word in sentence.words):
        word.lemma, word.xpos = word.lemma.upper(), "other"
        word.deprel = "det:other" if word.deprel == "det" else word.deprel
    write_conllu(path := tmp_path / "es_other-ud-train.conllu", sentences)
    return path


@pytest.mark.parametrize("by_itself", [False, True])
def test_a_model_parses_in_the_style_that_is_asked_for(tmp_path, other, by_itself):
    data, settings = {"es_sample": {"train": [SPANISH["train"], other]}}, LONGER
    if by_itself:
        data = {"es_sample": {}, "es_other": {"train": other}}
        settings = {"fast": LONGER["fast"] | {"related_words": 10_000}}
    with chdir(tmp_path):
        plan = Plan(quick_config(treebanks=[*data], systems=["fast"], data=data, settings=settings))
        execute(plan, plan.models["fast"][:1])
        model = elmolex.load(plan.models["fast"][0])

    def article(**style):
        word = model.parse("el perro come .", input="tokens", **style)[0][0]
        return word["lemma"], word["xpos"] == "other", word["deprel"]

    assert article() == article(style="es_sample") == ("el", False, "det")
    assert article(style="es_other") == ("EL", True, "det:other")
    with pytest.raises(ElmolexError, match="no style 'es', only es_sample, es_other"):
        article(style="es")


def test_a_treebanks_parts_share_a_style_and_namesakes_do_not():
    own = [Path("xx_a-ud-train-a.conllu"), Path("xx_a-ud-train-b.conllu")]
    others = list(
        map(Path, ["xx_b-ud-train.conllu", "p/train.conllu", "q/train.conllu", "my new.conllu"])
    )
    dev = [Path("xx_b-ud-dev.conllu"), Path("xx_c-ud-dev.conllu")]
    styles = styles_of_files(own, others, dev)
    assert [*styles.values()] == ["", "", "xx_b", "p/train", "q/train", "my_new", "xx_b"]


def test_a_fold_never_reads_its_own_treebank_as_a_related_one(other):
    data = {"es_sample": {"cross_validate": 2}, "es_other": {"train": other}}
    plan = Plan(quick_config(treebanks=[*data], systems=["best"], data=data))
    (folds,) = plan.folds.values()
    assert plan.jobs.by_output[folds[0].model].manifest.provenance["related"] == ["es_other"]


def test_rounded_weights_take_less_room_and_stay_close(run, tmp_path):
    from elmolex.store.folder import WEIGHTS
    from elmolex.store.weights import read_weights, round_weights

    full = run / "models/fast/es_sample/parser"
    (tmp_path / WEIGHTS).write_bytes((full / WEIGHTS).read_bytes())
    round_weights(tmp_path)
    assert (tmp_path / WEIGHTS).stat().st_size < (full / WEIGHTS).stat().st_size * 0.6
    exact, rounded = read_weights(full), read_weights(tmp_path)
    assert exact.keys() == rounded.keys()
    assert all(
        abs(exact[name] - rounded[name]).max() <= abs(exact[name]).max() / 250 for name in exact
    )
