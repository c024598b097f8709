# Every target sets up what it needs, so each works in a fresh clone.

PYTHON ?= $(firstword $(foreach name,python3 python3.15,\
	$(shell $(name) -c 'import sys; sys.version_info >= (3, 15) and print(sys.executable)' 2>/dev/null)))
BIN := $(CURDIR)/.venv/bin
PYTEST := "$(BIN)/pytest" -rfEs
WITH_NODE = path=$$("$(BIN)/python" -c 'from frontdesk.testing import programs; print(programs.path_with_node())') && export PATH="$$path"

.PHONY: help demo test test-browsers test-faults test-kitchen test-model test-packaging test-restarts lint page check-page bench programs

help:  ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile | awk -F: '{printf "make %-16s%s\n", $$1, $$2}'

demo: .venv/.runtime  ## Serve the example shop and print its sign-in link
	"$(BIN)/frontdesk" demo $(ARGS)

test: programs  ## Run the tests, with a real gateway, database and browser
	$(PYTEST) -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-restarts: programs  ## Run the tests that restart the gateway, or start another
	$(PYTEST) -m restarts $(ARGS)

test-faults: programs  ## Chat through 200 faults, and print the counts
	$(PYTEST) -m faults --timeout 7200 --capture no $(ARGS)

test-kitchen: programs  ## Test the Kitchen tab inside the real ClawKitchen
	$(PYTEST) -m kitchen --timeout 1200 $(ARGS)

test-model: .venv/.dev  ## Ask a small real model, on llama.cpp, in each format
	$(PYTEST) -m model --timeout 1800 $(ARGS)

test-browsers: programs  ## Run the main journeys in Firefox and WebKit
	$(PYTEST) -m browsers $(ARGS)

test-packaging: programs  ## Install the built package in new environments and run it there
	$(PYTEST) -m packaging --timeout 1200 $(ARGS)

lint: .venv/.dev  ## Check style, types and import directions
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

page: web/node_modules/.installed  ## Rebuild the page's types and src/frontdesk/static
	"$(BIN)/python" scripts/web_types.py
	@$(WITH_NODE) && cd web && npm run build

check-page: page  ## Check and test the page's source; fail if the committed build is stale
	@$(WITH_NODE) && cd web && npm run check && npm test
	@if git status --short -- src/frontdesk/static src/frontdesk/plugins web/src/types.ts | grep .; then \
		echo "The committed files differ from this build. Commit these."; exit 1; fi

bench: programs  ## Measure Frontdesk beside its peers
	"$(BIN)/python" -m bench $(ARGS)

programs: .venv/.dev
	@"$(BIN)/python" -m tests.rigs

.venv/.created:
	@test -n "$(PYTHON)" || { echo "Install Python 3.15 or later, or set PYTHON to its path."; exit 1; }
	"$(PYTHON)" -m venv .venv
	"$(BIN)/python" -m pip install --quiet "pip>=26.2"
	@touch $@

.venv/.runtime: pyproject.toml .venv/.created
	"$(BIN)/python" -m pip install --editable .
	@touch $@

.venv/.dev: pyproject.toml .venv/.created
	"$(BIN)/python" -m pip install --editable ".[mcp,mysql,postgres]" --group dev
	@touch $@ .venv/.runtime

web/node_modules/.installed: web/package-lock.json | .venv/.runtime
	@$(WITH_NODE) && cd web && npm ci
	@touch $@
