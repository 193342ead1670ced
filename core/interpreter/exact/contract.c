/* What the attributes of a function and of a call promise. */
#include "core/interpreter/exact/promises.h"

/* What is being read: the text of one value's attributes, or of a whole function's. */
typedef struct {
    PromiseReader *reader;
    Contract *contract;
    ValuePromises *value; /* NULL for the function */
    Lexer lexer;          /* after the attribute's word */
} ContractReading;

/* The next token within the attribute's parentheses; TOKEN_END after them. `depth` starts at 0. */
static Token next_inside(ContractReading *reading, int *depth) {
    Token token = lexer_next(&reading->lexer);
    *depth += token_nesting(token);
    return *depth > 0 ? token : (Token){TOKEN_END, {0}};
}

#define FOR_ARGUMENTS(token, reading)                                                                                  \
    for (int depth_ = 0, once_ = 1; once_; once_ = 0)                                                                  \
        for (Token token; ((token) = next_inside(reading, &depth_)).kind != TOKEN_END;)

/* It is written with or without parentheses. */
static void raise_to_number(ContractReading *reading, uint64_t *field) {
    Token token = lexer_next(&reading->lexer);
    token = token_is(token, '(') ? lexer_next(&reading->lexer) : token;
    uint64_t number = token.kind == TOKEN_INTEGER ? (uint64_t)token_integer(token) : 0;
    *field = number > *field ? number : *field;
}

static void read_align(ContractReading *reading) { raise_to_number(reading, &reading->value->alignment); }
static void read_dereferenceable(ContractReading *reading) {
    raise_to_number(reading, &reading->value->dereferenceable);
}
static void read_or_null(ContractReading *reading) {
    raise_to_number(reading, &reading->value->dereferenceable_or_null);
}

Ranges *promises_add_ranges(Arena *arena, ValuePromises *value) {
    Ranges *ranges = ARENA_NEW(arena, Ranges);
    ranges->next = value->ranges;
    value->ranges = ranges;
    return ranges;
}

static void read_range(ContractReading *reading) {
    Ranges *ranges = promises_add_ranges(reading->reader->arena, reading->value);
    FOR_ARGUMENTS (token, reading)
        if (token.kind == TOKEN_INTEGER)
            VECTOR_PUSH(reading->reader->arena, ranges->bounds, token_integer(token));
}

static void read_float_classes(ContractReading *reading) {
    static const struct {
        const char *name;
        uint32_t classes;
    } table[] = {{"snan", 1},   {"qnan", 2},   {"nan", 3},   {"ninf", 4},   {"nnorm", 8}, {"nsub", 16},
                 {"nzero", 32}, {"pzero", 64}, {"zero", 96}, {"psub", 128}, {"sub", 144}, {"pnorm", 256},
                 {"norm", 264}, {"pinf", 512}, {"inf", 516}, {"all", 1023}};
    FOR_ARGUMENTS (token, reading) {
        reading->value->excluded_classes |= token.kind == TOKEN_INTEGER ? (uint32_t)token_integer(token) : 0;
        for (size_t i = 0; i < COUNT_OF(table); i++)
            reading->value->excluded_classes |= token_is_word(token, table[i].name) ? table[i].classes : 0;
    }
}

/* Only what is promised about provenance is checked: a captured address gives no access. */
static void read_captures(ContractReading *reading) {
    uint32_t flags = PROMISE_NO_CAPTURE | PROMISE_NO_RETURN_CAPTURE, concerned = flags;
    FOR_ARGUMENTS (token, reading)
        if (token.kind == TOKEN_LABEL)
            flags |= concerned = PROMISE_NO_RETURN_CAPTURE;
        else if (token.kind == TOKEN_WORD && span_ends_with(token.text, "provenance"))
            flags &= ~concerned;
    reading->value->flags |= flags;
}

static void read_initializes(ContractReading *reading) {
    enum { CHECKED_BYTES = 64 };
    Wide start = 0;
    bool is_end = false;
    FOR_ARGUMENTS (token, reading) {
        if (token.kind != TOKEN_INTEGER)
            continue;
        Wide number = token_integer(token);
        for (uint32_t byte = 0; is_end && byte < CHECKED_BYTES; byte++)
            reading->value->initializes |= (uint64_t)(start <= byte && byte < number) << byte;
        start = number;
        is_end = !is_end;
    }
}

