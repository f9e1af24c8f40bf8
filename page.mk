# The review page: Biome from conda-forge lints it, and Playwright drives the Chromium on PATH.
BIOME_DIR ?= .venv-biome
BIOME := $(BIOME_DIR)/bin/biome

.PHONY: lint-page test-page

lint-page: $(BIOME)
	$(BIOME) ci --error-on-warnings

test-page: $(READY)
	$(VENV)/bin/python -m pip install --quiet --requirement env/page.txt
	$(RUN) -m pytest -m page test/review $(TESTS)

$(BIOME):
	micromamba create --yes --quiet --prefix "$(abspath $(BIOME_DIR))" \
		--override-channels --channel conda-forge biome=2.4
