# Every target sets up what it needs in .venv; only Python 3.11 or later is required.
PYTHON ?= python3
BIN := .venv/bin
SATCLASS := $(BIN)/satclass
LONG := results/eluder results/frontier
PYTEST_ARGUMENTS ?= -n auto
BENCHMARKS := figure3 commands measures further_measures sparse dense real classes census hunts solvers refutation

.PHONY: table test test-long test-lowest lint verify verify-long published bench

table: .venv/base  ## Solve the seven rows of Figure 3
	$(SATCLASS) run experiments/figure3.toml --again

test: .venv/test
	$(BIN)/pytest -q -n auto

test-long: .venv/test  ## Hundreds of random questions on 4 points, against enumeration
	SATCLASS_QUESTIONS=400 $(BIN)/pytest -q -n auto tests/runner/test_random_questions.py

test-lowest: .venv/lowest/installed  ## The tests, with the lowest versions in pyproject.toml
	.venv/lowest/bin/pytest -q $(PYTEST_ARGUMENTS)

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: .venv/base  ## Check the stored results again, but for the long refutations
	$(SATCLASS) verify $(filter-out $(LONG) results/open-cases results/papers results/relations results/README.md,$(wildcard results/*))

verify-long: .venv/base  ## Prove those again, and measure the expanded constructions
	$(BIN)/python -m experiments.verify_expanded results
	$(SATCLASS) verify $(LONG) --timeout 1000000

published: .venv/base  ## Check and store the classes that the teaching paper prints
	$(SATCLASS) run experiments/published.toml --again

bench: $(BENCHMARKS:%=bench-%)

bench-%: .venv/base  ## Run experiments/benchmarks/NAME.py
	$(BIN)/python -m experiments.benchmarks.$*

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test .venv/lint: .venv/%: .venv/base
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

# The lowest versions have wheels only for the lowest supported Python, so use PYTHON=python3.11.
.venv/lowest/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) --resolution lowest-direct --editable ".[test]"
	touch $@

-include experiments/*.mk