/* A named type, a scalar, or arrays of one. */
static Type *read_plain_type(ContractReading *reading) {
    static const char *const keywords[] = {[TYPE_FLOAT] = "float", [TYPE_DOUBLE] = "double", [TYPE_POINTER] = "ptr"};
    TypeTable *types = &reading->reader->module->types;
    uint64_t count = 1, bits;
    FOR_ARGUMENTS (token, reading) {
        Type *type = token.kind == TOKEN_LOCAL ? map_get(&types->named, token.text) : NULL;
        count *= token.kind == TOKEN_INTEGER ? (uint64_t)token_integer(token) : 1;
        for (TypeKind kind = TYPE_FLOAT; kind <= TYPE_POINTER; kind++)
            type = token_is_word(token, keywords[kind]) ? type_plain(types, kind) : type;
        if (token.text.data[0] == 'i' && span_to_number(span_slice(token.text, 1, token.text.length), &bits) && bits &&
            bits <= WIDE_BITS)
            type = type_int(types, (uint32_t)bits);
        if (type || token_is(token, '{') || token_is(token, '<'))
            return type ? type_array(types, type, count) : NULL;
    }
    return NULL;
}

static void read_byval(ContractReading *reading) {
    reading->value->byval = footprint_of(reading->reader->layout, read_plain_type(reading));
    if (!reading->value->byval)
        reading->contract->unmodelled = SPAN("byval of this type");
}

static void read_sret(ContractReading *reading) {
    const Footprint *type = footprint_of(reading->reader->layout, read_plain_type(reading));
    if (!type)
        reading->contract->unmodelled = SPAN("sret of this type");
    else if (type->stored > reading->value->dereferenceable)
        reading->value->dereferenceable = type->stored;
    if (type && reading->reader->is_source && type->alignment > reading->value->alignment)
        reading->value->alignment = type->alignment;
}

static void restrict_effects(ContractReading *reading, Effects allowed) {
    Effects *effects = &reading->contract->effects;
    *effects = (Effects){effects->arguments & allowed.arguments, effects->inaccessible & allowed.inaccessible,
                         effects->other & allowed.other};
}

/* errno and the targets' own locations are not modelled, and nothing that runs here touches them. */
static void read_memory(ContractReading *reading) {
    Effects allowed = {0};
    Span location = {0};
    FOR_ARGUMENTS (token, reading) {
        location = token.kind == TOKEN_LABEL ? token.text : token_is(token, ',') ? (Span){0} : location;
        uint8_t access = (uint8_t)((span_starts_with(token.text, "read") ? MAY_READ : 0) |
                                   (span_ends_with(token.text, "write") ? MAY_WRITE : 0));
        if (token.kind == TOKEN_WORD && !location.length)
            allowed = (Effects){access, access, access};
        else if (token.kind == TOKEN_WORD && span_is(location, "argmem:"))
            allowed.arguments = access;
        else if (token.kind == TOKEN_WORD && span_is(location, "inaccessiblemem:"))
            allowed.inaccessible = access;
    }
    restrict_effects(reading, allowed);
}

static void read_vscale_range(ContractReading *reading) {
    uint32_t vscale = reading->reader->layout->vscale, count = 0;
    Wide bounds[2] = {0};
    FOR_ARGUMENTS (token, reading)
        if (token.kind == TOKEN_INTEGER && count < 2)
            bounds[1] = bounds[count++] = token_integer(token);
    if (vscale < bounds[0] || (bounds[1] && vscale > bounds[1]))
        reading->contract->unmodelled = SPAN("a second vscale_range in one module");
}

