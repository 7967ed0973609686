PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test test-long test-gpu lint docs

# Each demo gets its own output directory, since a run is never overwritten.
demo: .venv/base-installed
	$(BIN)/firedamp burn "100 CH4 + 200 O2" --temperature 4000 --time 30ps \
		--out demo/$$(date +%Y%m%d-%H%M%S)

# Passive waiting keeps one pytest worker's idle threads from occupying the other worker's core.
test: .venv/dev-installed
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile \
		--no-loadscope-reorder

test-long: .venv/dev-installed
	$(BIN)/pytest -m long

test-gpu: .venv/dev-installed
	$(BIN)/pip install --quiet --editable ".[train-cuda]"
	$(BIN)/pytest -m gpu
	$(BIN)/python benchmarks/gpu.py

lint: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Any warning fails the build, including a broken link or anchor and a page that README.md omits.
docs: .venv/dev-installed
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs \
		--doctree-dir build/doctrees . build/site
	cp build/site/README.html build/site/index.html

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
