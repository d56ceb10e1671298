import pytest

from elmolex.errors import ElmolexError
from elmolex.experiments.config.experiment import RUNS, load_config
from elmolex.experiments.planning.jobs import Jobs
from elmolex.experiments.planning.plan import Plan
from elmolex.experiments.planning.treebanks import Treebanks
from elmolex.experiments.stages.data import CheckTreebank
from elmolex.formats.conllu import read_conllu
from elmolex.languages import ud_history
from elmolex.treebanks.catalogue import read_catalogue
from tests.mirror import tar_of
from tests.support import conllu, write

SENTENCE = conllu("1 Owls owl NOUN _ _ 2 nsubj\n2 hunt hunt VERB _ _ 0 root").encode()
BLANKED = SENTENCE.replace(b"Owls", b"_").replace(b"2\thunt", b"2\t_")
LARGE = {"train": SENTENCE * 60, "dev": SENTENCE, "test": SENTENCE}
TEST_ONLY = {"test": SENTENCE}
TODAY = {
    "ga_idt": LARGE,
    "ga_twittirish": TEST_ONLY,
    "ja_gsd": LARGE,
    "ja_bccwj": {"train": BLANKED * 900, "test": BLANKED},
    "ja_pud": TEST_ONLY,
    "de_hdt": {"train-a-1": SENTENCE * 30, "train-b": SENTENCE * 30, "test": SENTENCE},
    "fo_farpahc": LARGE,
    "fo_oft": TEST_ONLY,
    "br_keb": TEST_ONLY,
    "gun_dooley": {"test": BLANKED},
    "olo_kkpp": {"train": SENTENCE * 19, "test": SENTENCE},
}


def files_of(code, splits):
    return {f"{code}-ud-{split}.conllu": content for split, content in splits.items()}


@pytest.fixture(params=["ud-treebanks-v2.15", "checkouts"])
def root(request, tmp_path):
    for code, splits in TODAY.items():
        folder = tmp_path / request.param / ud_history.listings_by_name()[code].repository
        folder.mkdir(parents=True)
        for name, content in files_of(code, splits).items():
            write(folder / name, content)
    return tmp_path / request.param


@pytest.fixture
def online(mirror, tmp_path, monkeypatch):
    """Publishes a release in which all but `TODAY` have only a test file."""
    monkeypatch.chdir(tmp_path)

    def publish(tag):
        for code, listing in ud_history.listed_in(tag).items():
            archive = tar_of(files_of(code, TODAY.get(code, TEST_ONLY)))
            mirror.files[f"/{listing.repository}/{tag}.tar.gz"] = archive
        return {"ud_release": tag, "urls": mirror.urls}

    return publish


@pytest.fixture
def select(tmp_path):
    def treebanks(*names, **values):
        config = load_config({"treebanks": names, **values}, from_file=True)
        return Treebanks(config, Jobs(tmp_path / "run"))

    return treebanks


def test_the_table_has_the_published_numbers_and_agrees_with_the_catalogue():
    sizes = {tag: len(ud_history.listed_in(tag)) for tag in ("r2.1", "r2.2", "r2.10", "r2.17")}
    assert sizes == {"r2.1": 0, "r2.2": 122, "r2.10": 228, "r2.17": 339}
    listed = ud_history.listed_in("r2.2")
    assert all(listed[code].repository == one.folder for code, one in read_catalogue().items())


def test_groups_follow_from_the_data_of_a_later_release(root, select):
    groups = {
        "big": ["fo_farpahc", "ga_idt", "ja_gsd"],
        "small": ["de_hdt"],
        "pud": ["fo_oft", "ga_twittirish", "ja_pud"],
        "low-resource": ["br_keb", "olo_kkpp"],
    }
    assert {name: select(name, ud_root=root).named for name in groups} == groups
    everything = select("all", ud_root=root)
    assert everything.named == sorted(sum(groups.values(), [])) and not everything.absent


