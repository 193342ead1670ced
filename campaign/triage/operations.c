#include "campaign/triage/operations.h"

#include "core/base/buffer.h"
#include "core/ir/answer.h"
#include "core/text/lexer.h"

#include <stdlib.h>

static const char in_every_case[] = " ret br call ";

/* What is left of most loops and checksums, whatever the bug. The reducer turns other arithmetic into `add`. */
static const char carriers[] = " phi icmp select load store alloca getelementptr zext sext trunc bitcast add ";

const char poison_flags[] = " nsw nuw nusw exact disjoint nneg samesign nnan ninf ";

static bool is_operation(Span word) {
    if (span_is_listed(word, poison_flags))
        return true;
    for (size_t op = 0; op < OP_COUNT; op++)
        if (span_equal(word, op_table[op].keyword))
            return true;
    return false;
}

/* "llvm.smin.v1i7" without its types, each of which holds a digit. */
static Span intrinsic_stem(Span name) {
    size_t length = strcspn(name.data, "0123456789");
    const char *dot = length < name.length ? memrchr(name.data, '.', length) : NULL;
    return dot ? span_between(name.data, dot) : name;
}

static void add(Arena *arena, Strings *set, Span word) {
    for (uint32_t i = 0; i < set->count; i++)
        if (span_is(word, set->items[i]))
            return;
    VECTOR_PUSH(arena, *set, arena_string(arena, word));
}

Strings operations_all(Arena *arena, Span text) {
    Strings operations = {0};
    bool in_check = false; /* from the comparison with the known answer to the end of @main */
    Lexer lexer = lexer_start(text);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        in_check = (in_check && !token_is(token, '}')) || span_is(token.text, "%" ANSWER_CHECK_NAME);
        if (token.kind == TOKEN_GLOBAL && span_starts_with(token.text, "@llvm."))
            add(arena, &operations, intrinsic_stem(arena_copy(arena, token_name(arena, token))));
        else if (token.kind == TOKEN_WORD && !in_check && is_operation(token.text) &&
                 !span_is_listed(token.text, in_every_case))
            add(arena, &operations, token.text);
    }
    return operations;
}

Strings operations_of(Arena *arena, Span text) {
    Strings all = operations_all(arena, text), telling = {0};
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, strings_order);
    for (uint32_t i = 0; i < all.count; i++)
        if (!span_is_listed(span_of(all.items[i]), carriers))
            VECTOR_PUSH(arena, telling, all.items[i]);
    if (telling.count)
        return telling;
    if (!strings_contain(all, "phi"))
        return all;
    VECTOR_PUSH(arena, telling, "phi");
    return telling;
}

const char *operations_text(Arena *arena, Strings operations) {
    Buffer text = {0};
    for (uint32_t i = 0; i < operations.count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", operations.items[i]);
    return buffer_take(arena, &text).data;
}
