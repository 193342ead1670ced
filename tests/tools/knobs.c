/* Prints the catalog's knobs for tests/harness/test_knobs.py, a list a line: its kind, owner, pipeline and patterns,
 * between tabs. */
#include "harness/catalog/back_ends.h"
#include "harness/catalog/passes.h"

#include <stdio.h>

static void print_list(const char *kind, const char *owner, const char *pipeline, const char *list) {
    if (list)
        printf("%s\t%s\t%s\t%s\n", kind, owner, pipeline, list);
}

int main(void) {
    Arena arena = {0};
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++)
        print_list("pass", pass->name, pass_in_pipeline(&arena, pass, pass->name, false), pass->knobs);
    print_list("pipeline", "default", "default<O2>", pipeline_knobs);
    for (const BackEnd *back_end = back_end_table; back_end < back_end_table + back_end_count; back_end++)
        print_list("llc", back_end->name, "", back_end->knobs);
    print_list("llc", "any", "", code_generator_knobs);
    for (const KnobCompanion *row = knob_companions; row->name; row++)
        print_list("companion", row->name, "", row->companion);
    arena_free(&arena);
    return 0;
}
