/* The targets that compile and do not run: parser, opt, refine and llc. */
#include "harness/targets/llvm.h"

#include "harness/catalog/passes.h"
#include "harness/recipe/pipeline.h"

static bool build_parser_recipe(RecipeBuilder *builder) {
    builder_step(builder, builder->options.invalid ? STEP_REJECT : STEP_COMPILE, "llvm-as {} -o case.bc");
    if (builder->options.invalid)
        return true;
    builder_step(builder, STEP_REREAD, "llvm-dis case.bc -o printed.ll");
    builder_step(builder, STEP_REREAD, "llvm-as printed.ll -o printed.bc");
    return true;
}

void add_platform(RecipeBuilder *builder, const Platform *platform) {
    if (platform->triple)
        builder_words(builder, arena_printf(builder->arena, "-mtriple=%s", platform->triple));
    builder_words(builder, platform->flags);
    const Aim *aim = builder->target->aim;
    builder_optional(builder, aim && aim->names_processor ? NULL : platform->processor);
    builder->recipe->triple = platform->triple;
}

static void add_selector(RecipeBuilder *builder, const Platform *platform, bool optimising) {
    bool big_endian = strstr(platform->triple, "_be-");
    if (platform->back_end->global_isel && !big_endian && builder->toolchain->llvm_version >= 19 &&
        builder_chance(builder, 12)) {
        /* What GlobalISel cannot handle then falls back on SelectionDAG. */
        builder_words(builder, "-global-isel-abort=0");
        builder_optional(builder, "-global-isel");
    } else if (platform->back_end->complete && builder_chance(builder, optimising ? 6 : 30)) {
        const char *word = optimising ? "-fast-isel" : "-fast-isel=0";
        builder_optional(builder, back_end_lacks_option(platform->back_end, word) ? NULL : word);
    }
}

static void add_code_generator_options(RecipeBuilder *builder, const Platform *platform) {
    const BackEnd *back_end = platform->back_end;
    const char *level = builder_alternative(builder, "-O2|-O3|-O[1|2|3]|-O[0|0|1|2]");
    bool optimising = strcmp(level, "-O0") != 0;
    builder_optional(builder, level);
    add_selector(builder, platform, optimising);
    if (optimising && back_end->complete && builder_chance(builder, 8))
        builder_optional(builder, "-regalloc=basic");
    if (optimising && back_end->complete && builder_chance(builder, 30))
        builder_knobs(builder, code_generator_knobs, choice_between(builder->choice, 1, 3));
    if (optimising && builder_chance(builder, 15))
        builder_knobs(builder, back_end->knobs, 1);
    if (!platform->runs && back_end->complete && builder_chance(builder, 20))
        builder_optional(builder, "-relocation-model=pic");
    /* The x32 ABI has no large code model, and the hardening passes assume pointers of 64 bits. */
    if (!platform->runs && back_end->complete && !strstr(platform->triple, "x32") && builder_chance(builder, 20))
        builder_knobs(builder, back_end->modes && builder_chance(builder, 50) ? back_end->modes : code_generator_modes,
                      1);
    if (optimising && back_end->complete && builder_chance(builder, 10))
        builder_optional(builder, "-verify-coalescing");
}

void add_llc_step(RecipeBuilder *builder, const Platform *platform) {
    bool after_opt = builder->recipe->steps.count;
    /* Only the user's passes are under test, so llc does as little as it can. */
    if (target_is_aimed(builder->target) && platform->runs) {
        builder_step(builder, STEP_LINK, "llc");
        add_platform(builder, platform);
        builder_words(builder, "-O0 -filetype=obj opt.ll -o case.o");
        return;
    }
    /* Without a triple, opt cannot know what else this back end's verifier will ask for. */
    builder_step(builder, after_opt && !platform->back_end->no_stack_slots ? STEP_REREAD : STEP_COMPILE, "llc");
    add_platform(builder, platform);
    add_code_generator_options(builder, platform);
    builder_optional(builder, platform->back_end->unverified ? NULL : "-verify-machineinstrs");
    bool object = platform->runs || (!platform->back_end->assembly_only && builder_chance(builder, 50));
    builder_words(builder, object ? "-filetype=obj" : NULL);
    builder_words(builder, after_opt ? "opt.ll" : "{}");
    builder_words(builder, object ? "-o case.o" : "-o case.s");
}

