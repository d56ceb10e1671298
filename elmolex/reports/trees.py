"""Drawings of some of a prediction's wrong trees, each below its gold tree."""

from collections import defaultdict
from collections.abc import Sequence

from elmolex.drawing.layout import Drawing, Node, is_right_to_left, shared_columns, stacked
from elmolex.evaluation.alignment import Alignment, Word

_EXAMPLES, _GOOD_LENGTHS, _MOST_WORDS = 3, range(6, 15), 200


def example_drawings(alignment: Alignment) -> list[Drawing]:
    """Sentences with errors, of a length that fits a screen, from all over the file."""
    places: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, words in enumerate((alignment.gold, alignment.system)):
        for place, word in enumerate(words):
            places[word.gold_sentence][side].append(place)
    flawed = {word.gold_sentence for word in alignment.gold if not alignment.is_right(word, "LAS")}

    def unfitness(sentence: int) -> tuple[bool, int]:
        length = len(places[sentence][0])
        return sentence not in flawed, min(abs(length - good) for good in _GOOD_LENGTHS)

    drawable = [s for s, sides in places.items() if max(map(len, sides)) <= _MOST_WORDS]
    ranked = sorted(drawable, key=unfitness)
    best = [sentence for sentence in ranked if unfitness(sentence) == (False, 0)]
    chosen = best[:: len(best) // _EXAMPLES] if len(best) >= _EXAMPLES else ranked
    return [_drawing(alignment, one, *places[one]) for one in sorted(chosen[:_EXAMPLES])]


def _drawing(alignment: Alignment, number: int, gold: list[int], system: list[int]) -> Drawing:
    here = set(system)
    aligned = ((place, alignment.gold[place].partner) for place in gold)
    pairs = [(place, other) for place, other in aligned if other is not None and other in here]
    gold_columns, system_columns, count = shared_columns(gold, system, pairs)
    right = {place for place in gold if alignment.is_right(alignment.gold[place], "LAS")}
    partners = {alignment.gold[place].partner for place in right}
    sentence = alignment.sentences[number]
    text = sentence.spelled_text()
    return Drawing(
        name=sentence.comment("sent_id") or f"sentence {number + 1}",
        text=text,
        right_to_left=is_right_to_left(text),
        columns=count,
        gold=_nodes(alignment.gold, gold_columns, set(gold) - right),
        predicted=_nodes(
            alignment.system, system_columns, {p for p in system if p not in partners}
        ),
    )


def _nodes(words: Sequence[Word], columns: dict[int, int], wrong: set[int]) -> list[Node]:
    nodes = [
        Node(
            form=word.row.form,
            upos=word.row.upos,
            relation=word.relation,
            column=column,
            head_column=None if word.head is None else columns.get(word.head),
            head_is_elsewhere=word.head is not None and word.head not in columns,
            wrong=place in wrong,
            unmatched=word.partner is None,
        )
        for place, column in columns.items()
        for word in [words[place]]
    ]
    return stacked(nodes)
