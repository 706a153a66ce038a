PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# Compiled bytecode cuts the start-up of dbt and Great Expectations to a third.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode
ON_EVERY_CORE := --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
CONFORMANCE := tests/conformance --engine
# A cloud warehouse's driver must reach nothing but its stand-in, and dbt 2 must download nothing.
NO_NETWORK := unshare --net --map-root-user

# What CI runs besides `test`, the longest first.
SUITES := test-slow-others test-slow-airflow test-trino-briefly test-install test-on-snowflake test-on-bigquery \
	test-oldest test-oldest-airflow test-on-postgres test-on-portable test-newest lint test-dbt2

.PHONY: demo golden test test-quick test-slow test-suites test-engines $(filter-out test-on-%,$(SUITES))

demo: $(VENV)/.demo
	$(BIN)/quartiles demo

test: $(VENV)/.dev
	$(BIN)/pytest $(ON_EVERY_CORE) -m 'not slow'

# The tests that need neither Airflow nor a browser, and little of dbt.
test-quick: $(VENV)/.dev
	$(BIN)/pytest $(ON_EVERY_CORE) -m 'not slow' tests/monitor tests/frames tests/analysis tests/files

test-suites: $(SUITES)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqlfluff lint tests/golden/compiled

# Writes the example project's compiled SQL again, after a change to the macros.
golden: $(VENV)/.dev
	$(BIN)/python -m tests.golden.compiling

test-slow: test-slow-others test-slow-airflow

test-slow-others: $(VENV)/.dev
	$(BIN)/pytest -m slow --ignore tests/airflow --ignore tests/demo

test-slow-airflow: $(VENV)/.dev
	$(BIN)/pytest -m slow tests/airflow tests/demo

# Installs the committed tree, as a wheel and from its git URL, and runs it far from the checkout.
test-install: $(VENV)/.dev
	$(BIN)/pytest tests/install

# Needs the Postgres server's programs, and micromamba to fetch Trino. The tests start and stop the servers.
test-engines: test-on-trino test-on-postgres test-on-portable

test-on-%: $(VENV)/.dev
	$(BIN)/pytest $(CONFORMANCE) $*

test-on-trino test-on-trino_cluster: .engines/trino

# Trino takes seconds to plan a fit, so CI leaves out the tests that fit most often.
test-trino-briefly: $(VENV)/.dev .engines/trino
	$(BIN)/pytest $(CONFORMANCE) trino -k 'test_state or test_overlaps or test_calendar or (get_wrong and True)'

# Needs Java 17.
test-on-spark: .venv-spark/.installed
	.venv-spark/bin/pytest $(CONFORMANCE) spark

test-on-snowflake: .venv-cloud/.installed
	$(NO_NETWORK) .venv-cloud/bin/pytest tests/stacks/test_snowflake.py $(CONFORMANCE) snowflake

test-on-bigquery: .venv-cloud/.installed
	$(NO_NETWORK) .venv-cloud/bin/pytest tests/stacks/test_bigquery.py

test-oldest: .venv-oldest/.installed
	.venv-oldest/bin/pytest -m 'not slow' tests/conformance tests/frames tests/files

# Airflow 3.1 under its own constraints and without dbt, whose tasks start the command of the main environment.
test-oldest-airflow: $(VENV)/.dev .venv-oldest-airflow/.installed
	TEST_AIRFLOW_PYTHON=$(CURDIR)/.venv-oldest-airflow/bin/python $(BIN)/pytest tests/airflow/test_tab.py

test-newest: .venv-newest/.installed
	.venv-newest/bin/pytest tests/conformance/test_state.py tests/conformance/test_history.py

test-dbt2: $(VENV)/.dev .venv-dbt2/.installed
	$(NO_NETWORK) $(BIN)/pytest tests/stacks/test_dbt2.py

.engines/trino:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge trino-server=434

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv

$(VENV)/.dev $(VENV)/.demo: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing quartiles[$*] into $(VENV) ..."
	@$(INSTALL) --python $(VENV) --constraint constraints.txt --editable '.[$*]'
	@touch $@

# Another stack has an environment of its own, with the packages in its file under constraints/.
# Whatever else it needs has the version in constraints.txt.
.venv-%/.installed: constraints/%.txt constraints.txt pyproject.toml | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	awk -F == '!seen[$$1]++' $< constraints.txt > $(@D)/constraints.txt
	$(INSTALL) --python $(@D) --constraint $(@D)/constraints.txt --requirement $< $(STACK_NEEDS)
	@touch $@

STACK_NEEDS = --editable '.[compare,dbt]' openpyxl pyarrow pytest sqlglot
.venv-newest/.installed: STACK_NEEDS = --editable . pyarrow pytest
.venv-oldest-airflow/.installed: STACK_NEEDS = --editable '.[airflow]'
.venv-dbt2/.installed: STACK_NEEDS = --only-binary :all:
