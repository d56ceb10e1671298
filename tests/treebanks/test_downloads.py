import hashlib
from collections import Counter
from contextlib import chdir

import pytest
import yaml

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import load_config
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.stages.downloads import DownloadLexicon, DownloadTreebank, DownloadVectors
from elmolex.lexicon.lexicon import Lexicon
from elmolex.locations import PROJECT
from tests.mirror import tar_of, zip_of
from tests.support import SAMPLE, SPANISH, quick_config, run_in_process, write

TRAIN, DEV, TEST = (SPANISH[split].read_bytes() for split in ("train", "dev", "test"))
LEXICON = (SAMPLE / "lexicons/es.conllul").read_bytes()
VECTORS = b"9 2\n" + b"".join(b"w%d 0.5 1\n" % number for number in range(9))
NAME = "xx_a-ud-train.conllu"


@pytest.fixture(params=["treebank", "lexicon", "vectors"])
def download(request, mirror):
    """A function that runs the stage and returns what it got, and what that should be."""
    url = mirror.url + "/file"
    stage, mirror.files["/file"], expected = {
        "treebank": (DownloadTreebank(url=url, wanted=NAME), tar_of({NAME: TRAIN}), TRAIN),
        "lexicon": (
            DownloadLexicon(url=url, pattern="a*"),
            zip_of({"a.conllul": LEXICON}),
            LEXICON,
        ),
        "vectors": (DownloadVectors(url=url), VECTORS, VECTORS),
    }[request.param]

    def run(output):
        stage.execute(output, 1)
        return (output / NAME if output.is_dir() else output).read_bytes()

    return run, expected


@pytest.mark.parametrize(
    "fault", ["truncated", "truncated silently", "corrupted", "stalled", "busy"]
)
def test_a_fault_is_retried_and_the_result_is_cached(tmp_path, mirror, download, fault):
    run, expected = download
    mirror.faults["/file"] = [fault, "slow"]
    assert run(tmp_path / "one") == run(tmp_path / "other") == expected
    assert mirror.requests["/file"] == 2


@pytest.mark.parametrize(
    ("fault", "cause", "requests"),
    [("truncated", "broke off", 3), ("corrupted", "damaged", 3), (None, "404", 1)],
)
def test_a_lasting_fault_leaves_nothing(tmp_path, mirror, download, fault, cause, requests):
    mirror.faults["/file"] = [fault] * 3
    if not fault:
        mirror.files.clear()
    with pytest.raises(ElmolexError, match=f"/file: .*{cause}"):
        download[0](tmp_path / "output")
    assert mirror.requests["/file"] == requests
    left = [path for path in tmp_path.rglob("*") if path.suffix != ".lock"]
    assert left == [tmp_path / "cache", tmp_path / "cache/downloads"]


def test_a_file_damaged_in_the_cache_is_fetched_again(tmp_path, download):
    run, expected = download
    run(tmp_path / "one")
    (cached,) = tmp_path.glob("cache/downloads/*-file")
    write(cached, cached.read_bytes()[:-12])
    assert run(tmp_path / "other") == expected


def test_parts_are_joined_checksums_are_checked_and_nothing_else_is_unpacked(tmp_path, mirror):
    files = {"xx_a-ud-train-b.conllu": DEV, "xx_a-ud-train-a.conllu": TRAIN, "LICENSE.txt": b"L"}
    mirror.files["/t"] = tar_of(files | {f"old/{NAME}": TEST, f"../{NAME}": TEST, "run.sh": b""})

    def run(content, name=NAME):
        checksums = {name: hashlib.sha256(content).hexdigest()}
        DownloadTreebank(url=mirror.url + "/t", wanted=NAME, checksums=checksums).execute(
            tmp_path / "out", 1
        )

    with pytest.raises(ElmolexError, match=f"{NAME} has the wrong checksum"):
        run(TRAIN)
    with pytest.raises(ElmolexError, match="lacks xx_a-ud-dev.conllu"):
        run(DEV, "xx_a-ud-dev.conllu")
    run(TRAIN + DEV)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["LICENSE.txt", NAME]


@pytest.mark.parametrize("folder", ["", "./", "./UD_X-A/", "mirror/ud/UD_X-A/"])
def test_an_archive_may_have_any_folder_or_none(tmp_path, mirror, folder):
    files = {NAME: TRAIN, "README.md": b"R", f"not-to-release/{NAME}": DEV}
    mirror.files["/t"] = tar_of(files, folder)
    DownloadTreebank(url=mirror.url + "/t", wanted=NAME).execute(tmp_path / "out", 1)
    unpacked = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert unpacked == {NAME: TRAIN, "README.md": b"R"}


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (b"<html>Please log in</html>", "it is not a .tar.gz archive"),
        (tar_of({"README.md": b""}), "it holds no file such as"),
        (tar_of({f"a/{NAME}": TRAIN, f"b/{NAME}": DEV}), "it holds more than one treebank"),
    ],
    ids=["page", "empty", "several"],
)
def test_a_file_that_is_no_treebank_is_fetched_once(tmp_path, mirror, served, cause):
    mirror.files["/t"] = served
    with pytest.raises(ElmolexError, match=f"/t: {cause}"):
        DownloadTreebank(url=mirror.url + "/t", wanted=NAME).execute(tmp_path / "out", 1)
    assert mirror.requests["/t"] == 1


def conll18(**changes):
    values = yaml.safe_load((PROJECT / "config/conll18.yaml").read_text())
    return Plan(load_config(values | changes, from_file=True))


