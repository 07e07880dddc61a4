# make [CUDA=0] [CUDA_ARCHS="80 90"|native] [CC=clang] [CFLAGS=-O0] [BUILD=folder] [WERROR=1] [target]
# docs/building.md lists the targets and the variables.

BUILD ?= build
CFLAGS ?= -O2 -g
NVCC ?= $(or $(shell command -v nvcc),$(wildcard $(or $(CUDA_HOME),/usr/local/cuda)/bin/nvcc))
ifeq ($(CUDA_ARCHS),native)
  CARDS := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
    sed -n 's/^\([0-9]*\)\.\([0-9]\)$$/\1\2/p' | sort -nu | awk '$$1 >= 75')
  NO_CARD := $(if $(CARDS),,this machine has no GPU to use; a plain make builds for all GPUs)
endif
CUDA ?= $(if $(NO_CARD),0,$(if $(NVCC),1,0))
PYTHON ?= $(or $(wildcard .venv/bin/python),python3)

include make/libraries.mk

# The same answer everywhere needs these, whatever CFLAGS says: see docs/determinism.md.
EXACT := -fno-fast-math -ffp-contract=off -fno-tree-vectorize -fno-math-errno
WARNINGS := -Wall -Wextra -Wshadow -Wdouble-promotion -Wstrict-prototypes $(if $(WERROR),-Werror)
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Isrc -I. $(DEPENDENCY_FLAGS) -fopenmp $(CPPFLAGS)
CXX_FLAGS := -std=c++17 -fno-exceptions -Isrc $(DEPENDENCY_FLAGS) $(CPPFLAGS) \
  $(filter-out -Wstrict-prototypes,$(WARNINGS))

