# Every target sets up what it needs in a virtual environment of its own.
PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench simulation screenshots

demo: .venv/ready
	.venv/bin/rehear demo

test: .venv-dev/ready
	.venv-dev/bin/pytest --quiet -rfEs --numprocesses auto --maxprocesses 4

lint: .venv-dev/ready
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy --strict src
	.venv-dev/bin/lint-imports --no-cache

bench: .venv-dev/ready
	PYTHONPATH=tests .venv-dev/bin/python tests/benchmarks/run.py

simulation: .venv-dev/ready
	PYTHONPATH=tests .venv-dev/bin/python tests/benchmarks/settling.py

screenshots: .venv-dev/ready
	PYTHONPATH=tests .venv-dev/bin/python screenshots/make.py

.venv/ready: EXTRAS =
.venv-dev/ready: EXTRAS = [dev,inspect,judge,parquet,remote,team]
.venv/ready .venv-dev/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rehear needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(PIP) --editable '.$(EXTRAS)'
	touch $@