def downloads_of(plan):
    jobs = {job for target in plan.targets for job in target.jobs}
    stages = {job: plan.jobs.by_output[job] for job in jobs}
    return {job: stage for job, stage in stages.items() if stage.rule.startswith("download")}


def test_the_whole_task_is_planned_with_no_data(mirror):
    plan = conll18(urls=mirror.urls)
    assert Counter(target.system for target in plan.targets if target.score) == dict.fromkeys(
        ("udpipe", "paper", "fast", "best"), 82
    )
    urls = {stage.url.removeprefix(mirror.url) for stage in downloads_of(plan).values()}
    assert {"/UD_French-Rhapsodie/r2.2.tar.gz", "/wiki.nn.vec", "/lexicons.zip"} <= urls
    assert "/wiki.grc.vec" not in urls and not mirror.requests
    assert all(target.treebank.licence for target in plan.targets)


def test_with_no_network_the_file_and_the_setting_are_named(tmp_path, mirror):
    mirror.stop()
    messages = []
    with chdir(tmp_path):
        plan = conll18(urls=mirror.urls, treebanks=["ga_idt"], systems=["fast"])
        for output, stage in sorted(downloads_of(plan).items()):
            with pytest.raises(ElmolexError, match="no answer") as caught:
                stage.execute(output, 1)
            messages.append(str(caught.value))
    files = "UDLex_Irish-INMDB.conllul", "ga_idt-ud-train.conllu", "wiki.ga.vec"
    settings = "lexicon_dir", "ud_root", "vectors_dir"
    for message, file, setting in zip(messages, files, settings, strict=True):
        assert file in message and setting in message


def test_folders_replace_downloads_and_none_is_made_unasked(tmp_path):
    for split in ("train", "dev", "test"):
        write(tmp_path / f"es_ancora-ud-{split}.conllu", DEV)
    write(tmp_path / "wiki.es.vec", VECTORS)
    write(tmp_path / "UDLex_Spanish-Small.conllul", "0")
    largest = write(tmp_path / "UDLex_Spanish-Large.conllul", LEXICON)
    local = {"treebanks": ["es_ancora"], "ud_root": tmp_path}
    paper = {"systems": ["paper"], "data": {"es_ancora": {"sources": []}}}
    assert {s.rule for s in downloads_of(conll18(**local, **paper)).values()} == {
        "download_lexicon",
        "download_vectors",
    }
    plan = conll18(**local, **paper, lexicon_dir=tmp_path, vectors_dir=tmp_path)
    assert not downloads_of(plan) and plan.targets[0].treebank.files.lexicon == largest
    assert not downloads_of(Plan(load_config(local | paper, from_file=False)))


def test_any_treebank_of_a_later_release_runs_from_its_repository(tmp_path, mirror):
    files = {"es_new-ud-train.conllu": TRAIN, "es_new-ud-test.conllu": TEST}
    mirror.files = {
        "/UD_Spanish-New/r2.16.tar.gz": tar_of(files | {"README.md": b"#\r\nLicense: CC0\r\n"}),
        "/lexicons.zip": zip_of({"UDLex_French-Lefff.conllul": LEXICON}),
        "/wiki.es.vec": b"1 16\nel" + b" 0.5" * 16 + b"\n",
    }
    online = {"ud_root": None, "ud_release": "r2.16", "urls": mirror.urls, "data": None}
    plan = run_in_process(
        tmp_path,
        **online,
        download=["lexicons", "vectors"],
        treebanks=["UD_Spanish-New"],
        systems=["fast", "paper"],
    )
    treebank = plan.targets[0].treebank
    assert (treebank.code, treebank.licence, treebank.route) == ("es_new", "CC0", "folds")
    assert all((tmp_path / score).exists() for score in plan.scores) and len(plan.scores) == 2
    assert not Lexicon.load(tmp_path / plan.models["fast"][0] / "lexicon.json.gz").forms
    assert set(mirror.requests.values()) == {1}
    with chdir(tmp_path), pytest.raises(ElmolexError, match="'es_new'.*repository's name"):
        Plan(quick_config(**online, treebanks=["es_new"]))


def test_a_named_treebank_that_the_mirror_lacks_is_an_error_and_a_lender_is_told(
    tmp_path, mirror, caplog
):
    def plan(*treebanks):
        values = {"treebanks": treebanks, "ud_release": "r2.15", "urls": mirror.urls}
        with chdir(tmp_path):
            return Plan(load_config(values | {"systems": ["udpipe"]}, from_file=True))

    def publish(repository, code, **splits):
        files = {f"{code}-ud-{split}.conllu": content for split, content in splits.items()}
        mirror.files[f"/{repository}/r2.15.tar.gz"] = tar_of(files)

    publish("UD_Welsh-CCG", "cy_ccg", train=TRAIN * 2, dev=DEV, test=TEST)
    publish("UD_Faroese-OFT", "fo_oft", test=TEST)
    plan("cy_ccg", "fo_oft")
    assert "UD_Faroese-FarPaHC cannot lend its data: no address has it" in caplog.text
    with pytest.raises(ElmolexError, match="FarPaHC/r2.15.tar.gz: the server answers 404"):
        plan("cy_ccg", "fo_farpahc")
    publish("UD_Faroese-FarPaHC", "fo_farpahc", train=TRAIN * 2, dev=DEV, test=TEST)
    assert [target.name for target in plan("cy_ccg", "fo_farpahc").targets] == [
        "cy_ccg",
        "fo_farpahc",
    ]
