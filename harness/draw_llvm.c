/* The targets that compile and do not run: parser, opt and llc. */
#include "harness/draw_llvm.h"

#include "harness/passes.h"

enum { LONGEST_LIST = 6 };

bool draw_parser(Draw *draw) {
    draw_step(draw, draw->options.invalid ? STEP_REJECT : STEP_COMPILE, "llvm-as {} -o case.bc");
    if (draw->options.invalid)
        return true;
    draw_step(draw, STEP_REREAD, "llvm-dis case.bc -o printed.ll");
    draw_step(draw, STEP_REREAD, "llvm-as printed.ll -o printed.bc");
    return true;
}

static void add_platform(Draw *draw, const Platform *platform) {
    if (platform->triple)
        draw_words(draw, arena_printf(draw->arena, "-mtriple=%s", platform->triple));
    draw_words(draw, platform->flags);
    draw_optional(draw, platform->processor);
    draw->recipe->triple = platform->triple;
}

static const char *pass_line(const Draw *draw, Span name) { return map_get(&draw->toolchain->passes, name); }

static bool pass_fits(const Draw *draw, const Platform *platform, const Pass *pass) {
    Span rest = span_of(pass->after ? pass->after : "");
    for (Span earlier; span_next_field(&rest, ',', &earlier);)
        if (!pass_line(draw, earlier))
            return false;
    bool instrumentable =
        !platform->runs && platform->triple && strcmp(platform->triple, "x86_64-unknown-linux-gnu") == 0;
    if ((pass->scope == PASS_INSTRUMENTS && !instrumentable) ||
        (draw->survey.exotic && (pass->weight < 4 || pass->after)))
        return false;
    return pass_line(draw, span_of(pass->name)) && !(pass->without & (draw->survey.features | draw->recipe->with));
}

/* "name<a;b>", with only the parameters that this LLVM lists. */
static const char *with_parameters(Draw *draw, const Pass *pass) {
    const char *line = pass_line(draw, span_of(pass->name));
    if (!line)
        return pass->name;
    const char *chosen = strstr(line, "no-verify-fixpoint") ? "no-verify-fixpoint" : "";
    for (int count = 0; pass->parameters && count < 4 && draw_chance(draw, 60); count++) {
        const char *parameter = draw_item(draw, pass->parameters);
        const char *name = arena_string(draw->arena, (Span){parameter, strcspn(parameter, "=")});
        if (strstr(line, name) && !strstr(chosen, name))
            chosen = arena_printf(draw->arena, "%s%s%s", chosen, *chosen ? ";" : "", parameter);
    }
    return *chosen ? arena_printf(draw->arena, "%s<%s>", pass->name, chosen) : pass->name;
}

static const char *pass_text(Draw *draw, const Pass *pass) {
    const char *text = with_parameters(draw, pass);
    if (pass->after)
        return arena_printf(draw->arena, "function(%s,%s)", pass->after, text);
    if (pass->scope == PASS_LOOP || pass->scope == PASS_LOOP_MEMORY_SSA)
        return arena_printf(draw->arena, "%s(%s)", pass->scope == PASS_LOOP ? "loop" : "loop-mssa", text);
    return text;
}

/* Most loop passes and both vectorizers do little until the code is in the form that these leave. */
static Strings draw_warm_up(Draw *draw) {
    Strings passes = {0};
    Span rest = span_of(draw_alternative(draw, "sroa|sroa simplifycfg|sroa loop(loop-rotate)|loop-simplify lcssa|"
                                               "sroa simplifycfg loop(loop-rotate) loop-mssa(licm)"));
    for (Span pass; span_next_field(&rest, ' ', &pass);)
        VECTOR_PUSH(draw->arena, passes, arena_string(draw->arena, pass));
    return passes;
}

/* Left to itself, opt takes the whole list to be of the first pass's kind. */
static const char *join_passes(Arena *arena, Strings passes, bool in_module) {
    const char *list = "";
    for (uint32_t index = 0; index < passes.count; index++) {
        Span pass = span_of(passes.items[index]);
        bool wrap = in_module && (span_starts_with(pass, "loop(") || span_starts_with(pass, "loop-mssa("));
        list = arena_printf(arena, wrap ? "%s%sfunction(%s)" : "%s%s%s", list, index ? "," : "", pass.data);
    }
    return arena_printf(arena, in_module && passes.count > 1 ? "-passes=module(%s)" : "-passes=%s", list);
}

