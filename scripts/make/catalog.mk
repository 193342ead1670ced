# The program from which tests/harness/test_knobs.py learns the options that campaigns pass.
$(BUILD)/tests/knobs: $(BUILD)/obj/tests/tools/knobs.o $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

test test-all: $(BUILD)/tests/knobs
