# Formatting, static analysis, strict warnings and the order of includes. Each C file is checked only when it changed.
# The versions are fixed because each release of clang-format and clang-tidy judges the same code differently.
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14
LINT_CLANG ?= clang-14

CODE_DIRECTORIES := core mutate gen harness campaign cli examples tests scripts .ci .clusterfuzzlite
find_code = $(sort $(shell find $(CODE_DIRECTORIES) -type f \( $(1) \)))
LINT_C = $(call find_code,-name '*.c')
LINT_FORMATTED = $(LINT_C) $(call find_code,-name '*.h' -o -name '*.cpp')
# What a release stored is data, and must keep its bytes.
LINT_SHELL = $(shell grep -rlE '^.!.*\b(ba)?sh\b' $(CODE_DIRECTORIES) --exclude='*.py' --exclude='*.c' --exclude=ship -I \
	--exclude-dir='release-*')
LINT_FLAGS = $(BASE_FLAGS) -Iharness/library $(if $(LLVM_CONFIG),-isystem $(shell $(LLVM_CONFIG) --includedir))
ANALYZER_FLAGS := -Xclang -analyzer-config -Xclang mode=shallow

$(BUILD)/lint/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	$(call say,LINT,$<) gcc $(LINT_FLAGS) -MP -MT $@ -MF $(@:.ok=.d) $< \
		$(if $(filter tests/%,$<),-MM,-MMD $(WARNINGS) -Werror -fsyntax-only)
	@$(if $(filter tests/%,$<),:,$(LINT_CLANG) $(LINT_FLAGS) $(WARNINGS) -Werror -fsyntax-only $<)
	@$(CLANG_TIDY) --quiet $< -- $(LINT_FLAGS) $(ANALYZER_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

.PHONY: lint format
lint: $(patsubst %.c,$(BUILD)/lint/%.ok,$(LINT_C)) ## check formatting, warnings, includes and scripts
	$(call say,FORMAT,C) $(CLANG_FORMAT) --dry-run --Werror $(LINT_FORMATTED)
	$(call say,LAYERS,includes) scripts/check-includes
	$(call say,LINT,shell) shellcheck $(LINT_SHELL)
	$(call say,LINT,Python) $(PYTHON) -m flake8 $(CODE_DIRECTORIES) scripts/regressions/list scripts/regressions/ship

format: ## reformat the C code
	$(call say,FORMAT,C) $(CLANG_FORMAT) -i $(LINT_FORMATTED)