static void add_pass_list(Draw *draw, const Platform *platform) {
    uint32_t weights[MOST_ROWS] = {0};
    for (size_t index = 0; index < pass_count; index++)
        weights[index] = pass_fits(draw, platform, &pass_table[index]) ? pass_table[index].weight : 0;
    Strings passes = draw_chance(draw, 35) ? draw_warm_up(draw) : (Strings){0};
    bool in_module = false;
    for (uint32_t count = choice_between(draw->choice, 1, LONGEST_LIST); count--;) {
        size_t index = draw_weighted(draw, weights, pass_count);
        const Pass *pass = &pass_table[index < pass_count ? index : 0];
        draw_without(draw, pass->without);
        if (draw_chance(draw, 60))
            draw_knobs(draw, pass->knobs, choice_between(draw->choice, 1, 3));
        if (pass->attribute && draw->toolchain->llvm_version >= 18) {
            draw_optional(draw, arena_printf(draw->arena, "-force-attribute=%s", pass->attribute));
            VECTOR_PUSH(draw->arena, passes, "forceattrs");
        }
        VECTOR_PUSH(draw->arena, passes, pass_text(draw, pass));
        in_module |= pass->scope >= PASS_MODULE || pass->after;
        if (pass->scope == PASS_INSTRUMENTS)
            break;
    }
    draw_optional(draw, join_passes(draw->arena, passes, in_module));
}

/* A forced vector width also permits reordering a sum of floats, which rightly changes its result. */
static void keep_float_order(Draw *draw) {
    Strings words = VECTOR_LAST(draw->recipe->steps).words;
    for (uint32_t index = 0; index < words.count; index++)
        if (span_starts_with(span_of(words.items[index]), "-force-vector-width=")) {
            draw_words(draw, "-hints-allow-reordering=false");
            return;
        }
}

void draw_opt_step(Draw *draw, const Platform *platform, uint32_t pipeline_percent) {
    draw_step(draw, STEP_COMPILE, "opt");
    add_platform(draw, platform);
    bool pipeline = !draw_chance(draw, 100 - pipeline_percent);
    if (pipeline) {
        draw_optional(draw, draw_alternative(draw, "-passes=default<O2>|-passes=default<O3>|-passes=default<O[1|2|3|s|"
                                                   "z]>|-passes=[default|default|lto|thinlto]<O[2|3]>"));
        if (draw_chance(draw, 25))
            draw_knobs(draw, pipeline_knobs, choice_between(draw->choice, 1, 3));
    } else {
        add_pass_list(draw, platform);
    }
    if (platform->runs)
        keep_float_order(draw);
    /* A pipeline's output is verified anyway, and bisection names the pass at far less cost. */
    if (!pipeline || draw_chance(draw, 25))
        draw_optional(draw, "-verify-each");
    if (!pipeline && draw_chance(draw, 30))
        draw_knobs(draw, "-verify-analysis-invalidation", 1);
    draw_words(draw, "-S {} -o opt.ll");
}

static void add_selector(Draw *draw, const Platform *platform, bool optimising) {
    bool big_endian = strstr(platform->triple, "_be-");
    if (platform->machine->global_isel && !big_endian && draw->toolchain->llvm_version >= 19 && draw_chance(draw, 12)) {
        /* What it cannot handle falls back on the usual selector. */
        draw_words(draw, "-global-isel-abort=0");
        draw_optional(draw, "-global-isel");
    } else if (platform->machine->complete && draw_chance(draw, optimising ? 6 : 30)) {
        draw_optional(draw, optimising ? "-fast-isel" : "-fast-isel=0");
    }
}

static void add_code_generator_options(Draw *draw, const Platform *platform) {
    const Machine *machine = platform->machine;
    const char *level = draw_alternative(draw, "-O2|-O3|-O[1|2|3]|-O[0|0|1|2]");
    bool optimising = strcmp(level, "-O0") != 0;
    draw_optional(draw, level);
    add_selector(draw, platform, optimising);
    if (optimising && machine->complete && draw_chance(draw, 8))
        draw_optional(draw, "-regalloc=basic");
    if (optimising && machine->complete && draw_chance(draw, 30))
        draw_knobs(draw, code_generator_knobs, choice_between(draw->choice, 1, 3));
    if (optimising && draw_chance(draw, 15))
        draw_knobs(draw, machine->knobs, 1);
    if (!platform->runs && machine->complete && draw_chance(draw, 20))
        draw_optional(draw, "-relocation-model=pic");
    /* The x32 ABI has no large code model, and the hardening passes assume pointers of 64 bits. */
    if (!platform->runs && machine->complete && !strstr(platform->triple, "x32") && draw_chance(draw, 20))
        draw_knobs(draw, machine->modes && draw_chance(draw, 50) ? machine->modes : code_generator_modes, 1);
    if (optimising && machine->complete && draw_chance(draw, 10))
        draw_optional(draw, "-verify-coalescing");
}

