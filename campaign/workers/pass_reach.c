#include "campaign/workers/pass_reach.h"

#include "core/base/file.h"
#include "core/base/pattern.h"
#include "harness/backtrace/symbols.h"
#include "harness/catalog/passes.h"

#include <ctype.h>
#include <stdlib.h>

enum { KEY_SIZE = 96 };

typedef struct {
    const char *name;
    Map reached; /* from each function's name to a bool */
    Strings functions;
} Owner;

/* What "jump-threading", JumpThreadingPass and JumpThreading.cpp have in common, or "instcombine" and InstCombinerImpl.
 */
static Span key_of(Span name, char key[KEY_SIZE]) {
    static const char *const endings[] = {"impl", "pass", "pass", "r"};
    Span made = {key, 0};
    for (size_t at = 0; at < name.length && name.data[at] != '.' && made.length < KEY_SIZE; at++)
        if (name.data[at] != '-')
            key[made.length++] = (char)tolower((uint8_t)name.data[at]);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        made.length -= span_ends_with(made, endings[i]) ? strlen(endings[i]) : 0;
    return made;
}

/* Moves the next name of a mangled symbol's scopes, such as the "llvm" of 4llvm, out of `rest`. */
static Span next_scope(Span *rest) {
    size_t digits = 0, length = 0;
    while (digits < rest->length && isdigit((uint8_t)rest->data[digits]) && length < rest->length)
        length = 10 * length + (size_t)(rest->data[digits++] - '0');
    if (length > rest->length - digits)
        return SPAN("");
    Span scope = span_slice(*rest, digits, digits + length);
    *rest = span_slice(*rest, digits + length, rest->length);
    return scope;
}

/* The first name of a symbol that is not that of LLVM's namespace or an anonymous one. Empty for the standard
 * library's. */
static Span outer_scope(Span symbol, bool *in_llvm) {
    Span rest = span_starts_with(symbol, "_Z") ? span_slice(symbol, 2, symbol.length) : SPAN("");
    while (rest.length && strchr("ZNKL", rest.data[0]))
        rest = span_slice(rest, 1, rest.length);
    Span scope = next_scope(&rest);
    *in_llvm = span_is(scope, "llvm");
    return *in_llvm || span_is(scope, "_GLOBAL__N_1") ? next_scope(&rest) : scope;
}

/* Without its parameters, so that overloads are one function. */
static Span short_name(Arena *arena, Span symbol) {
    static const char anonymous[] = "(anonymous namespace)::";
    Buffer name = {0};
    for (const char *at = symbol_demangled(arena, symbol);
         *at && (*at != '(' || span_starts_with(span_of(at), anonymous));)
        if (*at == '(')
            at += strlen(anonymous);
        else
            buffer_putc(&name, *at++);
    return buffer_take(arena, &name);
}

static void add_function(Arena *arena, Owner *owner, Span symbol, bool reached) {
    Span name = short_name(arena, symbol);
    void **slot = map_slot(arena, &owner->reached, name);
    if (!*slot) {
        *slot = ARENA_NEW(arena, bool);
        VECTOR_PUSH(arena, owner->functions, name.data);
    }
    *(bool *)*slot |= reached;
}

/* `plugin` is NULL if the file is none. */
static void add_file(Arena *arena, const CoverageMap *map, CoveredFile file, const Map *passes, Owner *plugin) {
    Symbols symbols = {0};
    FunctionSymbols all = symbols_list(arena, &symbols, file.path);
    for (const FunctionSymbol *each = all.items; each < all.items + all.count; each++) {
        char key[KEY_SIZE];
        bool in_llvm;
        Span scope = outer_scope(each->name, &in_llvm);
        bool is_own = scope.length && !span_starts_with(scope, "__") && (!in_llvm || each->is_global);
        Owner *owner = plugin ? (is_own ? plugin : NULL) : map_get(passes, key_of(scope, key));
        if (!owner && !plugin && is_own && each->source.length)
            owner = map_get(passes, key_of(each->source, key));
        if (owner)
            add_function(arena, owner, each->name, coverage_map_has(map, file, each->address));
    }
    symbols_close(&symbols);
}

static void add_pass(Arena *arena, Map *passes, Owner *owner) {
    const Pass *row = pass_find_by_name(span_of(owner->name));
    const char *names = arena_printf(arena, "%s|%s", owner->name, row && row->titles ? row->titles : owner->name);
    char key[KEY_SIZE];
    for (Span rest = span_of(names), name; pattern_next(&rest, '|', &name);)
        if (key_of(name, key).length)
            *map_slot(arena, passes, arena_copy(arena, key_of(name, key))) = owner;
}

static bool is_plugin(Arena *arena, const Campaign *campaign, const char *path) {
    const Aim *aim = campaign->options->targets.items[0]->aim;
    return aim && strings_contain(aim->words, arena_printf(arena, PLUGIN_OPTION "%s", path));
}

static PassReach sort_out(Arena *arena, Owner *owner) {
    PassReach reach = {.name = owner->name};
    qsort(owner->functions.items, owner->functions.count, sizeof *owner->functions.items, strings_order);
    for (uint32_t i = 0; i < owner->functions.count; i++) {
        const char *function = owner->functions.items[i];
        Strings *list = *(bool *)map_get(&owner->reached, span_of(function)) ? &reach.reached : &reach.not_reached;
        VECTOR_PUSH(arena, *list, function);
    }
    return reach;
}

PassReaches pass_reach_measure(Arena *arena, const Campaign *campaign, const Progress *progress) {
    CoveredFiles files = coverage_map_files(arena, campaign->coverage);
    Owner *owners = ARENA_ARRAY(arena, Owner, files.count + progress->pass_count + 1);
    Map passes = {0};
    for (uint32_t i = 0; i < progress->pass_count; i++) {
        owners[files.count + i].name = progress->passes[i].name;
        add_pass(arena, &passes, &owners[files.count + i]);
    }
    for (uint32_t i = 0; i < files.count; i++) {
        owners[i].name = file_base_name(files.items[i].path);
        add_file(arena, campaign->coverage, files.items[i], &passes,
                 is_plugin(arena, campaign, files.items[i].path) ? &owners[i] : NULL);
    }
    PassReaches reaches = {0};
    for (Owner *owner = owners; owner < owners + files.count + progress->pass_count; owner++)
        if (owner->functions.count)
            VECTOR_PUSH(arena, reaches, sort_out(arena, owner));
    return reaches;
}