def test_withheld_text_is_never_trained_on_lent_or_mixed(root, select, caplog, tmp_path):
    write(tmp_path / "ar_nyuad-ud-dev.conllu", BLANKED * 60)
    treebanks = select("all", ud_root=root, mix_dir=tmp_path)
    assert "left out: gun_dooley, ja_bccwj: the text is withheld" in caplog.text
    assert [one.code for one in treebanks.mixable] == ["de_hdt", "fo_farpahc", "ga_idt", "ja_gsd"]
    sources = {code: treebanks.get(code).files.sources for code in treebanks.named}
    assert {code: names for code, names in sources.items() if names} == {
        "ja_pud": ("ja_gsd",),
        "ga_twittirish": ("ga_idt",),
        "fo_oft": ("fo_farpahc",),
        "br_keb": ("mixed",),
        "olo_kkpp": ("mixed",),
    }
    for ask in (lambda: treebanks.get("ja_bccwj"), lambda: treebanks.sources(("ja_bccwj",), "")):
        with pytest.raises(ElmolexError, match="ja_bccwj-ud-train.conllu: the text is withheld"):
            ask()


def test_a_few_withheld_sentences_are_left_out_of_training(tmp_path, caplog):
    path = write(tmp_path / "joined", SENTENCE * 3 + BLANKED * 2)
    CheckTreebank(train=(path,), dev=(), encoding="utf-8", seed=1).execute(tmp_path / "out", 1)
    assert [s.words[0].form for s in read_conllu(tmp_path / "out/train.conllu")] == ["Owls"] * 3
    assert "the text of 2 sentences is withheld" in caplog.text


def test_what_a_release_lacks_is_reported_and_not_asked_for(online, mirror, select, caplog):
    release = online("r2.15")
    treebanks = select("ja_modern", "fr_spoken", "UD_Polish-SZ", "ga_twittirish", **release)
    assert treebanks.get(*treebanks.named).files.sources == ("ga_idt",)
    assert all("UD_Irish" in path for path in mirror.requests)
    assert "ja_modern: it is in UD 2.2 to 2.11, not in r2.15" in caplog.text
    assert "fr_spoken: in r2.15 it is called fr_rhapsodie" in caplog.text
    with pytest.raises(ElmolexError, match="no usable one of these\nja_modern: it is in"):
        select("ja_modern", **release)
    with pytest.raises(ElmolexError, match="merge: ja_modern: it is in"):
        select("ja", data={"ja": {"merge": ["ja_gsd", "ja_modern"]}}, **release).get("ja")
    with pytest.raises(ElmolexError, match="did you mean 'UD_Irish-IDT'"):
        select("ga_idt", "UD_Irish-ITD", **release)


def test_a_repository_is_found_under_its_old_name_and_its_new_one(online, select):
    treebanks = select("UD_French-Rhapsodie", "UD_French-Spoken", "fr_spoken", **online("r2.5"))
    assert treebanks.named == ["fr_spoken"]


def test_a_mirror_that_has_nothing_is_an_error_and_leaves_no_trace(online, mirror, select):
    with pytest.raises(ElmolexError, match="UD_Irish-IDT/r2.15.tar.gz: the server answers 404"):
        select("ga_idt", ud_release="r2.15", urls=mirror.urls)
    assert select("ga_idt", **online("r2.15")).get("ga_idt").release == "r2.15"


def test_all_of_a_release_is_planned_and_then_needs_no_network(online, mirror, caplog):
    values = {"treebanks": ["all"], "systems": ["udpipe"], **online("r2.17")}
    del mirror.files["/UD_Welsh-CCG/r2.17.tar.gz"]
    # These must have a training file, as they had in 2018.
    for code, entry in read_catalogue().items():
        if (listing := ud_history.listed_in("r2.17").get(code)) and entry.train_sentences > 50:
            mirror.files[f"/{listing.repository}/r2.17.tar.gz"] = tar_of(files_of(code, LARGE))
    codes = [target.name for target in Plan(load_config(values, from_file=True)).targets]
    assert set(ud_history.listed_in("r2.17")) - set(codes) == {"cy_ccg", "gun_dooley", "ja_bccwj"}
    assert "left out: cy_ccg: no address has it" in caplog.text
    mirror.stop()
    config = load_config(values, from_file=True)
    assert Treebanks(config, Jobs(RUNS / config.experiment)).named == codes
