# `make check-aarch64` builds for aarch64, and compares digests under qemu. The Makefile includes this.

# Where Debian's packages for arm64 are, if not in their usual place.
AARCH64_ROOT ?=
AARCH64_LIB := $(AARCH64_ROOT)/usr/lib/aarch64-linux-gnu
AARCH64_HEADERS := -isystem $(AARCH64_LIB)/openmpi/include \
  -isystem $(AARCH64_ROOT)/usr/include/hdf5/serial -idirafter $(AARCH64_ROOT)/usr/include
# The cross compiler's own C library comes first, since the other's files name absolute paths.
AARCH64_LIBS := -L/usr/aarch64-linux-gnu/lib -L$(AARCH64_LIB) -L$(AARCH64_LIB)/openmpi/lib \
  -Wl,-rpath-link,$(AARCH64_LIB):$(AARCH64_ROOT)/lib/aarch64-linux-gnu \
  -lmpi -lhdf5_serial -lyaml -lz -lpng -ljansson -fopenmp -lstdc++ -lm -ldl

.PHONY: check-aarch64
check-aarch64: $(BUILD)/skerry
	$(MAKE) BUILD=$(BUILD)/aarch64 CUDA=0 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
	  DEPENDENCY_FLAGS='$(AARCH64_HEADERS)' LIBS='$(AARCH64_LIBS)' $(BUILD)/aarch64/skerry
	SKERRY_AARCH64_ROOT=$(AARCH64_ROOT)/ $(PYTEST) $(IN_PARALLEL) tests/engines/test_aarch64.py
