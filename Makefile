EXPERIMENT ?= paper
# Where the real data is at hand, nothing is downloaded.
DATA_DIR ?= $(wildcard ../shared/data)
PROGRAM := cargo run --release --locked --quiet --
CURVESTACK = $(PROGRAM) $(if $(DATA_DIR),--data-dir $(DATA_DIR))
# The experiments whose tables are committed.
STORED := $(notdir $(patsubst %/manifest.json,%,$(wildcard results/*/manifest.json)))

.PHONY: reproduce-table verify test test-install lint schema bench bench-accuracy bench-intervals

reproduce-table:
	$(CURVESTACK) run experiments/$(EXPERIMENT).toml

verify:
	@status=0; for name in $(if $(filter command line,$(origin EXPERIMENT)),$(EXPERIMENT),$(STORED)); do \
	  $(CURVESTACK) verify experiments/$$name.toml || status=1; \
	done; exit $$status

# Tests that need the reference data, Chromium or Slurm show as ignored or skipped. They run where
# what they need is there, and always in CI.
TEST := cargo test --release --locked
test:
	$(TEST)
ifneq ($(CI)$(wildcard ../shared/reference),)
	$(TEST) --lib --test cli -- --ignored shared:: published::
endif
ifneq ($(CI)$(shell test "$$(id -u)" = 0 && command -v slurmd),)
	tests/slurm/one-node $(TEST) --offline --test cli -- --ignored slurm::
endif
ifneq ($(CI)$(shell command -v npm),)
	$(MAKE) node_modules
	node --test tests/browser/*.test.js
else
	@echo "skipped: the browser tests need Node.js and Chromium"
endif

# Builds three times over, so it is no part of CI.
test-install:
	tests/install

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

.peers/lint/installed: benches/lint-requirements.txt
	python3 -m venv .peers/lint
	.peers/lint/bin/pip install --quiet --requirement $<
	touch $@

lint: node_modules .peers/lint/installed
	cargo fmt --check
	cargo clippy --all-targets --locked -- --deny warnings
	npx eslint .
	npx tsc
	.peers/lint/bin/ruff check --no-cache
	.peers/lint/bin/ruff format --no-cache --check
	.peers/lint/bin/mypy --cache-dir .peers/mypy

schema:
	$(CURVESTACK) schema > schemas/spec.schema.json

# The peers of the benchmarks. R comes from conda-forge, and needs micromamba.
PYTHON := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 .peers/py/bin/python

.peers/py/installed: benches/requirements.txt
	test -x .peers/py/bin/python || python3 -m venv .peers/py
	.peers/py/bin/pip install --quiet --requirement $<
	touch $@

.peers/data/installed: benches/data-requirements.txt .peers/py/installed
	.peers/py/bin/pip install --quiet --no-deps --upgrade --target $(@D) --requirement $<
	touch $@

.peers/r/bin/Rscript:
	micromamba create --yes --quiet --prefix $(CURDIR)/.peers/r --channel conda-forge \
	  r-base r-ranger r-gbm r-randomforest r-paralleldist r-energy

bench: .peers/py/installed .peers/r/bin/Rscript
	cargo build --release --locked --bins --examples
	$(PYTHON) benches/speed.py $(PARTS)

bench-accuracy: .peers/data/installed
	cargo build --release --locked
	$(PYTHON) benches/accuracy.py $(PARTS)

bench-intervals: .peers/py/installed
	cargo build --release --locked
	$(PYTHON) benches/intervals.py $(PARTS)
