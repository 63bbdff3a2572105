PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
# DVC runs whichever `python` is on PATH.
ACTIVE := PATH="$(BIN):$$PATH"

.PHONY: run test test-lowest lint reference

run: .venv/installed
	$(ACTIVE) dvc repro

test: .venv/installed-for-tests
	$(ACTIVE) pytest -q

# The sample and a selection of tests, with each dependency at its lower bound and a cache of its own.
LOWEST := $(CURDIR)/.venv/lowest
LOWEST_TESTS ?= tests/core tests/models/test_hub.py tests/ingest/test_times.py \
	tests/scoring/test_evaluation.py tests/scoring/test_ratings.py tests/scoring/test_replies.py
test-lowest: export DUCKPREP_CACHE_DIR := $(LOWEST)/cache
test-lowest: .venv/lowest/installed
	rm -rf "$(LOWEST)/sample"
	"$(LOWEST)/bin/duckprep" run -o "$(LOWEST)/sample"
	"$(LOWEST)/bin/pytest" -q $(LOWEST_TESTS)

lint: .venv/installed-for-tests
	$(ACTIVE) ruff check .
	$(ACTIVE) ruff format --check .
	$(ACTIVE) mypy
	$(ACTIVE) lint-imports

# params.yaml and the tables in docs/ come from the declarations.
reference: .venv/installed
	$(ACTIVE) python docs/reference.py

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-for-tests: .venv/pyvenv.cfg pyproject.toml constraints.txt
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable ".[test,lint]"
	touch $@ .venv/installed

# torch stays at its pin, because each other release is a download of gigabytes.
.venv/lowest/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv/lowest
	sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([^,"]*\).*/\1==\2/p' pyproject.toml \
		| grep -v '^torch==' > .venv/lowest/bounds.txt
	grep '^torch==' constraints.txt >> .venv/lowest/bounds.txt
	"$(LOWEST)/bin/python" -m pip install --quiet --no-compile -r .venv/lowest/bounds.txt --editable . hypothesis pytest
	touch $@
