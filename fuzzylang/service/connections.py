"""uvicorn's HTTP connection, with limits on slow or huge requests, and a gentler shutdown."""

import asyncio
from http import HTTPStatus

import msgspec
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

SECONDS_TO_ARRIVE = 10
MOST_HEADER_BYTES = 65_536
_SECONDS_TO_CLOSE = 1
# Java's HTTP client makes this offer by default, and httptools then throws the body away.
# No valid JSON holds either text, and they are of one length, so no message's end moves.
_HTTP2_OFFER, _OFFER_IGNORED = b"\r\nUpgrade: h2c", b"\r\nIgnored: h2c"


class _JoiningTransport:
    """Sends a reply's headers with its body, in one packet where uvicorn would send two."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self.headers = transport, b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if data.startswith(b"HTTP/1.1 200 "):
            self.headers = data
        else:
            data, self.headers = self.headers + data, b""
            self._transport.write(data)

    def close(self) -> None:
        if self.headers and not self.is_closing():
            self.write(b"")
        self._transport.close()


class LimitedConnection(HttpToolsProtocol):
    transport: _JoiningTransport  # type: ignore[assignment]
    _arriving = False  # part of a request has come
    _closing = False
    _header_bytes = 0
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = _JoiningTransport(transport)
        self._watch_for(self.timeout_keep_alive)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        self._idle_timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._arriving = True
        super().data_received(data.replace(_HTTP2_OFFER, _OFFER_IGNORED))
        if self._closing and self.cycle:
            self.cycle.keep_alive = False
        if not self._arriving:
            return
        if not self._timer:
            late = f"the request did not arrive within {SECONDS_TO_ARRIVE} seconds"
            self._timer = self.loop.call_later(SECONDS_TO_ARRIVE, self._refuse, 408, late)
        if not self.cycle or self.cycle.scope is not self.scope:
            self._header_bytes += len(data)
            if self._header_bytes > MOST_HEADER_BYTES:
                self._refuse(431, f"the headers are past the limit of {MOST_HEADER_BYTES:,} bytes")

    def on_message_complete(self) -> None:
        self._arriving, self._header_bytes = False, 0
        self._stop_timer()
        super().on_message_complete()

    def on_response_complete(self) -> None:
        if self.transport.headers and not self.transport.is_closing():  # HEAD gets no body
            self.transport.write(b"")
        self._used = True
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():  # uvicorn would also set a timer at every reply
            self.flow.resume_reading()

    def shutdown(self) -> None:
        """Close after a short wait, since a request may already be on its way."""
        self._closing = True
        if self.cycle:
            self.cycle.keep_alive = False
        self._idle_timer.cancel()
        self._watch_for(_SECONDS_TO_CLOSE)

    def _watch_for(self, seconds: float) -> None:
        self._used = False
        self._idle_timer = self.loop.call_later(seconds, self._close_if_idle, seconds)

    def _close_if_idle(self, seconds: float) -> None:
        if self._used or self._arriving or (self.cycle and not self.cycle.response_complete):
            self._watch_for(seconds)
        else:
            self.transport.close()

    def _refuse(self, code: int, cause: str) -> None:
        answered = self.cycle and self.cycle.scope is self.scope and self.cycle.response_started
        if not answered and not self.transport.is_closing():
            body = msgspec.json.encode({"error": cause})
            head = (
                f"HTTP/1.1 {code} {HTTPStatus(code).phrase}\r\nconnection: close\r\n"
                f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
            )
            self.transport.write(head.encode() + body)
        self.transport.close()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
