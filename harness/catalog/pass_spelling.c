/* Reading a pass's name in a log, and writing it in a pipeline. */
#include "core/base/pattern.h"
#include "harness/catalog/passes.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

enum { TITLE_SIZE = 256 };

const char *pass_in_pipeline(Arena *arena, const Pass *pass, const char *text, bool in_module) {
    if (pass->needs_summary)
        return arena_printf(arena, PROFILE_SUMMARY ",function(%s)", text);
    switch (pass->scope) {
    case PASS_LOOP: text = arena_printf(arena, "loop(%s)", text); break;
    case PASS_LOOP_MEMORY_SSA: text = arena_printf(arena, "loop-mssa(%s)", text); break;
    case PASS_FUNCTION: return pass->after ? arena_printf(arena, "function(%s,%s)", pass->after, text) : text;
    case PASS_MODULE:
    case PASS_INSTRUMENTS: return text;
    case PASS_CODE_GENERATOR: break;
    }
    return in_module ? arena_printf(arena, "function(%s)", text) : text;
}

static bool has_title(const Pass *pass, const char *name) {
    char glob[TITLE_SIZE];
    for (Span rest = span_or_empty(pass->titles), title; pattern_next(&rest, '|', &title);) {
        snprintf(glob, sizeof glob, "%.*s", SPAN_ARGS(title));
        if (fnmatch(glob, name, 0) == 0)
            return true;
    }
    return false;
}

static bool same_but_for_spelling(Span name, const char *usual) {
    if (span_ends_with(name, "Pass"))
        name.length -= strlen("Pass");
    for (size_t at = 0;; at++, usual++) {
        usual += *usual == '-';
        if (at < name.length && name.data[at] == ' ')
            at++;
        if (at >= name.length || tolower((unsigned char)name.data[at]) != *usual)
            return at >= name.length && !*usual;
    }
}

/* Names go before titles, or "finalize-isel" would be taken for one back end's "*-isel". */
const Pass *pass_find(Span name) {
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++)
        if (span_is(name, pass->name) ||
            (pass->scope != PASS_CODE_GENERATOR && same_but_for_spelling(name, pass->name)))
            return pass;
    char text[TITLE_SIZE];
    snprintf(text, sizeof text, "%.*s", SPAN_ARGS(name));
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++)
        if (has_title(pass, text))
            return pass;
    return NULL;
}

const Pass *pass_find_by_name(Span name) {
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++)
        if (span_is(name, pass->name) || (pass->older_name && span_is(name, pass->older_name)))
            return pass;
    return NULL;
}

Span pass_usual_name(Span name) {
    const Pass *pass = pass_find(name);
    return pass ? span_of(pass->name) : name;
}
