# make install, uninstall and dist.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*SK_VERSION "\(.*\)"/\1/p' src/base/version.h)
HOME_DIR = $(abspath $(patsubst ~/%,$(HOME)/%,$(PREFIX)))
TO = $(DESTDIR)$(HOME_DIR)
SONAME := libskerry.so.0
PYTHON_TOOLS := skerry-report skerry-study
EXAMPLE_FILES := $(shell find examples jobs topologies -type f ! -name '*.h5*' ! -name '*.so' ! -path '*/data/*')
SHARED_FILES := $(EXAMPLE_FILES) \
  $(shell find tools/python/skerry -name '*.py' -o -name py.typed) tools/python/pyproject.toml \
  $(PYTHON_TOOLS:%=tools/python/%)
DOC_FILES := README.md CHANGELOG.md $(wildcard docs/*.md results/*)
INSTALLED = bin/skerry bin/skerry-slurm $(PYTHON_TOOLS:%=bin/%) $(wildcard include/skerry/*.h) \
  lib/libskerry.a lib/$(SONAME) lib/libskerry.so lib/pkgconfig/skerry.pc share/man/man1/skerry.1 \
  $(addprefix share/skerry/,$(SHARED_FILES) $(DOC_FILES))

.PHONY: install uninstall dist

# It exports what the public header declares, and nothing else.
$(BUILD)/$(SONAME): $(OBJECTS) include/skerry/skerry.h
	@{ echo '{ global:'; grep -o 'sk_[a-z_]*(' include/skerry/skerry.h | tr '(' ';'; \
	  echo 'local: *; };'; } >$(BUILD)/exports
	$(call show,link,$@) $(CC) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) \
	  -Wl,--version-script,$(BUILD)/exports $(OBJECTS) $(LIBS) -o $@

# The Python tools are links into the package's folder, since Python imports from beside a script.
install: all
	install -d $(addprefix "$(TO)"/,$(sort $(dir $(INSTALLED))))
	install $(BUILD)/skerry $(BUILD)/skerry-slurm "$(TO)/bin"
	install -m 644 include/skerry/*.h "$(TO)/include/skerry"
	install -m 644 $(BUILD)/libskerry.a "$(TO)/lib"
	install $(BUILD)/$(SONAME) "$(TO)/lib"
	ln -sf $(SONAME) "$(TO)/lib/libskerry.so"
	install -m 644 man/skerry.1 "$(TO)/share/man/man1"
	@for file in $(SHARED_FILES) $(DOC_FILES); do \
	  install -m 644 $$file "$(TO)/share/skerry/$$file" || exit; done
	chmod 755 $(PYTHON_TOOLS:%="$(TO)"/share/skerry/tools/python/%)
	for tool in $(PYTHON_TOOLS); do ln -sf ../share/skerry/tools/python/$$tool "$(TO)/bin" || exit; done
	@printf '%s\n' 'prefix=$(HOME_DIR)' '' 'Name: skerry' 'Version: $(VERSION)' \
	  'Description: Island-model evolution on CPUs, GPUs and MPI ranks' \
	  'Cflags: -I$${prefix}/include $(filter -I%,$(MPI_FLAGS))' \
	  'Libs: -L$${prefix}/lib -Wl,-rpath,$${prefix}/lib -lskerry $(strip $(MPI_LIBS))' \
	  'Libs.private: $(strip $(LIBS))' >"$(TO)/lib/pkgconfig/skerry.pc"
	@echo "Installed. Put $(HOME_DIR)/bin on the PATH; examples are in $(HOME_DIR)/share/skerry."

uninstall:
	rm -f $(addprefix "$(TO)"/,$(INSTALLED))
	rm -rf "$(TO)"/share/skerry/tools/python/skerry/__pycache__ "$(TO)"/share/skerry/tools/python/skerry/*/__pycache__

DISTRIBUTED := .ci .clang-format .clang-tidy .gitignore Makefile README.md CHANGELOG.md pyproject.toml \
  CITATION.cff CONTRIBUTING.md cuda docs examples include jobs make man packaging results src tests tools topologies

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/skerry-$(VERSION).tar.gz --transform 's,^,skerry-$(VERSION)/,S' --sort=name \
	  --owner=0 --group=0 --numeric-owner --exclude=__pycache__ --exclude='*.egg-info' \
	  --exclude=tools/python/build --exclude=jobs/applications/data $(DISTRIBUTED)
