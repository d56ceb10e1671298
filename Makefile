PYTHON ?= python3
INSTALLED = .venv/installed
# Each job is a new process, which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: $(INSTALLED)
	.venv/bin/snakemake --cores all

test: $(INSTALLED)
	.venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		--no-loadscope-reorder

lint: $(INSTALLED)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("ELMoLex needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet $(PIP_FLAGS) --requirement requirements.txt --editable .
	touch $@
