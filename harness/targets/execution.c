/* Whether a case may be run by a recipe. Its known answer holds only if the machine gives it all that it asks for. */
#include "harness/targets/recipe_builder.h"

static Span architecture_of(const char *triple) { return span_before(span_of(triple), "-"); }

/* Whether the triples have one architecture, and agree in what else decides the mangling and the ABI. */
static bool are_alike(const char *one, const char *other) {
    static const char *const marks[] = {"windows", "mingw", "cygwin", "apple", "x32", "ilp32", "abin32"};
    for (size_t index = 0; index < COUNT_OF(marks); index++)
        if (!strstr(one, marks[index]) != !strstr(other, marks[index]))
            return false;
    return span_equal(architecture_of(one), architecture_of(other));
}

/* The triple that the recipe's commands name; otherwise `host`, unless they run the case in an emulator. */
static const char *machine_of(const Recipe *recipe, const char *host) {
    static const char *const options[] = {"-mtriple", "-target", "-triple"};
    for (const Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++)
        for (uint32_t index = 1; index < step->words.count; index++) {
            const char *word = step->words.items[index], *value = strchr(word, '=');
            Span name = span_before(span_of(word + (word[0] == '-' && word[1] == '-')), "=");
            for (size_t option = 0; option < COUNT_OF(options); option++)
                if (span_is(name, options[option]) && (value || index + 1 < step->words.count))
                    return value ? value + 1 : step->words.items[index + 1];
        }
    ToolJob job = step_tool(&VECTOR_LAST(recipe->steps))->job;
    return job == TOOL_EMULATOR || job == TOOL_ENGINE ? "unknown" : host;
}

bool builder_can_execute(RecipeBuilder *builder) {
    const Requirements *needs = &builder->requirements;
    if (!builder->options.input.length || !language_is_llvm(builder->recipe->language))
        return true;
    const char *host = builder->toolchain->host_triple, *machine = machine_of(builder->recipe, host);
    /* Only a program for this machine is linked with the C library and the compiler's own. */
    bool has_libraries = are_alike(machine, host);
    if (needs->triple != builder->options.triple && *machine && !are_alike(needs->triple, machine))
        return builder_refuse(
            builder, arena_printf(builder->arena, "it is for %s, and would run on another machine", needs->triple));
    bool is_usual_machine = !*machine || span_is_listed(architecture_of(machine),
                                                        " x86_64 aarch64 riscv64 powerpc64le loongarch64 mips64el ");
    if (needs->has_other_layout || (needs->has_layout && !is_usual_machine))
        return builder_refuse(builder, "its data layout may not be that of the machine that would run it");
    if (needs->exotic || needs->scalable || needs->beyond_baseline || (needs->names_processor && !has_libraries))
        return builder_refuse(builder, "it asks for a processor or a system that may not be the one that would run it");
    return has_libraries || !needs->rare ||
           builder_refuse(builder, "it needs a runtime library, for thread-local data, atomics or a rare type");
}
