# make bench [BENCH_FLAGS=--quick], and the program that measures the machine's ceilings.

CEILINGS := tools/skerry_bench/ceilings
CEILING_OBJECTS := $(addprefix $(BUILD)/obj/$(CEILINGS)/,main.c.o lanes.c.o \
  $(if $(filter %.avx2.o,$(OBJECTS)),lanes.c.avx2.o lanes.c.avx512.o) \
  $(if $(filter 1,$(CUDA)),gpu.cu.o))

.PHONY: bench

$(BUILD)/skerry-ceilings: $(CEILING_OBJECTS)
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ -fopenmp $(CUDA_LIBS) -o $@

bench: $(BUILD)/skerry $(BUILD)/skerry-ceilings
	$(PYTHON) tools/skerry-bench results --skerry $(BUILD)/skerry $(BENCH_FLAGS)
