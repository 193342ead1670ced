# The libraries that are preloaded into compilers, the libFuzzer harnesses and their dictionary.
HAVE_ZYDIS := $(shell $(CC) $(BASE_FLAGS) $(CPPFLAGS) -E -dM harness/coverage/layout.h 2>/dev/null \
	| sed -n 's/.*HAVE_BREAKPOINTS 1/yes/p')
ZYDIS_LIBS := $(if $(HAVE_ZYDIS),-lZydis)

LLVM_HEADERS := $(if $(LLVM_CONFIG),$(shell $(LLVM_CONFIG) --includedir 2>/dev/null))
HAVE_LLVM := $(if $(LLVM_HEADERS),$(wildcard $(LLVM_HEADERS)/llvm-c/Core.h))
FUZZ_CC ?= $(shell scripts/find-fuzzer-clang $(LLVM_CLANG) $(firstword $(CC)))## a clang with libFuzzer, for the harnesses
FUZZ_FLAGS ?= -fsanitize=fuzzer## links the fuzzing engine; add the sanitizers that LLVM was built with
LLVM_CLANG = $(if $(HAVE_LLVM),$(wildcard $(shell $(LLVM_CONFIG) --bindir)/clang))
FUZZ_CC := $(FUZZ_CC)

# What an installation holds besides phistress and the seeds.
HARNESS_LIBRARIES := $(BUILD)/phistress-server.so $(BUILD)/phistress-backtrace.so
HARNESS_PROGRAMS := $(if $(and $(HAVE_LLVM),$(FUZZ_CC)),$(addprefix $(BUILD)/fuzz-,parser opt codegen roundtrip))
HARNESS_DATA := $(BUILD)/llvm.dict

# The libraries are loaded into other people's programs, so they never take a sanitizer from CFLAGS.
SERVER_FLAGS = $(filter-out -fsanitize% -fno-sanitize% --coverage,$(CFLAGS)) -fPIC -fvisibility=hidden
SERVER_SOURCES := $(PRELOAD_SOURCES) $(addprefix core/base/,diagnostic.c hash.c span.c)
$(eval $(call remember,server,$$(CC) $$(CPPFLAGS) $$(SERVER_FLAGS) $$(ZYDIS_LIBS)))

