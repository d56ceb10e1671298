"""The front page: a form that needs no script, and the trees and words of its text."""

from collections.abc import Mapping
from pathlib import Path

from starlette.responses import HTMLResponse, Response

from elmolex.bridges.document import Document
from elmolex.bridges.token_lists import from_token_list
from elmolex.choices import InputKind
from elmolex.drawing.html import templates
from elmolex.drawing.sentences import drawings_of
from elmolex.errors import ElmolexError
from elmolex.formats.sniffing import is_annotated
from elmolex.server.protocol import Parameters, Served, choose

SENTENCES_SHOWN = 50
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'"
)


def front_page(models: Mapping[str, Served], form: Parameters) -> Response:
    text, document, error = form.get("data", ""), Document(), ""
    kind: InputKind = "conllu" if is_annotated(text) else "lines" if "lines" in form else "text"
    try:
        if form and not (document := choose(models, form).model.parse(text, input=kind)):
            error = "There is no text to parse."
    except ElmolexError as refusal:
        error = str(refusal)
    if document and "download" in form:
        attachment = {"Content-Disposition": 'attachment; filename="parsed.conllu"'}
        return Response(document.to_conllu(), headers=attachment, media_type="text/plain")
    sentences = list(map(from_token_list, document[:SENTENCES_SHOWN]))
    shown = list(zip(sentences, drawings_of(sentences), strict=True))
    page = templates(Path(__file__).with_name("templates")).get_template("front.html")
    html = page.render(models=models, form=form, error=error, shown=shown, count=len(document))
    return HTMLResponse(html, 400 if error else 200, {"Content-Security-Policy": _POLICY})
