#include "core/interpreter/portable/attributes.h"

#include "core/base/hash.h"
#include "core/text/text.h"

enum {
    HARMLESS = 1 << 0, /* it cannot change the result of a program that ends, and neither unwinds nor frees */
    PROMISE = 1 << 1,
    UNMODELLED = 1 << 2,
    NOUNDEF = 1 << 3,
    PASSING = 1 << 4,
    CONVENTION = 1 << 5,
    PROCESSOR = 1 << 6,
    VECTOR_WIDTH = 1 << 7,
};

/* A word that is not here is unknown. So are thread_local, safestack and the sanitizers, which need support
 * at run time, and section, prefix, prologue and gc. */
static const struct {
    unsigned meaning;
    const char *words;
} table[] = {
    {HARMLESS, " nounwind noinline internal private external weak weak_odr linkonce linkonce_odr common dso_local"
               " dso_preemptable default hidden protected unnamed_addr local_unnamed_addr comdat ccc alwaysinline"
               " builtin cold convergent hot immarg inlinehint minsize mustprogress nobuiltin nocf_check noduplicate"
               " nofree noimplicitfloat nomerge nonlazybind noprofile noredzone optdebug optnone optsize skipprofile"
               " ssp sspreq sspstrong"
               " uwtable willreturn !dbg !prof !llvm.loop !DIAssignID !annotation !irr_loop !nontemporal !nosanitize"
               " !srcloc !unpredictable \"disable-tail-calls\" \"frame-pointer\" \"no-builtins\" \"no-jump-tables\""
               " \"no-trapping-math\" \"stack-protector-buffer-size\" \"stackrealign\" \"tune-cpu\" "},
    {NOUNDEF, " noundef "},
    {PROMISE, " align allocalign allockind allocptr allocsize argmemonly captures dead_on_return dead_on_unwind"
              " denormal_fpenv dereferenceable dereferenceable_or_null inaccessiblemem_or_argmemonly"
              " inaccessiblememonly initializes memory noalias nocallback nocapture nocreateundeforpoison nofpclass"
              " nonnull norecurse noreturn nosync range readnone readonly returned speculatable writable writeonly"
              " !alias.scope !align !callees !captures !dereferenceable !dereferenceable_or_null !invariant.group"
              " !invariant.load !llvm.access.group !llvm.mem.parallel_loop_access !noalias !nofpclass !nofree !nonnull"
              " !noundef !range !tbaa !tbaa.struct \"approx-func-fp-math\" \"denormal-fp-math\""
              " \"denormal-fp-math-f32\" \"no-infs-fp-math\" \"no-nans-fp-math\" \"no-signed-zeros-fp-math\""
              " \"unsafe-fp-math\" "},
    {PASSING, " zeroext signext noext inreg "},
    {PASSING | PROMISE, " sret "},
    {PASSING | UNMODELLED, " byref byval inalloca nest preallocated swiftasync swifterror swiftself "},
    {PASSING | CONVENTION, " fastcc coldcc tailcc "},
    {UNMODELLED, " available_externally naked returns_twice strictfp fp128 x86_fp80 ppc_fp128 "},
    {PROCESSOR, " \"target-cpu\" \"target-features\" "},
    {VECTOR_WIDTH, " \"min-legal-vector-width\" \"prefer-vector-width\" "},
};

static bool is_convention(Span word) {
    return span_ends_with(word, "cc") || span_starts_with(word, "cc") || span_ends_with(word, "_pcs") ||
           span_ends_with(word, "_func") || span_ends_with(word, "_kernel") || span_ends_with(word, "_device") ||
           span_starts_with(word, "amdgpu_");
}

static unsigned meaning_of(Attribute attribute) {
    Span word = attribute.token.text;
    if (span_is(attribute.value, "\"false\"") || span_starts_with(word, "\"no-builtin-"))
        return HARMLESS;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (span_is_listed(word, table[i].words))
            return table[i].meaning;
    return attribute.token.kind == TOKEN_WORD && is_convention(word) ? PASSING | CONVENTION | UNMODELLED : 0;
}

/* The place of what is said about a whole function or global. Place 0 is the result, and the parameters follow. */
#define WHOLE UINT32_MAX

typedef struct {
    Arena *arena;
    const Outline *outline;
    uint32_t parameter_count;
    Attributes found;
} Reading;

