# The program with which tests/core/test_text.py drives the writer's longer paths.
$(BUILD)/tests/reprint: $(BUILD)/obj/tests/tools/reprint.o $(BUILD)/obj/internal.a
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

test test-all: $(BUILD)/tests/reprint
