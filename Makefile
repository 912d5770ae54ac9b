# Each target sets up what it needs in .venv. Only the tests and `lint` install torch.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
KERNELS := $(shell find ccgctx -name '*.pyx' -o -name '*.pxd')
BUILD_INPUTS := pyproject.toml setup.py constraints.txt $(KERNELS)
# A folder of corpora laid out as docs/benchmarks.md describes.
CORPORA ?= ../shared/corpora

.PHONY: demo test test-bounds test-package test-encoder lint bench accuracy ablation ud interop clean

demo: $(VENV)/installed
	$(BIN)/ccgctx demo

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(KERNELS)
	$(BIN)/mypy
	$(BIN)/lint-imports

# The kernels' tests against a separate build that checks every index.
test-bounds: $(VENV)/installed-dev
	rm -rf build/bounds
	CCGCTX_BOUNDS_CHECK=1 $(BIN)/python setup.py --quiet build --build-base build/bounds \
		--build-lib build/bounds/lib
	cd build/bounds/lib && ../../../$(BIN)/python -m pytest -c ../../../pyproject.toml \
		../../../tests/kernels -k "not whole_sampler"

# Installs from a wheel built from the sdist, and from a git URL, and runs the demo elsewhere.
test-package: $(VENV)/installed-dev
	tests/install.sh $(abspath $(BIN)/python)

# Downloads one small pretrained encoder, and trains and parses with it.
test-encoder: $(VENV)/installed-dev
	CCGCTX_TEST_ENCODER=sentence-transformers/all-MiniLM-L6-v2 $(BIN)/python -m pytest \
		tests/words/test_encoder.py -k real

# AGAINST=REVISION runs a git revision beside this build. ONLY="paper scale" runs only those parts.
bench: $(VENV)/installed
	$(INSTALL) ufal.udpipe udtools
	$(BIN)/python benchmarks/speed.py $(CORPORA) $(AGAINST:%=--against %) $(if $(ONLY),--only $(ONLY))

accuracy: $(VENV)/installed
	$(BIN)/python benchmarks/accuracy.py $(CORPORA) targets

ablation: $(VENV)/installed
	$(BIN)/python benchmarks/accuracy.py $(CORPORA) ablation --seeds 2

ud: $(VENV)/installed
	$(INSTALL) ufal.udpipe udtools
	$(BIN)/python benchmarks/ud_trees.py $(CORPORA)/..

# depccg's reader needs none of its heavy dependencies.
interop: $(VENV)/installed
	$(INSTALL) udtools
	$(INSTALL) --no-deps --upgrade --target build/depccg depccg lxml
	$(BIN)/ccgctx train --dictionary $(CORPORA)/ud-en/dict-25k.tsv --text $(CORPORA)/ud-en/raw.txt \
		--tokenized -o build/interop.model
	PYTHONPATH=build/depccg $(BIN)/python benchmarks/interop.py build/interop.model \
		$(CORPORA)/ud-en/test.auto
	PYTHONPATH=build/depccg $(BIN)/python benchmarks/semantics.py build/interop.model \
		$(CORPORA)/ud-en/test.auto

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: $(BUILD_INPUTS) | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/installed-dev: $(BUILD_INPUTS) | $(BIN)/python
	$(INSTALL) -e ".[dev,feedback,pretrained,plot,cluster]"
	touch $@ $(VENV)/installed

clean:
	rm -rf $(VENV) build dist *.egg-info
	find ccgctx -name '*.so' -delete
