export PYTHON ?= python3
BIN := .venv/bin
# Without cached bytecode, every process compiles the source again.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := $(BIN)/pytest -q -n auto
# The layers that work in memory, with no company on disk, and the two records that a change can outdate.
QUICK := $(addprefix tests/,accounting banking intake kernel release/test_fold.py release/test_surface.py)

.PHONY: demo check test test-long test-deep services tryton suite ruff lint bench mutants pictures pins surface fold stored

demo: .venv/installed-base
	$(BIN)/remitgate demo

check: ruff
	$(PYTEST) --dist loadfile -m "not deep" --ignore tests/accounting/sync/test_tryton.py $(QUICK)

# Side by side, so that the cores have work while a download is awaited.
test:
	$(MAKE) --no-print-directory -j3 lint suite

services:
	.ci/install-services

tryton: .venv/installed
	.ci/install-tryton

suite: .venv/installed services tryton
	$(PYTEST) --dist loadfile --no-loadscope-reorder -m "not (long or deep)"

test-long: .venv/installed services
	$(PYTEST) --dist loadfile -m long tests/console

test-deep: .venv/installed
	$(PYTEST) -m deep

lint: ruff
	$(BIN)/mypy
	$(BIN)/lint-imports

ruff: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

bench: .venv/installed
	$(BIN)/python -m benchmarks

# Ten to 25 minutes on two cores. Run it again to go on after a stop; `make mutants SIZE=20` takes a smaller sample.
SIZE ?= 300
SEED ?= 4
mutants: .venv/installed
	test -d .venv/mutants || $(BIN)/python -m pip install --quiet --target .venv/mutants cosmic-ray==8.9.0
	PYTHONPATH=.venv/mutants $(BIN)/python -m benchmarks.mutants --size $(SIZE) --seed $(SEED)

# Retakes the README's pictures.
pictures: .venv/installed
	$(BIN)/python docs/images/retake.py

# Rewrites constraints.txt from what is installed.
pins: .venv/installed
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

# Rewrites the snapshot of the public surface, after a deliberate addition.
surface: .venv/installed
	$(BIN)/python -m tests.release.surface

# Records the code of a new fold version.
fold: .venv/installed
	$(BIN)/python -m tests.release.fold

# Stores a company in the journal's current format, while that is unreleased.
stored: .venv/installed
	$(BIN)/python -m tests.release.stored

.venv/installed-base: pyproject.toml constraints.txt
	.ci/install-packages .
	touch $@

.venv/installed: pyproject.toml constraints.txt
	.ci/install-packages ".[dev,ocr,cluster,models,postgres]"
	touch $@ .venv/installed-base