#define ALL MAY_ACCESS
static const struct {
    Span word;
    uint32_t flags;
    void (*read)(ContractReading *reading);
} value_words[] = {
    {SPAN_INIT("noundef"), PROMISE_NOUNDEF, NULL},
    {SPAN_INIT("nonnull"), PROMISE_NONNULL, NULL},
    {SPAN_INIT("noalias"), PROMISE_NOALIAS, NULL},
    {SPAN_INIT("readonly"), PROMISE_NO_WRITE, NULL},
    {SPAN_INIT("writeonly"), PROMISE_NO_READ, NULL},
    {SPAN_INIT("readnone"), PROMISE_NO_READ | PROMISE_NO_WRITE, NULL},
    {SPAN_INIT("nocapture"), PROMISE_NO_CAPTURE | PROMISE_NO_RETURN_CAPTURE, NULL},
    {SPAN_INIT("captures"), 0, read_captures},
    {SPAN_INIT("returned"), PROMISE_RETURNED, NULL},
    {SPAN_INIT("nofree"), PROMISE_NOFREE, NULL},
    {SPAN_INIT("writable"), PROMISE_WRITABLE, NULL},
    {SPAN_INIT("dead_on_return"), PROMISE_DEAD_ON_RETURN, NULL},
    {SPAN_INIT("dead_on_unwind"), PROMISE_DEAD_ON_UNWIND, NULL},
    {SPAN_INIT("initializes"), PROMISE_INITIALIZES, read_initializes},
    {SPAN_INIT("byval"), PROMISE_BYVAL, read_byval},
    {SPAN_INIT("sret"), PROMISE_WRITABLE, read_sret},
    {SPAN_INIT("align"), 0, read_align},
    {SPAN_INIT("dereferenceable"), PROMISE_NOUNDEF, read_dereferenceable},
    {SPAN_INIT("dereferenceable_or_null"), PROMISE_NOUNDEF, read_or_null},
    {SPAN_INIT("range"), 0, read_range},
    {SPAN_INIT("nofpclass"), 0, read_float_classes},
};

static const struct {
    Span word;
    uint32_t flags;
    Effects forbidden;
    void (*read)(ContractReading *reading);
} function_words[] = {
    {SPAN_INIT("nounwind"), .flags = PROMISE_NOUNWIND},
    {SPAN_INIT("willreturn"), .flags = PROMISE_WILLRETURN},
    {SPAN_INIT("mustprogress"), .flags = PROMISE_MUSTPROGRESS},
    {SPAN_INIT("noreturn"), .flags = PROMISE_NORETURN},
    {SPAN_INIT("norecurse"), .flags = PROMISE_NORECURSE},
    {SPAN_INIT("nofree"), .flags = PROMISE_NOFREE},
    {SPAN_INIT("speculatable"), .flags = PROMISE_SPECULATABLE},
    {SPAN_INIT("allockind"), .flags = PROMISE_ALLOCATOR},
    {SPAN_INIT("allocsize"), .flags = PROMISE_ALLOCATOR},
    {SPAN_INIT("denormal_fpenv"), .flags = PROMISE_FLUSHES_SUBNORMALS},
    {SPAN_INIT("memory"), .read = read_memory},
    {SPAN_INIT("vscale_range"), .read = read_vscale_range},
    {SPAN_INIT("readnone"), .forbidden = {ALL, ALL, ALL}},
    {SPAN_INIT("readonly"), .forbidden = {MAY_WRITE, MAY_WRITE, MAY_WRITE}},
    {SPAN_INIT("writeonly"), .forbidden = {MAY_READ, MAY_READ, MAY_READ}},
    {SPAN_INIT("argmemonly"), .forbidden = {0, ALL, ALL}},
    {SPAN_INIT("inaccessiblememonly"), .forbidden = {ALL, 0, ALL}},
    {SPAN_INIT("inaccessiblemem_or_argmemonly"), .forbidden = {0, 0, ALL}},
};
#undef ALL

/* These cannot change what one thread does. */
static bool is_harmless(Span word) {
    return span_ends_with(word, "cc") || span_starts_with(word, "cc") || span_starts_with(word, "amdgpu_") ||
           span_starts_with(word, "sanitize_") || span_starts_with(word, "spir_") || span_starts_with(word, "ptx_") ||
           span_ends_with(word, "_pcs") ||
           span_is_listed(
               word,
               " dso_local local_unnamed_addr unnamed_addr internal private external weak weak_odr linkonce"
               " linkonce_odr available_externally extern_weak dso_preemptable default hidden protected dllimport"
               " dllexport comdat section partition gc align addrspace zeroext signext noext inreg nest immarg"
               " swiftself allocalign allocptr elementtype nosync nocallback nocreateundeforpoison noinline"
               " alwaysinline inlinehint builtin nobuiltin cold hot convergent nodivergencesource minsize optsize"
               " optdebug optnone optforfuzzing noduplicate nomerge nocf_check noimplicitfloat nonlazybind"
               " noprofile skipprofile noredzone ssp sspreq sspstrong safestack shadowcallstack uwtable alignstack"
               " null_pointer_is_valid speculative_load_hardening noipa flatten nooutline fp128 x86_fp80 token"
               " disable_sanitizer_instrumentation nosanitize_bounds nosanitize_coverage ");
}

