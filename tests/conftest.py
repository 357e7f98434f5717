import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from fuzzylang.cli import main

SHARED = Path(__file__).parents[2] / "shared"
os.environ["COLUMNS"] = "100"  # so that output wraps the same way in any terminal

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `fuzzylang` in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words, **options: CliRunner().invoke(
        main, list(map(str, words)), catch_exceptions=False, **options
    )


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public data in ../shared, which is not part of the project")
    return SHARED
