"""Whatever is done to a file, its reader succeeds or raises the product's own error."""

import gzip
import random

import pytest

from elmolex.errors import ElmolexError
from elmolex.evaluation.scoring import Evaluation
from elmolex.experiments.stages.tira_interface import read_metadata
from elmolex.experiments.workflow.launch import read_yaml
from elmolex.formats.checks import mend_feats, read_trees
from elmolex.formats.files import read_chunks
from elmolex.formats.partial import hold_out, read_training
from elmolex.formats.rawtext import locate_tokens, rebuild_text, restore_spacing
from elmolex.formats.records import Columns, read_delimited, read_json_lines
from elmolex.lexicon.files import read_lexicon
from elmolex.lexicon.vectors import read_vec
from elmolex.locations import PROJECT
from elmolex.treebanks.catalogue import CATALOGUE, read_catalogue
from tests.formats.test_conllu import CLEAN
from tests.formats.test_layouts import CONLL_2009, CONLL_X, CUPT
from tests.formats.test_records import CSV, JSON_LINES, TSV
from tests.lexicon.test_resources import LEXICON, VECTORS
from tests.support import write

INSERTS = [*(c.encode() for c in '\t\n\r\0 -._#019"=|:[{²\u2028\xa0'), b"\xff", b"9" * 5000]


def use_treebank(path):
    sentences = read_trees(path)
    restore_spacing(sentences)
    rebuild_text(locate_tokens(sentences))
    Evaluation(path, path)
    mend_feats(sentences)


def use_table(reader):
    return lambda path: list(reader(read_chunks(path), str(path), Columns()))


READERS = {
    "CoNLL-U Plus": (use_treebank, CUPT.encode()),
    "CoNLL-X": (use_treebank, CONLL_X.encode()),
    "CoNLL 2009": (use_treebank, CONLL_2009.encode()),
    "csv": (use_table(read_delimited), CSV.encode()),
    "tsv": (use_table(read_delimited), TSV.encode()),
    "json lines": (use_table(read_json_lines), JSON_LINES.encode()),
    "treebank": (use_treebank, CLEAN.encode()),
    "training set": (lambda path: hold_out(read_training(path, "utf-8"), 1), CLEAN.encode()),
    "lexicon": (read_lexicon, LEXICON.encode()),
    "table": (read_lexicon, 'form,lemma,upos\n"a, b",a,NOUN\nсо́вы,сава,N\n'.encode()),
    "packed lexicon": (read_lexicon, gzip.compress(LEXICON.encode(), mtime=0)),
    "vectors": (lambda path: read_vec(path, 9), VECTORS.encode()),
    "catalogue": (read_catalogue, b"\n".join(CATALOGUE.read_bytes().split(b"\n")[:5])),
    "yaml": (read_yaml, (PROJECT / "config/conll18.yaml").read_bytes()[:500]),
    "metadata": (lambda path: read_metadata(path.parent), b'[{"lcode": "es", "tcode": 0}]'),
}


@pytest.mark.parametrize("kind", READERS)
def test_only_our_own_errors_are_raised(tmp_path, kind):
    reader, original = READERS[kind]
    generator, refused = random.Random(1), 0
    for _ in range(400):
        data = bytearray(original)
        for _ in range(generator.randint(1, 2)):
            start = generator.randrange(len(data) + 1)
            data[start : start + generator.choice([0, 1, 1, 9])] = generator.choice([b"", *INSERTS])
        try:
            reader(write(tmp_path / "metadata.json", bytes(data)))
        except ElmolexError as error:
            assert "metadata.json" in str(error)
            refused += 1
    assert refused > 20
