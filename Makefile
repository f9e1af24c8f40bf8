# Each target sets up what it needs in a local virtual environment.
# ROS is the ROS 2 of this shell if one is sourced, or else a list of wheels in env/.
ROS ?= $(if $(ROS_DISTRO),sourced,jazzy)
PYTHON ?= python3
VENV ?= .venv-$(ROS)
TESTS ?=

READY := $(VENV)/ready
RUN := env/loopback $(VENV)/bin/python
BENCHMARKS := $(basename $(notdir $(shell grep -l __main__ bench/*.py)))

# A sourced ROS brings pytest plugins that fit only its own pytest.
export PYTEST_DISABLE_PLUGIN_AUTOLOAD := 1

.PHONY: demo test test-install lint bench settings

demo: $(READY)
	$(RUN) -m rpca_map_cleaner.ros.demo out/demo

test: $(READY)
	$(RUN) -m pytest $(TESTS)

test-install: $(READY)
	$(VENV)/bin/python -m pytest -m install test/test_install.py

lint: $(READY)
	$(VENV)/bin/python -m pip install --quiet --requirement env/lint.txt
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

bench: $(READY)
	$(VENV)/bin/python -m pip install --quiet --ignore-requires-python --requirement env/bench.txt
	@set -e; for name in $(BENCHMARKS); do $(RUN) -m bench.$$name; done

settings: $(READY)
	$(VENV)/bin/python docs/make_settings.py

$(READY): setup.py $(wildcard env/$(ROS).txt)
	env/create $(VENV) $(ROS) $(PYTHON)
	touch $@

include gazebo.mk
include page.mk
