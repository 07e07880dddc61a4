# The tests and the linters. The Makefile includes this.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
CHECKED_C = $(shell find src cuda examples packaging tests tools/bench -name '*.c')
FORMATTED = $(shell find src cuda examples include packaging tests tools/bench \
  -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh')
PYTEST = SKERRY_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest
IN_PARALLEL = $(shell $(PYTHON) -c 'import xdist; print("-n 2")' 2>/dev/null)
SANITIZER ?= compute-sanitizer

.PHONY: test test-quick test-slow test-programs slow-float64 check-gpu check-slurm check-sanitizers
.PHONY: lint lint-others format

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.c.o $(BUILD)/obj/tests/unit/support.c.o \
                       $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ $(LIBS) $(CMOCKA_LIBS) -o $@

$(BUILD)/tests/protocol: $(BUILD)/obj/tests/mpi/protocol.c.o $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ $(LIBS) -o $@

EMULATED := sk_cpu_open sk_compiler_start sk_jit_open sk_jit_assemble sk_bundled_run
$(BUILD)/tests/emulated_jit: $(BUILD)/obj/tests/programs/emulated_jit.c.o $(CLI_OBJECTS) \
                             $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) $(EMULATED:%=-Xlinker --wrap=%) $^ $(LIBS) -o $@

# Without LDFLAGS, so that a sanitized one uses the runtimes of the program that loads it.
$(BUILD)/tests/%.so: $(BUILD)/obj/tests/mpi/%.c.o
	$(call show,link,$@) $(CC) -shared $< $(MPI_LIBS) -o $@

MPI_TEST_PROGRAMS := protocol emulated_jit delays.so skew.so failing_jit.so
test-programs: all $(BENCH_PROGRAMS) $(UNIT_TESTS) $(MPI_TEST_PROGRAMS:%=$(BUILD)/tests/%)

test: SPEED :=
test-quick: SPEED := and not slow
test-slow: SPEED := and slow
test test-quick test-slow: test-programs $(SIMULATOR)
	$(PYTEST) $(IN_PARALLEL) -m 'not (slurm or wheel) $(SPEED)'

# Starts a Slurm of its own, in namespaces. It needs root, slurm-wlm and munge, and skips without.
check-slurm: all
	$(PYTEST) -m slurm

# The kernels' forced inlining is turned off, since it is slow to build with sanitizers.
SANITIZE := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
  -Dalways_inline=unused
check-sanitizers:
	$(MAKE) BUILD=$(BUILD)/sanitized CUDA=0 CFLAGS='-O1 -g1 $(SANITIZE)' LDFLAGS='$(SANITIZE)' \
	  test-programs
	SKERRY_BUILD=$(abspath $(BUILD))/sanitized $(PYTHON) -m pytest $(IN_PARALLEL) \
	  -m 'not (slurm or wheel or gpu or unsanitized)'

# The program and the engines' tests, with the division that cards with slow float64 get. These
# objects come before the library, and so take the place of its own.
SLOW_FLOAT64 := $(DIVIDING:%=$(BUILD)/obj/%.slow_float64.o)
$(BUILD)/obj/%.slow_float64.o: % $(BUILD)/flags
	$(call show,nvcc,$< (slow float64)) $(NVCC) $(NVCC_FLAGS) -DSK_FAST_FLOAT64=0 -MMD -MP -c $< -o $@

$(BUILD)/tests/slow_float64/skerry: $(CLI_OBJECTS) $(SLOW_FLOAT64) $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/slow_float64/test_engines: $(BUILD)/obj/tests/unit/test_engines.c.o \
    $(BUILD)/obj/tests/unit/support.c.o $(SLOW_FLOAT64) $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ $(LIBS) $(CMOCKA_LIBS) -o $@

slow-float64: $(if $(DIVIDING),$(addprefix $(BUILD)/tests/slow_float64/,skerry test_engines))

# Fails without a GPU. To build on one machine and check on another: make -o test-programs check-gpu
check-gpu: test-programs slow-float64
	SKERRY_REQUIRE_GPU=1 SKERRY_SANITIZER=$(SANITIZER) $(PYTEST) -m gpu

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(FORMATTED))
	$(call show,tidy,$<) clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(WARNINGS) >$@.log 2>&1 || \
	  { cat $@.log; exit 1; }; touch $@

lint: lint-others $(CHECKED_C:%.c=$(BUILD)/tidy/%.ok)

lint-others:
	$(PYTHON) tools/check-layers
	clang-tidy --quiet $(filter %.cpp,$(SOURCES)) -- $(CXX_FLAGS)
	clang-format --dry-run --Werror $(FORMATTED)
	shellcheck .ci/run tools/quickstart tools/skerry-slurm jobs/slurm/* jobs/studies/*.sh tests/cluster/*.sh
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy

format:
	clang-format -i $(FORMATTED)
	$(PYTHON) -m ruff format
