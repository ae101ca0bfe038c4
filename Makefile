PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready
NEWER := .venv/newer
NEWER_BIN := $(NEWER)/$(notdir $(BIN))
# Upstream Hermes needs 3.14. The build under test also runs on older ones.
NEWER_PYTHON ?= $(if $(shell python3.14 -V 2>/dev/null),python3.14,$(PYTHON))

.PHONY: demo test test-newer lint format

demo: $(READY)
	@$(BIN)/python tests/demo.py

test: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# Only files with the marker are loaded, as the others import what this environment lacks.
test-newer: $(NEWER)/.ready
	$(NEWER_BIN)/python -m pytest -m 'both_hermes or newer_hermes' \
	  $(or $(ARGS),$(shell grep -rlE --include='test_*.py' 'mark\.(both|newer)_hermes' tests))

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd src && ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else \
	  "Hermes needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[dev,calendar,train]'
	@touch $@

$(NEWER)/.ready: tests/newer/requirements.txt pyproject.toml
	$(NEWER_PYTHON) -m venv --clear $(NEWER)
	$(NEWER_BIN)/python -m pip install --quiet --disable-pip-version-check \
	  --require-hashes --only-binary :all: -r $<
	$(NEWER_BIN)/python -m pip install --quiet --disable-pip-version-check \
	  --no-deps --no-build-isolation -e .
	@touch $@
