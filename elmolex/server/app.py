"""The routes, and what stands between them and a request."""

import logging
import traceback
from collections.abc import Callable, Mapping, Sequence

from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from elmolex.errors import ElmolexError
from elmolex.server.forms import EarlyRefusal, read_body, read_parameters
from elmolex.server.page import front_page
from elmolex.server.protocol import Parameters, Served, choose, process

log = logging.getLogger(__name__)
SHORT_BYTES, THREADS = 4096, 2
"""Short requests and long ones have so many threads each, so that no sentence waits for a book."""
_View = Callable[[Mapping[str, Served], Parameters], Response]


def create_app(
    models: Mapping[str, Served], max_bytes: int, hosts: Sequence[str], origins: Sequence[str] = ()
) -> Starlette:
    """`hosts` are what the Host header may say, and `origins` the sites whose pages may call."""
    short, long = CapacityLimiter(THREADS), CapacityLimiter(THREADS)

    def route(path: str, view: _View) -> Route:
        def answer(request: Request, body: bytes) -> Response:
            try:
                return view(models, read_parameters(request, body))
            except ElmolexError as error:
                return PlainTextResponse(f"{error}\n", 400)
            except Exception as error:
                # Its message may quote the text.
                frames = "".join(traceback.format_tb(error.__traceback__))
                log.error("a request failed with %s at\n%s", type(error).__name__, frames)
                return PlainTextResponse("an internal error; the server's log says where\n", 500)

        async def endpoint(request: Request) -> Response:
            if (body := await read_body(request, max_bytes)) is None:
                return EarlyRefusal(f"a request may have {max_bytes:,} bytes; send parts\n", 413)
            is_short = len(body) + len(request.scope["query_string"]) <= SHORT_BYTES
            limiter = short if is_short else long
            return await to_thread.run_sync(answer, request, body, limiter=limiter)

        return Route(path, endpoint, methods=["GET", "POST"])

    middleware = [Middleware(TrustedHostMiddleware, hosts)]
    if origins:
        middleware.append(Middleware(CORSMiddleware, origins, allow_methods=["GET", "POST"]))
    routes = [route("/process", _process), route("/models", _models), route("/", front_page)]
    return Starlette(routes=routes, middleware=middleware)


def _models(models: Mapping[str, Served], parameters: Parameters) -> Response:
    steps = {name: served.steps for name, served in models.items()}
    return JSONResponse({"models": steps, "default_model": choose(models, {}).name})


def _process(models: Mapping[str, Served], parameters: Parameters) -> Response:
    served = choose(models, parameters)
    about = {"model": served.name, "acknowledgements": served.acknowledgements}
    return JSONResponse({**about, "result": process(served, parameters)})
