/* The targets that run what llc makes: exec, cross and wasm. */
#include "harness/draw_llvm.h"

#include "harness/runtime.h"

/* A case that names a machine runs only on that one. */
static bool suits_case(Draw *draw, const Platform *platform) {
    const Survey *survey = &draw->survey;
    if (!platform->machine || !toolchain_has(&draw->toolchain->back_ends, span_of(platform->machine->back_end)))
        return false;
    if (survey->scalable || !machine_takes(platform->machine, survey))
        return false;
    size_t architecture = strcspn(platform->triple, "-") + 1;
    return survey->triple ? strncmp(survey->triple, platform->triple, architecture) == 0 : !survey->has_layout;
}

static bool compile(Draw *draw, const Platform *platform, uint32_t opt_percent, uint32_t pipeline_percent) {
    if (!suits_case(draw, platform) || !draw_without(draw, platform->machine->without | FEATURE_BIT(FEATURE_FUNCLETS)))
        return false;
    if (!draw_chance(draw, 100 - opt_percent))
        draw_opt_step(draw, platform, pipeline_percent);
    draw_llc_step(draw, platform);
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

bool draw_exec(Draw *draw) {
    const char *triple = draw->toolchain->host_triple;
    Platform platform = {.machine = machine_of_triple(triple), .triple = triple, .runs = true};
    if (draw_chance(draw, 70))
        platform.processor = draw_alternative(draw, host_processors());
    /* How these are passed to the conversion routines differs between LLVM's versions and libgcc's. */
    FeatureSet small_floats = draw->toolchain->llvm_version < 19 ? NO_SMALL_FLOATS : 0;
    if (!draw_without(draw, small_floats) || !compile(draw, &platform, 85, 40))
        return false;
    draw_step(draw, STEP_LINK, "gcc -no-pie case.o -lm -o case.exe");
    draw_step(draw, STEP_RUN, "./case.exe");
    return true;
}

/* Returns the name of the object file. */
static const char *add_runtime(Draw *draw, const Platform *platform, const char *name, const char *start,
                               RuntimeArithmetic arithmetic) {
    bool divides = toolchain_has(&draw->toolchain->options, SPAN("expand-div-rem-bits"));
    const char *object = arena_printf(draw->arena, "runtime-%s.o", name);
    VECTOR_PUSH(
        draw->arena, draw->recipe->files,
        (SupportFile){"runtime.ll", runtime_text(draw->arena, start, divides ? arithmetic : RUNTIME_NO_ARITHMETIC)});
    draw_step(draw, STEP_SETUP,
              arena_printf(draw->arena, "llc -mtriple=%s %s %s -filetype=obj runtime.ll -o %s", platform->triple,
                           platform->flags ? platform->flags : "", divides ? "-expand-div-rem-bits=32" : "", object));
    return object;
}

static Platform platform_of(const Emulation *emulation) {
    return (Platform){.machine = machine_of_triple(emulation->triple),
                      .triple = emulation->triple,
                      .flags = emulation->flags,
                      .runs = true};
}

static bool emulation_fits(Draw *draw, const Emulation *emulation) {
    Platform platform = platform_of(emulation);
    return draw->toolchain->llvm_version >= emulation->oldest_llvm && !(emulation->without & draw->survey.features) &&
           suits_case(draw, &platform);
}

static const Emulation *draw_emulation(Draw *draw) {
    uint32_t weights[MOST_ROWS] = {0};
    for (size_t index = 0; index < emulation_count; index++)
        if ((!draw->target->data || draw->target->data == &emulation_table[index]) &&
            emulation_fits(draw, &emulation_table[index]))
            weights[index] = emulation_table[index].weight;
    for (size_t index; (index = draw_weighted(draw, weights, emulation_count)) < emulation_count; weights[index] = 0)
        if (draw_has_tool(draw, emulation_table[index].emulator))
            return &emulation_table[index];
    return NULL;
}

static RuntimeArithmetic arithmetic_of(const Platform *platform) {
    if (strcmp(platform->machine->family, "arm") == 0)
        return RUNTIME_ARM;
    return strstr(platform->triple, "64") || strstr(platform->triple, "s390x") ? RUNTIME_128_BITS : RUNTIME_64_BITS;
}

bool draw_cross(Draw *draw) {
    const Emulation *emulation = draw_emulation(draw);
    if (!emulation)
        return false;
    Platform platform = platform_of(emulation);
    if (draw_chance(draw, 65))
        platform.processor = draw_alternative(draw, emulation->processors);
    if (!draw_without(draw, emulation->without) || !compile(draw, &platform, 40, 90))
        return false;
    const char *runtime = add_runtime(draw, &platform, emulation->name, emulation->start, arithmetic_of(&platform));
    draw_step(draw, STEP_LINK,
              arena_printf(draw->arena, "ld.lld --threads=1 -e _start case.o %s -o case.exe", runtime));
    draw_step(draw, STEP_RUN, emulation->emulator);
    draw_words(draw, emulation->emulator_flags);
    draw_words(draw, "case.exe");
    return true;
}

static const char binaryen_passes[] = "-O[1|2|3|4|s|z] -O[2|3] --ssa --ssa-nomerge --coalesce-locals --simplify-locals "
                                      "--merge-locals --remove-unused-brs "
                                      "--merge-blocks --code-folding --code-pushing --precompute-propagate --rse "
                                      "--licm --optimize-instructions --local-cse --flatten";

bool draw_wasm(Draw *draw) {
    /* The first processor of all, so that older engines and binaryen read the module. */
    Platform platform = {
        .machine = machine_of_triple("wasm32"), .triple = "wasm32-unknown-unknown", .flags = "-mcpu=mvp", .runs = true};
    if (draw_chance(draw, 50))
        platform.processor = "-mattr=+simd128,+sign-ext,+nontrapping-fptoint";
    if (!draw_without(draw, FEATURE_BIT(FEATURE_HALF) | FEATURE_BIT(FEATURE_WIDE_INTS)) ||
        !compile(draw, &platform, 30, 90))
        return false;
    const char *runtime = add_runtime(draw, &platform, "wasm32", NULL, RUNTIME_NO_ARITHMETIC);
    draw_step(draw, STEP_LINK,
              arena_printf(draw->arena,
                           "wasm-ld --threads=1 --no-entry --export=main -z stack-size=8388608 case.o %s -o case.wasm",
                           runtime));
    bool binaryen = draw_chance(draw, 50) && draw_has_tool(draw, "wasm-opt");
    if (binaryen) {
        draw_step(draw, STEP_COMPILE, "wasm-opt --enable-simd --enable-sign-ext --enable-nontrapping-float-to-int");
        draw_flags(draw, binaryen_passes, choice_between(draw->choice, 1, 4));
        draw_words(draw, "case.wasm -o optimised.wasm");
    }
    VECTOR_PUSH(draw->arena, draw->recipe->files, (SupportFile){"run.cjs", runtime_wasm_script});
    draw_step(draw, STEP_RUN,
              binaryen ? "node --no-liftoff run.cjs optimised.wasm" : "node --no-liftoff run.cjs case.wasm");
    return true;
}
