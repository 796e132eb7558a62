# uv finds the Python that .python-version names, or downloads it.
OWN_UV := .uv/bin/uv
UV := $(or $(shell command -v uv),$(OWN_UV))
PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/installed
# Python caches what it imports, which is a small part of the whole, unless it is told not to.
COMPILE := $(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)
BENCHMARKS ?= ridge_wide banded permutations features context speech text parcels bilstm transcription memory scaling \
	calibration group group_calibration captioning_size ridge_tall paper

.PHONY: demo test pytest test-real test-slow lint bench lock

demo: $(INSTALLED)
	$(BIN)/snakemake --cores all

# The workers fill the cores, and threads of their own would only spin against each other.
PYTEST := OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest \
	--numprocesses auto --maxprocesses 4 --dist loadscope --no-loadscope-reorder

# The linters take only one core, so they run beside the tests.
test: $(INSTALLED)
	$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: $(INSTALLED)
	$(PYTEST)

test-real: $(INSTALLED)
	$(PYTEST) -m real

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

# The lock holds for every platform. The conda environment lists its part that jobs need.
lock: | $(UV)
	$(UV) pip compile --quiet --universal --no-annotate --upgrade --extra dev pyproject.toml \
		--custom-compile-command 'make lock' --output-file envs/constraints.txt
	sed -e '/- pip:/q' -e 's/- python=.*/- python=$(PYTHON_VERSION)/' envs/environment.yaml > envs/.next
	$(UV) pip compile --quiet --universal --no-annotate --no-header pyproject.toml \
		--constraint envs/constraints.txt | sed 's/^/      - /' >> envs/.next
	mv envs/.next envs/environment.yaml

$(INSTALLED): pyproject.toml envs/constraints.txt .python-version | $(UV)
	@command -v cc > /dev/null || { echo "Install a C compiler, for pycortex: gcc, or on a Mac, xcode-select --install"; exit 1; }
	@$(BIN)/python --version 2> /dev/null | grep -qF 'Python $(PYTHON_VERSION).' \
		|| $(UV) venv --quiet --clear --seed --python $(PYTHON_VERSION) .venv \
		|| { echo "Install Python $(PYTHON_VERSION): there is none here, and uv could not download it."; exit 1; }
	$(UV) pip install --quiet $(COMPILE) --python .venv \
		--constraint envs/constraints.txt --editable '.[dev]'
	touch $@

$(OWN_UV):
	@python3 -m venv .uv && .uv/bin/pip install --quiet uv \
		|| { echo "Install uv: https://docs.astral.sh/uv/getting-started/installation/"; exit 1; }