$(BUILD)/server/%.o: %.c $(BUILD)/server.flags
	@mkdir -p $(@D)
	$(call say,CC,$< (server)) $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(SERVER_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/phistress-server.so: $(call objects,server,$(SERVER_SOURCES))
	$(call say,LINK) $(CC) $(SERVER_FLAGS) $(filter-out -fsanitize%,$(LDFLAGS)) -shared $^ $(ZYDIS_LIBS) -ldl -o $@

$(BUILD)/phistress-backtrace.so: $(call objects,server,harness/backtrace/preload.c)
	$(call say,LINK) $(CC) $(SERVER_FLAGS) $(filter-out -fsanitize%,$(LDFLAGS)) -shared -static-libgcc $^ -o $@

$(BUILD)/test-serve: $(BUILD)/obj/tests/tools/serve.o $(BUILD)/obj/internal.a
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

# The harnesses around LLVM are compiled like the rest, since the code under test is LLVM's, and only linked by clang.
COMMA := ,
SANITIZERS := $(subst $(COMMA), ,$(patsubst -fsanitize=%,%,$(filter -fsanitize=%,$(CFLAGS) $(LDFLAGS) $(FUZZ_FLAGS))))
FUZZER_SOURCES := $(addprefix harness/libfuzzer/,driver.c fatal_error.c feedback.c guard.c intrinsics.c mutator.c \
	phrases.c run.c structure.c $(if $(filter address memory thread leak,$(SANITIZERS)),,heap.c))
FUZZER_CORE := $(call objects,obj,$(CORE_SOURCES) harness/library/phistress.c $(wildcard harness/coverage/*.c) \
	$(filter-out %/toolchain.c,$(wildcard harness/catalog/*.c)) $(addprefix harness/oracle/,kind.c log.c matching.c rules.c signature.c))
FUZZ_LINK = $(FUZZ_CC) $(filter -fsanitize% -stdlib% -m%,$(CFLAGS)) $(LDFLAGS) $(FUZZ_FLAGS)
LLVM_COMPONENTS := analysis bitreader bitwriter core irreader passes all-targets
LLVM_LIBS ?= -Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir) \
	$(shell $(LLVM_CONFIG) --ldflags --libs --system-libs $(LLVM_COMPONENTS))
$(eval $(call remember,fuzzers,$$(CC) $$(CPPFLAGS) $$(CFLAGS) $$(LDFLAGS) $$(FUZZ_CC) $$(FUZZ_FLAGS) $$(LLVM_CONFIG) \
	$$(if $$(HAVE_LLVM),$$(shell $$(LLVM_CONFIG) --version))))

$(BUILD)/fuzzers/%.o: %.c $(BUILD)/fuzzers.flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(BASE_FLAGS) -isystem $(LLVM_HEADERS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/fuzz-opt $(BUILD)/fuzz-codegen: $(BUILD)/fuzzers/harness/libfuzzer/target_machine.o
$(BUILD)/fuzz-opt: $(BUILD)/fuzzers/harness/libfuzzer/miscompile.o
$(HARNESS_PROGRAMS): $(BUILD)/fuzz-%: $(call objects,fuzzers,harness/libfuzzer/%.c $(FUZZER_SOURCES)) \
		$(FUZZER_CORE) $(BUILD)/fuzzers/harness/libfuzzer/last.o
	$(call say,LINK) $(FUZZ_LINK) $(filter-out %/last.o,$^) $(filter %/last.o,$^) $(LLVM_LIBS) $(ZYDIS_LIBS) -lm -ldl -o $@

$(BUILD)/llvm.dict: scripts/make-dictionary $(wildcard corpus/seeds/*.ll) $(BUILD)/fuzzers.flags
	$(call say,DICT) scripts/make-dictionary '$(LLVM_HEADERS)' $(filter %.ll,$^) >$@

SELF_FLAGS ?= -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	-fno-sanitize-coverage=trace-cmp
$(eval $(call remember,self,$$(FUZZ_CC) $$(CPPFLAGS) $$(SELF_FLAGS)))

$(BUILD)/self/%.o: %.c $(BUILD)/self.flags
	@mkdir -p $(@D)
	$(call say,CC,$< (fuzz-self)) $(FUZZ_CC) $(BASE_FLAGS) $(CPPFLAGS) $(SELF_FLAGS) -MMD -MP -c $< -o $@

# A build whose CFLAGS already instrument everything sets SELF_OBJECTS=obj, and fuzz-self then shares its objects.
SELF_OBJECTS ?= self
$(BUILD)/fuzz-self: $(call objects,$(SELF_OBJECTS),$(CORE_SOURCES) harness/library/phistress.c harness/libfuzzer/self.c)
	$(call say,LINK) $(if $(filter self,$(SELF_OBJECTS)),$(FUZZ_CC) $(SELF_FLAGS),$(FUZZ_LINK)) $^ -lm -o $@

.PHONY: left-out
left-out:
	$(if $(HAVE_LLVM),,@echo 'Left out fuzz-parser, fuzz-opt, fuzz-codegen and fuzz-roundtrip: no LLVM with headers was found.')
	$(if $(FUZZ_CC),,@echo 'Left out every fuzz-* harness: no clang with libFuzzer was found.')
	$(if $(HAVE_ZYDIS),,@echo 'Left out breakpoint coverage: it needs x86-64 Linux and Zydis 4.')
	@:

all: $(HARNESS_LIBRARIES) $(HARNESS_PROGRAMS) $(HARNESS_DATA) $(if $(FUZZ_CC),$(BUILD)/fuzz-self) left-out
fuzz: $(HARNESS_LIBRARIES) $(filter %/fuzz-parser,$(HARNESS_PROGRAMS)) $(HARNESS_DATA) left-out
test test-all bench: $(BUILD)/test-serve
