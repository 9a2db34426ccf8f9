PYTHON ?= python3
BIN = .venv/bin

.PHONY: run lessons site test lint format test-slow test-hosting benchmarks animation

run: .venv/.app
	$(BIN)/backprop-lab $(ARGS)

lessons: .venv/.app
	$(BIN)/backprop-lab lessons $(ARGS)

site: .venv/.app
	$(BIN)/backprop-lab site backprop-site $(ARGS)

test: .venv/.test
	$(BIN)/pytest --ignore tests/browser --numprocesses auto --maxprocesses 4 --dist loadfile
	$(BIN)/pytest tests/browser

test-slow: .venv/.test
	$(BIN)/pytest -m slow $(ARGS)

lint: .venv/.test node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

format: .venv/.test node_modules/.installed
	$(BIN)/ruff format .
	npm run --silent format

# Fresh installs, Binder's build and a JupyterHub. The hub's proxy and axe-core come from npm.
test-hosting: .venv/.test .venv/.hosting
	npm install --silent --prefix .venv/npm configurable-http-proxy axe-core
	$(BIN)/pytest -m hosting $(ARGS)

benchmarks: .venv/.test .venv/.benchmark
	$(BIN)/python benchmarks/run_all.py $(ARGS)

animation: .venv/.test
	$(BIN)/python docs/make_animation.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or later is needed: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/.%: pyproject.toml $(wildcard backprop_lab/server/template/*) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter-out app,$*),[$*])'
	touch $@

node_modules/.installed: package.json
	npm install --no-audit --no-fund --ignore-scripts --loglevel error
	touch $@
