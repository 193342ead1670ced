/* The targets that compile and do not run: parser, opt and llc. */
#include "harness/targets/llvm.h"

#include "harness/catalog/passes.h"

enum {
    LONGEST_LIST = 6,
    MOST_PARAMETERS = 4,
    MAIN_PASS_WEIGHT = 4, /* passes of at least this weight are used widely enough to take even exotic IR */
};

static bool build_parser_recipe(RecipeBuilder *builder) {
    builder_step(builder, builder->options.invalid ? STEP_REJECT : STEP_COMPILE, "llvm-as {} -o case.bc");
    if (builder->options.invalid)
        return true;
    builder_step(builder, STEP_REREAD, "llvm-dis case.bc -o printed.ll");
    builder_step(builder, STEP_REREAD, "llvm-as printed.ll -o printed.bc");
    return true;
}

static void add_platform(RecipeBuilder *builder, const Platform *platform) {
    if (platform->triple)
        builder_words(builder, arena_printf(builder->arena, "-mtriple=%s", platform->triple));
    builder_words(builder, platform->flags);
    builder_optional(builder, platform->processor);
    builder->recipe->triple = platform->triple;
}

/* What this LLVM calls the pass; NULL if it lacks it. */
static const char *known_name(const RecipeBuilder *builder, const Pass *pass) {
    const Map *known = &builder->toolchain->passes;
    if (toolchain_has(known, span_of(pass->name)))
        return pass->name;
    return pass->older_name && toolchain_has(known, span_of(pass->older_name)) ? pass->older_name : NULL;
}

static bool pass_fits(const RecipeBuilder *builder, const Platform *platform, const Pass *pass) {
    Span rest = span_or_empty(pass->after);
    for (Span earlier; span_next_field(&rest, ',', &earlier);)
        if (!toolchain_has(&builder->toolchain->passes, earlier))
            return false;
    bool instrumentable =
        !platform->runs && platform->triple && strcmp(platform->triple, "x86_64-unknown-linux-gnu") == 0;
    if ((pass->scope == PASS_INSTRUMENTS && !instrumentable) ||
        (builder->requirements.exotic && (pass->weight < MAIN_PASS_WEIGHT || pass->after)))
        return false;
    return pass->weight && known_name(builder, pass) &&
           !(pass->without & (builder->requirements.features | builder->recipe->with));
}

/* "name<a;b>", with only the parameters that this LLVM lists. */
static const char *with_parameters(RecipeBuilder *builder, const Pass *pass) {
    const char *name = known_name(builder, pass);
    if (!name)
        return pass->name;
    const char *line = map_get(&builder->toolchain->passes, span_of(name)), *required = pass->required_parameter;
    const char *chosen = required && strstr(line, required) ? required : "";
    for (int count = 0; pass->parameters && count < MOST_PARAMETERS && builder_chance(builder, 60); count++) {
        const char *parameter = builder_item(builder, pass->parameters);
        const char *key = arena_string(builder->arena, span_before(span_of(parameter), "="));
        if (strstr(line, key) && !strstr(chosen, key))
            chosen = arena_printf(builder->arena, "%s%s%s", chosen, *chosen ? ";" : "", parameter);
    }
    return *chosen ? arena_printf(builder->arena, "%s<%s>", name, chosen) : name;
}

typedef struct {
    const Pass *pass; /* NULL for a module pass that has no row */
    const char *text;
} ListedPass;

typedef VECTOR(ListedPass) PassList;

/* Most loop passes and both vectorizers do little until the code is in the form that these leave. */
static void add_warm_up(RecipeBuilder *builder, PassList *list) {
    Span rest = span_of(builder_alternative(
        builder, "sroa|sroa simplifycfg|sroa loop-rotate|loop-simplify lcssa|sroa simplifycfg loop-rotate licm"));
    for (Span name; span_next_field(&rest, ' ', &name);)
        VECTOR_PUSH(builder->arena, *list, (ListedPass){pass_find(name), arena_string(builder->arena, name)});
}

