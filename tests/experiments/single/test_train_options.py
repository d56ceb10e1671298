from pathlib import Path

import pytest

from elmolex.experiments.single.options import single_treebank_config


@pytest.mark.parametrize(
    ("name", "given", "language"),
    [
        ("full.conllu", None, "und"),
        ("my_corpus.conllu", None, "und"),
        ("all-ud-train.conllu", None, "und"),
        ("full.conllu", "ga", "ga"),
        ("ga.conllu", None, "ga"),
        ("myv_jr-round2.conllu", None, "myv"),
        ("ast_new-ud-train.conllu", None, "ast"),
    ],
)
def test_a_files_name_gives_the_language_only_if_it_is_one(name, given, language):
    files = {"train": [Path(name)], "start_from": None, "language": given}
    (treebank,) = single_treebank_config(files, None, {}, 1, 1, "cpu").data.values()
    assert treebank.language == language
