PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# Compiled bytecode cuts the start-up of dbt and Great Expectations to a third.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --constraint constraints.txt
CONFORMANCE := -m pytest tests/conformance --engine

.PHONY: demo test lint test-install test-engines test-trino-cluster test-spark test-next-dbt

demo: $(VENV)/.demo
	$(BIN)/quartiles demo

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --ignore tests/install

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Installs the committed tree, as a wheel and from its git URL, and runs it far from the checkout.
test-install: $(VENV)/.dev
	$(BIN)/pytest tests/install

# Needs the Postgres server's programs, and micromamba to fetch Trino. The tests start and stop the servers.
test-engines: .engines/trino test-on-trino test-on-postgres test-on-portable

test-on-%: $(VENV)/.dev
	$(BIN)/python $(CONFORMANCE) $*

test-on-trino: .engines/trino

test-trino-cluster: $(VENV)/.dev .engines/trino
	$(BIN)/python $(CONFORMANCE) trino_cluster

# pyspark breaks Great Expectations, so it has an environment of its own. It needs Java 17.
test-spark: $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing .venv-spark
	$(INSTALL) --python .venv-spark --editable . 'dbt-spark[session]' pytest
	.venv-spark/bin/python $(CONFORMANCE) spark

# The macros on dbt 1.12, which the Python package does not yet install.
test-next-dbt: $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing .venv-next
	$(INSTALL) --python .venv-next --editable . pytest sqlglot
	$(BIN)/uv pip install --quiet --python .venv-next dbt-core==1.12.0 dbt-core-experimental-parser==2.0.0a4
	.venv-next/bin/pytest tests/conformance tests/macros

.engines/trino:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge trino-server=434

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv

$(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing quartiles[$*] into $(VENV) ..."
	@$(INSTALL) --python $(VENV) --editable '.[$*]'
	@touch $@

.PRECIOUS: $(VENV)/.%
