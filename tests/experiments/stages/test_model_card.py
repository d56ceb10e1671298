import json
import shutil

import pytest
import yaml

import elmolex
from elmolex.evaluation.score_file import read_score
from elmolex.experiments.single.training import _check_target
from elmolex.experiments.stages.data import CheckStartModel
from elmolex.experiments.stages.model_card import add_scores, write_card
from elmolex.store.credits import Credit
from elmolex.store.folder import CARD
from elmolex.treebanks.credits import credits_for
from tests.release.test_stored import TINY
from tests.support import write

SCORE = TINY / "scores/udpipe/es_sample.json"


@pytest.fixture
def stored(tmp_path):
    """A model of the first release, which has no card."""
    return shutil.copytree(TINY / "models/udpipe-es_sample", tmp_path / "m")


def with_provenance(model, **changes):
    manifest = json.loads((model / "model.json").read_text())
    manifest["provenance"] |= changes
    write(model / "model.json", json.dumps(manifest))
    write_card(model)
    return (model / CARD).read_text()


def test_a_card_is_replaced_only_while_it_is_unedited(stored):
    expected = elmolex.load(stored).parse("Voy.")
    add_scores(stored, read_score(SCORE))
    assert not (stored / CARD).exists()
    _check_target(stored, overwrite=True)
    write_card(stored)
    write(stored / CARD, (stored / CARD).read_bytes().replace(b"\n", b"\r\n"))
    _check_target(stored, overwrite=True)
    add_scores(stored, read_score(SCORE))
    card = (stored / CARD).read_text()
    assert f"{json.loads(SCORE.read_text())['metrics']['LAS']:.2f}" in card
    for edited in (card.replace("not stated", "CC0"), card + "Thanks to Ana.\n", ""):
        write(stored / CARD, edited)
        add_scores(stored, read_score(SCORE))
        assert (stored / CARD).read_text() == edited
        with pytest.raises(elmolex.ElmolexError, match="README.md has text of yours"):
            _check_target(stored, overwrite=True)
    write(stored / ".gitattributes", "*.udpipe filter=lfs\n")
    assert elmolex.load(stored).parse("Voy.") == expected


@pytest.mark.parametrize(
    ("licences", "resources", "stated"),
    [
        (["CC BY-SA 4.0", "CC BY-SA 4.0"], {}, "cc-by-sa-4.0"),
        (["CC BY-SA 4.0", "CC BY-NC-SA 4.0"], {}, None),
        (["CC BY-SA 4.0", ""], {}, None),
        (["CC BY-SA 4.0"], {"wiki.es.vec": "0"}, None),
    ],
)
def test_a_licence_is_stated_only_if_it_covers_everything(stored, licences, resources, stated):
    treebanks = [{"name": f"t{n}", "licence": one} for n, one in enumerate(licences)]
    card = with_provenance(stored, treebanks=treebanks, outside_resources=resources)
    assert yaml.safe_load(card.split("---\n")[1]).get("license") == stated
    assert all(name in card for name in (*licences, *resources))


def test_a_readme_speaks_only_for_files_that_are_named_as_in_ud(tmp_path):
    (folder := tmp_path / "ud-treebanks-v2.15/UD_Welsh-CCG").mkdir(parents=True)
    write(folder / "README.md", "License: CC BY 4.0\r\nContributors: Jones, Mair; \r\n")
    names = ("cy_ccg-ud-train.conllu", "cy_ccg-ud-dev.conllu", "mine.conllu")
    assert credits_for(folder / name for name in names) == [
        Credit(name=folder.name, release="r2.15", licence="CC BY 4.0", contributors="Jones, Mair"),
        Credit(name="mine.conllu"),
    ]


def test_further_training_keeps_the_first_models_credits(stored):
    stage = CheckStartModel(manifest=stored / "model.json")
    assert stage.credits() == [Credit(name="es_sample")]
    with_provenance(stored, treebanks=[{"name": "UD_Welsh-CCG", "licence": "CC BY-NC 4.0"}])
    assert stage.credits() == [Credit(name="UD_Welsh-CCG", licence="CC BY-NC 4.0")]


def test_a_card_tells_what_the_model_holds_and_what_it_had_seen(stored):
    write_card(stored, read_score(SCORE).model_copy(update={"seen": {"test": 12.5, "dev": 0}}))
    card = (stored / CARD).read_text()
    assert "12.5% of the test words are in sentences that it trained on" in card
    assert "of the dev words" not in card and "sorted lists of its data's words" in card