SOURCES := $(filter-out src/cli/%,$(wildcard src/*/*.c src/*/*/*.c src/*/*.cpp))
LIBRARY := src/eval/compile/library.cu
ifeq ($(CUDA),1)
  CUDA_KNOWN := $(patsubst compute_%,%,$(shell $(NVCC) --list-gpu-arch))
  # A card that is newer than nvcc runs the PTX of the usual list.
  ARCHS := $(or $(filter-out native,$(CUDA_ARCHS)),$(filter $(CUDA_KNOWN),$(CARDS)), \
    $(filter 75 80 90 100 120,$(CUDA_KNOWN)))
  CUDA_ROOT := $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
  CUDA_MAJOR := $(shell $(NVCC) --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
  # The interpreters want one jump for each instruction, which older releases of CUDA lack.
  JUMP_TABLES := $(if $(shell $(NVCC) --help | grep -e --jump-table-density),-jtd 40)
  NVCC_FLAGS := -std=c++17 -O3 -lineinfo -fmad=false $(JUMP_TABLES) -Iinclude -Isrc -I. $(CPPFLAGS) \
    $(addprefix -I,$(wildcard $(DEPS:%=%/include))) \
    -Xcompiler -fPIC,-Wall,-Wextra $(if $(WERROR),-Werror all-warnings -Xcompiler -Werror) \
    $(foreach arch,$(ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
    $(foreach arch,$(firstword $(ARCHS)),-gencode arch=compute_$(arch),code=compute_$(arch))
  SOURCE_FLAGS += -DSK_WITH_CUDA -DSK_CUDA_ROOT=\"$(CUDA_ROOT)\" -DSK_CUDA_MAJOR=$(CUDA_MAJOR)
  SOURCES += $(filter-out $(LIBRARY),$(wildcard cuda/*.cu src/*/*.cu src/*/*/*.cu))
  # Cards of 8.6 and 8.9 can run the code for 8.0, but its division wants fast float64. So the
  # interpreters, which divide, are built for 8.6 too.
  DIVIDING := $(shell grep -l '"eval/warp.cuh"' $(filter %.cu,$(SOURCES)))
  ifeq ($(filter 80 86,$(ARCHS)),80)
    $(DIVIDING:%=$(BUILD)/obj/%.o): ALSO_FOR := -gencode arch=compute_86,code=sm_86
  endif
  CUDA_RUNTIME := $(firstword $(wildcard $(foreach lib,lib64 lib targets/*/lib, \
    $(CUDA_ROOT)/$(lib)/libcudart_static.a)) -lcudart_static)
  CUDA_LIBS := $(CUDA_RUNTIME) -lstdc++ -ldl -lrt -lpthread
  LIBS += $(CUDA_LIBS)
  FOUND := CUDA for architectures $(ARCHS) ($(NVCC))
else
  SOURCES += cuda/absent.c
  FOUND := no CUDA ($(if $(NVCC),$(or $(NO_CARD),turned off),nvcc was not found)), so the CPU engine alone
endif
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) $(EXACT) -fPIC -fno-semantic-interposition -MMD -MP

WIDE := src/cpu/tiles.c src/genomes/tree/fit.c src/eval/gates/run.c \
  src/evaluators/integrator/segments.c
OBJECTS := $(SOURCES:%=$(BUILD)/obj/%.o) $(if $(CUDA_LIBS),$(BUILD)/obj/library.o)
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
  OBJECTS += $(foreach width,avx2 avx512,$(WIDE:%=$(BUILD)/obj/%.$(width).o))
endif
CLI_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(wildcard src/cli/*.c))

MAKEFLAGS += --no-builtin-rules
.PHONY: all clean always
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/skerry $(BUILD)/skerry-slurm $(BUILD)/libskerry.so.0
	@echo "Built $< with $(CC), $(MPI_FOUND), HDF5 $(HDF5_FOUND) and $(FOUND)."

# Rewritten only when the flags change, which then rebuilds everything.
$(BUILD)/flags: always
	@mkdir -p $(@D)
	@flags='$(COMPILE) $(NVCC_FLAGS) $(LDFLAGS) $(LIBS)'; \
	  [ "$$flags" = "$$(cat $@ 2>/dev/null)" ] || { $(check_libraries); echo "$$flags" >$@; }

# V=1 shows whole commands.
show = @mkdir -p $(@D); $(if $(V),set -x,echo "  $(1) $(2)");

$(BUILD)/obj/%.c.o: %.c $(BUILD)/flags
	$(call show,cc,$<) $(COMPILE) -c $< -o $@

$(BUILD)/obj/%.cpp.o: %.cpp $(BUILD)/flags
	$(call show,c++,$<) $(CC) $(CXX_FLAGS) $(CFLAGS) $(EXACT) -fPIC -MMD -MP -c $< -o $@

$(BUILD)/obj/%.avx2.o: % $(BUILD)/flags
	$(call show,cc,$< (avx2)) $(COMPILE) -DSK_LANES=8 -mavx2 -mfma -c $< -o $@

$(BUILD)/obj/%.avx512.o: % $(BUILD)/flags
	$(call show,cc,$< (avx512)) $(COMPILE) -DSK_LANES=16 -mavx512f -mavx512dq -c $< -o $@

$(BUILD)/obj/%.cu.o: %.cu $(BUILD)/flags
	$(call show,nvcc,$<) $(NVCC) $(NVCC_FLAGS) $(ALSO_FOR) -MMD -MP -c $< -o $@

# The functions that compiled programs call are kept as PTX, without its heading, in a string.
$(BUILD)/obj/library.ptx: $(LIBRARY) $(BUILD)/flags
	$(call show,nvcc,$<) $(NVCC) -std=c++17 -fmad=false -Iinclude -Isrc -arch=compute_75 -rdc=true \
	  -MMD -MP -MF $@.d -MT $@ -ptx $< -o $@

$(BUILD)/obj/library.o: $(BUILD)/obj/library.ptx
	$(call show,cc,$<) { echo 'const char sk_ptx_library[] ='; \
	  sed -e '1,/^\.address_size/d' -e 's,//.*,,' -e 's/^\.visible //' -e 's/"/\\"/g' \
	      -e 's/.*/"&\\n"/' $<; echo ';'; } | $(CC) -fPIC -x c -c - -o $@

$(BUILD)/libskerry.a: $(OBJECTS)
	$(call show,ar,$@) rm -f $@; $(AR) qcs $@ $^

$(BUILD)/skerry: $(CLI_OBJECTS) $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/skerry-slurm: tools/skerry-slurm
	@install -D $< $@

clean:
	rm -rf $(BUILD)

include make/bench.mk make/simulate.mk make/install.mk make/wheel.mk make/checks.mk make/fuzz.mk \
  make/aarch64.mk make/mpich.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
