"""Listening, and stopping without dropping a request."""

import asyncio
import gc
import ipaddress
import logging
import os
import signal
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from fuzzylang.errors import FuzzyError, option
from fuzzylang.service.access import TOKEN_VARIABLE
from fuzzylang.service.app import ScoringService, logger
from fuzzylang.service.connections import LimitedConnection

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def serve(rules: Path, *, host: str, port: int, log: Path | None = None) -> None:
    """Serve until a signal says to stop."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    family, address = _address(host, token)
    service = ScoringService(rules, log, token)
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        raise FuzzyError(
            f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}\n"
            f"  hint: choose another with {option('host')} or {option('port')}"
        ) from None
    server = DrainingServer(service, listener)
    # uvicorn sends a signal again once it has stopped, which would make a clean stop look failed.
    for ending in _ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, server.handle_exit)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    name = f"[{address}]" if family == socket.AF_INET6 else address
    url = f"http://{name}:{listener.getsockname()[1]}"
    logger.info("Serving %s (%s) at %s", rules, service.decider.sha256, url)
    gc.freeze()  # so that no collection has to walk the libraries
    server.serve_until_stopped()


def _address(host: str, token: str | None) -> tuple[socket.AddressFamily, str]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise FuzzyError(f"{option('host', host)} is not an address or a known name") from None
    family, *_, (address, *_) = min(found, key=lambda each: each[0] != socket.AF_INET)
    if not token and not ipaddress.ip_address(address).is_loopback:
        raise FuzzyError(
            f"other machines could reach {host}, so it needs a token\n"
            f"  hint: set {TOKEN_VARIABLE} to a long random text, for callers to send"
        )
    return family, str(address)


class DrainingServer(uvicorn.Server):
    """Once told to stop, it takes no new connection, and answers every one that it has."""

    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        config = uvicorn.Config(
            app,
            http=LimitedConnection,
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,  # an address may hold an applicant's values
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than a balancer's usual 60, so that it closes first
            timeout_graceful_shutdown=25,
        )
        super().__init__(config)
        self._listener = listener

    def serve_until_stopped(self) -> None:
        with self._listener:
            self.run([self._listener.dup()])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Accept the waiting connections first, since closing the listener would reset them."""
        for server in self.servers:
            server.close()
        waiting = []
        with self._listener, suppress(OSError):
            self._listener.setblocking(False)
            while True:
                waiting.append(self._listener.accept()[0])
        for connection in waiting:
            with suppress(OSError):
                await asyncio.get_running_loop().connect_accepted_socket(
                    lambda: LimitedConnection(self.config, self.server_state, {}), connection
                )
        await super().shutdown(sockets)
