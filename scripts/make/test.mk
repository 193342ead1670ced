# Unit tests (cmocka, one program a file in tests/unit) and tests of the commands (pytest, in tests/).
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)## a Python that has pytest
TESTS ?=## arguments for pytest, such as tests/gen or -k mesh

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
PYTEST = PHISTRESS_BUILD='$(abspath $(BUILD))' LLVM_CONFIG='$(LLVM_CONFIG)' $(PYTHON) -m pytest -q -rs -n auto

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBS) -o $@

.PHONY: test test-all
test: all $(UNIT_TESTS) ## run the tests
	$(PYTEST) -m 'not extended' $(TESTS)

test-all: all $(UNIT_TESTS) ## also run the long tests and those that need 'make deps-all'
	$(PYTEST) $(TESTS)
