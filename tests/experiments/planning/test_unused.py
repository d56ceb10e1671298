import pytest

from elmolex.experiments.config.experiment import STUDIES, load_config, shipped_config
from elmolex.experiments.planning.plan import Plan
from tests.support import PORTUGUESE, SAMPLE, SPANISH


def warnings(**changes):
    given = {"ud_root": SAMPLE, "treebanks": ["es_sample"], "systems": ["fast"]}
    return Plan(load_config(given | changes, from_file=True)).warnings


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        (
            {"data": {"es_sample": {"sources": ["pt_sample"]}}},
            "data.es_sample.sources has no effect: it has 130 training sentences",
        ),
        ({"data": {"es_sample": {"udpipe_from": "pt_sample"}}}, "data.es_sample.udpipe_from has"),
        (
            {"data": {"es_sample": {"raw_text": PORTUGUESE}}, "systems": ["udpipe"]},
            "data.es_sample.raw_text has",
        ),
        ({"data": {"es_sample": {"tokenization": PORTUGUESE}}}, "data.es_sample.tokenization"),
        ({"mix_dir": SAMPLE / "lexicons"}, "mix_dir has no effect"),
        ({"settings": {"fast": {"tag_folds": 3}}}, "settings.fast.tag_folds has no effect"),
        ({"settings": {"fast": {"udpipe": {"beam": 3}}}}, "settings.fast.udpipe.beam has"),
        (
            {"settings": {"fast": {"parser": {"training": {"batch_size": 3}}}}},
            "settings.fast.parser.training.batch_size has no effect: parser.training.batch_words",
        ),
    ],
)
def test_a_setting_with_no_effect_is_named(changes, warning):
    (found,) = warnings(**changes)
    assert found.startswith(warning)


def test_settings_that_are_used_get_no_warning():
    data = {"gl_sample": {"sources": ["pt_sample"]}, "es_sample": {"raw_text": SPANISH["dev"]}}
    settings = {"paper": {"tag_folds": 3}}
    assert (
        warnings(treebanks=list(data), systems=["fast", "paper"], data=data, settings=settings)
        == []
    )
    assert Plan(load_config({}, from_file=False)).warnings == []


@pytest.mark.parametrize("name", STUDIES)
def test_a_shipped_study_gets_no_warning(name):
    assert Plan(load_config(shipped_config(name), from_file=True)).warnings == []
