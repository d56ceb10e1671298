"""`elmolex get`, `elmolex models`, and finding a cached model by its name."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

import elmolex
from elmolex.experiments.planning.language_data import choose_in
from elmolex.experiments.single import jobs
from elmolex.languages import ud_history
from elmolex.languages.ud_names import code_for, language_of
from elmolex.locations import PROJECT
from elmolex.processes import hold_lock
from elmolex.store.finding import find_model, models_folder
from tests.mirror import tar_of
from tests.release.test_stored import TINY
from tests.support import QUICK, SPANISH, conllu, write

NEWEST = f"r{ud_history.dotted(ud_history.newest_version())}"
README = b"License: CC BY-NC-SA 4.0\nContributors: Jones, Mair; <b>Rhys</b>;\n"
STORED = TINY / "models/udpipe-es_sample"


@pytest.fixture(autouse=True)
def _empty_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ELMOLEX_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def release_with(**sentences):
    """A folder of treebanks with so many training sentences; a negative number is withheld text."""
    for code, count in sentences.items():
        folder = Path("ud", ud_history.listings_by_name()[code].repository)
        folder.mkdir(parents=True)
        sentence = conllu(f"1 {'_' if count < 0 else 'a'} a X _ _ 0 root")
        split = "train" if count else "test"
        write(folder / f"{code}-ud-{split}.conllu", sentence * (abs(count) or 1))
    return Path("ud")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        *((name, "ga") for name in ("ga", "GA", "Irish", "irish")),
        *((name, "ga_idt") for name in ("ga_idt", "UD_Irish-IDT")),
        ("North Sámi", "sme"),
        ("K'iche'", "quc"),
        ("Swiss German", "gsw"),
        *((name, "no_bokmaal") for name in ("nb", "nob", "nb-NO", "Bokmål", "bokmal")),
        *((name, "no_nynorsk") for name in ("nn", "nno", "Norwegian Nynorsk")),
        *((name, "de") for name in ("deu", "ger", "de-AT", "de_DE", "de-Latn-CH", "Deutsch")),
        *((name, "zh_gsdsimp") for name in ("zh-hans", "zh-CN", "cmn-Hans", "zh-Hans-TW")),
        *((name, "zh_gsd") for name in ("zh-Hant", "zh_TW", "zh-HK", "Traditional Chinese")),
        *((name, "zh") for name in ("zho", "cmn", "Mandarin", "Mandarin Chinese")),
        *((name, "fa") for name in ("Farsi", "fas", "pes", "fa-IR")),
        *((name, "sr") for name in ("sr-Latn", "sr-RS", "srp")),
        *{"pt-BR": "pt", "es-419": "es", "iw": "he", "se": "sme", "Kurdish": "kmr"}.items(),
        *{"fil": "tl", "Flemish": "nl", "Modern Greek": "el", "zh_hk": "zh_hk"}.items(),
        *((name, None) for name in ("./ga", "ga/", "g.a", "", "Klingon", "sr-Cyrl", "hi-Latn")),
        *((name, None) for name in ("en-new", "de-model", "en_ewtt", "en-2", "und", "English2")),
    ],
)
def test_a_name_stands_for_a_code(name, code):
    assert code_for(name) == code


def test_no_name_hides_a_code_and_the_preferred_treebanks_exist():
    for listing in ud_history.read_listings().values():
        assert code_for(listing.code) == listing.code
        assert code_for(language_of(listing.code)) == language_of(listing.code)
    for line in (PROJECT / "config/languages.tsv").read_text().splitlines()[1:]:
        language, *codes = " ".join(line.split("\t")[:3]).split()
        assert set(codes) <= ud_history.listed_in(NEWEST).keys()
        assert set(map(language_of, codes)) == {language}
    for line in (PROJECT / "elmolex/languages/language-names.tsv").read_text().splitlines()[1:]:
        code, names = line.split("\t")
        assert {code_for(name) for name in (code, *names.split(", "))} == {code}


@pytest.mark.parametrize(
    ("name", "sizes", "chosen"),
    [
        ("Norwegian", {"no_bokmaal": 2, "no_nynorsk": 3, "cy_ccg": 9}, "no_nynorsk no_bokmaal"),
        ("en", {"en_ewt": 2, "en_gum": 9}, "en_ewt"),
        ("en", {"en_lines": 2, "en_gum": 3, "en_pud": 0, "en_gumreddit": -9}, "en_gum"),
        ("UD_English-LinES", {"en_ewt": 9, "en_lines": 2}, "en_lines"),
        ("zh", {"zh_gsd": 2, "zh_gsdsimp": 2}, "zh_gsdsimp zh_gsd"),
        ("zh", {"zh_gsd": 3, "zh_gsdsimp": 2}, "zh_gsdsimp zh_gsd"),
        ("nb", {"no_bokmaal": 2, "no_nynorsk": 3}, "no_bokmaal"),
    ],
)
def test_a_name_chooses_treebanks(name, sizes, chosen):
    assert [one.code for one in choose_in(release_with(**sizes), name).treebanks] == chosen.split()


def readme_of(code):
    restricted = code in ("ru_syntagrus", "he_htb", "uk_iu", "cs_pdtc")
    return b"License: CC BY-NC-SA 4.0\n" if restricted else b"License: CC BY-SA 4.0\n"


def trained_on(result):
    assert result.exit_code == 0, result.stderr
    return re.findall(r"^ +UD_\S+ \((\w+)\)", result.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("name", "sizes", "chosen", "other"),
    [
        ("ru", {"ru_syntagrus": 9, "ru_taiga": 7, "ru_gsd": 8}, "ru_taiga", "ru_syntagrus"),
        ("ru", {"ru_syntagrus": 9, "ru_taiga": 2}, "ru_syntagrus", "ru_taiga"),
        ("uk", {"uk_iu": 9, "uk_parlamint": 7}, "uk_parlamint", "uk_iu"),
        ("uk", {"uk_iu": 9, "uk_parlamint": 2}, "uk_iu uk_parlamint", "uk_parlamint"),
        ("he_htb", {"he_htb": 9, "he_iahltwiki": 9}, "he_htb", None),
    ],
)
def test_a_free_treebank_of_like_size_is_preferred_and_else_named(cli, name, sizes, chosen, other):
    for path in release_with(**sizes).glob("*/*.conllu"):
        write(path.with_name("README.md"), readme_of(path.name.partition("-")[0]))
    result = cli("get", name, "--ud-root", "ud", "--dry-run")
    assert trained_on(result) == chosen.split()
    assert re.findall(r"elmolex get (\w+)", result.stderr) == ([other] if other else [])


@pytest.mark.parametrize(
    ("name", "tag", "chosen", "other"),
    [
        ("ru", NEWEST, "ru_taiga", "ru_syntagrus"),
        ("ru", "r2.15", "ru_syntagrus", "ru_taiga"),
        ("he", NEWEST, "he_iahltwiki", "he_htb"),
        ("cs", NEWEST, "cs_pdtc", "cs_cac"),
    ],
)
def test_only_the_chosen_treebank_is_fetched(cli, mirror, name, tag, chosen, other):
    files = {f"{chosen}-ud-train.conllu": SPANISH["dev"].read_bytes()}
    address = f"/{ud_history.listed_in(tag)[chosen].repository}/{tag}.tar.gz"
    mirror.files[address] = tar_of(files | {"README.md": readme_of(chosen)})
    result = cli("get", name, "--ud-release", tag, "--mirror", mirror.urls["treebank"], "--dry-run")
    assert trained_on(result) == [chosen] and f"elmolex get {other}" in result.stderr
    assert list(mirror.requests) == [address]


def test_hiding_the_shipped_model_is_told_with_the_way_back(cli):
    shipped, back = find_model("en"), "elmolex models --remove en"
    options = ["English", "--ud-root", release_with(en_ewt=2)]
    assert "`en` will then mean this model" in cli("get", *options, "--dry-run").stderr
    assert back not in cli("models").stdout
    assert find_model("en-GB") == shipped
    cached = shutil.copytree(STORED, models_folder() / "en")
    assert find_model("eng") == cached
    assert back in cli("get", *options).stdout and back in cli("models").stdout
    assert cli(*back.split()[1:]).exit_code == 0 and find_model("en") == shipped


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Welch --ud-root ud", "did you mean 'Welsh'"),
        ("Swahili --mirror URL", "has no treebank of Swahili"),
        ("zu --mirror URL", "has no treebank of Zulu"),
        ("sr-Cyrl --mirror URL", "no treebank is known to be in that script"),
        ("Elvish --mirror URL", "'Elvish'; give a code or an English name"),
        ("cy --ud-root ud", "ud has no treebank for cy"),
        ("cy --ud-root gone", "gone: no such folder"),
        ("br --ud-root ud", "nothing to train on for Breton: br_keb has no training set"),
        ("ja_bccwj --ud-root ud", "the text of ja_bccwj is withheld"),
        ("../cy --ud-root ud", "not the name of a language"),
        ("cy --ud-root ud --ud-release 2.15", "nothing is fetched"),
        ("cy --ud-release new --mirror URL", "not a release"),
        ("cy --ud-release 2.3 --mirror URL", "r2.3 has no treebank of it"),
        ("fr_spoken --mirror URL", "it is called fr_rhapsodie"),
        ("cy --system fsat --mirror URL", "did you mean 'fast'"),
    ],
)
def test_get_refuses_before_it_fetches(cli, mirror, arguments, message):
    release_with(br_keb=0, ja_bccwj=-2)
    result = cli("get", *arguments.replace("URL", mirror.urls["treebank"]).split())
    assert result.exit_code == 1 and message in result.stderr
    assert not mirror.requests and not models_folder().exists()


def test_get_fetches_resumes_and_caches(cli, mirror, monkeypatch):
    files = {f"cy_ccg-ud-{split}.conllu": path.read_bytes() for split, path in SPANISH.items()}
    mirror.files[f"/UD_Welsh-CCG/{NEWEST}.tar.gz"] = tar_of(files | {"README.md": README})
    write(Path("tiny.yaml"), yaml.safe_dump({"preset": "udpipe", "udpipe": QUICK["udpipe"]}))
    command = ["get", "Welsh", "--mirror", mirror.urls["treebank"], "--system", "tiny.yaml"]
    executed, execute = [], jobs._execute

    def interrupted_once(job, threads):
        execute(job, threads)
        executed.append(job.output)
        if job.name == "UDPipeTagger":
            raise KeyboardInterrupt

    monkeypatch.setattr(jobs, "_execute", interrupted_once)
    told = cli(*command, "--dry-run").stderr
    assert "Fetching UD_Welsh-CCG" in told and "Training takes about" in told
    assert "licence: CC BY-NC-SA 4.0, which forbids commercial use" in told and not executed
    assert cli(*command).exit_code == 130 and "unfinished" in cli("models").stdout
    assert "elmolex get cy" in cli("parse", "cy", input="a").stderr
    result = cli(*command)
    assert result.exit_code == 0 and "The rest of the interrupted" in result.stderr
    assert len(executed) == len(set(executed)) and mirror.requests.total() == 1
    assert cli("parse", "cy", input="Voy.").stdout.count("\troot\t") == 1
    assert f"UD_Welsh-CCG {NEWEST[1:]}  CC BY-NC-SA 4.0" in cli("models").stdout
    card = (models_folder() / "cy/README.md").read_text()
    las = next(line for line in result.stdout.splitlines() if " test " in line).split()[-3]
    assert las in next(line for line in card.splitlines() if line.startswith("| test"))
    front = yaml.safe_load(card.split("---\n")[1])
    assert (front["language"], front["license"]) == ("cy", "cc-by-nc-sa-4.0")
    assert r"Jones, Mair; \<b\>Rhys" in card
    assert "cached already" in cli(*command).stderr
    for other in (["--system", "fast"], ["--ud-release", "2.15"]):
        result = cli(*command, *other)
        assert result.exit_code == 1 and "--overwrite replaces it" in result.stderr


def test_a_folder_comes_before_the_cache(caplog):
    cached = shutil.copytree(STORED, models_folder() / "ga")
    assert find_model("ga") == find_model("Irish") == cached
    assert elmolex.load("ga").parse("Voy.") == elmolex.load(STORED).parse("Voy.")
    for path in ("./ga", Path("ga")):
        with pytest.raises(elmolex.ElmolexError, match="does not exist$"):
            elmolex.load(path)
    own = shutil.copytree(STORED, models_folder() / "irish")
    assert find_model("irish") == own
    Path("ga").mkdir()
    assert find_model("ga") == cached and "ga here is not a model" in caplog.text
    shutil.copytree(STORED, "ga", dirs_exist_ok=True)
    assert find_model("ga") == Path("ga")


def test_a_variety_finds_its_own_model_or_else_one_that_has_learnt_it():
    path = shutil.copytree(STORED, models_folder() / "no") / "model.json"
    manifest = json.loads(path.read_bytes())
    manifest["provenance"]["treebanks"] = [{"name": "UD_Norwegian-Bokmaal"}]
    write(path, json.dumps(manifest))
    assert find_model("nb") == path.parent
    for name in ("nn", "no_bokmaal"):
        with pytest.raises(elmolex.ElmolexError, match=f"elmolex get {name}$"):
            find_model(name)
    own = shutil.copytree(STORED, models_folder() / "no_bokmaal")
    assert find_model("nb") == find_model("Bokmål") == own


def test_a_missing_model_gets_the_command_and_nothing_starts(cli):
    shutil.copytree(STORED, models_folder() / "gd_arcosg")
    result = cli("parse", "Scottish Gaelic", input="a")
    assert result.exit_code == 1 and result.stderr.endswith("elmolex get 'Scottish Gaelic'\n")
    assert "Its language has 'gd_arcosg'" in result.stderr
    assert [path.name for path in models_folder().iterdir()] == ["gd_arcosg"]


def test_models_are_removed_all_or_none_and_never_in_training(cli):
    assert "No model is cached" in cli("models").stdout
    for name in ("cy", "ga"):
        shutil.copytree(STORED, models_folder() / name)
    (models_folder() / "ga.work").mkdir()
    write(models_folder() / "ga.work/elmolex-train.json", "{}")
    write(models_folder() / "cy/model.json", "{")
    assert "unreadable" in cli("models").stdout
    assert "models --remove cy" in cli("get", "cy", "--ud-root", "ud").stderr
    assert "not a cached model" in cli("models", "--remove", "cy", "--remove", "..").stderr
    with hold_lock(models_folder() / "ga.work/lock", ""):
        assert "in training" in cli("models").stdout
        assert "stop that first" in cli("models", "--remove", "ga").stderr
    assert cli("models", "--remove", "Irish").exit_code == 0
    assert [path.name for path in models_folder().iterdir()] == ["cy"]
    assert cli("models", "--remove", "cy").exit_code == 0 and not any(models_folder().iterdir())
