/* Adding and dropping metadata that promises something. Nodes are written in place, so none is numbered. */
#include "mutate/valid/probe/probes.h"

#define TYPE_TAG(name) "!{!\"" name "\", !{!\"any\", !{!\"types\"}, i64 0}, i64 0}"
#define ACCESS_TAG(name) "!{" TYPE_TAG(name) ", " TYPE_TAG(name) ", i64 0}"
#define SCOPES(name) "!{!{!\"" name "\", !{!\"domain\"}}}"

static const char *const type_tags[] = {ACCESS_TAG("first"), ACCESS_TAG("second")};
static const char *const scopes[] = {SCOPES("one"), SCOPES("other")};

Range draw_range(Mutator *mutator, uint32_t bits) {
    const Wide sign = (Wide)1 << (bits - 1);
    const Wide lows[] = {0, 0, 0, 1, 1, ~(Wide)0, ~(Wide)3, sign + 1}, highs[] = {2, 3, 4, 8, 17, sign, sign, 0};
    Range range = {.low = (long long)wide_signed(CHOICE_OF(mutator->choice, lows), bits)};
    range.high = (long long)wide_signed(CHOICE_OF(mutator->choice, highs), bits);
    return range.low == range.high ? (Range){0, 2} : range;
}

/* The attachment of this kind, from its comma on; empty if there is none. */
static Span find_attachment(Span trailer, const char *kind) {
    const char *start = NULL;
    int depth = 0;
    for (const char *at = trailer.data; at != span_end(trailer); at++) {
        depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
        if (*at != ',' || depth)
            continue;
        if (start)
            return span_between(start, at);
        if (span_is(span_before(span_trim(span_between(at + 1, span_end(trailer))), " "), kind))
            start = at;
    }
    return start ? span_between(start, span_end(trailer)) : (Span){0};
}

static void attach(Mutator *mutator, Instruction *instruction, const char *kind, const char *node) {
    if (find_attachment(instruction->trailer, kind).length)
        return;
    instruction->trailer =
        span_of(arena_printf(mutator->module->arena, "%.*s, %s %s", SPAN_ARGS(instruction->trailer), kind, node));
    mutator->function->edited = true;
}

static bool detach(Mutator *mutator, Instruction *instruction, const char *kind) {
    Span all = instruction->trailer, found = find_attachment(all, kind);
    if (!found.length)
        return false;
    instruction->trailer = arena_concat(mutator->module->arena, span_between(all.data, found.data),
                                        span_between(span_end(found), span_end(all)));
    mutator->function->edited = true;
    return true;
}

void attach_type_tag(Mutator *mutator, Instruction *access) {
    attach(mutator, access, "!tbaa", CHOICE_OF(mutator->choice, type_tags));
}

void attach_alias_scopes(Mutator *mutator, Instruction *access) {
    uint32_t own = choice_below(mutator->choice, 2), kinds = choice_between(mutator->choice, 1, 4);
    if (kinds != 1)
        attach(mutator, access, "!alias.scope", scopes[own]);
    if (kinds != 2)
        attach(mutator, access, "!noalias", scopes[!own]);
}

void declare_alias_scopes(Builder *builder) {
    Module *module = builder_module(builder);
    Type *metadata = type_plain(&module->types, TYPE_METADATA);
    Type *signature = type_function(&module->types, type_plain(&module->types, TYPE_VOID), &metadata, 1);
    Value *callee = module_declare(module, SPAN("llvm.experimental.noalias.scope.decl"), signature);
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        Value *list = named(&constant_new(module, CONSTANT_TEXT, metadata)->value, scopes[i]);
        build_call_to(builder, OP_CALL, signature, callee, &list);
    }
}

static bool is_access(const Instruction *access) { return access->op == OP_LOAD || access->op == OP_STORE; }
static bool is_load(const Instruction *load) { return load->op == OP_LOAD; }
static bool loads_pointer(const Instruction *load) { return is_load(load) && load->value.type->kind == TYPE_POINTER; }

static bool gives_number(const Instruction *each) {
    const Type *type = each->value.type;
    return (is_load(each) || each->op == OP_CALL) && type_is_int(type) && type->bits > 2 && type->bits <= 64;
}

static bool has_two_ways(const Instruction *each) {
    return (each->op == OP_BR && each->successors.count == 2) || each->op == OP_SELECT;
}