static bool back_end_fits(const RecipeBuilder *builder, const BackEnd *back_end, bool for_llc) {
    if (!toolchain_has(&builder->toolchain->back_ends, span_of(back_end->name)) ||
        !back_end_takes(back_end, &builder->requirements))
        return false;
    Span input = builder->options.input;
    if (back_end->no_stack_slots && (!for_llc || (input.length && !span_find(input, "define i32 @main("))))
        return false;
    return back_end->windows || !(builder->requirements.features & FEATURE_BIT(FEATURE_FUNCLETS));
}

/* Funclets need Windows' exception handling, and landing pads anything else. */
static const char *pick_triple(RecipeBuilder *builder, const BackEnd *back_end) {
    FeatureSet funclets = FEATURE_BIT(FEATURE_FUNCLETS), pads = FEATURE_BIT(FEATURE_INVOKE);
    bool open = !builder->options.input.length && !(builder->requirements.features & pads);
    if (!(builder->requirements.features & funclets) && !(back_end->windows && open && builder_chance(builder, 8))) {
        builder_without(builder, funclets);
        return builder_alternative(builder, back_end->triples);
    }
    builder->recipe->with |= funclets;
    builder->recipe->without |= pads;
    return back_end->windows;
}

/* Where half and bfloat need flags, a recipe either has those or rules the types out. */
static void allow_small_floats(RecipeBuilder *builder, Platform *platform) {
    if (!platform->back_end->half_flags)
        return;
    if (builder->requirements.features & NO_SMALL_FLOATS || builder_chance(builder, 25))
        platform->flags = platform->back_end->half_flags;
    else
        builder_without(builder, NO_SMALL_FLOATS);
}

static bool pick_platform(RecipeBuilder *builder, bool for_llc, Platform *platform) {
    const Requirements *requirements = &builder->requirements;
    if (requirements->triple || requirements->has_layout || requirements->exotic) {
        *platform = (Platform){.back_end = requirements->triple ? back_end_of_triple(requirements->triple) : NULL};
        if (!requirements->triple || strchr(requirements->triple, ' ') || !platform->back_end ||
            !back_end_fits(builder, platform->back_end, for_llc))
            return !for_llc;
        platform->triple = requirements->triple;
    } else {
        uint32_t *weights = ARENA_ARRAY(builder->arena, uint32_t, back_end_count);
        /* opt asks a back end only for costs and legal types, which the mature ones describe best. */
        for (size_t index = 0; index < back_end_count; index++)
            if (back_end_fits(builder, &back_end_table[index], for_llc) && (for_llc || back_end_table[index].complete))
                weights[index] = back_end_table[index].weight;
        size_t index = builder_weighted(builder, weights, back_end_count);
        *platform = (Platform){.back_end = index < back_end_count ? &back_end_table[index] : NULL};
        if (!platform->back_end || !(platform->triple = pick_triple(builder, platform->back_end)))
            return !for_llc;
    }
    platform->flags = builder_alternative(builder, platform->back_end->flags);
    allow_small_floats(builder, platform);
    bool processor_is_open = !requirements->exotic && !requirements->names_processor;
    if (processor_is_open && requirements->scalable)
        platform->flags = builder_alternative(builder, platform->back_end->scalable);
    else if (processor_is_open && builder_chance(builder, 75))
        platform->processor = builder_alternative(builder, platform->back_end->processors);
    return builder_without(builder, platform->back_end->without);
}

