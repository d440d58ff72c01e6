"""Opening the port, and running the app on it."""

import logging
import os
import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from ...schemas.errors import InputError
from ..model import Model
from . import timeouts
from .access import TOKEN_VARIABLE, read_token
from .app import create_app

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 1000
SHUTDOWN_TIMEOUT_SECONDS = 10


def run_server(load_model: Callable[[], Model], host: str, port: int) -> None:
    """Serve on `host` and `port` until interrupted. Binds before calling `load_model`, which can be slow."""
    token = read_token()
    with open_port(host, port, loopback_only=token is None) as listener:
        url_host = f"[{host}]" if ":" in host else host
        server = create_server(create_app(load_model(), url_host, token))
        log.info("Serving on http://%s:%d (Ctrl+C stops it)", url_host, listener.getsockname()[1])
        server.run([listener])


def open_port(host: str, port: int, loopback_only: bool) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except socket.gaierror, UnicodeError:
        raise InputError(f"--host {host!r} is invalid. Give a name or an IP address, with no port.") from None
    if loopback_only and not ip_address(address[0]).is_loopback:
        raise InputError(
            f"--host {host} is not loopback and needs a token. Set {TOKEN_VARIABLE} to a long random secret."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}"
        raise InputError(f"{cause}. Use another --port or --host.") from None
    # Connections inherit this. Without it, a reply's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http=timeouts.TimeoutProtocol,  # Built on h11, since httptools takes headers of any size.
        ws="none",
        lifespan="off",
        access_log=False,  # The log would expose `?token=`.
        log_config=None,
        log_level="error",  # Its warnings are about clients, one for each request that offers HTTP/2.
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_keep_alive=timeouts.IDLE_TIMEOUT_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
    )
    return uvicorn.Server(config)
