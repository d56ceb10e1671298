"""A request's parameters. Starlette's own reader would silently garble text that is not UTF-8."""

from urllib.parse import parse_qsl

from anyio import move_on_after
from python_multipart.multipart import Field, File, FormParser, parse_options_header
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from elmolex.errors import ElmolexError

_FORM, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_MAX_PARAMETERS, _SECONDS_TO_DISCARD = 100, 5


async def read_body(request: Request, max_bytes: int) -> bytes | None:
    """`None` if it is too long: by its header, or else as soon as it passes the limit."""
    if int(request.headers.get("content-length", 0)) > max_bytes:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            return None
    return bytes(body)


class EarlyRefusal(PlainTextResponse):
    """It then discards what still arrives, or a client that sends first would see a broken pipe."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        head = {"status": self.status_code, "headers": self.raw_headers}
        await send({"type": "http.response.start", **head})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with move_on_after(_SECONDS_TO_DISCARD):
            while (await receive()).get("more_body"):
                pass
        await send({"type": "http.response.body"})


def read_parameters(request: Request, body: bytes) -> dict[str, str]:
    """Those of the query and of the body together."""
    kind, options = parse_options_header(request.headers.get("content-type"))
    try:
        pairs = _from_form(request.scope["query_string"])
        if kind.lower() == _MULTIPART.encode():
            pairs += _from_multipart(body, options.get(b"boundary"))
        elif kind.lower() == _FORM.encode() or not body:
            pairs += _from_form(body)
        else:
            raise ElmolexError(f"the body's Content-Type must be {_FORM} or {_MULTIPART}")
    except UnicodeDecodeError:
        raise ElmolexError("the request is not in UTF-8") from None
    except ValueError:
        raise ElmolexError("the form is malformed, cut short or has too many fields") from None
    parameters: dict[str, str] = {}
    for name, value in pairs:
        if parameters.setdefault(name, value) != value:
            raise ElmolexError(f"the parameter '{name[:100]}' is given twice")
    return parameters


def _from_form(form: bytes) -> list[tuple[str, str]]:
    return parse_qsl(
        form.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_PARAMETERS
    )


def _from_multipart(body: bytes, boundary: bytes | None) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    ended: list[bool] = []

    def add(part: Field | File) -> None:
        if isinstance(part, File):
            part.file_object.seek(0)
        value = part.file_object.read() if isinstance(part, File) else part.value
        pairs.append(((part.field_name or b"").decode(), (value or b"").decode()))
        if len(pairs) > _MAX_PARAMETERS:
            raise ValueError

    # No uploaded text is written to disk.
    config = {"MAX_MEMORY_FILE_SIZE": len(body)}
    parser = FormParser(_MULTIPART, add, add, lambda: ended.append(True), boundary, config=config)
    parser.write(body)
    if not ended:
        raise ValueError
    return pairs
