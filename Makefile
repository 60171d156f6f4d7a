PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
POTTS := $(BIN)/potts
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
# Where `make verify` writes. The shipped certificates are never overwritten.
OUT ?= build/certificates

.PHONY: verify check test lint bench setup

verify: $(VENV)/.runtime
ifdef q
	@$(POTTS) prove --method paper --q '$(q)' -o '$(OUT)/paper/q$(q).json'
else
	@$(POTTS) paper -o '$(OUT)/paper'
	@$(POTTS) ferro paper -o '$(OUT)/ferro'
endif

check: $(VENV)/.runtime
	@$(POTTS) check $(sort $(wildcard certificates/*.json certificates/*/*.json))

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(only)

setup: $(VENV)/.runtime

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[dev,dask]'
	@touch $@ $(VENV)/.runtime
