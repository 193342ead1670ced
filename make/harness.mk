# The fork server's preloaded library, the libFuzzer harnesses and their dictionary.
HAVE_ZYDIS := $(shell $(CC) $(BASE_FLAGS) $(CPPFLAGS) -E -dM harness/coverage/layout.h 2>/dev/null \
	| sed -n 's/.*HAVE_BREAKPOINTS 1/yes/p')
ZYDIS_LIBS := $(if $(HAVE_ZYDIS),-lZydis)

# What an installation holds besides phistress and the seeds.
HARNESS_LIBRARIES := $(BUILD)/phistress-server.so
HARNESS_PROGRAMS :=
HARNESS_DATA :=

# The library is loaded into other people's programs, so it never takes a sanitizer from CFLAGS.
SERVER_FLAGS = $(filter-out -fsanitize% -fno-sanitize% --coverage,$(CFLAGS)) -fPIC -fvisibility=hidden
SERVER_SOURCES := $(wildcard harness/server/*.c harness/coverage/*.c) base/diagnostic.c base/hash.c base/span.c
$(eval $(call remember,server,$$(CC) $$(CPPFLAGS) $$(SERVER_FLAGS) $$(ZYDIS_LIBS)))

$(BUILD)/server/%.o: %.c $(BUILD)/server.flags
	@mkdir -p $(@D)
	$(call say,CC,$< (server)) $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(SERVER_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/phistress-server.so: $(call objects,server,$(SERVER_SOURCES))
	$(call say,LINK) $(CC) $(SERVER_FLAGS) $(filter-out -fsanitize%,$(LDFLAGS)) -shared $^ $(ZYDIS_LIBS) -ldl -o $@

$(BUILD)/test-serve: $(BUILD)/obj/tests/tools/serve.o $(BUILD)/obj/internal.a
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

all: $(HARNESS_LIBRARIES)
test test-all bench: $(BUILD)/test-serve
