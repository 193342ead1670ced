# The programs that test and measure the mutator. The first has LLVM judge thousands of mutants in one process.
$(BUILD)/tests/judge-mutants: tests/tools/judge_mutants.c $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(BASE_FLAGS) $(WARNINGS) -Wno-deprecated-declarations $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
		-isystem $(shell $(LLVM_CONFIG) --includedir) $^ $(LIBS) $(shell $(LLVM_CONFIG) --ldflags --libs) \
		-Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir) -o $@

test test-all: $(if $(LLVM_CONFIG),$(BUILD)/tests/judge-mutants)

$(BUILD)/bench/mutant-rate: $(BUILD)/obj/tests/bench/mutant_rate.o $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench: $(BUILD)/bench/mutant-rate
