# The exported worlds in the real simulator, which micromamba installs from conda-forge (3 GB).
# Harmonic's lidar renders with Mesa: on Debian or Ubuntu, libegl1, libegl-mesa0 and libgl1-mesa-dri.
GAZEBO ?= harmonic
GAZEBO_DIR ?= .venv-gazebo-$(GAZEBO)

GAZEBO_PACKAGES_harmonic := python=3.11 gz-sim8
GAZEBO_PACKAGES_classic := gazebo=11
GAZEBO_READY := $(GAZEBO_DIR)/conda-meta/ready
# Without the three prefixes, conda-forge's Harmonic finds none of its plugins.
WITH_GAZEBO := micromamba run --prefix "$(abspath $(GAZEBO_DIR))" env REAL_GAZEBO=$(GAZEBO) \
	$(foreach part,SIM PHYSICS RENDERING,GZ_$(part)_INSTALL_PREFIX="$(abspath $(GAZEBO_DIR))")

.PHONY: test-gazebo bench-gazebo

test-gazebo: $(READY) $(GAZEBO_READY)
	$(WITH_GAZEBO) $(RUN) -m pytest test/gazebo/test_simulator.py $(TESTS)

bench-gazebo: $(READY) $(GAZEBO_READY)
	$(WITH_GAZEBO) $(RUN) -m bench.export $(MAP)

$(GAZEBO_READY):
	$(if $(GAZEBO_PACKAGES_$(GAZEBO)),,$(error GAZEBO must be harmonic or classic))
	@command -v micromamba >/dev/null || { echo "Gazebo is installed by micromamba; put it on PATH"; exit 1; }
	micromamba create --yes --quiet --prefix "$(abspath $(GAZEBO_DIR))" \
		--override-channels --channel conda-forge $(GAZEBO_PACKAGES_$(GAZEBO))
	touch $@
