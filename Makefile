PYTHON := python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test lint

run: .venv/installed
	$(BIN)/streamlit run dashboard/app.py

test: .venv/dev-installed
	@test -d .venv/node_modules/oidc-provider || ! command -v npm || npm install --silent --no-save --prefix .venv oidc-provider@9
	@command -v chromium || command -v chromium-browser || command -v google-chrome || $(BIN)/playwright install chromium
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -n 2 --dist worksteal

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/$(PYTHON):
	$(PYTHON) -m venv --clear .venv

.venv/installed: $(BIN)/$(PYTHON) requirements.txt pyproject.toml
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@
