PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SAMPLE := samples/sad-to-happy.mp4

.PHONY: demo test lint fetched

demo: .venv/installed fetched
	$(BIN)/seqfer analyze $(SAMPLE) -o out

# Two processes with one thread each, as libraries that spin while they wait would slow each other down.
test: .venv/installed-dev fetched
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/installed

# Run every time: it downloads only what is missing or has changed.
fetched: | $(BIN)/python
	$(BIN)/python fetch.py models samples
