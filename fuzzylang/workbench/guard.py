"""Who may use the server: the holder of its token, on its own page. Every route is behind this."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_HEADERS = {
    # The editor, the charts and the grid write their own style sheets.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_REFUSAL = (
    "This workbench is private. Open the whole address that `fuzzylang workbench` printed when it "
    "last started, or start it again."
)


class Guard:
    """Refuses other callers. It is plain ASGI, as Starlette's middleware lets WebSockets past."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        names = ("127.0.0.1", "localhost")
        self._hosts = {name if port == 80 else f"{name}:{port}" for name in names}
        self._cookie = f"fuzzylang-{port}"  # a browser shares cookies among a host's ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        has_token = self._is_token(connection.query_params.get("token"))
        allowed = self._is_local(connection) and (has_token or self._has_cookie(connection))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if allowed and has_token:
                    cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        if allowed:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send_with_headers)

    def _is_token(self, text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(errors="replace"), self._token.encode())

    def _is_local(self, connection: HTTPConnection) -> bool:
        """Whether the request is addressed to this server, and not from another site's page."""
        host, origin = connection.headers.get("host"), connection.headers.get("origin")
        return host in self._hosts and origin in (None, f"http://{host}")

    def _has_cookie(self, connection: HTTPConnection) -> bool:
        """Whether the request has the token's cookie, and comes from the workbench's own page.

        A page on another port of this machine also sends the cookie, and sends no Origin for a GET.
        """
        site = connection.headers.get("sec-fetch-site", "none")
        from_here = "origin" in connection.headers or site in ("same-origin", "none")
        return from_here and self._is_token(connection.cookies.get(self._cookie))
