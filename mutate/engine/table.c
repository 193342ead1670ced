/* The table of mutations, and choosing among its rows. */
#include "mutate/engine/mutation.h"

enum { WEIGHT_WHEN_NAMED = 4 };

const char *const mode_names[MODE_COUNT] = {"preserve", "valid", "invalid", "text"};

static const Mutation table[] = {
#define MUTATION(id, name, mode, needs, weight, summary)                                                               \
    {name, summary, MODE_##mode, LIMIT_##needs, weight, mutate_##id, NULL},
#define TEXT_MUTATION(id, name, weight, summary) {name, summary, MODE_TEXT, LIMIT_NONE, weight, NULL, retext_##id},
#include "mutate/mutations.def"
};
_Static_assert(COUNT_OF(table) <= WIDE_BITS, "a MutationSet has a bit for each row");

const Mutation *mutation_of_row(MutationRow row) { return &table[row]; }

static bool set_has(MutationSet set, size_t row) { return set >> row & 1; }

static bool mode_has(Mode mode, const Mutation *row) {
    return row->mode == mode || (mode == MODE_VALID && row->mode == MODE_PRESERVE);
}

bool mode_parse(Span name, Mode *mode, Diagnostic *diagnostic) {
    for (*mode = 0; *mode < MODE_COUNT; ++*mode)
        if (span_is(name, mode_names[*mode]))
            return true;
    return diagnostic_fail(diagnostic, "unknown mode '%.*s'; the modes are preserve, valid, invalid and text",
                           SPAN_ARGS(name));
}

bool mutations_parse(const char *list, MutationSet *set, Diagnostic *diagnostic) {
    if (!*list)
        return diagnostic_fail(diagnostic, "the list of mutations is empty");
    for (Span rest = span_of(list), name; span_next_field(&rest, ',', &name);) {
        size_t row = 0;
        while (row < COUNT_OF(table) && !span_is(span_trim(name), table[row].name))
            row++;
        if (row == COUNT_OF(table))
            return diagnostic_fail(diagnostic, "unknown mutation '%.*s'; 'phistress list mutations' names them",
                                   SPAN_ARGS(name));
        *set |= (MutationSet)1 << row;
    }
    return true;
}

static const Mutation *first_outside(Mode mode, MutationSet set) {
    for (size_t row = 0; set && row < COUNT_OF(table); row++)
        if (set_has(set, row) && !mode_has(mode, &table[row]))
            return &table[row];
    return NULL;
}

Mode mutations_mode(MutationSet set) {
    Mode mode = 0;
    while (mode < MODE_COUNT && first_outside(mode, set))
        mode++;
    return mode;
}

bool mutate_options_check(const MutateOptions *options, Diagnostic *diagnostic) {
    const Mutation *stray = first_outside(options->mode, options->only);
    return !stray || diagnostic_fail(diagnostic, "%s is a mutation of mode %s, not %s", stray->name,
                                     mode_names[stray->mode], mode_names[options->mode]);
}

bool mutation_at(size_t index, const char **name, Mode *mode, const char **summary) {
    if (index >= COUNT_OF(table))
        return false;
    *name = table[index].name;
    *mode = table[index].mode;
    *summary = table[index].summary;
    return true;
}

static uint32_t weight_of(const Mutation *row) { return row->weight ? row->weight : WEIGHT_WHEN_NAMED; }

void menu_fill(Menu *menu, Mode mode, MutationSet only) {
    menu->count = menu->total_weight = 0;
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if (!mode_has(mode, &table[row]) || (only ? !set_has(only, row) : !table[row].weight))
            continue;
        menu->rows[menu->count++] = &table[row];
        menu->total_weight += weight_of(&table[row]);
    }
}

const Mutation *menu_draw(const Menu *menu, Choice *choice) {
    const Mutation *const *row = menu->rows;
    for (uint32_t left = choice_below(choice, menu->total_weight); left >= weight_of(*row); row++)
        left -= weight_of(*row);
    return *row;
}
