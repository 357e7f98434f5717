"""Long jobs: each runs in a thread, while the page asks how far it is and may stop it."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fuzzylang.errors import FuzzyError
from fuzzylang.progress import reporting_to
from fuzzylang.workbench.failures import Failure, attempt
from fuzzylang.workbench.folder import Folder

_MOST_KEPT = 20


@dataclass(frozen=True)
class Download:
    """A job's result that the browser saves as a file called `name`. The page gets `notes`."""

    name: str
    content: bytes
    notes: Sequence[str] = ()


class Job:
    """An action in its own thread, with its progress, and then its `result` or `failure`."""

    def __init__(self, folder: Folder, action: Callable[[], object]) -> None:
        self.step = "starting"
        self.done: float | None = None
        self.result: object = None
        self.failure: Failure | None = None
        self.stop, self.finished = threading.Event(), threading.Event()
        threading.Thread(target=self._run, args=(folder, action), daemon=True).start()

    def _run(self, folder: Folder, action: Callable[[], object]) -> None:
        try:
            with reporting_to(self._advance, self.stop.is_set):
                self.result = attempt(folder, action)
        except Failure as failure:
            self.failure = failure
        finally:
            self.finished.set()

    def _advance(self, step: str, done: float | None) -> None:
        self.step, self.done = step, done


class Jobs:
    """The jobs that are running, and the last few that finished."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}

    def add(self, job: Job) -> str:
        finished = [name for name, each in list(self._jobs.items()) if each.finished.is_set()]
        for name in finished[:-_MOST_KEPT]:
            self._jobs.pop(name, None)
        self._jobs[name := secrets.token_hex(8)] = job
        return name

    def __getitem__(self, name: str) -> Job:
        if name not in self._jobs:
            raise FuzzyError("this job ended when the workbench was restarted; start it again")
        return self._jobs[name]
