/* The targets that run what llc makes: exec and cross. */
#include "harness/catalog/emulators.h"
#include "harness/targets/llvm.h"

/* A case that names a triple runs only on that architecture. */
static bool suits_case(RecipeBuilder *builder, const Platform *platform) {
    const Requirements *requirements = &builder->requirements;
    if (!platform->back_end || !toolchain_has(&builder->toolchain->back_ends, span_of(platform->back_end->name)))
        return false;
    if (requirements->scalable || !back_end_takes(platform->back_end, requirements))
        return false;
    size_t architecture = strcspn(platform->triple, "-") + 1;
    return requirements->triple ? strncmp(requirements->triple, platform->triple, architecture) == 0
                                : !requirements->has_layout;
}

bool add_program_steps(RecipeBuilder *builder, const Platform *platform, uint32_t opt_percent,
                       uint32_t pipeline_percent) {
    if (!suits_case(builder, platform) ||
        !builder_without(builder, platform->back_end->without | FEATURE_BIT(FEATURE_FUNCLETS)))
        return false;
    if (target_is_aimed(builder->target) || !builder_chance(builder, 100 - opt_percent)) {
        if (!add_opt_step(builder, platform, (PassMix){.pipeline_percent = pipeline_percent}))
            return false;
        add_compare_step(builder);
    }
    add_llc_step(builder, platform);
    return true;
}

/* Only what this processor can run. */
static const char *host_processors(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return "-mcpu=x86-64-v[2|3|4|4]";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))
        return "-mcpu=x86-64-v[2|3|3]";
#endif
    return NULL;
}

static bool build_exec_recipe(RecipeBuilder *builder) {
    const char *triple = builder->toolchain->host_triple;
    Platform platform = {.back_end = back_end_of_triple(triple), .triple = triple, .runs = true, .is_judged = true};
    if (builder_chance(builder, 70))
        platform.processor = builder_alternative(builder, host_processors());
    /* How these are passed to the conversion routines differs between LLVM's versions and libgcc's. */
    FeatureSet small_floats = builder->toolchain->llvm_version < 19 ? NO_SMALL_FLOATS : 0;
    if (!builder_without(builder, small_floats) || !add_program_steps(builder, &platform, 85, 40))
        return false;
    builder_step(builder, STEP_LINK, "gcc -no-pie case.o -lm -o case.exe");
    builder_step(builder, STEP_RUN, "./case.exe");
    return true;
}

const char *add_runtime(RecipeBuilder *builder, const Platform *platform, const char *name, const char *start,
                        RuntimeArithmetic arithmetic) {
    bool divides = toolchain_has(&builder->toolchain->options, SPAN("expand-div-rem-bits"));
    const char *object = arena_printf(builder->arena, "runtime-%s.o", name);
    VECTOR_PUSH(
        builder->arena, builder->recipe->files,
        (SupportFile){"runtime.ll", runtime_text(builder->arena, start, divides ? arithmetic : RUNTIME_NO_ARITHMETIC)});
    builder_step(builder, STEP_SETUP,
                 arena_printf(builder->arena, "llc -mtriple=%s %s %s -filetype=obj runtime.ll -o %s", platform->triple,
                              platform->flags ? platform->flags : "", divides ? "-expand-div-rem-bits=32" : "",
                              object));
    return object;
}

static Platform platform_of(const Emulator *emulator) {
    return (Platform){.back_end = back_end_of_triple(emulator->triple),
                      .triple = emulator->triple,
                      .flags = emulator->flags,
                      .runs = true,
                      .is_judged = true};
}

static bool emulator_fits(RecipeBuilder *builder, const Emulator *emulator) {
    Platform platform = platform_of(emulator);
    return builder->toolchain->llvm_version >= emulator->oldest_llvm &&
           !(emulator->without & builder->requirements.features) && suits_case(builder, &platform);
}

static const Emulator *pick_emulator(RecipeBuilder *builder) {
    uint32_t *weights = ARENA_ARRAY(builder->arena, uint32_t, emulator_count);
    for (size_t index = 0; index < emulator_count; index++)
        if ((!builder->target->data || builder->target->data == &emulator_table[index]) &&
            emulator_fits(builder, &emulator_table[index]))
            weights[index] = emulator_table[index].weight;
    for (size_t index; (index = builder_weighted(builder, weights, emulator_count)) < emulator_count;
         weights[index] = 0)
        if (builder_has_tool(builder, emulator_table[index].program))
            return &emulator_table[index];
    return NULL;
}

static RuntimeArithmetic arithmetic_of(const Emulator *emulator, const Platform *platform) {
    if (strcmp(platform->back_end->family, "arm") == 0)
        return RUNTIME_ARM;
    return emulator->word_bits == 64 ? RUNTIME_128_BITS : RUNTIME_64_BITS;
}

static bool build_cross_recipe(RecipeBuilder *builder) {
    const Emulator *emulator = pick_emulator(builder);
    if (!emulator)
        return false;
    Platform platform = platform_of(emulator);
    if (builder_chance(builder, 65))
        platform.processor = builder_alternative(builder, emulator->processors);
    if (!builder_without(builder, emulator->without) || !add_program_steps(builder, &platform, 40, 90))
        return false;
    const char *runtime =
        add_runtime(builder, &platform, emulator->name, emulator->start, arithmetic_of(emulator, &platform));
    builder_step(builder, STEP_LINK,
                 arena_printf(builder->arena, "ld.lld --threads=1 -e _start case.o %s -o case.exe", runtime));
    builder_step(builder, STEP_RUN, emulator->program);
    builder_words(builder, emulator->emulator_flags);
    builder_words(builder, "case.exe");
    return true;
}

const Target executable_targets[] = {
    {.name = "exec",
     .summary = "optimise, compile, run here, and compare with the known answer",
     .language = "llvm",
     .takes = TAKES_GENERATED,
     .weight = 18,
     .needs = "opt llc gcc",
     .follows_aim = true,
     .build = build_exec_recipe},
    {.name = "cross",
     .summary = "the same on other machines, under qemu-user",
     .language = "llvm",
     .takes = TAKES_GENERATED,
     .weight = 10,
     .needs = "opt llc ld.lld",
     .usual_emulator = "qemu-aarch64",
     .build = build_cross_recipe},
    {0},
};

void targets_add_emulated(Arena *arena, Targets *targets) {
    for (const Emulator *emulator = emulator_table; emulator < emulator_table + emulator_count; emulator++) {
        Target *target = ARENA_NEW(arena, Target);
        *target = (Target){.name = arena_printf(arena, "cross-%s", emulator->name),
                           .summary = arena_printf(arena, "cross, for %s alone", emulator->triple),
                           .language = "llvm",
                           .takes = TAKES_GENERATED,
                           .needs = arena_printf(arena, "opt llc ld.lld %s", emulator->program),
                           .build = build_cross_recipe,
                           .data = emulator};
        VECTOR_PUSH(arena, *targets, target);
    }
}
