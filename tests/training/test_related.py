from random import Random

from elmolex.formats.sentence import Row
from elmolex.lexicon.lexicon import Lexicon
from elmolex.pipeline.neural.batch import Example
from elmolex.training.related import fading_related
from elmolex.training.settings import TrainingSettings


def test_a_treebank_keeps_its_own_epochs_while_the_related_one_fades():
    words = [Row(str(number), "a") for number in range(1, 21)]
    own, other = [Example(words, Lexicon())] * 1000, [Example(words, Lexicon(), style="b")] * 3000
    given = TrainingSettings(schedule="linear", max_epochs=None)
    schedule, draw = fading_related(own + other, {"b"}, given, lambda generator: own + other)
    assert schedule.max_epochs == given.epochs_for(1000, 20_000) == 30
    generator = Random(1)
    epochs = [[one.style for one in draw(generator)] for _ in range(30)]
    assert {styles.count("") for styles in epochs} == {1000}
    read = [styles.count("b") / 3000 for styles in epochs]
    assert read[0] > 0.45 and 0 < read[-1] < 0.02
    assert abs(sum(read) - given.epochs_for(4000, 80_000) / 2) < 0.2
