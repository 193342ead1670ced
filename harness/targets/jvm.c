/* The target that runs class files on HotSpot. */
#include "harness/targets/recipe_builder.h"

/* Only the case is compiled, and all of it: a compiler that gives up on a method aborts, and the log names each method
 * that it compiles. The verdict rules read both. The first flag keeps it from writing to /tmp. */
static const char command[] =
    "java -XX:-UsePerfData -XX:+UseSerialGC -Xmx256m -XX:-CreateCoredumpOnCrash "
    "-XX:+UnlockDiagnosticVMOptions -XX:+IgnoreUnrecognizedVMOptions -XX:+AbortVMOnCompilationFailure "
    "-XX:-DontCompileHugeMethods -XX:CompileCommand=compileonly,case::* -Xlog:jit+compilation=debug:stdout:none";

/* C2 with no profile; C2 on a profile, where it leaves out what has not run and may enter loops in the middle; and C1.
 */
#define C1 "-Xcomp -XX:TieredStopAtLevel=1"
static const char modes[] = "-Xcomp -XX:-TieredCompilation|-Xcomp -XX:-TieredCompilation|"
                            "-Xbatch -Drounds=100 -XX:CompileThresholdScaling=0.02|"
                            "-Xbatch -Drounds=40 -XX:-TieredCompilation -XX:CompileThresholdScaling=0.0[01|1]|" C1;

/* The stress options make C2's choices at random, and the seed makes a run repeat. */
static const char c2_flags[] =
    "-XX:+Stress[GCM|LCM|IGVN|CCP] -XX:+Stress[GCM|LCM|IGVN|CCP] -XX:LoopMaxUnroll=[2|4|64] "
    "-XX:LoopUnrollLimit=[0|250|1000] "
    "-XX:-[SplitIfBlocks|UseLoopPredicate|RangeCheckElimination|PartialPeelLoop|LoopUnswitching|UseSuperWord|Inline] "
    "-XX:ConditionalMoveLimit=[0|20] -XX:MaxInlineSize=[100|400] -XX:+UseCMoveUnconditionally -XX:+OptoScheduling "
    "-XX:UseAVX=[0|1|2] -XX:+UseCountedLoopSafepoints -XX:PerMethodTrapLimit=0";

static bool build_jvm_recipe(RecipeBuilder *builder) {
    const char *mode = builder_alternative(builder, modes);
    builder_step(builder, STEP_RUN, command);
    builder_words(builder, mode);
    if (strcmp(mode, C1) != 0 && builder_chance(builder, 60)) {
        builder_optional(builder,
                         arena_printf(builder->arena, "-XX:StressSeed=%u", choice_between(builder->choice, 1, 9)));
        builder_flags(builder, c2_flags, choice_between(builder->choice, 1, 5));
    }
    builder_words(builder, "-cp . case");
    return true;
}

const Target jvm_targets[] = {
    {.name = "jvm",
     .summary = "HotSpot's C1 and C2, on class files with gotos",
     .language = "jvm",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = "java",
     .without = FEATURE_BIT(FEATURE_WIDE_INTS),
     .build = build_jvm_recipe},
    {0},
};
