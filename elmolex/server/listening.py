"""The socket, and the server's life from start to Ctrl-C."""

import logging
import os
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from elmolex.errors import ElmolexError
from elmolex.server.app import create_app
from elmolex.server.protocol import Served

log = logging.getLogger(__name__)
_SECONDS_TO_FINISH, _MAX_HEAD_BYTES = 2, 2**16


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise ElmolexError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit it. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def trusted_hosts(host: str, address: str) -> list[str]:
    """On loopback, any other name is a web site's that has been made to resolve to this machine."""
    if not ip_address(address).is_loopback:
        return ["*"]
    return ["localhost", "127.0.0.1", "[::1]", _in_url(host), _in_url(address)]


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def server_of(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        # Unlike httptools, it refuses an endless URL or header.
        http="h11",
        h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        # Its log would have each query, and each exception's message.
        access_log=False,
        log_level="critical",
        log_config=None,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def serve(
    listener: socket.socket,
    host: str,
    models: Mapping[str, Served],
    max_bytes: int,
    origins: Sequence[str],
) -> None:
    """A signal ends the process at once: Python's own exit can crash a thread that is parsing."""
    address, port, *_ = listener.getsockname()
    hosts = trusted_hosts(host, address)
    if "*" in hosts:
        log.warning("anyone who can reach this machine can use the server, and text is unencrypted")
    server = server_of(create_app(models, max_bytes, hosts, origins))
    log.info("Serving %s at http://%s:%d (Ctrl-C stops)", ", ".join(models), _in_url(address), port)
    # Warnings about a request may quote it.
    logging.disable(logging.WARNING)
    try:
        with suppress(KeyboardInterrupt):
            server.run([listener])
    except SystemExit as ending:
        os._exit(ending.code if isinstance(ending.code, int) else 1)
    os._exit(130)
