PYTHON ?= python3
INSTALLED = .venv/installed
# All but the development tools and spaCy.
RUNNABLE = .venv/runnable
PIP_INSTALL = .venv/bin/python -m pip install --quiet
# Each job is a new process, which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: $(RUNNABLE)
	.venv/bin/snakemake --cores all

test: $(INSTALLED)
	.venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		--no-loadscope-reorder

lint: $(INSTALLED)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

define make_venv
@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("ELMoLex needs Python 3.11 or later: make PYTHON=python3.12")'
$(PYTHON) -m venv .venv
endef

# Compiling every module would take a minute. The run compiles those that it uses.
$(RUNNABLE): requirements.txt pyproject.toml
	$(make_venv)
	$(PIP_INSTALL) --no-compile $(PIP_FLAGS) --constraint requirements.txt \
		--editable '.[best,slurm]' 'gensim; python_version < "3.14"'
	touch $@

$(INSTALLED): requirements.txt pyproject.toml
	$(make_venv)
	$(PIP_INSTALL) $(PIP_FLAGS) --requirement requirements.txt --editable .
	touch $(RUNNABLE) $@
