PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH):$(CURDIR)/.tools/pulumi/bin
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# A file stays in one process, so that its fixtures are made once.
BY_FILE := --numprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: compiled setup demo quick test test-current lint bench schema screenshot clean

.venv/installed: pyproject.toml receiver/pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --no-cache-dir -c constraints.txt -e ".[google,notify,postgres,dev]" -e ./receiver
	touch "$@"

compiled: .venv/installed
	.venv/bin/python -m compileall -q benchmarks provider receiver scripts tests/support

setup: compiled
	.venv/bin/python scripts/tools.py pulumi

demo: setup
	.venv/bin/python -m scripts.demo

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/vulture
	.venv/bin/deptry provider

quick: compiled
	.venv/bin/pytest --quiet --numprocesses 4 --dist worksteal -m "quick and not extended" $(ARGS)

test: setup lint
	.venv/bin/python scripts/tools.py postgresql actionlint nginx
	.venv/bin/python -m scripts.chromium
	.venv/bin/python -m scripts.pgbouncer
	.venv/bin/pytest $(BY_FILE) -m "not extended" $(ARGS)

.tools/policy-venv/installed: examples/policy-pack/requirements.txt
	$(PYTHON) -m venv .tools/policy-venv
	.tools/policy-venv/bin/python -m pip install --quiet --no-cache-dir -r "$<"
	touch "$@"

test-current: setup .tools/policy-venv/installed
	.venv/bin/python scripts/tools.py postgresql actionlint
	.venv/bin/python -m scripts.chromium
	.venv/bin/python -m scripts.pgbouncer
	.venv/bin/python -m scripts.npm_tools
	.venv/bin/python -m scripts.current_pulumi
	PATH="$(CURDIR)/.tools/pulumi-current/bin:$$PATH" .venv/bin/pytest $(BY_FILE) -m "pulumi_cli or extended" $(ARGS)

bench: setup
	.venv/bin/python scripts/tools.py postgresql nginx
	.venv/bin/python -m scripts.current_pulumi
	PATH="$(CURDIR)/.tools/pulumi-current/bin:$$PATH" .venv/bin/python -m benchmarks $(ARGS)

schema: .venv/installed
	.venv/bin/python -m scripts.schemas

screenshot: .venv/installed
	.venv/bin/python -m scripts.screenshot $(ARGS)

clean:
	rm -rf .venv .tools dist