void draw_llc_step(Draw *draw, const Platform *platform) {
    bool after_opt = draw->recipe->steps.count;
    /* Without a triple, opt cannot know what else this back end's verifier will ask for. */
    draw_step(draw, after_opt && !platform->machine->no_stack_slots ? STEP_REREAD : STEP_COMPILE, "llc");
    add_platform(draw, platform);
    add_code_generator_options(draw, platform);
    draw_optional(draw, platform->machine->unverified ? NULL : "-verify-machineinstrs");
    bool object = platform->runs || (!platform->machine->assembly_only && draw_chance(draw, 50));
    draw_words(draw, object ? "-filetype=obj" : NULL);
    draw_words(draw, after_opt ? "opt.ll" : "{}");
    draw_words(draw, object ? "-o case.o" : "-o case.s");
}

static bool machine_fits(const Draw *draw, const Machine *machine, bool for_llc) {
    if (!toolchain_has(&draw->toolchain->back_ends, span_of(machine->back_end)) ||
        !machine_takes(machine, &draw->survey))
        return false;
    Span input = draw->options.input;
    if (machine->no_stack_slots && (!for_llc || (input.length && !span_find(input, "define i32 @main("))))
        return false;
    return machine->windows || !(draw->survey.features & FEATURE_BIT(FEATURE_FUNCLETS));
}

/* Funclets need Windows' exception handling, and landing pads anything else. */
static const char *draw_triple(Draw *draw, const Machine *machine) {
    FeatureSet funclets = FEATURE_BIT(FEATURE_FUNCLETS), pads = FEATURE_BIT(FEATURE_INVOKE);
    bool open = !draw->options.input.length && !(draw->survey.features & pads);
    if (!(draw->survey.features & funclets) && !(machine->windows && open && draw_chance(draw, 8))) {
        draw_without(draw, funclets);
        return draw_alternative(draw, machine->triples);
    }
    draw->recipe->with |= funclets;
    draw->recipe->without |= pads;
    return machine->windows;
}

static bool draw_platform(Draw *draw, bool for_llc, Platform *platform) {
    const Survey *survey = &draw->survey;
    if (survey->triple || survey->has_layout || survey->exotic) {
        *platform = (Platform){.machine = survey->triple ? machine_of_triple(survey->triple) : NULL};
        if (!survey->triple || strchr(survey->triple, ' ') || !platform->machine ||
            !machine_fits(draw, platform->machine, for_llc))
            return !for_llc;
        platform->triple = survey->triple;
    } else {
        uint32_t weights[MOST_ROWS] = {0};
        /* opt learns only costs and legal types from a back end, and the large ones have most to tell. */
        for (size_t index = 0; index < machine_count; index++)
            if (machine_fits(draw, &machine_table[index], for_llc) && (for_llc || machine_table[index].complete))
                weights[index] = machine_table[index].weight;
        size_t index = draw_weighted(draw, weights, machine_count);
        *platform = (Platform){.machine = index < machine_count ? &machine_table[index] : NULL};
        if (!platform->machine || !(platform->triple = draw_triple(draw, platform->machine)))
            return !for_llc;
    }
    platform->flags = draw_alternative(draw, platform->machine->flags);
    if (survey->scalable && !survey->exotic)
        platform->flags = draw_alternative(draw, platform->machine->scalable);
    else if (!survey->exotic && draw_chance(draw, 75))
        platform->processor = draw_alternative(draw, platform->machine->processors);
    return draw_without(draw, platform->machine->without);
}

bool draw_opt(Draw *draw) {
    Platform platform;
    if (!draw_platform(draw, false, &platform))
        return false;
    draw_opt_step(draw, &platform, 25);
    if (draw_chance(draw, 5))
        draw_step(draw, STEP_REREAD, "llvm-as opt.ll -o opt.bc");
    return true;
}

bool draw_llc(Draw *draw) {
    Platform platform;
    /* A front end's own output says which processor its exotic parts are for. */
    if ((draw->survey.exotic && !draw->survey.names_processor) || !draw_platform(draw, true, &platform))
        return false;
    if (platform.machine->no_stack_slots) {
        /* The stack slots of a case's main are volatile, and cannot be promoted. */
        draw_step(draw, STEP_LINK, "llvm-extract --delete --func=main {} -o kernels.bc");
        draw_step(draw, STEP_COMPILE, "opt -passes=sroa -S kernels.bc -o opt.ll");
    } else if (platform.machine->weight > 1 && draw_chance(draw, 30)) {
        draw_opt_step(draw, &platform, 100);
    } else if (platform.machine->complete && !draw->survey.scalable && draw_chance(draw, 6)) {
        /* It gives every instruction a location and a variable, unless the case has debug information of its own.
         * It cannot describe a scalable vector. */
        draw_step(draw, STEP_COMPILE, "opt -passes=debugify -S {} -o opt.ll");
    }
    draw_llc_step(draw, &platform);
    return true;
}
