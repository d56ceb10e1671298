"""The command that serves models over HTTP."""

from typing import Annotated

from typer import Argument, Option

from elmolex.cli.options import Device, Plugins, PrecisionOption, Threads
from elmolex.errors import ElmolexError, require_module
from elmolex.reporting import reported


def serve(
    models: Annotated[list[str], Argument(help="Names or folders. The first is the default.")],
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8001,
    allow_origin: Annotated[
        list[str] | None,
        Option(help="A site whose pages may call it, such as https://example.org. Repeatable."),
    ] = None,
    max_bytes: Annotated[int, Option(min=1, help="The limit on a request's body.")] = 4 * 2**20,
    device: Device = "cpu",
    threads: Threads = None,
    precision: PrecisionOption = "auto",
    plugins: Plugins = None,
) -> None:
    """Serve models with UDPipe's REST API, and a page that draws the trees of pasted text."""
    with reported():
        for module in ("starlette", "uvicorn", "python_multipart"):
            require_module(module, "server", "serve")
        from elmolex.bridges.model import load
        from elmolex.server import listening
        from elmolex.server.protocol import Served
        from elmolex.store.finding import find_model
        from elmolex.store.folder import read_manifest

        if not host:
            raise ElmolexError("--host is empty; to listen on every address, say 0.0.0.0")
        origins = [origin.removesuffix("/") for origin in allow_origin or ()]
        if wrong := [one for one in origins if one != "*" and one.count("/") != 2]:
            raise ElmolexError(f"--allow-origin {wrong[0]}: write it like https://example.org")
        folders = {name: find_model(name) for name in models}
        with listening.listen(host, port) as listener:
            served = {}
            for name, folder in folders.items():
                model = load(
                    folder,
                    device=device,
                    threads=threads,
                    precision=precision,
                    plugins=plugins or (),
                )
                served[name] = Served(name, model, read_manifest(folder))
            listening.serve(listener, host, served, max_bytes, origins)
