PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test test-headline test-slow test-lowest test-comet lint lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/unslant debias sentence-transformers/all-MiniLM-L6-v2 --out demo-output/fair-minilm --force
	$(BIN)/unslant review examples/articolo.txt --case examples/caso.toml --confirm 1,5 --report demo-output/review.html --force

# One thread each: workers that share cores with torch's threads run several times slower.
# A third worker keeps two cores busy while one waits for a download or a browser.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# Those slow tests that guard a headline figure or the install.
test-headline: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -m 'slow and not lowest' --numprocesses 2 --dist loadfile --no-loadscope-reorder \
		tests/reference tests/test_installed.py

test-slow: install
	$(BIN)/pytest -m slow

test-lowest: install
	$(BIN)/pytest -m lowest

# COMET's pins clash with ours, so it gets an environment of its own.
test-comet: install
	$(PYTHON) -m venv .venv-comet
	.venv-comet/bin/pip install $$(grep '^torch==' constraints.txt) unbabel-comet 'setuptools<81'
	UNSLANT_COMET=.venv-comet $(BIN)/pytest -m comet

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what .venv holds now. Local suffixes such as +cpu are dropped, since PyPI has none.
lock:
	{ echo '# Development pins, written by `make lock`. Users get the ranges in pyproject.toml.'; \
	  $(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//'; } > constraints.txt
