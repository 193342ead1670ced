# The generator and mutator as a library, and the AFL++ custom mutator. Each exports its interface and nothing else.
OBJCOPY ?= objcopy

LIBRARY_SONAME := libphistress.so.0
LIBRARY_FILES := $(addprefix $(BUILD)/,libphistress.a $(LIBRARY_SONAME) libphistress.so phistress-afl.so)
LIBRARY_DIRECTORY = $(DESTDIR)$(PREFIX)/lib

# It is linked into other people's programs, so it takes no sanitizer or link-time optimisation from CFLAGS.
LIBRARY_FLAGS = $(filter-out -fsanitize% -fno-sanitize% -flto% --coverage,$(CFLAGS)) -fPIC -fno-semantic-interposition
LIBRARY_LINK = $(CC) $(LIBRARY_FLAGS) $(filter-out -fsanitize%,$(LDFLAGS)) -shared -Wl,-z,defs
$(eval $(call remember,library,$$(CC) $$(CPPFLAGS) $$(LIBRARY_FLAGS)))

$(BUILD)/library/%.o: %.c $(BUILD)/library.flags
	@mkdir -p $(@D)
	$(call say,CC,$< (library)) $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(LIBRARY_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/library/core.a: $(call objects,library,$(CORE_SOURCES))
	@rm -f $@
	$(call say,AR) $(AR) qcs $@ $^

# One object, so that the core's names can be made local even in the static library.
$(BUILD)/library/phistress.o: $(BUILD)/library/harness/library/phistress.o $(BUILD)/library/core.a
	$(call say,LINK) $(CC) -r -nostdlib $^ -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='phistress_*' $@

$(BUILD)/libphistress.a: $(BUILD)/library/phistress.o
	@rm -f $@
	$(call say,AR) $(AR) qcs $@ $^

$(BUILD)/$(LIBRARY_SONAME): $(BUILD)/library/phistress.o
	$(call say,LINK) $(LIBRARY_LINK) -Wl,-soname,$(LIBRARY_SONAME) $^ -lm -o $@

$(BUILD)/libphistress.so: $(BUILD)/$(LIBRARY_SONAME)
	@ln -sf $(LIBRARY_SONAME) $@

$(BUILD)/phistress-afl.so: $(BUILD)/library/harness/library/afl.o $(BUILD)/libphistress.a
	$(call say,LINK) $(LIBRARY_LINK) -Wl,--exclude-libs,ALL $^ -lm -o $@

.PHONY: library install-library uninstall-library
library: $(LIBRARY_FILES) ## build libphistress and the AFL++ mutator
test test-all: library

install-library: library ## install just those, with the header and the pkg-config file
	$(call say,INSTALL,$(LIBRARY_DIRECTORY)/libphistress.*) \
		install -D -m 644 -t "$(LIBRARY_DIRECTORY)" $(BUILD)/libphistress.a $(BUILD)/$(LIBRARY_SONAME)
	@ln -sf $(LIBRARY_SONAME) "$(LIBRARY_DIRECTORY)/libphistress.so"
	@install -D -m 644 -t "$(LIBRARY_DIRECTORY)/phistress" $(BUILD)/phistress-afl.so
	@install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" harness/library/phistress.h
	@sed 's/@VERSION@/$(VERSION)/' harness/library/phistress.pc.in | \
		install -D -m 644 /dev/stdin "$(LIBRARY_DIRECTORY)/pkgconfig/phistress.pc"

uninstall-library: ## remove what 'make install-library' put in place
	$(call say,REMOVE,$(LIBRARY_DIRECTORY)/libphistress.*) rm -f "$(DESTDIR)$(PREFIX)/include/phistress.h" \
		$(foreach file,libphistress.a libphistress.so $(LIBRARY_SONAME) pkgconfig/phistress.pc \
		phistress/phistress-afl.so,"$(LIBRARY_DIRECTORY)/$(file)")
	@[ ! -d "$(LIBRARY_DIRECTORY)/phistress" ] || rmdir --ignore-fail-on-non-empty "$(LIBRARY_DIRECTORY)/phistress"
