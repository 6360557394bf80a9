# Every target sets up what it needs in .venv. Choose the interpreter with `make PYTHON=...`.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
# Compiling thousands of modules that are never imported would double the time to install.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile $(PIP_FLAGS)
# So Python must keep what it compiles on first use, or every command would take four times as long to start.
unexport PYTHONDONTWRITEBYTECODE
# The crates share what they compile.
native lint-rust: export CARGO_TARGET_DIR ?= $(CURDIR)/build/cargo
export DENO_NO_UPDATE_CHECK := 1

.PHONY: demo native test test-hosts quick cases lint lint-rust format proto

demo: .venv/.has-arena
	@$(BIN)/arena demo

# The optional engine in Rust. Run this again after a change to any Rust that it uses.
native: .venv/.has-arena
	$(INSTALL) ./sdk/native

test: .venv/.has-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 $(PYTEST_FLAGS)

quick: .venv/.has-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 -m 'not (docker or browser or postgres or broker or slow)' $(PYTEST_FLAGS)

# Positions of the game that are kept outside the project: make cases CASES='some/*.jsonl'
cases: .venv/.has-test
	ARENA_RULE_CASES='$(wildcard $(CASES))' $(BIN)/python -m pytest -q tests/sdk/president/outside_cases.py

# Choose some with `make test-hosts HOSTS="podman wine"`.
test-hosts: .venv/.has-test
	$(BIN)/python -m tests.guest.hosts $(HOSTS)

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/deno lint --quiet arena/web/static starters/javascript
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-rust:
	rustfmt --check --edition 2024 starters/rust/src/main.rs
	set -e; for crate in sdk/rust/rules sdk/rust examples/expert examples/train_montecarlo sdk/native; do \
		cargo fmt --all --check --manifest-path $$crate/Cargo.toml; \
		cargo clippy --quiet --workspace --all-targets --manifest-path $$crate/Cargo.toml -- --deny warnings; \
	done

format: .venv/.has-lint
	$(BIN)/ruff check --fix --exit-zero .
	$(BIN)/ruff format .

proto: .venv/.has-test
	$(BIN)/python proto/generate.py

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "President Arena needs Python 3.11 or newer, and none is on the PATH." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.has-arena: pyproject.toml | $(BIN)/pip
	@echo "Installing President Arena into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/.has-test: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[test]'
	@touch $@ .venv/.has-arena

# mypy reads the optional libraries too.
.venv/.has-lint: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[test,lint]'
	@touch $@ .venv/.has-test .venv/.has-arena
