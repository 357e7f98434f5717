PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint

demo: .venv/installed
	$(BIN)/fuzzylang infer rulebases/consumer/rules.fuzz rulebases/consumer/applicants.csv --decimals 3

test: .venv/installed-dev
	$(BIN)/pytest -n auto

# Also needs the programs that .ci/run installs.
test-slow: .venv/installed-all
	$(BIN)/pytest -n auto --dist loadfile -m "slow or external"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/bin/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --editable

.venv/installed: pyproject.toml | .venv/bin/uv
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/uv
	$(INSTALL) ".[dev]"
	touch $@

.venv/installed-all: pyproject.toml | .venv/bin/uv
	$(INSTALL) ".[dev,spark]"
	touch $@
