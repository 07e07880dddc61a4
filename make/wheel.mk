# make wheel, check-wheel, and what pip installs. packaging/hatch_build.py calls `make stage`.

WHEEL := $(BUILD)/wheel
PIP_WHEEL = $(PYTHON) -m pip wheel --quiet --no-deps .
PIP_PROGRAM := $(if $(PORTABLE),$(WHEEL),$(BUILD))/skerry
# Where pip puts nvJitLink, for CUDA 13 and for CUDA 12.
PIP_NVJITLINK := $$ORIGIN/../../nvidia/cu13/lib:$$ORIGIN/../../nvidia/nvjitlink/lib

.PHONY: stage wheel check-wheel

# The program lies in the package, and the rest where `make install` puts it.
stage: $(PIP_PROGRAM)
	install -D -t "$(STAGE)/package/bin" $< tools/skerry-slurm
	strip --strip-debug "$(STAGE)/package/bin/skerry"
	install -D -t "$(STAGE)/prefix/bin" tools/skerry-slurm
	install -D -m 644 -t "$(STAGE)/prefix/include/skerry" include/skerry/plugin.h
	install -D -m 644 -t "$(STAGE)/prefix/share/man/man1" man/skerry.1
	install -d "$(STAGE)/prefix/share/skerry"
	@cp --parents $(EXAMPLE_FILES) $(DOC_FILES) "$(STAGE)/prefix/share/skerry"

# A program that is linked to no MPI: see packaging/site_mpi.c.
$(WHEEL)/skerry: $(BUILD)/obj/packaging/site_mpi.c.o $(CLI_OBJECTS) $(OBJECTS)
	$(call show,link,$@) rm -f $@.a; $(AR) qcs $@.a $^ && \
	  objcopy --wildcard --weaken-symbol='MPI_*' --weaken-symbol='ompi_*' $@.a && \
	  $(CC) $(LDFLAGS) -pie -Wl,--wrap=MPI_Init_thread,-u,__wrap_MPI_Init_thread,-z,dynamic-undefined-weak \
	  -Wl,-rpath,'$(PIP_NVJITLINK)' $@.a $(filter-out -lmpi,$(LIBS)) -o $@ && rm $@.a

# auditwheel copies in the libraries that a system may lack. It looks for patchelf on the PATH.
wheel: $(WHEEL)/skerry
	@$(PYTHON) -c 'import auditwheel' 2>/dev/null || \
	  { echo "$(PYTHON) lacks auditwheel. Run tools/quickstart wheel." >&2; exit 1; }
	rm -rf $(WHEEL)/*.whl $(WHEEL)/unrepaired
	PORTABLE=1 $(PIP_WHEEL) -w $(WHEEL)/unrepaired
	PATH="$(abspath $(dir $(PYTHON))):$$PATH" $(PYTHON) -m auditwheel repair -w $(WHEEL) $(WHEEL)/unrepaired/*.whl
	rm -r $(WHEEL)/unrepaired

# The second wheel is what pip builds from the source, or from a git URL.
check-wheel: all wheel
	rm -rf $(WHEEL)/native; $(PIP_WHEEL) -w $(WHEEL)/native
	$(PYTEST) -m wheel tests/install
