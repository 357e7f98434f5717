"""The service's routes."""

import asyncio
import gc
import logging
import re
import traceback
from collections.abc import Mapping
from pathlib import Path
from time import perf_counter
from typing import Any

import msgspec
from prometheus_client.exposition import choose_encoder
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from fuzzylang.api.deciding import Decider, decode
from fuzzylang.errors import FuzzyError, counted, listing
from fuzzylang.service.access import admit
from fuzzylang.service.decision_log import DecisionLog
from fuzzylang.service.metrics import ServiceMetrics
from fuzzylang.service.openapi import describe
from fuzzylang.service.requests import MOST_APPLICANTS, json_body, parameter
from fuzzylang.service.versions import load_version

logger = logging.getLogger("fuzzylang.service")

Headers = Mapping[bytes, bytes]

_SECONDS_A_TURN = 0.001  # a list gives way to other requests this often
_COUNTS = {str(count): count for count in range(100)}


class ScoringService:
    """An ASGI application. Every request comes through `__call__`, which checks access first."""

    def __init__(self, path: Path, log: Path | None = None, token: str | None = None) -> None:
        self._path = path
        self._token = token.encode(errors="surrogateescape") if token else None
        self._metrics = ServiceMetrics()
        self._serve(load_version(path))
        self._log = DecisionLog(log) if log else None
        self._log_fault: str | None = None
        self._reloading = asyncio.Lock()
        self._routes = {
            "/score": (["POST"], self._score),
            "/reload": (["POST"], self._reload),
            "/health": (["GET", "HEAD"], self._health),
            "/metrics": (["GET", "HEAD"], self._show_metrics),
            "/openapi.json": (["GET", "HEAD"], self._openapi),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        route = scope["path"] if scope["path"] in self._routes else "other"
        headers = dict(scope["headers"])
        try:
            admit(headers, route, self._token)
            if route == "other":
                raise HTTPException(404, f"the routes are {listing(self._routes, 'and')}")
            methods, answer = self._routes[route]
            if scope["method"] not in methods:
                allowed = {"Allow": ", ".join(methods)}
                raise HTTPException(405, f"{route} takes {methods[0]}", allowed)
            response = await answer(scope["query_string"], headers, receive)
        except HTTPException as error:
            response = _Json({"error": error.detail}, error.status_code)
            response.headers.update(error.headers or {})
        except ClientDisconnect:
            return
        except Exception as error:
            # An error's own message may quote an applicant, so only its kind and place are logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logger.error("%s failed with %s\n%s", route, type(error).__name__, place)
            response = _Json({"error": "the service failed; its log says where"}, 500)
        self._metrics.requests[route, response.status_code] += 1
        if route == "/score":
            self._metrics.time_score(perf_counter() - started)
        await response(scope, receive, send)

    async def _score(self, query: bytes, headers: Headers, receive: Receive) -> Response:
        body = await json_body(headers, receive)
        decider = self.decider  # taken once, so that a reload cannot split a list
        reasons = _count_of_reasons(query, decider)
        lines: list[bytes] | None = [] if self._log else None
        try:
            sent = decode(body)
            if isinstance(sent, list):
                replies = await _decide_each(decider, sent, reasons, lines)
            else:
                replies = [decider.decide(sent, reasons, lines)]
        except FuzzyError as error:
            raise HTTPException(400, str(error)) from None
        response = _Json(replies if isinstance(sent, list) else replies[0])
        if self._log and lines:
            self._record(self._log, b"".join(lines))
        for reply in replies:
            self._metrics.decisions[reply["status"]] += 1
        return response

    def _record(self, log: DecisionLog, lines: bytes) -> None:
        """Log the decisions, or else refuse them. A fault is reported once, as is recovery."""
        fault = None
        try:
            log.append(lines)
        except (OSError, FuzzyError) as error:
            fault = _cause(error)
        if fault != self._log_fault:
            self._log_fault = fault
            logger.warning("%s %s", log.path, f"cannot be written: {fault}" if fault else "works")
        if fault:
            raise HTTPException(503, f"no decision is given, as it cannot be logged: {fault}")

    async def _reload(self, query: bytes, headers: Headers, receive: Receive) -> Response:
        sha256 = parameter(query, "rules_sha256")
        if sha256 is not None and not re.fullmatch("[0-9a-f]{64}", sha256):
            raise HTTPException(400, "rules_sha256 must be 64 digits and letters from a to f")
        async with self._reloading:
            before = self.decider
            try:
                after = await asyncio.to_thread(load_version, self._path, before, sha256)
            except (FuzzyError, OSError) as error:
                logger.warning("Still serving %s: %s", before.sha256, _cause(error))
                return _Json({"error": _cause(error), "rules_sha256": before.sha256}, 409)
            if after is not before:
                self._serve(after)
                logger.info("Now serving %s", after.sha256)
                # A version refers to itself, so only the collector frees its machine code.
                asyncio.get_running_loop().call_later(1, gc.collect)
            return _Json({"rules_sha256": after.sha256, "changed": after is not before})

    async def _health(self, query: bytes, headers: Headers, receive: Receive) -> Response:
        return _Json({"status": "ok", "rules_sha256": self.decider.sha256})

    async def _show_metrics(self, query: bytes, headers: Headers, receive: Receive) -> Response:
        encode, kind = choose_encoder(headers.get(b"accept", b"").decode("latin-1"))
        return Response(encode(self._metrics), media_type=kind)

    async def _openapi(self, query: bytes, headers: Headers, receive: Receive) -> Response:
        return _Json(describe(self.decider, needs_token=self._token is not None))

    def _serve(self, decider: Decider) -> None:
        self.decider = decider
        self._metrics.rules_sha256 = decider.sha256


async def _decide_each(
    decider: Decider, items: list[object], reasons: int, lines: list[bytes] | None
) -> list[dict[str, Any]]:
    if len(items) > MOST_APPLICANTS:
        many = counted(len(items), "applicant")
        raise HTTPException(400, f"the list has {many}, and the limit is {MOST_APPLICANTS:,}")
    replies = []
    turn_ends = perf_counter() + _SECONDS_A_TURN
    for number, item in enumerate(items, 1):
        try:
            replies.append(decider.decide(item, reasons, lines))
        except FuzzyError as error:
            raise FuzzyError(f"applicant {number}: {error}") from None
        if perf_counter() > turn_ends:
            await asyncio.sleep(0)
            turn_ends = perf_counter() + _SECONDS_A_TURN
    return replies


def _count_of_reasons(query: bytes, decider: Decider) -> int:
    text = parameter(query, "reasons")
    if text is None:
        return 0
    if (count := _COUNTS.get(text)) is not None and count <= decider.most_reasons:
        return count
    if decider.why_no_reasons:
        raise HTTPException(400, f"these rules give no reasons: {decider.why_no_reasons}")
    raise HTTPException(400, f"reasons must be a whole number from 0 to {decider.most_reasons}")


def _cause(error: FuzzyError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


class _Json(Response):
    """A JSON response. Starlette's own takes longer to build than a decision does."""

    background = None

    def __init__(self, value: object, code: int = 200) -> None:
        self.status_code, self.body = code, msgspec.json.encode(value)
        length = b"%d" % len(self.body)
        self.raw_headers = [(b"content-length", length), (b"content-type", b"application/json")]
