from random import Random

from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Example
from elmolex.training.names import with_common_names


def test_only_plain_names_within_a_sentence_are_replaced_and_the_treebank_is_untouched():
    cells = ["Ann Ann PROPN", "hopes hope VERB", "Annas Anna PROPN", "Kim Kim PROPN"]
    words = [Row(str(place), *cell.split()) for place, cell in enumerate(cells, 1)]
    (varied,) = with_common_names([Example(words, Lexicon())], 0.999)(Random(1))
    assert list(varied.words) == [*words[:3], Row("4", "Hope", "Hope", "PROPN")]
    assert words[3].form == "Kim"
