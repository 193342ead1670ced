/* Rules for instructions other than calls. */
#include "core/text/upgrade/upgrader.h"

enum { LONGEST_ALIAS_CHAIN = 16 };

Range resolve_type(const Upgrader *upgrader, Range type) {
    const Rewrite *rewrite = &upgrader->rewrite;
    for (int steps = 0; steps < LONGEST_ALIAS_CHAIN && type.end == type.first + 1; steps++) {
        const Range *body = map_get(&upgrader->type_bodies, token_at(rewrite, type.first).text);
        if (!body)
            break;
        type = *body;
    }
    return type;
}

static Range scalar_of(const Upgrader *upgrader, Range type) {
    const Rewrite *rewrite = &upgrader->rewrite;
    type = resolve_type(upgrader, type);
    if (mark_at(rewrite, type.first, '<') && after_group(rewrite, type.first) == type.end &&
        word_at(rewrite, type.first + 2, "x"))
        return resolve_type(upgrader, (Range){type.first + 3, type.end - 1});
    return type;
}

/* The text of the number in a typed pointer's addrspace(N). */
static Span address_space_of(const Rewrite *rewrite, Range pointer) {
    return word_at(rewrite, pointer.end - 5, "addrspace") && mark_at(rewrite, pointer.end - 2, ')')
               ? token_at(rewrite, pointer.end - 3).text
               : (Span){0};
}

Range pointee_of(const Upgrader *upgrader, Range type) {
    const Rewrite *rewrite = &upgrader->rewrite;
    type = scalar_of(upgrader, type);
    if (type.end <= type.first || !mark_at(rewrite, type.end - 1, '*'))
        return (Range){0, 0};
    return (Range){type.first, type.end - (address_space_of(rewrite, type).length ? 5 : 1)};
}

uint32_t instruction_start(const Rewrite *rewrite, uint32_t at) {
    at -= word_among(rewrite, at - 1, " tail musttail notail ");
    return at >= 2 && mark_at(rewrite, at - 1, '=') ? at - 2 : at;
}

static uint32_t name_pointee(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range type = type_range(rewrite, at), pointee = pointee_of(upgrader, type);
    if (!mark_at(rewrite, type.end, ',') && pointee.end > pointee.first)
        rewrite_before(rewrite, at, arena_printf(rewrite->arena, "%.*s, ", RANGE_ARGS(rewrite, pointee)));
    return type.end - 1;
}

uint32_t upgrade_load(Upgrader *upgrader, uint32_t at) {
    while (word_among(&upgrader->rewrite, ++at, " atomic volatile "))
        continue;
    return name_pointee(upgrader, at);
}

uint32_t upgrade_element_pointer(Upgrader *upgrader, uint32_t at) {
    at += 1 + word_at(&upgrader->rewrite, at + 1, "inbounds");
    return name_pointee(upgrader, at + mark_at(&upgrader->rewrite, at, '('));
}

uint32_t upgrade_volatile(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (word_among(rewrite, at + 1, " load store ")) {
        rewrite_word(rewrite, at, word_at(rewrite, at + 1, "load") ? "load" : "store");
        rewrite_word(rewrite, at + 1, "volatile");
    }
    return at;
}

uint32_t upgrade_arithmetic(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range scalar = scalar_of(upgrader, type_range(rewrite, at + 1 + mark_at(rewrite, at + 1, '(')));
    if (scalar.end == scalar.first + 1 && word_among(rewrite, scalar.first, " float double x86_fp80 fp128 ppc_fp128 "))
        rewrite_before(rewrite, at, "f");
    return at;
}

static uint32_t typed_value_end(const Rewrite *rewrite, uint32_t at) {
    return after_value(rewrite, after_type(rewrite, at));
}

/* Before LLVM 3.4 a bitcast could change the address space. */
uint32_t upgrade_bitcast(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range from = type_range(rewrite, at + 1 + mark_at(rewrite, at + 1, '('));
    Range to = type_range(rewrite, after_value(rewrite, from.end) + 1);
    if (!pointee_of(upgrader, from).end || !pointee_of(upgrader, to).end)
        return at;
    Span old = address_space_of(rewrite, scalar_of(upgrader, from));
    Span new = address_space_of(rewrite, scalar_of(upgrader, to));
    if (!span_equal(old.length ? old : SPAN("0"), new.length ? new : SPAN("0")))
        rewrite_word(rewrite, at, "addrspacecast");
    return at;
}

static const char *new_temporary(Upgrader *upgrader) {
    return arena_printf(upgrader->rewrite.arena, "%%upgraded.%u", upgrader->temporaries++);
}

/* Until LLVM 2.6 a vicmp or vfcmp gave lanes as wide as its operands'. */
uint32_t upgrade_vector_compare(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range result = {instruction_start(rewrite, at), at}, type = type_range(rewrite, at + 2);
    Range vector = resolve_type(upgrader, type), lane = scalar_of(upgrader, type);
    if (!mark_at(rewrite, vector.first, '<'))
        return at;
    Span count = token_at(rewrite, vector.first + 1).text;
    Span integer = word_at(rewrite, lane.first, "float")    ? SPAN("i32")
                   : word_at(rewrite, lane.first, "double") ? SPAN("i64")
                                                            : range_text(rewrite, lane);
    const char *bits = new_temporary(upgrader);
    rewrite_replace(rewrite, (Range){result.first, at + 1},
                    arena_printf(rewrite->arena, "%s = %s", bits, word_at(rewrite, at, "vicmp") ? "icmp" : "fcmp"));
    rewrite_after(rewrite, after_value(rewrite, after_value(rewrite, type.end) + 1) - 1,
                  arena_printf(rewrite->arena, "\n  %.*s sext <%.*s x i1> %s to <%.*s x %.*s>",
                               RANGE_ARGS(rewrite, result), SPAN_ARGS(count), bits, SPAN_ARGS(count),
                               SPAN_ARGS(integer)));
    return at;
}