/* Left to itself, opt takes the whole list to be of the first pass's kind, so a mixed one goes inside module(). */
static const char *join_passes(Arena *arena, PassList list, bool in_module) {
    const char *joined = "";
    for (const ListedPass *item = list.items; item < list.items + list.count; item++)
        joined = arena_printf(arena, "%s%s%s", joined, *joined ? "," : "",
                              item->pass ? pass_in_pipeline(arena, item->pass, item->text, in_module) : item->text);
    return arena_printf(arena, in_module && list.count > 1 ? "-passes=module(%s)" : "-passes=%s", joined);
}

static void add_pass_list(RecipeBuilder *builder, const Platform *platform) {
    uint32_t *weights = ARENA_ARRAY(builder->arena, uint32_t, pass_count);
    for (size_t index = 0; index < pass_count; index++)
        weights[index] = pass_fits(builder, platform, &pass_table[index]) ? pass_table[index].weight : 0;
    PassList list = {0};
    if (builder_chance(builder, 35))
        add_warm_up(builder, &list);
    bool in_module = false;
    for (uint32_t count = choice_between(builder->choice, 1, LONGEST_LIST); count--;) {
        size_t index = builder_weighted(builder, weights, pass_count);
        const Pass *pass = &pass_table[index < pass_count ? index : 0];
        builder_without(builder, pass->without);
        if (builder_chance(builder, 60))
            builder_knobs(builder, pass->knobs, choice_between(builder->choice, 1, 3));
        if (pass->attribute && builder->toolchain->llvm_version >= 18) {
            builder_optional(builder, arena_printf(builder->arena, "-force-attribute=%s", pass->attribute));
            VECTOR_PUSH(builder->arena, list, (ListedPass){NULL, "forceattrs"});
        }
        const char *text = with_parameters(builder, pass);
        VECTOR_PUSH(builder->arena, list, (ListedPass){pass, text});
        in_module |= pass->scope == PASS_MODULE || pass->scope == PASS_INSTRUMENTS || pass->after;
        if (pass->scope == PASS_INSTRUMENTS)
            break;
    }
    builder_optional(builder, join_passes(builder->arena, list, in_module));
}

/* A forced vector width also permits reordering a sum of floats, which rightly changes its result. */
static void keep_float_order(RecipeBuilder *builder) {
    Strings words = VECTOR_LAST(builder->recipe->steps).words;
    for (uint32_t index = 0; index < words.count; index++)
        if (span_starts_with(span_of(words.items[index]), "-force-vector-width=")) {
            builder_words(builder, "-hints-allow-reordering=false");
            return;
        }
}

void add_opt_step(RecipeBuilder *builder, const Platform *platform, uint32_t pipeline_percent) {
    builder_step(builder, STEP_COMPILE, "opt");
    add_platform(builder, platform);
    bool pipeline = !builder_chance(builder, 100 - pipeline_percent);
    if (pipeline) {
        builder_optional(builder,
                         arena_printf(builder->arena, "-passes=%s", builder_alternative(builder, default_pipelines)));
        if (builder_chance(builder, 25))
            builder_knobs(builder, pipeline_knobs, choice_between(builder->choice, 1, 3));
    } else {
        add_pass_list(builder, platform);
    }
    if (platform->runs)
        keep_float_order(builder);
    /* A pipeline's output is verified anyway, and bisection names the pass at far less cost. */
    if (!pipeline || builder_chance(builder, 25))
        builder_optional(builder, "-verify-each");
    if (!pipeline && builder_chance(builder, 30))
        builder_knobs(builder, "-verify-analysis-invalidation", 1);
    builder_words(builder, "-S {} -o opt.ll");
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

static bool build_opt_recipe(RecipeBuilder *builder) {
    Platform platform;
    if (!pick_platform(builder, false, &platform))
        return false;
    add_opt_step(builder, &platform, 25);
    if (builder_chance(builder, 5))
        builder_step(builder, STEP_REREAD, "llvm-as opt.ll -o opt.bc");
    return true;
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
        add_opt_step(builder, &platform, 100);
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
     .build = build_opt_recipe},
    {.name = "llc",
     .summary = "every back end, selector and level, with the machine verifier on",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_RARE,
     .weight = 25,
     .needs = "llc opt",
     .build = build_llc_recipe},
    {0},
};
