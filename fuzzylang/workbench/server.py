"""Serving a folder on loopback."""

import secrets
import socket
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from fuzzylang.errors import FuzzyError, option
from fuzzylang.workbench.app import application, require_page
from fuzzylang.workbench.folder import RULES, Folder

USUAL_PORT = 8642
_LOOPBACK = "127.0.0.1"


class Workbench:
    """A server for a folder, or for a rule file's folder. It listens as soon as it is made.

    With no `port`, it takes the usual one, or else any that is free.
    """

    def __init__(self, place: Path, port: int | None = None) -> None:
        require_page()
        folder = Folder(place if place.is_dir() else place.parent)
        query = {"token": secrets.token_urlsafe(32)}
        if not place.is_dir():
            folder.path(place.name, RULES)
            query["file"] = place.name
        self._socket = _listen(port)
        port = self._socket.getsockname()[1]
        self.address = f"http://{_LOOPBACK}:{port}/?{urlencode(query)}"
        self._server = uvicorn.Server(
            uvicorn.Config(
                application(folder, query["token"], port),
                lifespan="off",
                log_level="critical",  # `failures` logs faults; the rest is noise on stopping
                proxy_headers=False,
                timeout_graceful_shutdown=1,
            )
        )

    def run(self) -> None:
        """Serve until `stop` is called, or Ctrl-C is pressed."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = str(error.strerror).partition(" (")[0]
        raise FuzzyError(
            f"port {port} cannot be used: {cause}\n"
            f"  hint: leave out {option('port')}, and a free one is found"
        ) from None
