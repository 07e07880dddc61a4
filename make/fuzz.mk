# The fuzzers of tests/fuzz, built with clang's libFuzzer, ASan and UBSan. The Makefile includes this.

FUZZERS := table truths job formula form instance answer template checksum unit date
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_RUNS_table := 10000
FUZZ_RUNS_truths := 5000
FUZZ_RUNS_job := 20000
FUZZ_RUNS_formula := 30000
FUZZ_RUNS_form := 30000
FUZZ_RUNS_instance := 10000
FUZZ_RUNS_answer := 20000
FUZZ_RUNS_template := 10000
FUZZ_RUNS_unit := 10000
FUZZ_RUNS_date := 10000
FUZZ_RUNS_checksum := 2000

# Building is most of what a short run costs, so nothing is optimised.
FUZZ_MAKE = $(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CUDA=0 CC=$(FUZZ_CC) LDFLAGS='$(SANITIZE)' \
  CFLAGS='-O0 -gline-tables-only $(SANITIZE) -fsanitize=fuzzer-no-link'
FUZZ_OPTIONS = -max_len=2048 -timeout=20 -artifact_prefix=$<-
has_fuzzer = echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | \
  $(FUZZ_CC) -fsanitize=fuzzer,address,undefined -fopenmp -x c - -o /dev/null 2>/dev/null

.PHONY: fuzz check-fuzz

fuzz:
	$(FUZZ_MAKE) $(FUZZERS:%=fuzz-long-%)

check-fuzz:
	+@if $(has_fuzzer); then $(FUZZ_MAKE) $(FUZZERS:%=fuzz-short-%); \
	else echo "check-fuzz: skipped, for want of $(FUZZ_CC) with libFuzzer and OpenMP"; fi

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.c.o $(BUILD)/libskerry.a
	$(call show,link,$@) $(CC) $(LDFLAGS) -fsanitize=fuzzer $^ $(LIBS) -o $@

# What a long run finds worth keeping is where the next one starts.
fuzz-long-%: $(BUILD)/fuzzers/%
	$(PYTHON) tests/fuzz/seeds.py $* $<-corpus
	$< $(FUZZ_OPTIONS) -max_total_time=$(FUZZ_SECONDS) $<-corpus

fuzz-short-%: $(BUILD)/fuzzers/%
	@rm -rf $<-seeds; $(PYTHON) tests/fuzz/seeds.py $* $<-seeds
	@$< $(FUZZ_OPTIONS) -seed=1 -runs=$(FUZZ_RUNS_$*) $<-seeds >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "  fuzzed $*: $$(tail -n 1 $<.log)"
