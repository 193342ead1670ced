/* The target that takes a compute shader through LLVM's SPIR-V back end, SPIRV-Tools and Mesa's lavapipe. */
#include "harness/targets/recipe_builder.h"
#include "harness/targets/runtime.h"

/* The first whose back end reaches a Vulkan buffer in the way that our shaders do. */
enum { OLDEST_LLVM = 22 };

/* The back end's structurizer is meant for the control flow that HLSL has, and makes invalid modules of two in five
 * arbitrary graphs. These passes leave it properly nested regions, and move the phis to match. */
static const char structuring[] =
    "opt -passes=function(simplifycfg,lower-switch,fix-irreducible,mergereturn,unify-loop-exits,structurizecfg) -S {} "
    "-o structured.ll";

static const char spirv_passes[] =
    "-O[|s] -O --legalize-hlsl --[ccp|ssa-rewrite|if-conversion|merge-blocks|simplify-instructions] "
    "--[eliminate-dead-branches|eliminate-dead-code-aggressive|cfg-cleanup|strength-reduction] "
    "--[|local-]redundancy-elimination --inline-entry-points-exhaustive "
    "--loop-[invariant-code-motion|unswitch|peeling|fusion=64|unroll] --loop-[unswitch|peeling|invariant-code-motion]";

static bool build_spirv_recipe(RecipeBuilder *builder) {
    if (builder->toolchain->llvm_version < OLDEST_LLVM || !toolchain_has(&builder->toolchain->back_ends, SPAN("spirv")))
        return false;
    VECTOR_PUSH(builder->arena, builder->recipe->files, (SupportFile){"run-shader.c", runtime_shader_host});
    builder_step(builder, STEP_SETUP, "gcc run-shader.c -lvulkan -o run-shader");
    builder_step(builder, STEP_LINK, structuring);
    builder_step(builder, STEP_COMPILE, "llc");
    builder_words(builder, builder_alternative(builder, "-O0|-O0|-O0|-O2"));
    builder_words(builder, "-filetype=obj structured.ll -o case.spv");
    builder_step(builder, STEP_REREAD, "spirv-val --target-env vulkan1.3 case.spv");
    bool optimises = !builder_chance(builder, 25);
    if (optimises) {
        builder_step(builder, STEP_COMPILE, "spirv-opt --target-env=vulkan1.3 --validate-after-all");
        if (builder_chance(builder, 70))
            builder_optional(builder, "--ssa-rewrite");
        builder_flags(builder, spirv_passes, choice_between(builder->choice, 1, 5));
        builder_words(builder, "case.spv -o optimised.spv");
    }
    builder_step(builder, STEP_RUN, optimises ? "./run-shader optimised.spv" : "./run-shader case.spv");
    return true;
}

const Target spirv_targets[] = {
    {.name = "spirv",
     .summary = "LLVM's SPIR-V back end, then spirv-val, spirv-opt and Mesa's lavapipe",
     .language = "spirv",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = "opt llc spirv-val spirv-opt gcc",
     .without = FEATURE_BIT(FEATURE_WIDE_INTS),
     .build = build_spirv_recipe},
    {0},
};