/* Advice is followed, though a case that names no system at all is now and then given one. */
static bool pick_opt_platform(RecipeBuilder *builder, Platform *platform) {
    const Aim *advice = builder->options.advice;
    if (!advice || builder->options.triple ||
        (!advice->triple && !advice->names_processor && !builder->requirements.triple && builder_chance(builder, 20)))
        return pick_platform(builder, false, platform);
    const char *triple = advice->triple ? advice->triple : builder->requirements.triple;
    *platform = (Platform){triple ? back_end_of_triple(triple) : NULL, .triple = advice->triple};
    if (!triple || !platform->back_end)
        return true;
    if (advice->passes && pipeline_needs_triple(advice->passes) && !strchr(triple, ' '))
        platform->triple = triple;
    return builder_without(builder, platform->back_end->without);
}

static bool build_opt_recipe(RecipeBuilder *builder) {
    Platform platform;
    if (!pick_opt_platform(builder, &platform))
        return false;
    if (!add_opt_step(builder, &platform, (PassMix){.pipeline_percent = 25, .advice = builder->options.advice}))
        return false;
    if (builder_chance(builder, 5))
        builder_step(builder, STEP_REREAD, "llvm-as opt.ll -o opt.bc");
    return true;
}

/* Without a triple, opt has no costs and no vectors, and every integer type is as illegal as another. Some passes do
 * more then, and most do less. */
static bool build_refine_recipe(RecipeBuilder *builder) {
    Platform platform;
    /* Windows' triples are for funclets, which a batch that is yet to be made will not have. */
    if (!builder->options.input.length)
        builder->options.input = SPAN("\n");
    if (!pick_opt_platform(builder, &platform))
        return false;
    if (!builder->options.advice && !builder->requirements.triple && builder_chance(builder, 25))
        platform = (Platform){0};
    platform.is_judged = true;
    return add_opt_step(builder, &platform,
                        (PassMix){.pipeline_percent = 10, .single_percent = 85, .advice = builder->options.advice}) &&
           add_compare_step(builder);
}

static bool build_llc_recipe(RecipeBuilder *builder) {
    Platform platform;
    if (!builder_knows_processor(builder) || !pick_platform(builder, true, &platform))
        return false;
    if (platform.back_end->no_stack_slots) {
        /* The stack slots of a case's main are volatile, and cannot be promoted. */
        builder_step(builder, STEP_LINK, "llvm-extract --delete --func=main {} -o kernels.bc");
        builder_step(builder, STEP_COMPILE, "opt -passes=sroa -S kernels.bc -o opt.ll");
    } else if (platform.back_end->weight > 1 && builder_chance(builder, 30)) {
        add_opt_step(builder, &platform, (PassMix){.pipeline_percent = 100});
    } else if (platform.back_end->complete && !builder->requirements.scalable && builder_chance(builder, 6)) {
        /* It gives every instruction a location and a variable, unless the case has debug information of its own.
         * It cannot describe a scalable vector. */
        builder_step(builder, STEP_COMPILE, "opt -passes=debugify -S {} -o opt.ll");
    }
    add_llc_step(builder, &platform);
    return true;
}

const Target llvm_targets[] = {
    {.name = "parser",
     .summary = "LLVM's parser and verifier, and reading back what it writes",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_INVALID,
     .weight = 10,
     .needs = "llvm-as llvm-dis",
     .build = build_parser_recipe},
    {.name = "opt",
     .summary = "default pipelines, single passes and short lists, with the verifiers on",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_RARE,
     .weight = 25,
     .needs = "opt",
     .follows_aim = true,
     .takes_advice = true,
     .build = build_opt_recipe},
    {.name = TARGET_OF_BATCHES,
     .summary = "many small functions to one run of opt, each interpreted before and after",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_BATCHES,
     .weight = 25,
     .needs = "opt",
     .follows_aim = true,
     .takes_advice = true,
     .build = build_refine_recipe},
    {.name = "llc",
     .summary = "every back end, selector and level, with the machine verifier on",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_RARE,
     .weight = 25,
     .needs = "llc opt",
     .build = build_llc_recipe},
    {0},
};