static const struct {
    const char *kind, *node; /* the node is NULL for a range, which is drawn */
    bool (*suits)(const Instruction *);
} attachments[] = {
    {"!range", NULL, gives_number},
    {"!range", NULL, gives_number},
    {"!noundef", "!{}", is_load},
    {"!noundef", "!{}", is_load},
    {"!invariant.load", "!{}", is_load},
    {"!nonnull", "!{}", loads_pointer},
    {"!align", "!{i64 8}", loads_pointer},
    {"!dereferenceable", "!{i64 8}", loads_pointer},
    {"!prof", "!{!\"branch_weights\", i32 1000, i32 1}", has_two_ways},
    {"!prof", "!{!\"branch_weights\", i32 1, i32 1000}", has_two_ways},
    {"!unpredictable", "!{}", has_two_ways},
};

bool toggle_attachment(Mutator *mutator, Instruction *instruction) {
    uint32_t chosen = 0, seen = 0;
    for (uint32_t i = 0; i < COUNT_OF(attachments); i++)
        if (attachments[i].suits(instruction) && choice_below(mutator->choice, ++seen) == 0)
            chosen = i;
    if (!seen || detach(mutator, instruction, attachments[chosen].kind))
        return seen;
    const char *node = attachments[chosen].node;
    if (!node) {
        uint32_t bits = instruction->value.type->bits;
        Range range = draw_range(mutator, bits);
        node = arena_printf(mutator->module->arena, "!{i%u %lld, i%u %lld}", bits, range.low, bits, range.high);
    }
    attach(mutator, instruction, attachments[chosen].kind, node);
    return true;
}

static bool takes_metadata(Mutator *mutator, Instruction *each) {
    return is_access(each) || gives_number(each) || (has_two_ways(each) && choice_percent(mutator->choice, 25));
}

/* One tag alone says nothing, so most of the other accesses get one too. */
static void toggle_aliasing(Mutator *mutator, Instruction *chosen) {
    bool by_type = choice_percent(mutator->choice, 50);
    if (by_type ? detach(mutator, chosen, "!tbaa")
                : detach(mutator, chosen, "!noalias") || detach(mutator, chosen, "!alias.scope"))
        return;
    FOR_BLOCKS (block, mutator->function)
        FOR_INSTRUCTIONS (each, block)
            if (is_access(each) && (each == chosen || choice_percent(mutator->choice, 60)))
                (by_type ? attach_type_tag : attach_alias_scopes)(mutator, each);
}

bool mutate_toggle_metadata(Mutator *mutator) {
    Instruction *chosen = mutator_is_modern(mutator) ? pick_instruction(mutator, takes_metadata) : NULL;
    if (!chosen)
        return false;
    if (chosen->op != OP_STORE && (chosen->op != OP_LOAD || choice_percent(mutator->choice, 65)))
        return toggle_attachment(mutator, chosen);
    toggle_aliasing(mutator, chosen);
    return true;
}

static void attach_weights(Mutator *mutator, Instruction *chooser, uint32_t ways) {
    static const uint32_t weights[] = {0, 1, 1, 3, 50, 50, 1000, 1000000};
    Buffer node = {0};
    buffer_puts(&node, "!{!\"branch_weights\"");
    while (ways--)
        buffer_printf(&node, ", i32 %u", CHOICE_OF(mutator->choice, weights));
    buffer_putc(&node, '}');
    attach(mutator, chooser, "!prof", buffer_string(&node));
    buffer_free(&node);
}

bool mutate_add_profile(Mutator *mutator) {
    static const uint32_t counts[] = {0, 1, 1000, 1000000};
    Function *function = mutator->function;
    if (!mutator_is_modern(mutator) || span_find(function->attributes, "!prof"))
        return false;
    function->attributes =
        span_trim(span_of(arena_printf(mutator->module->arena, "%.*s !prof !{!\"function_entry_count\", i64 %u}",
                                       SPAN_ARGS(function->attributes), CHOICE_OF(mutator->choice, counts))));
    function->edited = true;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            if (has_two_ways(each) || (each->op == OP_SWITCH && each->successors.count > 1))
                attach_weights(mutator, each, each->op == OP_SWITCH ? each->successors.count : 2);
    return true;
}
