"""Connection timeouts.

uvicorn times out only a connection that sends nothing after a response. It waits without limit for a first
byte, for the rest of a request, and for a client to read.
"""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_TIMEOUT_SECONDS = 5
REQUEST_TIMEOUT_SECONDS = 20.0  # For headers and body together, so that a trickle does not extend it.
WRITE_TIMEOUT_SECONDS = 20.0
MIN_BYTES_PER_WRITE_TIMEOUT = 2**16  # A response can be tens of megabytes, so it has no total deadline.


class TimeoutProtocol(H11Protocol):
    """No timer runs while the application computes a response."""

    _request_timer: asyncio.TimerHandle
    _write_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(0)  # Any unsent byte then calls `pause_writing`.
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )
        self._start_request_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._request_timer.cancel()
        self._cancel_write_timer()
        super().connection_lost(exc)

    def handle_events(self) -> None:
        super().handle_events()
        if self.cycle and not (self.cycle.more_body or self.cycle.response_complete):
            self._request_timer.cancel()

    def on_response_complete(self) -> None:
        self._request_timer.cancel()
        self._start_request_timer()  # First, since `super()` may parse a pipelined request and cancel it.
        super().on_response_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._start_write_timer()

    def resume_writing(self) -> None:
        self._cancel_write_timer()
        super().resume_writing()

    def _start_request_timer(self) -> None:
        self._request_timer = self.loop.call_later(REQUEST_TIMEOUT_SECONDS, self.transport.close)

    def _start_write_timer(self) -> None:
        self._write_timer = self.loop.call_later(
            WRITE_TIMEOUT_SECONDS, self._check_write_progress, self.transport.get_write_buffer_size()
        )

    def _cancel_write_timer(self) -> None:
        if self._write_timer:
            self._write_timer.cancel()

    def _check_write_progress(self, previous_buffer_size: int) -> None:
        if previous_buffer_size - self.transport.get_write_buffer_size() >= MIN_BYTES_PER_WRITE_TIMEOUT:
            self._start_write_timer()
        else:
            self.transport.abort()  # `close` would wait for the buffer to drain.
