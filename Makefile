PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
LIBRARIES := libraries

.PHONY: demo test compiled libraries lint bench gpu-check lowest newest

demo: $(INSTALLED)
	$(BIN)/evergraph run examples/digits.py

test compiled lowest newest: export PYTHONHASHSEED = $(or $(DRAWS),0)

test: $(INSTALLED) $(LIBRARIES)
	$(BIN)/pytest -rfEs $(PYTEST_ARGS)

# Every plan gives its first result from native code.
COMPILED ?= tests/sweep/test_sweep.py tests/fuzz
compiled: $(INSTALLED)
	EVERGRAPH_COMPILE=always $(BIN)/pytest -rfEs $(PYTEST_ARGS) $(COMPILED)

# Outside CI, a library that cannot be installed only skips its tests.
libraries: $(INSTALLED)
	$(if $(CI),,-)$(BIN)/python -m tests.libraries.install

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	reference=$${TF1_PYTHON:-$$(tools/install-reference)} && \
	$(BIN)/python benchmarks/compare.py "$$reference" $(WORKLOADS)

gpu-check: $(INSTALLED)
	$(BIN)/python -m tests.gpu_check $(GPU_CHECK_ARGS)

# For each dependency, tests of the code that calls it.
VERSIONED ?= tests/sweep/test_sweep.py tests/formats tests/platform tests/stored tests/cli/test_running.py \
	tests/runtime/onnx tests/runtime/native/test_running.py tests/keras/saving/test_hdf5.py \
	tests/saving/test_events.py tests/distribute/servers/test_access.py tests/legacy/test_shims.py \
	tests/legacy/python2/test_detection.py tests/legacy/python3_5
# Only the product's own dependencies are lowered. The test tools then fit themselves to those.
lowest: RESOLUTION := lowest-direct
newest: RESOLUTION := highest
lowest newest: $(INSTALLED)
	$(BIN)/uv venv --quiet --clear --seed --python $(PYTHON) .venv/$@
	$(BIN)/uv pip compile --quiet --python .venv/$@ --resolution $(RESOLUTION) --extra demo --extra onnx \
		--output-file .venv/$@/pins.txt pyproject.toml
	$(BIN)/uv pip install --quiet --python .venv/$@ --constraint .venv/$@/pins.txt --editable '.[dev]'
	.venv/$@/bin/pytest -rfEs $(PYTEST_ARGS) $(VERSIONED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@
