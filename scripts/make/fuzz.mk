# A short campaign, as a first look at what phistress does.
TIME ?= 60## seconds that 'make fuzz' runs for
FUZZ ?=## more arguments for it, such as seed directories, --target opt or -o DIR
FUZZ_LLVM = $(if $(filter --ll%,$(FUZZ)),,$(if $(LLVM_CONFIG),--llvm "$$($(LLVM_CONFIG) --bindir)"))

.PHONY: fuzz
fuzz: $(BUILD)/phistress ## run a campaign into phistress-out and show its summary
	@$(BUILD)/phistress fuzz --time $(TIME) $(FUZZ_LLVM) $(FUZZ)