static void note(Reading *reading, Attribute attribute, uint32_t place) {
    Attributes *found = &reading->found;
    Span word = attribute.token.text;
    unsigned meaning = place == WHOLE && span_is(word, "align") ? HARMLESS : meaning_of(attribute);
    if (!meaning || (meaning & NOUNDEF && place == WHOLE))
        found->unknown = found->unknown.length ? found->unknown : word;
    else if (meaning & NOUNDEF && !found->noundef)
        found->noundef = ARENA_ARRAY(reading->arena, bool, reading->parameter_count + 1);
    if (meaning & NOUNDEF && place != WHOLE)
        found->noundef[place] = true;
    found->unmodelled = meaning & UNMODELLED ? word : found->unmodelled;
    found->promise = meaning & PROMISE ? word : found->promise;
    found->convention = meaning & CONVENTION ? word : found->convention;
    found->speculatable |= span_is(word, "speculatable");
    uint64_t *hash = meaning & PASSING        ? &found->passing
                     : meaning & PROCESSOR    ? &found->processor
                     : meaning & VECTOR_WIDTH ? &found->vector_width
                                              : NULL;
    if (hash) /* a sum, because their order does not matter */
        *hash += hash_pair(hash_bytes(word), hash_bytes(attribute.value) + place);
}

static void read_text(Reading *reading, Span text, uint32_t place) {
    Lexer lexer = lexer_start(text);
    for (Attribute attribute; text.length && attribute_next(&lexer, &attribute);) {
        bool is_group = attribute.token.kind == TOKEN_HASH && reading->outline;
        const Span *group = is_group ? map_get(&reading->outline->groups, attribute.token.text) : NULL;
        if (!group)
            note(reading, attribute, place);
        for (Lexer inner = lexer_start(group ? *group : (Span){0}); group && attribute_next(&inner, &attribute);)
            note(reading, attribute, place);
    }
}

Attributes attributes_of_function(Arena *arena, const Outline *outline, const Function *function) {
    Reading reading = {arena, outline, .parameter_count = function->arguments.count};
    read_text(&reading, function->linkage, 0);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        read_text(&reading, text_parameter_attributes(function, i), i + 1);
    read_text(&reading, function->attributes, WHOLE);
    return reading.found;
}

Attributes attributes_of_global(const Outline *outline, const Global *global) {
    Reading reading = {.outline = outline};
    read_text(&reading, global->linkage, WHOLE);
    read_text(&reading, outline->global_endings[global->value.id], WHOLE);
    return reading.found;
}

Attributes attributes_of_attachments(const Instruction *instruction) {
    Reading reading = {0};
    read_text(&reading, instruction->trailer, WHOLE);
    return reading.found;
}

Attributes attributes_of_call(Arena *arena, const Outline *outline, const Instruction *call) {
    Reading reading = {arena, outline, .parameter_count = call->argument_count};
    const Function *callee = instruction_callee(call);
    if (!call->opaque) {
        read_text(&reading, callee ? text_calling_convention(callee->linkage) : (Span){0}, 0);
        return reading.found;
    }
    for (uint32_t place = 0; place <= call->argument_count && place <= call->access_type->count; place++)
        read_text(&reading, text_call_attributes(call, place), place);
    read_text(&reading, text_call_attributes(call, call->argument_count + 1), WHOLE);
    return reading.found;
}

Span attributes_passing_words(Arena *arena, Span linkage) {
    Span kept = {0};
    Lexer lexer = lexer_start(linkage);
    for (Attribute attribute; attribute_next(&lexer, &attribute);) {
        Span word = attribute.token.text;
        if (span_is(word, "cc"))
            word = span_between(word.data, span_end(lexer_next(&lexer).text));
        if (meaning_of(attribute) & PASSING)
            kept = span_of(arena_printf(arena, "%.*s %.*s", SPAN_ARGS(kept), SPAN_ARGS(word)));
    }
    return span_trim(kept);
}

uint32_t attributes_count_disagreements(Arena *arena, const Module *module) {
    uint32_t count = 0;
    uint64_t *passing = ARENA_ARRAY(arena, uint64_t, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        passing[i] = attributes_of_function(arena, NULL, module->functions.items[i]).passing;
    for (uint32_t i = 0; i < module->functions.count; i++)
        FOR_BLOCKS (block, module->functions.items[i])
            FOR_INSTRUCTIONS (call, block) {
                const Function *callee = instruction_callee(call);
                if (callee && !callee->intrinsic && !(call->traits & (TRAIT_BUNDLES | TRAIT_METADATA)))
                    count += call->access_type != callee->signature ||
                             attributes_of_call(arena, NULL, call).passing != passing[callee->value.id];
            }
    return count;
}
