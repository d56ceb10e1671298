import re
from itertools import count, islice

from hypothesis import given
from hypothesis import strategies as st

from elmolex.segmentation import text as text_module
from elmolex.segmentation.arabic import split_waw
from elmolex.segmentation.text import segment_text
from elmolex.segmentation.udpipe import Segment


def at_full_stops(text):
    parts = (part.split() for part in re.split(r"(?<=\.)", text))
    return [list(map(Segment, part)) for part in parts if part]


def segmented(chunks):
    return [(s.to_conllu(), s.spans) for s in segment_text(chunks, at_full_stops)]


@given(st.lists(st.text("ab. \r\n\xa0", max_size=8), max_size=12))
def test_sentences_do_not_depend_on_where_chunks_end(chunks):
    assert segmented(chunks) == segmented(["".join(chunks)])


def test_a_window_does_not_cut_a_sentence(monkeypatch):
    text = "  uno dos.\ntres cuatro cinco. seis. " * 40 + "\n\nsiete."
    whole = segmented([text])
    monkeypatch.setattr(text_module, "WINDOW_CHARACTERS", 50)
    assert segmented([text]) == whole


def test_an_endless_line_streams(monkeypatch):
    monkeypatch.setattr(text_module, "WINDOW_CHARACTERS", 500)
    monkeypatch.setattr("elmolex.segmentation.passages._CHARACTERS_AT_ONCE", 10)
    for piece in ("no full stop ", "nospace" * 100):
        numbers = count()
        endless = (piece for _ in numbers)
        assert len(list(islice(segment_text(endless, at_full_stops), 3))) == 3
        assert next(numbers) < 200


def test_waw_is_split_only_from_an_untagged_single_word():
    def tag(words):
        for word in words:
            word.upos = "VERB" if word.form == "وافق" else "X"

    kept = [Segment("وافق"), Segment("و"), Segment("قطر"), Segment("وبه", ("وب", "ه"))]
    assert split_waw([Segment("وقطر"), *kept], tag) == [Segment("وقطر", ("و", "قطر")), *kept]
