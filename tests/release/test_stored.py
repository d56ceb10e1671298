"""What users stored with a release opens whole, and gives the output that it gave then."""

import json
import shutil
from pathlib import Path

import pytest

import elmolex
from elmolex.evaluation.score_file import METRIC_KEYS, read_score
from elmolex.reports.rebuild import rebuild
from tests.support import REAL, needs_real_data, write

TINY = Path(__file__).with_name("7f188f7")
RELEASES = (TINY, TINY.with_name("b81f5d2"))
FULL_SIZE = tuple(REAL / "released" / release.name for release in RELEASES)
SYSTEMS = ("udpipe", "paper", "fast", "best")
CORRECTED = {
    "7f188f7/best-es_sample": [("tres", "ir", "tre"), ("libros", "el", "libro")],
    "7f188f7/fast-es_sample": [("Sra", "sr", "Sra")],
    "b81f5d2/fast-es_sample": [("tres", "él", "tres")],
    "b81f5d2/en-en_ewt": [("her", "she", "her")],
}
"""Forms, with the wrong lemma that the release gave them and the one that they get now."""


def opt_in(release, *values):
    absent = pytest.mark.skipif(not release.is_dir(), reason="no released/ in ELMOLEX_TEST_DATA")
    return pytest.param(release, *values, marks=[needs_real_data, absent])


def named(value):
    size = "tiny" if value in RELEASES else "real"
    return f"{size}-{value.name}" if isinstance(value, Path) else value


def stored_model(release, name, folder):
    model = shutil.copytree(release / "models" / name, folder / name, copy_function=shutil.copyfile)
    manifest = (model / "model.json").read_text()
    write(model / "model.json", manifest.replace('"ENCODER"', json.dumps(str(TINY / "encoder"))))
    return model


def assert_as_released(output, release, name):
    expected = (release / "expected" / f"{name}.conllu").read_text().split("\n")
    corrected = CORRECTED.get(f"{release.name}/{name}", ())
    for old, new in zip(expected, output.split("\n"), strict=True):
        mended = (old.replace(f"\t{f}\t{was}\t", f"\t{f}\t{now}\t") for f, was, now in corrected)
        assert new in (old, *mended)


def skip_without_transformer(model):
    from huggingface_hub import try_to_load_from_cache

    pinned = json.loads((model / "model.json").read_text())["transformer"]
    if pinned and not Path(pinned["model"]).is_absolute():
        found = try_to_load_from_cache(
            pinned["model"], "model.safetensors", None, pinned["revision"]
        )
        if not isinstance(found, str):
            pytest.skip(f"{pinned['model']} is not in Hugging Face's cache")


@pytest.mark.parametrize(
    ("release", "name"),
    [
        *((one, f"{system}-es_sample") for one in RELEASES for system in SYSTEMS),
        *(opt_in(one, f"{system}-es_sample") for one in FULL_SIZE for system in SYSTEMS[:3]),
        opt_in(FULL_SIZE[0], "fast-gl_treegal"),
        opt_in(FULL_SIZE[0], "best-hu_szeged"),
        opt_in(FULL_SIZE[1], "en-en_ewt"),
    ],
    ids=named,
)
def test_a_stored_model_gives_the_same_output(cli, tmp_path, release, name):
    model = stored_model(release, name, tmp_path)
    skip_without_transformer(model)
    text = release / "expected" / f"{name.partition('-')[2]}.txt"
    result = cli("parse", model, "--precision", "fp32", "--threads", "1", input=text.read_bytes())
    assert_as_released(result.stdout, release, name)


@pytest.mark.parametrize("release", RELEASES, ids=named)
def test_a_stored_model_opens_in_python(tmp_path, release):
    model = elmolex.load(stored_model(release, "fast-es_sample", tmp_path), precision="fp32")
    document = model.parse((release / "expected/es_sample.txt").read_text())
    assert_as_released(document.to_conllu(), release, "fast-es_sample")


@pytest.mark.parametrize("release", [*RELEASES, *map(opt_in, FULL_SIZE)], ids=named)
def test_stored_scores_open_whole_and_make_tables(tmp_path, release):
    scores = shutil.copytree(release / "scores", tmp_path / "scores/sample")
    rebuild(tmp_path)
    table = (tmp_path / "tables/sample/scores.tsv").read_text().splitlines()
    assert len(table) - 1 == len(paths := list(scores.glob("*/*.json"))) >= 4
    for path in paths:
        stored, score = json.loads(path.read_text()), read_score(path)
        assert score.by_kind == {
            kind: stored[k] for kind, k in METRIC_KEYS.items() if stored.get(k)
        }
        assert score.data_checksums == stored["data_checksums"]
        assert bool(score.pretrained) == (score.system == "best")
        assert score.sentence_counts.keys() == stored.get("sentence_counts", {}).keys()
        (row,) = (row for row in table if row.startswith(f"{score.treebank}\t{score.system}"))
        headline = stored["metrics"] or stored["gold_segmentation_metrics"]
        assert f"{headline['LAS']:.2f}" in row.split("\t")
