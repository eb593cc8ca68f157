# Each target sets up .venv first. TALLYTREE_CUDA=auto|1|0 compiles the CUDA code for the GPUs
# that are present, for all, or for none.

PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
export TALLYTREE_CUDA ?= auto
# pip, or uv, which is several times faster but does not read pip's settings.
INSTALLER ?= pip
# The tests start hundreds of processes. Without cached bytecode, each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

BIN := .venv/bin
# What native/toolkit.py chose. It is rewritten only when that changes, as it does with a new GPU or compiler.
CHOICE := .venv/cuda-choice
BUILD_INPUTS := pyproject.toml $(CHOICE) $(wildcard setup.py native/*.* native/*/*.*)
# Empty files that say what .venv holds: the package alone, or with the tools that check it.
PACKAGE := .venv/installed-package
TOOLS := .venv/installed-tools
INSTALLED := .venv/installed-* src/tallytree/kernels/_native.*.so
pip_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
uv_INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --reinstall-package tallytree
KERNELS := meeting-kernels election-kernels tree-kernels
warm_up = import gc; gc.disable(); from tallytree_workers.tasks import $(1)_task as task; task.warm_up('cpu')

.PHONY: install serve wheel test-oldest test browser lint format always $(KERNELS)

install: $(PACKAGE)

# make serve ARGS="--port 9000"
serve: $(PACKAGE)
	exec $(BIN)/tallytree serve $(ARGS)

# A wheel with the kernels inside, in dist/. It needs only a driver, and the Python version that built it.
wheel:
	$(RM) -r build/wheel && $(PYTHON) -m venv build/wheel
	build/wheel/bin/pip install --quiet --disable-pip-version-check auditwheel patchelf
	TALLYTREE_CUDA=1 build/wheel/bin/pip wheel --quiet --no-deps --wheel-dir build/wheel/plain .
	PATH="$$PWD/build/wheel/bin:$$PATH" auditwheel repair --strip --wheel-dir dist build/wheel/plain/*.whl

# The tests, with each dependency at the least version that pyproject.toml allows.
test-oldest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --seed --python $(PYTHON) build/oldest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --no-deps --extra s3 pyproject.toml > build/oldest/least.txt
	TALLYTREE_CUDA=0 $(BIN)/uv pip install --quiet --python build/oldest -c build/oldest/least.txt --editable '.[dev]'
	for kind in $(KERNELS:-kernels=); do build/oldest/bin/python -c "$(call warm_up,$${kind})" || exit; done
	build/oldest/bin/pytest --numprocesses=3 --dist=loadfile --no-loadscope-reorder $(ARGS)

# make test ARGS="--require-cuda"
# Test files run side by side. Many wait for a service, so three processes keep two cores busy.
test:
	@$(MAKE) --no-print-directory --jobs=5 browser lint $(KERNELS)
	$(BIN)/pytest --numprocesses=3 --dist=loadfile --no-loadscope-reorder $(ARGS)

# Fills Numba's cache, so that the tests' processes do not each compile the same kernels.
$(KERNELS): %-kernels: $(TOOLS)
	$(BIN)/python -c "$(call warm_up,$*)"

# The web page's tests drive Chromium and Firefox. Without them they are skipped, or fail where CI=true.
browser:
	@{ { command -v chromium-headless-shell || command -v chromium || command -v chromium-browser; } \
		&& { command -v firefox-esr || command -v firefox; }; } >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq \
		&& DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium-headless-shell firefox-esr; } \
	|| echo "The web page's tests need Chromium and Firefox. On Debian: sudo apt-get install chromium firefox-esr" >&2

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deno lint --quiet --no-config --rules-exclude=no-control-regex app/tallytree_app/web/static/js

format: $(TOOLS)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

$(BIN)/pip:
	$(or $(PYTHON),$(error Python 3.11 or later was not found; name it with PYTHON=)) -m venv .venv

$(BIN)/uv: | $(BIN)/pip
	$(pip_INSTALL) uv

$(CHOICE): always | $(BIN)/pip
	@$(BIN)/python native/toolkit.py > $@.new
	@cmp -s $@.new $@ && $(RM) $@.new || mv $@.new $@

$(PACKAGE): $(BUILD_INPUTS) | $(BIN)/$(INSTALLER)
	@$(RM) $(INSTALLED) && cat $(CHOICE)
	$($(INSTALLER)_INSTALL) --editable .
	@$(BIN)/python -m compileall -q src app workers
	@touch $@

$(TOOLS): $(BUILD_INPUTS) | $(BIN)/$(INSTALLER)
	@$(RM) $(INSTALLED) && cat $(CHOICE)
	$($(INSTALLER)_INSTALL) --editable '.[dev]'
	@touch $@ $(PACKAGE)
