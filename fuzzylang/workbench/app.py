"""The workbench's ASGI application: its routes and its page, behind `Guard`."""

import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from fuzzylang.errors import FuzzyError
from fuzzylang.workbench.failures import Failure
from fuzzylang.workbench.folder import Folder
from fuzzylang.workbench.guard import Guard
from fuzzylang.workbench.jobs import Jobs
from fuzzylang.workbench.routes import ROUTES
from fuzzylang.workbench.routing import on_failure

PAGE = Path(__file__).with_name("page")

# Windows takes a file's type from its registry, where .js is often plain text.
mimetypes.add_type("text/javascript", ".js")


def application(folder: Folder, token: str, port: int) -> Guard:
    app = Starlette(
        routes=[*ROUTES, Mount("/", StaticFiles(directory=PAGE, html=True, check_dir=False))],
        exception_handlers={Failure: on_failure, FuzzyError: on_failure},
    )
    app.state.folder, app.state.jobs = folder, Jobs()
    return Guard(app, token, port)


def require_page() -> None:
    if not (PAGE / "app.js").is_file():
        raise FuzzyError(
            "this install lacks the workbench's page, which is built from libraries in the npm "
            "registry when fuzzylang is installed; every other command works\n  hint: where npm "
            "can be reached, install it again with `--force-reinstall --no-cache-dir`, or build a "
            "wheel there and install that"
        )
