"""The package works away from the checkout, however it was installed."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv", path=Path(sys.executable).parent) or "uv"

pytestmark = pytest.mark.slow


def run(*words, cwd):
    return subprocess.run(words, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run("git", "clone", ROOT, "clone", cwd=folder)
    run(UV, "build", "--out-dir", folder, "clone", cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    clone = wheel.parent / "clone"
    wanted = run("git", "ls-files", "fuzzylang", cwd=clone).split()
    beside = run("git", "ls-files", "rulebases", "grammar/*.lark", cwd=clone).split()
    assert {*wanted, *(f"fuzzylang/{name}" for name in beside)} - names == set()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_then_infer(source, wheel, tmp_path):
    run(UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    package = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(UV, "pip", "install", "--python", "env", package, cwd=tmp_path)
    program = tmp_path / "env/bin/fuzzylang"
    run(program, "--help", cwd=tmp_path)
    run(program, "init", cwd=tmp_path)
    scored = run(program, "infer", "rules.fuzz", "applicants.csv", cwd=tmp_path)
    assert scored.count(",ok,") == len((tmp_path / "applicants.csv").read_text().splitlines()) - 1
