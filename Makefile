PYTHON ?= python3
BIN = .venv/bin
INSTALL ?= $(BIN)/python -m pip install

# The tests start hundreds of Python processes, which would each compile the package again.
unexport PYTHONDONTWRITEBYTECODE

UNIT_TESTS = $(BIN)/pytest --ignore tests/browser --numprocesses auto --maxprocesses 4 --dist loadfile
# A browser test often waits, so three workers keep two cores busy.
WORKERS ?= 3
BROWSER_TESTS = $(BIN)/pytest --numprocesses $(WORKERS) --dist loadgroup

.PHONY: run lessons site test test-slow test-hosting test-all lint format benchmarks animation

run: .venv/.app
	$(BIN)/backprop-lab $(ARGS)

lessons: .venv/.app
	$(BIN)/backprop-lab lessons $(ARGS)

site: .venv/.app
	$(BIN)/backprop-lab site backprop-site $(ARGS)

test: .venv/.test
	$(UNIT_TESTS)
	$(BROWSER_TESTS) tests/browser

test-slow: .venv/.test
	$(BROWSER_TESTS) -m slow $(ARGS)

test-hosting: .venv/.test .venv/.hosting .venv/npm/.installed
	$(BROWSER_TESTS) -m hosting $(ARGS)

test-all: .venv/.test .venv/.hosting .venv/npm/.installed .venv/.benchmark
	$(UNIT_TESTS) -m ""
	$(BROWSER_TESTS) -m "" tests/browser

lint: .venv/.test node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

format: .venv/.test node_modules/.installed
	$(BIN)/ruff format .
	npm run --silent format

benchmarks: .venv/.test .venv/.benchmark
	$(BIN)/python benchmarks/run_all.py $(ARGS)

animation: .venv/.test
	$(BIN)/python docs/make_animation.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or later is needed: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/.%: pyproject.toml $(wildcard backprop_lab/server/template/*) | $(BIN)/python
	$(INSTALL) --quiet --editable '.$(if $(filter-out app,$*),[$*])'
	touch $@

# The hosting tests need JupyterHub's proxy and axe-core.
.venv/npm/.installed: | $(BIN)/python
	npm install --silent --prefix .venv/npm configurable-http-proxy axe-core
	touch $@

node_modules/.installed: package.json
	npm install --no-audit --no-fund --ignore-scripts --loglevel error
	touch $@
