IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
# Apple's python3 is 3.9, so look further.
PYTHON ?= $(or $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name $(IS_RECENT) && echo $$name && break; done),python3)
VENV := .venv
BIN := $(VENV)/bin
PEERS := .venv-peers

.PHONY: run test test-slow test-rivals check bench scores leaderboard docs pictures

run: $(VENV)/.installed
	$(BIN)/lagbench run quick

# The workers fill the cores, so BLAS threads would only spin.
test: $(VENV)/.installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadfile

test-slow: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto -m slow

# The first run downloads several GB. The published runs had one thread each.
test-rivals: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -m rivals tests/methods/test_rivals.py tests/published

check: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(PEERS)/.installed
	$(PEERS)/bin/pytest benchmarks -m "" $(ARGS)

# Runs the built-in methods again, and replaces their published scores.
scores: $(VENV)/.installed
	$(BIN)/lagbench run standard --force --out results/standard
	$(BIN)/lagbench run public --force --out results/public
	$(BIN)/lagbench publish results/standard results/public

# From the published scores. The page shows examples of our own data only. Where the manual is published
# beside it, MANUAL=manual/ gives the pages their link.
leaderboard: $(VENV)/.installed
	rm -rf results/board leaderboard/results.* leaderboard/core/results.*
	$(BIN)/lagbench run standard --examples --out results/board/standard
	$(BIN)/lagbench run public --out results/board/public
	$(BIN)/lagbench report results/board/standard results/board/public --out leaderboard --figures svg \
		$(if $(MANUAL),--manual $(MANUAL))
	$(BIN)/lagbench report leaderboard/core $(if $(MANUAL),--manual ../$(MANUAL))

# The manual as a site, in leaderboard/manual. A broken link fails it.
docs: $(VENV)/.installed-docs
	rm -rf leaderboard/manual
	$(BIN)/python -m docs.tools.site leaderboard/manual

# The tutorials' pictures, from their own code.
pictures: $(VENV)/.installed
	$(BIN)/python -m docs.tools.examples

# An environment that an older Python left behind is replaced.
define environment
@$(@D)/bin/python $(IS_RECENT) || { \
	$(PYTHON) $(IS_RECENT) || { echo "lagbench needs Python 3.11 or later; name it, as in: make PYTHON=python3.12" >&2; exit 1; }; \
	$(PYTHON) -m venv --clear $(@D); }
endef

$(VENV)/.installed: pyproject.toml
	$(environment)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml
	$(environment)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed

$(VENV)/.installed-docs: pyproject.toml
	$(environment)
	$(BIN)/pip install --quiet --editable ".[docs]"
	touch $@ $(VENV)/.installed

$(PEERS)/.installed: pyproject.toml benchmarks/requirements.txt
	$(environment)
	$(PEERS)/bin/pip install --quiet --editable ".[anndata]" --requirement benchmarks/requirements.txt
	touch $@