/* Before LLVM 3.5 it had one ordering, and gave the old value alone. */
uint32_t upgrade_cmpxchg(Upgrader *upgrader, uint32_t at) {
    static const char orderings[] = " monotonic acquire release acq_rel seq_cst ";
    Rewrite *rewrite = &upgrader->rewrite;
    uint32_t expected = typed_value_end(rewrite, at + 1 + word_at(rewrite, at + 1, "volatile")) + 1;
    uint32_t ordering = typed_value_end(rewrite, typed_value_end(rewrite, expected) + 1);
    ordering += word_at(rewrite, ordering, "singlethread");
    if (!word_among(rewrite, ordering, orderings) || word_among(rewrite, ordering + 1, orderings))
        return at;
    Range result = {instruction_start(rewrite, at), at};
    Span failure = word_at(rewrite, ordering, "release")   ? SPAN("monotonic")
                   : word_at(rewrite, ordering, "acq_rel") ? SPAN("acquire")
                                                           : token_at(rewrite, ordering).text;
    const char *pair = new_temporary(upgrader);
    rewrite_replace(rewrite, result, arena_printf(rewrite->arena, "%s =%s", pair, result.first < at ? "" : " "));
    rewrite_after(rewrite, ordering,
                  arena_printf(rewrite->arena, " %.*s\n  %.*s extractvalue { %.*s, i1 } %s, 0", SPAN_ARGS(failure),
                               RANGE_ARGS(rewrite, result), RANGE_ARGS(rewrite, type_range(rewrite, expected)), pair));
    return at;
}

uint32_t upgrade_landingpad(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range personality = {after_type(rewrite, at + 1), 0};
    if (!word_at(rewrite, personality.first, "personality"))
        return at;
    personality.end = typed_value_end(rewrite, personality.first + 1);
    if (!upgrader->has_personality)
        rewrite_before(rewrite, upgrader->body.first,
                       arena_printf(rewrite->arena, "%.*s ", RANGE_ARGS(rewrite, personality)));
    upgrader->has_personality = true;
    rewrite_drop(rewrite, personality);
    return personality.end - 1;
}

uint32_t upgrade_malloc(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range result = {instruction_start(rewrite, at), at}, type = type_range(rewrite, at + 1);
    if (type.end == type.first)
        return at;
    bool counted = mark_at(rewrite, type.end, ',') && type_starts_at(rewrite, type.end + 1);
    uint32_t end = counted ? typed_value_end(rewrite, type.end + 1) : type.end;
    const char *limit = new_temporary(upgrader);
    const char *size = new_temporary(upgrader);
    rewrite_replace(rewrite, (Range){result.first, at + 1}, arena_printf(rewrite->arena, "%s = getelementptr", limit));
    rewrite_after(rewrite, type.end - 1, counted ? ", ptr null" : ", ptr null, i32 1");
    rewrite_after(rewrite, end - 1,
                  arena_printf(rewrite->arena, "\n  %s = ptrtoint ptr %s to i64\n  %.*s call ptr @malloc(i64 %s)", size,
                               limit, RANGE_ARGS(rewrite, result), size));
    if (mark_at(rewrite, end, ',') && word_at(rewrite, end + 1, "align"))
        rewrite_drop(rewrite, (Range){end, end + 3});
    upgrader->needs_malloc = true;
    return at;
}

uint32_t upgrade_free(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (!type_starts_at(rewrite, at + 1))
        return at;
    rewrite_word(rewrite, at, "call void @free(");
    rewrite_after(rewrite, typed_value_end(rewrite, at + 1) - 1, ")");
    upgrader->needs_free = true;
    return at;
}

static bool returns_fields(const Upgrader *upgrader, uint32_t at) {
    const Rewrite *rewrite = &upgrader->rewrite;
    Range result = resolve_type(upgrader, upgrader->result), first = resolve_type(upgrader, type_range(rewrite, at));
    if (!mark_at(rewrite, result.first, '{') || after_group(rewrite, result.first) != result.end ||
        word_at(rewrite, at, "void"))
        return false;
    uint32_t end = typed_value_end(rewrite, at);
    return (mark_at(rewrite, end, ',') && type_starts_at(rewrite, end + 1)) ||
           (first.end > first.first && !mark_at(rewrite, first.end - 1, '}'));
}

/* LLVM 2 could return a struct as a list of its fields. */
uint32_t upgrade_return(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (!returns_fields(upgrader, at + 1))
        return at;
    Span type = range_text(rewrite, upgrader->result);
    const char *whole = "undef";
    uint32_t separator = at;
    for (uint32_t index = 0; !index || (mark_at(rewrite, separator, ',') && type_starts_at(rewrite, separator + 1));
         index++) {
        const char *next = new_temporary(upgrader);
        rewrite_word(rewrite, separator,
                     arena_printf(rewrite->arena, "%s = insertvalue %.*s %s,", next, SPAN_ARGS(type), whole));
        separator = typed_value_end(rewrite, separator + 1);
        rewrite_after(rewrite, separator - 1, arena_printf(rewrite->arena, ", %u\n  ", index));
        whole = next;
    }
    rewrite_after(rewrite, separator - 1, arena_printf(rewrite->arena, "ret %.*s %s", SPAN_ARGS(type), whole));
    return at;
}

uint32_t upgrade_unwind(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (!word_among(rewrite, at + 1, " label to ") &&
        !word_among(rewrite, at - 1, " asm sideeffect alignstack inteldialect ")) {
        rewrite_word(rewrite, at, "unreachable");
        upgrader->losses |= 1 << LOSS_UNWIND;
    }
    return at;
}
