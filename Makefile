PYTHON ?= python3
HALF ?= first
BIN := .venv/bin

.PHONY: run demo quick lowest test tooling lint bench faults

PARALLEL := --quiet --numprocesses auto --maxprocesses 8 --dist worksteal

# The tests start hundreds of Python processes. They share a bytecode cache, even where the shell turns caching off.
CACHED := PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX="$(CURDIR)/.venv/bytecode"

run: .venv/run.stamp  ## Start the server. ARGS="--port 9000" passes options on.
	$(BIN)/ladderkeep serve $(ARGS)

demo: .venv/run.stamp  ## Add a sample organization with simulated play, then start the server.
	$(BIN)/ladderkeep demo
	$(BIN)/ladderkeep serve $(ARGS)

quick: .venv/dev.stamp  ## The inner loop: on SQLite, without the tests that start servers or sweep many cases.
	$(CACHED) $(BIN)/pytest $(PARALLEL) -m 'not slow' $(ARGS)

lowest:  ## The quick tests, on the oldest versions of our libraries that pyproject.toml allows.
	$(PYTHON) -m venv --clear .venv/lowest
	sed -n '/^dependencies/,/^]/s/.*"\(.*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > .venv/lowest/requirements.txt
	grep -E '^(factory-boy|hypothesis|openskill|pytest.*|standardwebhooks|trueskill)==' requirements-dev.txt >> .venv/lowest/requirements.txt
	.venv/lowest/bin/pip install --quiet --no-compile --requirement .venv/lowest/requirements.txt
	$(CACHED) .venv/lowest/bin/pytest $(PARALLEL) -m 'not slow' --ignore tests/live $(ARGS)

test: .venv/dev.stamp  ## Run every test, on SQLite or a throwaway PostgreSQL. HALF=second runs each on the other.
	$(CACHED) $(BIN)/python -m tests.on_both_databases $(PARALLEL) -m 'not tooling' --half=$(HALF) $(ARGS)

tooling: .venv/dev.stamp  ## Test the wheel, generated clients, the API under fuzzing, accessibility, and the benchmarks' code.
	$(CACHED) $(BIN)/python -m tests.on_both_databases $(PARALLEL) -m tooling tests/live $(ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	export LADDERKEEP_DATA_DIR=.venv/lint-data DATABASE_URL= \
		&& $(BIN)/mypy && $(BIN)/ladderkeep makemigrations --check --dry-run

bench: .venv/dev.stamp  ## Measure speed. ARGS="--help" lists the parts.
	$(BIN)/python -m benchmarks $(ARGS)

faults: .venv/dev.stamp  ## File matches while killing things, then check that nothing was lost.
	$(BIN)/python -m benchmarks.faults $(ARGS)

.venv/run.stamp: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Ladderkeep needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@

.venv/dev.stamp: .venv/run.stamp requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	@touch $@
