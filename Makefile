# `make help` lists the targets and the variables. Each file in scripts/make/ holds one part of the build.
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

DEPS_GOALS := $(filter deps deps-all,$(MAKECMDGOALS))
OTHER_GOALS := $(filter-out deps deps-all,$(MAKECMDGOALS))

ifneq ($(DEPS_GOALS),)
# Tools are looked for while the makefiles are read, so the other goals run in a fresh make once the packages are in.
.PHONY: $(MAKECMDGOALS) after-deps
deps: ## install the missing Debian packages that building, testing and linting need
	@scripts/deps base
deps-all: | $(filter deps,$(DEPS_GOALS)) ## the same, and the compilers of every campaign target and benchmark
	@scripts/deps base all
	@scripts/deps-conda clang-23 wasmer
$(OTHER_GOALS): after-deps
	@:
after-deps: $(DEPS_GOALS)
	@$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(OTHER_GOALS)
else
include scripts/make/core.mk
include $(filter-out scripts/make/core.mk,$(sort $(wildcard scripts/make/*.mk)))
endif
