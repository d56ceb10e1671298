"""The warning that a text is not in the model's language."""

import pytest

import elmolex
from tests.support import SPANISH, write

ENGLISH = "The dog sleeps in the garden, and the children have gone to the park. "
FOREIGN = [
    "Nous avons vendu la maison hier soir, mais les enfants ne sont pas encore partis. "
    "Ils veulent rester ici pour jouer avec leurs amis dans le jardin.",
    "Вчера мы купили новую машину, и теперь все очень довольны.",
    "我们明天去学校看老师。他们都很喜欢这本书。",
]
OWN = [
    "",
    "Bonjour",
    "Xiuying Zhao, Oluwaseun Adeyemi, Grzegorz Brzęczyszczykiewicz, Ngô Văn Tú",
    "omg lol tbh idk wut u r sayin rn smh 😂 @kjx #fml",
    "Phosphorylated kinases downregulate mitochondrial apoptosis in β and γ murine hepatocytes.",
    ENGLISH * 5 + FOREIGN[0],
]


@pytest.mark.parametrize("text", FOREIGN)
def test_a_model_warns_once(text, caplog):
    model = elmolex.load("en", stop_after="tokenize")
    for _ in range(2):
        model.parse(text)
    assert caplog.text.count("looks unlike the model's language (en)") == 1


def test_names_terms_and_slang_are_no_other_language(caplog):
    model = elmolex.load("en", stop_after="tokenize")
    for text in OWN:
        model.parse(text)
    assert not caplog.text


def test_the_file_is_named(cli, tmp_path):
    texts = {"a": ENGLISH * 100, "b": FOREIGN[0] * 5, "c": ENGLISH * 100, "d": FOREIGN[1] * 20}
    files = [write(tmp_path / name, text) for name, text in texts.items()]
    told = cli("parse", "en", *files, "--stop-after", "tokenize").stderr
    assert told.startswith(f"warning: {files[1]}: the text") and told.count("\n") == 1


def test_a_small_treebank_expects_many_new_words(run, caplog):
    model = elmolex.load(run / "models/fast/es_sample")
    model.parse(SPANISH["dev"].read_text(encoding="utf-8"), input="conllu")
    assert "unlike" not in caplog.text
    model.parse(FOREIGN[1])
    assert "unlike" in caplog.text