/* LLVM's passes give a meaning to few of the attributes that are strings. */
static void note_string(Contract *contract, Attribute attribute) {
    static const struct {
        const char *key;
        uint32_t flags;
    } table[] = {{"\"no-nans-fp-math\"", FLAG_NNAN},
                 {"\"no-infs-fp-math\"", FLAG_NINF},
                 {"\"no-signed-zeros-fp-math\"", FLAG_NSZ},
                 {"\"approx-func-fp-math\"", FLAG_AFN},
                 {"\"unsafe-fp-math\"", FLAGS_FAST_MATH & ~(FLAG_NNAN | FLAG_NINF)}};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (span_is(attribute.token.text, table[i].key) && span_is(attribute.value, "\"true\""))
            contract->fast_math |= table[i].flags;
    if (span_starts_with(attribute.token.text, "\"denormal-fp-math") &&
        !span_is_listed(attribute.value, " \"ieee\" \"ieee,ieee\" "))
        contract->flags |= PROMISE_FLUSHES_SUBNORMALS;
    if (span_is_listed(attribute.token.text, " \"thunk\" \"vector-function-abi-variant\" "))
        contract->unmodelled = attribute.token.text;
}

static void note_word(ContractReading *reading, Span word) {
    for (size_t i = 0; reading->value && i < COUNT_OF(value_words); i++)
        if (span_equal(word, value_words[i].word)) {
            reading->value->flags |= value_words[i].flags;
            if (value_words[i].read)
                value_words[i].read(reading);
            return;
        }
    for (size_t i = 0; !reading->value && i < COUNT_OF(function_words); i++)
        if (span_equal(word, function_words[i].word)) {
            Effects forbidden = function_words[i].forbidden;
            reading->contract->flags |= function_words[i].flags;
            restrict_effects(reading, (Effects){(uint8_t)~forbidden.arguments, (uint8_t)~forbidden.inaccessible,
                                                (uint8_t)~forbidden.other});
            if (function_words[i].read)
                function_words[i].read(reading);
            return;
        }
    if (!is_harmless(word))
        reading->contract->unmodelled = word;
}

static void read_text(ContractReading reading, Span text, bool in_group) {
    Lexer lexer = lexer_start(text);
    for (Attribute attribute; text.length && attribute_next(&lexer, &attribute);) {
        Token token = attribute.token;
        const Span *group = token.kind == TOKEN_HASH && !in_group
                                ? map_get(&reading.reader->metadata.outline->groups, token.text)
                                : NULL;
        reading.lexer = lexer;
        if (group)
            read_text(reading, *group, true);
        else if (token.kind == TOKEN_STRING)
            note_string(reading.contract, attribute);
        else if (token.kind == TOKEN_WORD)
            note_word(&reading, token.text);
    }
}

Contract *contract_read(PromiseReader *reader, const Function *callee, const Instruction *call) {
    Contract *contract = ARENA_NEW(reader->arena, Contract);
    uint32_t count = contract->count = call ? call->argument_count : callee->arguments.count;
    bool spelt = call && call->opaque && call->spelling && !(call->traits & TRAIT_METADATA);
    contract->effects = (Effects){MAY_ACCESS, MAY_ACCESS, MAY_ACCESS};
    contract->arguments = ARENA_ARRAY(reader->arena, ValuePromises, count);
    for (uint32_t place = 0; place <= count + 1; place++) {
        ValuePromises *value = place > count ? NULL : place ? &contract->arguments[place - 1] : &contract->result;
        ContractReading reading = {reader, contract, .value = value};
        if (callee && (place > count || place <= callee->arguments.count))
            read_text(reading,
                      place > count ? callee->attributes
                      : place       ? text_parameter_attributes(callee, place - 1)
                                    : callee->linkage,
                      false);
        if (spelt)
            read_text(reading, text_call_attributes(call, place), false);
    }
    return contract;
}
