import re
from itertools import count, islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elmolex.errors import ElmolexError
from elmolex.segmentation import text as text_module
from elmolex.segmentation.arabic import split_waw
from elmolex.segmentation.text import read_lines, segment_text, without_endless_tokens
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
    for piece in ("no full stop ", "没有空格" * 200):
        numbers = count()
        endless = (piece for _ in numbers)
        assert len(list(islice(segment_text(endless, at_full_stops), 3))) == 3
        assert next(numbers) < 200


def test_a_window_does_not_cut_a_word():
    forms = ["a" * 60_000, "b" * 100_000, "c"]
    sentences = segment_text(without_endless_tokens([" ".join(forms)], "t"), at_full_stops)
    assert [word.form for sentence in sentences for word in sentence.words] == forms


def test_an_endless_word_or_line_is_refused_at_the_limit():
    assert len(list(without_endless_tokens(repeat("没有空格。" * 9999, 9), "t"))) == 9
    with pytest.raises(ElmolexError, match="t, line 3: more than 100,000 characters with no space"):
        list(without_endless_tokens(["a\n\n" + "b" * 100_001 + " c"], "t"))
    for read in (without_endless_tokens, lambda *given: read_lines(*given, None)):
        with pytest.raises(ElmolexError, match="t, line 1: .*more than 100,000 characters"):
            list(read(repeat("a," * 999), "t"))


def test_a_run_of_spaces_is_not_searched_again_with_each_chunk(monkeypatch):
    searched, pattern = [], text_module._PIECE

    class Counting:
        def findall(self, text):
            searched.append(len(text))
            return pattern.findall(text)

    monkeypatch.setattr(text_module, "_PIECE", Counting())
    ((_, spans),) = segmented(["a", *[" " * 100] * 100, "b"])
    assert spans == [(0, 1), (10_001, 10_002)] and sum(searched) < 20_100


def test_waw_is_split_only_from_an_untagged_single_word():
    def tag(words):
        for word in words:
            word.upos = "VERB" if word.form == "وافق" else "X"

    kept = [Segment("وافق"), Segment("و"), Segment("قطر"), Segment("وبه", ("وب", "ه"))]
    assert split_waw([Segment("وقطر"), *kept], tag) == [Segment("وقطر", ("و", "قطر")), *kept]
