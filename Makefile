PYTHON ?= python3
SPACE ?= quickstart
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint bench install

run: $(INSTALLED)
	@$(BIN)/raygal sweep $(SPACE) $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@echo "Installing raygal and its dependencies into .venv, once. On Linux that takes several GB: see docs/install.md."
	$(BIN)/pip install --disable-pip-version-check --only-binary=:all: --constraint constraints.txt --editable '.[dev]' \
		|| { echo "The install failed. docs/install.md lists the versions of Python and the systems that work."; exit 1; }
	@touch $@
