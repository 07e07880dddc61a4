# make simulator: the program that tools/bench/skerry-simulate runs under SimGrid's SMPI.

SMPICC ?= smpicc
REPLAY := tools/bench/replay
SIMULATOR := $(if $(shell command -v $(SMPICC)),$(BUILD)/skerry-replay)
# All that calls MPI, or holds its types, is compiled again. The library gives the rest.
REPLAY_OBJECTS := $(patsubst %,$(BUILD)/obj/%.smpi.o, \
  $(filter-out src/comm/watchdog.c,$(wildcard $(REPLAY)/*.c src/comm/*.c)) src/islands/scheduler.c)

.PHONY: simulator

$(BUILD)/obj/%.smpi.o: % $(BUILD)/flags
	$(call show,smpicc,$<) $(SMPICC) -DSMPI_NO_OVERRIDE_MALLOC $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) \
	  -MMD -MP -c $< -o $@

$(BUILD)/skerry-replay: $(REPLAY_OBJECTS) $(BUILD)/libskerry.a
	$(call show,link,$@) $(SMPICC) $(LDFLAGS) $^ $(filter-out -lmpi $(CUDA_LIBS),$(LIBS)) -o $@

simulator: $(SIMULATOR)
	@[ -n "$^" ] || { echo "$(SMPICC) was not found; install SimGrid (libsimgrid-dev)." >&2; exit 1; }
