"""How a function becomes a route.

A route is `def name(folder: Folder, ask: SomeStruct) -> result`, at `POST /api/name` with hyphens
for underscores. The request's JSON is checked against the struct, and the result goes back as JSON.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, get_type_hints

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fuzzylang.errors import FuzzyError
from fuzzylang.workbench.failures import Failure, attempt
from fuzzylang.workbench.folder import Folder
from fuzzylang.workbench.jobs import Job

_Result = TypeVar("_Result")
Handler = Callable[[Folder, Any], object]

_LARGEST_REQUEST = 64_000_000  # room for the largest rule file, with every letter escaped


def call(handler: Handler) -> Route:
    """A route that answers at once."""

    async def endpoint(request: Request) -> Response:
        action = await _action(handler, request)
        return await attempt_in_thread(request, lambda: answer(action()))

    return _route(handler, endpoint)


def job(handler: Handler) -> Route:
    """A route that starts a job and answers with its name.

    Library calls within the handler report progress and can be stopped, with no code of its own.
    """

    async def endpoint(request: Request) -> Response:
        started = Job(request.app.state.folder, await _action(handler, request))
        return answer(request.app.state.jobs.add(started))

    return _route(handler, endpoint)


def answer(result: object, status: int = 200) -> Response:
    """A JSON response. Dataclasses become objects, NumPy's values plain ones, and NaN null."""
    content = msgspec.json.encode(result, enc_hook=_plain)
    return Response(content, status, media_type="application/json")


async def attempt_in_thread(request: Request, action: Callable[[], _Result]) -> _Result:
    """Run an action in a thread, so that other requests go on meanwhile."""
    return await run_in_threadpool(attempt, request.app.state.folder, action)


def folder_of(request: Request) -> Folder:
    """The served folder. A request from a tab that was opened on another folder is refused."""
    folder: Folder = request.app.state.folder
    if request.headers.get("workbench-folder", folder.identity) != folder.identity:
        raise Failure("the workbench is now open on another folder", "Offline")
    return folder


def on_failure(_: Request, error: Exception) -> Response:
    failure = error if isinstance(error, Failure) else Failure(str(error), type(error).__name__)
    return answer(failure, 409 if failure.kind == "ChangedOnDisk" else 422)


def _route(handler: Handler, endpoint: Callable[[Request], Any]) -> Route:
    return Route(f"/api/{handler.__name__.replace('_', '-')}", endpoint, methods=["POST"])


async def _action(handler: Handler, request: Request) -> Callable[[], object]:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > _LARGEST_REQUEST:
            raise FuzzyError("this is far larger than a rule file may be")
    try:
        ask = msgspec.json.decode(body or b"{}", type=get_type_hints(handler)["ask"])
    except (ValueError, RecursionError) as error:
        raise FuzzyError(f"the workbench cannot read this request: {error}") from None
    return partial(handler, folder_of(request), ask)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, str):
        return "".join(value)  # msgspec takes no subclass
    raise NotImplementedError(f"a {type(value).__name__} has no JSON")
