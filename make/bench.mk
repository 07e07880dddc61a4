# make bench [BENCH_FLAGS=--quick], and the programs that measure the machine's ceilings, and
# scoring alone.

CEILINGS := tools/bench/ceilings
CEILING_OBJECTS := $(addprefix $(BUILD)/obj/$(CEILINGS)/,main.c.o lanes.c.o \
  $(if $(filter %.avx2.o,$(OBJECTS)),lanes.c.avx2.o lanes.c.avx512.o) \
  $(if $(filter 1,$(CUDA)),gpu.cu.o))

BENCH_PROGRAMS := $(BUILD)/skerry-ceilings $(BUILD)/skerry-scoring

.PHONY: bench

$(BUILD)/skerry-ceilings: $(CEILING_OBJECTS)
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ -fopenmp $(CUDA_LIBS) -o $@

$(BUILD)/skerry-scoring: $(BUILD)/obj/tools/bench/scoring/main.c.o $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ $(LIBS) -o $@

bench: $(BUILD)/skerry $(BENCH_PROGRAMS)
	PYTHONPATH=tools/python$(PYTHONPATH:%=:%) $(PYTHON) tools/bench/skerry-bench results --skerry $(BUILD)/skerry $(BENCH_FLAGS)
