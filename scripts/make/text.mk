# The program with which tests/core/test_text.py makes the writer rebuild text that it would otherwise just copy.
$(BUILD)/tests/reprint: $(BUILD)/obj/tests/tools/reprint.o $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

test test-all: $(BUILD)/tests/reprint
