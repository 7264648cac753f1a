PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/installed
	$(BIN)/streamlit run dashboard/app.py

test: .venv/dev-installed
	@test -d .venv/node_modules/oidc-provider || ! command -v npm || npm install --silent --no-save --prefix .venv oidc-provider@8
	@command -v chromium || command -v chromium-browser || command -v google-chrome || $(BIN)/playwright install chromium
	$(BIN)/pytest

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@
