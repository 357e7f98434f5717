"""Following a long job, stopping it, and downloading what it made."""

from dataclasses import dataclass
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fuzzylang.errors import FuzzyError
from fuzzylang.workbench.failures import Failure
from fuzzylang.workbench.jobs import Download, Job
from fuzzylang.workbench.routing import answer, attempt_in_thread

_WAIT_SECONDS = 0.25


@dataclass(frozen=True)
class JobState:
    step: str
    done: float | None
    finished: bool
    result: object
    download: str | None
    failure: Failure | None


async def state(request: Request) -> Response:
    """A job's progress or result. It first waits a moment, so the page can poll without a pause."""
    job = _job(request)
    finished = await run_in_threadpool(job.finished.wait, _WAIT_SECONDS)
    download = job.result.name if isinstance(job.result, Download) else None
    result = job.result.notes if isinstance(job.result, Download) else job.result
    found = JobState(job.step, job.done, finished, result, download, job.failure)
    return await attempt_in_thread(request, lambda: answer(found))


async def stop(request: Request) -> Response:
    _job(request).stop.set()
    return answer(None)


async def download(request: Request) -> Response:
    made = _job(request).result
    if not isinstance(made, Download):
        raise FuzzyError("this job has made no file")
    disposition = f"attachment; filename*=UTF-8''{quote(made.name, safe='')}"
    return Response(
        made.content, 200, {"Content-Disposition": disposition}, "application/octet-stream"
    )


def _job(request: Request) -> Job:
    job: Job = request.app.state.jobs[request.path_params["name"]]
    return job


ROUTES = [
    Route("/api/jobs/{name}", state, methods=["POST"]),
    Route("/api/jobs/{name}/stop", stop, methods=["POST"]),
    Route("/api/jobs/{name}/download", download),
]
