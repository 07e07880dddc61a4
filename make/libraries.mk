# Finds the libraries, wherever modules, Spack, conda or the system put them.

# Prefixes with include/ and lib/, searched first. A conda environment counts if it has an MPI.
DEPS ?= $(if $(CONDA_PREFIX),$(if $(wildcard $(CONDA_PREFIX)/bin/mpicc),$(CONDA_PREFIX)))
PREFIXES := $(DEPS) $(HDF5_ROOT) $(HDF5_DIR)
MPICC ?= $(firstword $(wildcard $(DEPS:%=%/bin/mpicc)) mpicc)

empty :=
comma := ,
search = $(subst $(empty) ,:,$(strip $(PREFIXES:%=%/lib/pkgconfig) $(PKG_CONFIG_PATH)))
ask = $(shell PKG_CONFIG_PATH='$(search)' pkg-config $(1) $(2) 2>/dev/null)
# The flags of a library: from a prefix that has it, else from pkg-config, else its name alone.
in_prefix = $(wildcard $(foreach lib,lib lib64,$(PREFIXES:%=%/$(lib)/lib$(1).*)))
find = $(if $(call in_prefix,$(2)),-l$(2),$(or $(call ask,--cflags --libs,$(1)),-l$(2)))

# The mpicc on the PATH belongs with the mpirun on the PATH, which pkg-config's answer may not.
MPI_FLAGS := $(or $(shell $(MPICC) -show 2>/dev/null),$(call find,mpi-c,mpi))
MPI_FLAGS := $(filter -I% -L% -l%,$(MPI_FLAGS))
FOUND_FLAGS := $(addprefix -I,$(wildcard $(PREFIXES:%=%/include))) \
  $(addprefix -L,$(wildcard $(PREFIXES:%=%/lib) $(PREFIXES:%=%/lib64))) \
  $(MPI_FLAGS) $(call find,hdf5,hdf5) $(call find,yaml-0.1,yaml) $(call find,zlib,z) \
  $(call find,libpng,png) $(call find,jansson,jansson) $(call ask,--cflags,libxxhash)

# Their headers count as the system's, so that our warnings stay ours.
DEPENDENCY_FLAGS := $(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(filter -I%,$(FOUND_FLAGS))))

# Folders outside the system's are remembered, so that the program runs with no module loaded.
SYSTEM_FOLDERS := -L/lib% -L/usr/lib -L/usr/lib64 -L/usr/lib/%-linux-gnu
with_paths = $(filter -L%,$(1)) $(filter -l%,$(1)) \
  $(patsubst -L%,-Wl$(comma)-rpath$(comma)%,$(filter-out $(SYSTEM_FOLDERS),$(filter -L%,$(1))))
LIBS := $(call with_paths,$(FOUND_FLAGS)) -fopenmp -lstdc++ -lm -ldl
MPI_LIBS := $(call with_paths,$(MPI_FLAGS))
CMOCKA_LIBS = $(filter -L% -l%,$(call find,cmocka,cmocka))

# Expands to the value of some macros of a header.
macros = $$(echo '$(2)' | $(CC) $(SOURCE_FLAGS) -include $(1) -E -P - | tail -n 1 | tr -d ' ')
MPI_FOUND = $$(echo $(call macros,mpi.h,OMPI_MAJOR_VERSION . OMPI_MINOR_VERSION MPICH_VERSION) | \
  sed 's/^\([0-9.]*\)MPICH_VERSION/Open MPI \1/; s/.*"\(.*\)"/MPICH \1/; s/^OMPI.*/an unknown MPI/')
HDF5_FOUND = $(call macros,H5public.h,H5_VERS_MAJOR . H5_VERS_MINOR)

define check_libraries
for header in mpi.h hdf5.h yaml.h jansson.h zlib.h png.h xxhash.h fast_float/fast_float.h; do \
  $(CC) $(DEPENDENCY_FLAGS) $(CPPFLAGS) -include $$header -E -x c++ /dev/null >/dev/null 2>&1 || { \
    echo "$(CC) cannot find $$header. Run tools/quickstart, or see docs/building.md." >&2; \
    exit 1; }; \
done
endef
