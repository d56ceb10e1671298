import random
from itertools import chain, count

from elmolex.formats.sentence import Row, Sentence
from elmolex.formats.sources import Source
from elmolex.pipeline.identifiers import Identifier
from tests.support import assert_valid, conllu, sentences_of


def joined_ids(identify, names):
    sentences = [Sentence([Row("1", "a")], [f"# sent_id = {name}"]) for name in names]
    return [s.comment("sent_id") for s in identify(Source([], "conllu", "a"), sentences)]


def test_a_repeated_id_gets_the_first_free_suffix():
    names = random.Random(1).choices(["a", "a-2", "a-5", "a-2-2", "b", "7"], k=200)
    expected = []
    for name in names:
        candidates = chain([name], (f"{name}-{n}" for n in count(2)))
        expected.append(next(one for one in candidates if one not in expected))
    assert joined_ids(Identifier(joined=True), names) == expected


def test_joining_looks_up_each_id_a_fixed_number_of_times(monkeypatch):
    identify, looked_up = Identifier(joined=True), []
    is_taken = identify._is_taken
    monkeypatch.setattr(identify, "_is_taken", lambda n: looked_up.append(n) or is_taken(n))
    assert joined_ids(identify, ["s"] * 1000)[-1] == "s-1000"
    assert len(looked_up) < 2000


def test_parallel_treebanks_join_into_a_valid_file(tmp_path):
    text = conllu("# parallel_id = pud/n01\n1 Hola hola INTJ _ _ 0 root")
    identify = Identifier(joined=True)
    found = [s for name in "ab" for s in identify(Source([], "conllu", name), sentences_of(text))]
    assert found[0].comment("parallel_id") == found[1].comment("repeated_parallel_id") == "pud/n01"
    assert_valid("".join(sentence.to_conllu() for sentence in found), tmp_path)
