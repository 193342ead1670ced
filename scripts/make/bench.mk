# The benchmarks in tests/bench/. docs/performance.md says what each measures and how long it takes.
BENCH ?=## benchmarks to run, and --quick or --long for other sizes; by default all

.PHONY: bench
bench: all ## measure speed, reach and findings beside the peers
	PHISTRESS_BUILD='$(abspath $(BUILD))' LLVM_CONFIG='$(LLVM_CONFIG)' $(PYTHON) tests/bench/main.py $(BENCH)
