PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
BENCHMARKS ?= ridge_wide banded permutations features context bilstm transcription memory scaling \
	captioning_size ridge_tall paper

.PHONY: demo test test-slow lint bench

demo: $(INSTALLED)
	$(BIN)/snakemake --cores all

# The workers fill the cores, and threads of their own would only spin against each other.
test: lint
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint
	$(BIN)/snakemake --lint --configfile config/captioning-demo.yaml

# One after another, because each needs the machine to itself.
bench: $(INSTALLED)
	for name in $(BENCHMARKS); do PYTHONPATH=tests $(BIN)/python tests/benchmarks/$$name.py || exit; done

$(INSTALLED): pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/constraints.txt --editable '.[dev]'
	touch $@
