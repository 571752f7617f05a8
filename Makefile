# The embedded database, which the demo and the tests use, has no build for a later Python than these.
suits = $(shell $(1) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) and print("$(1)")' 2>/dev/null)
PYTHON ?= $(or $(call suits,python3),$(call suits,python3.13),$(call suits,python3.12),$(call suits,python3.11),$(error \
  Install Python 3.13, 3.12 or 3.11. Python 3.14 also works if you set MONGODB_URI and name it, as in: make demo PYTHON=python3.14))
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# The path of a real mongod. Unless one is named, conda-forge's is installed.
MONGOD ?= $$(.ci/install-mongod)

# The tests start many processes, and each would otherwise compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install install-dev test test-mongodb soak lint bench

demo: install
	@$(BIN)/intake demo

install: $(VENV)/installed

install-dev: $(VENV)/installed-dev

# A test spends much of its time waiting for another process, so four at once suit two cores as well.
# A -m in ARGS takes the place of this one.
test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses 4 -m "not slow and not soak" $(ARGS)

# Each of these processes starts a server of its own.
test-mongodb: $(VENV)/installed-dev
	mongod=$(MONGOD) && TEST_MONGOD=$$mongod $(BIN)/pytest --numprocesses 2 -m real_mongodb $(ARGS)

soak: $(VENV)/installed-dev
	mongod=$(MONGOD) && TEST_MONGOD=$$mongod $(BIN)/pytest -m soak $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peers need other versions than those pinned, so they get an environment of their own.
bench:
	$(PYTHON) -m venv $(VENV)/bench
	$(VENV)/bench/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[peers]' websockets
	$(VENV)/bench/bin/python -m benchmarks $(ARGS)

$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "That Python is too old. Install Python 3.13, 3.12 or 3.11.")'
	@echo "Installing into $(VENV)..." >&2
	@$(PYTHON) -m venv $(VENV)
	@$(PIP) --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	@$(PIP) --editable '.[dev]'
	@touch $@
