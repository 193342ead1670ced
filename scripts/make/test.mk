# Unit tests (cmocka, one program a file in tests/unit) and tests of the commands (pytest, in tests/).
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)## a Python that has pytest
TESTS ?=## arguments for pytest, such as tests/gen or -k mesh

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
PYTEST = PHISTRESS_BUILD='$(abspath $(BUILD))' LLVM_CONFIG='$(LLVM_CONFIG)' $(PYTHON) -m pytest -q -rs -n auto

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBS) -o $@

# The pass plugin with planted faults. It must be built for the LLVM under test, so it depends on which that is.
TEST_PLUGIN := $(if $(LLVM_CONFIG),$(BUILD)/tests/faulty_plugin.so)
$(eval $(call remember,plugin,$$(CXX) $$(LLVM_CONFIG)))
$(BUILD)/tests/faulty_plugin.so: tests/tools/faulty_plugin.cpp $(BUILD)/plugin.flags
	@mkdir -p $(@D)
	$(call say,CXX,$<) $(CXX) $$($(LLVM_CONFIG) --cxxflags) -std=c++17 -w -shared -fPIC $< -o $@

.PHONY: test test-all
test: all $(UNIT_TESTS) $(TEST_PLUGIN) ## run the tests
	$(PYTEST) -m 'not extended' $(TESTS)

test-all: all $(UNIT_TESTS) $(TEST_PLUGIN) ## also run the long tests and those that need 'make deps-all'
	$(PYTEST) $(TESTS)
