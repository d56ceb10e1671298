"""The front page."""

import html
import re

from elmolex.server.page import SENTENCES_SHOWN

MARKUP = "\n</textarea><script>alert(1)</script> <img src=x onerror=alert(1)> {{ 7 * 7 }} &amp;"


def test_text_stays_text(client):
    response = client.post("/", data={"data": MARKUP})
    assert response.ok and "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "<script" not in response.text and "<img" not in response.text
    kept = re.search(r"<textarea[^>]*>\n(.*?)</textarea>", response.text, re.DOTALL)[1]
    assert html.unescape(kept) == MARKUP


def test_a_refusal_keeps_the_text_and_is_escaped(client):
    response = client.post("/", data={"data": "Hola", "model": "<b>"})
    assert response.status_code == 400 and "\nHola</textarea>" in response.text
    assert "unknown model &#39;&lt;b&gt;" in response.text


def test_the_first_sentences_are_shown_and_all_are_downloaded(client, models):
    form = {"data": "שלום עולם\n" + "Hola\n" * SENTENCES_SHOWN, "lines": "on", "model": "udpipe"}
    page = client.post("/", data=form).text
    assert page.count("<figure") == page.count("<table") == SENTENCES_SHOWN
    assert f"{SENTENCES_SHOWN + 1} sentences" in page and page.count('"scroll" dir="rtl"') == 1
    download = client.post("/", data={**form, "download": ""})
    assert download.text == models["udpipe"].model.parse(form["data"], input="lines").to_conllu()
    assert download.headers["Content-Disposition"].startswith("attachment")


def test_pasted_conllu_keeps_its_words(client):
    page = client.post("/", data={"data": "1\tEl niño\t_\t_\t_\t_\t_\t_\t_\t_\r\n"}).text
    assert '<td dir="auto">El niño</td>' in page


def test_the_page_starts_with_only_its_form(client):
    response = client.get("/")
    assert response.ok and "<textarea" in response.text and "<figure" not in response.text
    assert "no text to parse" in client.post("/", data={"data": " "}).text
