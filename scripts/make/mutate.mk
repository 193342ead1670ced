# The program that tests the mutator, by having LLVM parse and verify thousands of mutants in one process.
$(BUILD)/tests/judge-mutants: tests/tools/judge_mutants.c $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(BASE_FLAGS) $(WARNINGS) -Wno-deprecated-declarations $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
		-isystem $(shell $(LLVM_CONFIG) --includedir) $^ $(LIBS) $(shell $(LLVM_CONFIG) --ldflags --libs) \
		-Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir) -o $@

test test-all: $(if $(LLVM_CONFIG),$(BUILD)/tests/judge-mutants)
