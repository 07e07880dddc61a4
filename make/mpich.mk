# make mpich, check-mpich: a second build in $(BUILD)/mpich, beside one with another MPI.

MPICH_WRAPPER ?= mpicc.mpich
MPICH_LAUNCHER ?= mpirun.mpich
MPICH_TESTS ?= tests/cluster/test_mpich.py
WITH_MPICH = $(MAKE) BUILD=$(BUILD)/mpich MPICC=$(MPICH_WRAPPER) FIRST_BUILD=$(BUILD)

.PHONY: mpich check-mpich

# It compiles only the files that see mpi.h, and copies the other objects from the first build.
ifdef FIRST_BUILD
MPI_SOURCES := $(shell grep -l 'comm/mpi_handle.h"' $(SOURCES))
COPIED := $(filter-out $(MPI_SOURCES:%=$(BUILD)/obj/%.o),$(OBJECTS) $(CLI_OBJECTS))
$(COPIED): $(BUILD)/%: $(FIRST_BUILD)/%
	@mkdir -p $(@D) && cp $< $@
endif

# Scripts and tests start `mpirun` and `mpicc`, so bin/ has MPICH's under those names.
mpich: all
	@mkdir -p $(BUILD)/mpich/bin && for pair in mpicc:$(MPICH_WRAPPER) mpirun:$(MPICH_LAUNCHER); do \
	  real=$$(command -v $${pair#*:}) || { echo "$${pair#*:} was not found. Install MPICH, or" \
	    "set MPICH_WRAPPER and MPICH_LAUNCHER." >&2; exit 1; }; \
	  printf '#!/bin/sh\nexec "%s" "$$@"\n' "$$real" >$(BUILD)/mpich/bin/$${pair%%:*}; \
	done && chmod +x $(BUILD)/mpich/bin/*
	+$(WITH_MPICH) all

check-mpich: mpich
	+$(WITH_MPICH) $(MPI_TEST_PROGRAMS:%=$(BUILD)/mpich/tests/%)
	PATH="$(abspath $(BUILD))/mpich/bin:$$PATH" SKERRY_FIRST_BUILD=$(abspath $(BUILD)) \
	  SKERRY_BUILD=$(abspath $(BUILD))/mpich $(PYTHON) -m pytest -m 'not (slurm or wheel)' $(MPICH_TESTS)
