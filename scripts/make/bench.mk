# The benchmarks in tests/bench/. docs/performance.md says what each measures.
BENCH ?=## benchmarks to run, and --quick or --long for other sizes; by default all

BENCH_PROGRAMS := $(BUILD)/bench/call-drivers $(BUILD)/bench/mutant-rate $(BUILD)/bench/wrong-entries

$(BUILD)/bench/call-drivers: $(BUILD)/obj/tests/bench/call_drivers.o
$(BUILD)/bench/mutant-rate: $(BUILD)/obj/tests/bench/mutant_rate.o
$(BUILD)/bench/wrong-entries: $(BUILD)/obj/tests/bench/wrong_entries.o
$(BENCH_PROGRAMS): $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LIBS) -o $@

test test-all: $(BUILD)/bench/call-drivers $(BUILD)/bench/wrong-entries

.PHONY: bench
bench: all $(BENCH_PROGRAMS) ## measure speed, reach and findings beside the peers
	PHISTRESS_BUILD='$(abspath $(BUILD))' LLVM_CONFIG='$(LLVM_CONFIG)' $(PYTHON) tests/bench/main.py $(BENCH)
