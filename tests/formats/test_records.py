import csv
import io
import json
import re
from itertools import chain, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elmolex.errors import ElmolexError
from elmolex.formats import records
from elmolex.formats.records import Columns, read_delimited, read_json_lines

ROWS = [("a 1", 'Dijo: "ven, ya";\n\ny fue.'), ("007", ""), ("3", "Hoy no.")]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(
        [("id", "year", "text"), *((i, 1813, t) for i, t in rows)]
    )
    return text.getvalue()


CSV, TSV = saved(), saved(delimiter="\t")
JSON_LINES = "".join(json.dumps({"id": i, "more": [{}], "text": t}) + "\n" for i, t in ROWS)


def read(text, /, **columns):
    reader = read_json_lines if text.startswith("{") else read_delimited
    return [(record.id, record.text) for record in reader([text], "t", Columns(**columns))]


SAVED_AS = {
    "csv": CSV,
    "tsv": TSV,
    "json lines": JSON_LINES + "\n",
    "semicolons, all quoted": saved(delimiter=";", quoting=csv.QUOTE_ALL),
    "titles": "sep=;\r\nLetters, 1813;;\r\n\r\n" + saved(delimiter=";"),
    "blank rows": CSV.replace("\r\n", "\r\n\r\n,,\r\n"),
    "empty columns": CSV.replace("\r\n", ",,\r\n"),
    "capitals and spaces": CSV.replace("id,year,text", "ID, Year, Text ").replace("3,", "3, "),
    "a break in a name": CSV.replace("year", '"year\nsent"'),
    "joined files": saved(ROWS[:1]) + "\ufeff" + saved(ROWS[1:]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_as_people_save_it_reads_like_the_clean_one(way):
    assert read(SAVED_AS[way]) == ROWS


@given(texts=st.lists(st.text(' a,;\t"\n\r|\\')), delimiter=st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(texts, delimiter):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    try:
        assert read(saved(rows, delimiter=delimiter)) == rows
    except ElmolexError as error:
        # A cell's last line has the tabs of a whole row.
        assert delimiter == "\t" and "one row or several" in str(error)
        assert any(re.search(r"[\r\n].*\t.*\t", text) for text in texts)


@pytest.mark.parametrize(
    "row",
    ['1,"Bien, llovió.",es', '1,"Bien, llovió.", es,', '1,"Bien, llovió."', '1,"Bien, llovió.",,,'],
)
def test_a_quoted_text_is_in_no_doubt(row):
    assert read(f"id,text,lang\n{row}\n") == [("1", "Bien, llovió.")]


@pytest.mark.parametrize(
    "text", ["Hola,\nGracias, Ana", "Sí\nEs,\xa0no", "Son\n2,5 km", "Ven\nya mismo,por favor"]
)
def test_prose_with_commas_and_line_breaks_is_one_cell(text):
    assert read(f'id,text\nana,"{text}"\nluz,"Un ""sí"""\n') == [("ana", text), ("luz", 'Un "sí"')]


def test_tables_without_quoting():
    rows = [("1", '"Ven," dijo.'), ("2", '"Sin fin'), ("3", "Hoy")]
    assert read("id\ttext\n" + "".join(f"{i}\t{text}\n" for i, text in rows)) == rows
    assert read("text\nUno, dos; tres\n") == [("", "Uno, dos; tres")]


def test_json_numbers_stay_as_written():
    assert read('{"n": 1.10, "body": null}', text="body", id="n") == [("1.10", "")]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (CSV, {"text": "body"}, "line 1: no column 'body' among 'id', 'year', 'text'"),
        (CSV, {"id": "key"}, "line 1: no column 'key'.*--id-column"),
        ("id,kind,body\n1,text,Hola\n", {}, "line 1: no column 'text'"),
        ("text,text\na,b\n", {}, "line 1: two columns are named 'text'"),
        (CSV + "4,1813,Hoy, no\n", {}, "line 7: the header has 3 cells, and this row has 4"),
        ("sí\tUno, dos, tres\nno\tHoy\n", {}, "line 1: .* among 'sí', .*add a header row"),
        ("id,text,lang\n1,Bien, llovió.\n", {}, "line 2: the text may end at 'Bien'"),
        ("text;lang\nBien; llovió.;\n", {}, "line 2: the text may end at 'Bien'"),
        ("id,text,lang\n1,Son 2,5 km,\n", {}, "line 2: the header has 3 cells, and this row has 4"),
        ('id\ttext\n1\t"No\n\n2\tSí\n3\tDe 5"\n', {}, "line 2: a quote .* closes on line 5"),
        ('text\tid\n"No\t1\nDe 5"\t2\n', {}, "line 2: a quote .* closes on line 3"),
        ('id,text\n1,"No\n2,Sí\n3,De 5"\n', {}, "line 2: a quote .* closes on line 4"),
        ('by,text\nana,"No, no\n\nluz,Sí\neva,De 5"\n', {}, "line 2: a quote .* on line 5"),
        ('text;id\n"No;k7\nDe 5";k31\n', {}, "line 2: a quote .* closes on line 3"),
        ('text\n"No\nDe 5"\nUn "sí"\n', {}, "line 2: a quote .* line 3.* as line 4 has a quote"),
        ('text\nUn "sí"\n"No\nDe 5"\n', {}, "line 3: a quote .* line 4.* as line 2 has a quote"),
        (CSV + "no.\n", {}, "line 7: the header has 3 cells, and this row has 1"),
        (CSV + '4,1813,"Hoy\n5,1813,No\n', {}, "line 7: a quoted cell is not closed"),
        (JSON_LINES + '{"body": "a"}', {}, "line 4: no column 'text' among 'body'"),
        (JSON_LINES + '{"text": ["a"]}', {}, "line 4: the text must be a string"),
        (JSON_LINES + '{"text": "\\ud800"}', {}, "line 4: the text holds NUL or a lone surrogate"),
        (JSON_LINES + '{"text": "a"', {}, "line 4: not JSON at column 13"),
        (JSON_LINES + '{"a": ' + "[" * 100, {}, "line 4: a record nested more than 100 deep"),
    ],
)
def test_a_fault_is_reported_with_its_line(text, columns, message):
    with pytest.raises(ElmolexError, match=f"t, {message}"):
        read(text, **columns)


def test_brackets_in_a_text_are_no_nesting():
    assert read(json.dumps({"text": '"[' * 500})) == [("", '"[' * 500)]


@pytest.mark.parametrize("endless", ["word ", "line\n"])
def test_an_endless_record_is_refused_at_the_limit(monkeypatch, endless):
    monkeypatch.setattr(records, "MAX_RECORD_CHARACTERS", 1000)
    rows = read_delimited(chain(['text\nHola\n"'], repeat(endless)), "t", Columns())
    assert next(rows).text == "Hola"
    with pytest.raises(ElmolexError, match="line 3: a (record|line) of more than 1,000 characters"):
        next(rows)
