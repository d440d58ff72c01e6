import asyncio
import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.client import HTTPResponse

import pytest
from fastapi import FastAPI, Request, Response
from starlette.requests import ClientDisconnect

from augnlu.runtime.server import timeouts
from augnlu.runtime.server.listen import create_server, open_port

TIMEOUT = 0.5
DEADLINE = 30  # Reached only if the server never closes the connection.
LARGE_BODY_SIZE = 2**24  # More than the kernel's socket buffers hold.
POST = b"POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
GET = b"GET /%s HTTP/1.1\r\nHost: localhost\r\n\r\n"

app = FastAPI()


@app.post("/echo")
async def echo_body(request: Request):
    with suppress(ClientDisconnect):
        return Response(await request.body())


@app.get("/slow")
async def respond_slowly():
    await asyncio.sleep(3 * TIMEOUT)
    return Response(b"done")


@app.get("/large")
async def respond_with_large_body():
    return Response(bytes(LARGE_BODY_SIZE))


def wait_until(condition, action=lambda: None):
    deadline = time.monotonic() + DEADLINE
    while not condition() and time.monotonic() < deadline:
        action()
        time.sleep(0.02)
    return condition()


@pytest.fixture
def connect(monkeypatch):
    """Yield a client socket, and the set of connections that the server holds."""
    for name in ("IDLE", "REQUEST", "WRITE"):
        monkeypatch.setattr(timeouts, f"{name}_TIMEOUT_SECONDS", TIMEOUT)

    @contextmanager
    def open_connection():
        server = create_server(app)
        with open_port("127.0.0.1", 0, loopback_only=True) as listener:
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                assert wait_until(lambda: server.started)
                with socket.create_connection(listener.getsockname(), DEADLINE) as client:
                    assert wait_until(lambda: server.server_state.connections)
                    yield client, server.server_state.connections
            finally:
                server.should_exit = True
                thread.join()

    return open_connection


def read_response(client):
    response = HTTPResponse(client)
    response.begin()
    return response


@pytest.mark.parametrize(
    "data",
    [b"", b"POST /echo HT", POST % 10 + b"12", POST % 0, POST % 0 + b"POST /", GET % b"large"],
    ids=["no byte", "headers", "body", "keep-alive", "second request", "unread response"],
)
def test_stalled_connection_is_closed(connect, data, caplog):
    with connect() as (client, connections):
        client.sendall(data)
        assert wait_until(lambda: not connections)
    assert not caplog.records


@pytest.mark.parametrize(
    "data",
    [b"GET / HTTP/1.1\r\nX: ", POST % 10**6, POST.replace(b"echo", b"none") % 10**6],
    ids=["headers", "body", "body after an early response"],
)
def test_slow_sending_does_not_extend_request_timeout(connect, data):
    with connect() as (client, connections):

        def send_byte():
            with suppress(ConnectionError):
                client.sendall(b"x")

        client.sendall(data)
        assert wait_until(lambda: not connections, send_byte)


def test_timeout_excludes_processing_time(connect):
    with connect() as (client, _):
        client.sendall(GET % b"slow" * 2)
        assert b"".join(iter(lambda: client.recv(4096), b"")).count(b"done") == 2


def test_slow_reader_receives_complete_response(connect):
    with connect() as (client, _):
        client.sendall(GET % b"large")
        response, size = read_response(client), 0
        while chunk := response.read(2**20):
            size += len(chunk)
            time.sleep(TIMEOUT / 8)
        assert size == LARGE_BODY_SIZE
