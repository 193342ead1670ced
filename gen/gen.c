/* One case from start to finish: features, functions, @main, and the run that gives the answer. */
#include "gen/gen.h"

#include "core/base/version.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/ir/answer.h"
#include "core/text/text.h"
#include "gen/code/code.h"
#include "gen/finish/finish.h"
#include "gen/function.h"
#include "gen/options.h"
#include "gen/subset.h"

/* A try is thrown away if it has too many blocks, or if its answer rests on something that differs between targets,
 * such as a subnormal float. Both are rare. */
enum { MOST_TRIES = 24 };

/* The number of regions is skewed: a quarter of mixed cases have one to four, and a few have a hundred. */
enum { USUAL_MOST_REGIONS = 100 };

static FeatureSet draw_features(Gen *gen) {
    uint32_t eagerness = gen_between(gen, 40, 160);
    FeatureSet features = 0;
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (gen_below(gen, 100 * 100) < feature_table[feature].percent * eagerness)
            features |= FEATURE_BIT(feature);
    return features;
}

/* A mixed case with an exact size is one region, of any shape that can honour it. */
static const Shape *draw_sized_shape(Gen *gen, const GenOptions *options) {
    const Shape *chosen = NULL;
    Diagnostic ignored;
    uint32_t seen = 0;
    for (size_t i = 0; shape_at(i); i++)
        if (options_suit(options, shape_at(i), &ignored) && gen_below(gen, ++seen) == 0)
            chosen = shape_at(i);
    return chosen;
}

static void choose_features(Gen *gen, const GenOptions *options, const Shape *shape) {
    gen->required = options->with;
    gen->excluded = options->without | features_beyond_subset(&options->subset);
    gen->requested = options->with | (options_shape(options) ? 0 : draw_features(gen));
    if (gen_requested(gen, FEATURE_CONSTANT_EXPRESSIONS)) { /* the ones that we make are pointers */
        gen->requested |= FEATURE_SET(POINTERS);
        gen->required |= options->with & FEATURE_SET(CONSTANT_EXPRESSIONS) ? FEATURE_SET(POINTERS) : 0;
    }
    gen->requested &= ~gen->excluded;
    gen->required &= ~gen->excluded;
    gen->allowed = (gen->requested | (shape ? shape->needs | shape->native : 0)) & ~gen->excluded;
}

static uint32_t draw_size(Gen *gen, const GenOptions *options, const Shape *shape, Dimension dimension) {
    SizeRange range = shape->sizes[dimension];
    if (options_size(options, dimension) || !range.high)
        return options_size(options, dimension);
    uint32_t size = gen_between(gen, range.low, range.high);
    return gen->required & FEATURE_SET(SCALE) && dimension != SIZE_DEPTH ? size * gen_between(gen, 3, 8) : size;
}

/* Features add blocks, so each further try leaves more room for them. */
static Sizes draw_sizes(Gen *gen, const GenOptions *options, const Shape *shape, uint32_t tries) {
    Sizes sizes;
    sizes.fan_in = draw_size(gen, options, shape, SIZE_FAN_IN);
    sizes.phis = draw_size(gen, options, shape, SIZE_PHIS);
    sizes.depth = draw_size(gen, options, shape, SIZE_DEPTH);
    sizes.blocks = draw_size(gen, options, shape, SIZE_BLOCKS);
    for (uint32_t i = !gen->requested; options->blocks && i <= tries && sizes.blocks > 4; i++)
        sizes.blocks -= sizes.blocks / 4;
    if (shape->meshed && options->blocks && !options->fan_in)
        sizes.fan_in = sizes.blocks < 2 * MESH_BLOCKS_PER_ENTRY ? 2 : sizes.blocks / MESH_BLOCKS_PER_ENTRY;
    return sizes;
}

/* A type that the subset lacks gives way to its neighbour. */
static void narrow_types(Gen *gen, Subset subset) {
    gen->subset = subset;
    gen->lacks_memory = features_beyond_subset(&subset) & FEATURE_SET(MEMORY);
    gen->i16 = subset_takes_width(&subset, 16) ? gen->i16 : gen->i32;
    gen->i8 = subset_takes_width(&subset, 8) ? gen->i8 : gen->i16;
    bool has_double = subset_has_kind(&subset, TYPE_DOUBLE) && subset_takes_width(&subset, 64);
    gen->i64 = subset_takes_width(&subset, 64) ? gen->i64 : gen->i32;
    gen->f32 = subset_has_kind(&subset, TYPE_FLOAT) ? gen->f32 : gen->f64;
    gen->f64 =
        has_double && (gen->f32 == gen->f64 || (subset_has_op(&subset, OP_FPEXT) && subset_has_op(&subset, OP_FPTRUNC)))
            ? gen->f64
            : gen->f32;
}

static Gen start(Arena *arena, Choice choice, const GenOptions *options) {
    static const uint32_t array_lengths[] = {20, 20, 20, 36, 36, 68};
    Gen gen = gen_start(arena, choice);
    narrow_types(&gen, options->subset);
    gen.most_phis = options->phis ? options->phis : UINT32_MAX;
    gen.most_fan_in = options->fan_in ? options->fan_in : UINT32_MAX;
    gen.most_blocks = options->blocks ? options->blocks : UINT32_MAX;
    gen.array_length = GEN_OF(&gen, array_lengths);
    return gen;
}

static bool build_functions(Gen *gen, const GenOptions *options, uint32_t tries) {
    const Shape *shape = options_shape(options);
    if (!shape && options_have_size(options))
        shape = draw_sized_shape(gen, options);
    choose_features(gen, options, shape);
    code_draw_palette(gen);
    gen->rows = shape ? shape->rows : gen_between(gen, 5, 10);
    if (shape)
        return function_add_named(gen, shape, draw_sizes(gen, options, shape, tries));
    function_add_mixed(gen, options->regions ? options->regions : gen_skewed(gen, 1, USUAL_MOST_REGIONS));
    return true;
}

static bool compute_answer(Gen *gen, Diagnostic *diagnostic) {
    RunResult result = run_module(gen->arena, gen->module, (RunOptions){.clear_broken_flags = true});
    if (result.end != RUN_RETURNED || !result.has_checksum)
        return diagnostic_fail(diagnostic, "no case with a known answer was found: %s", result.reason.message);
    answer_set(answer_find_check(gen->module), result.checksum);
    return true;
}

static bool keeps_to_subset(const Gen *gen, Diagnostic *diagnostic) {
    Diagnostic stray;
    return subset_admits(&gen->subset, gen->module, &stray) ||
           diagnostic_fail(diagnostic, "these options need %s, which --types or --ops leaves out", stray.message);
}

static void write_header(const Gen *gen, const GenOptions *options) {
    Buffer text = {0};
    buffer_puts(&text, "; Made by phistress " PHISTRESS_VERSION ": ");
    gen_command(options, &text);
    if (gen->requested) {
        buffer_puts(&text, "\n; Features: ");
        features_write(gen->requested, &text);
    }
    if (gen->seen & FEATURE_SET(FUNCLETS))
        buffer_puts(&text, "\n; This case cannot run: it uses Windows funclets. Compile it for a Windows triple.\n");
    else
        buffer_puts(&text, "\n" ANSWER_REMARK);
    gen->module->header = arena_copy(gen->arena, buffer_span(&text));
    if (options->triple)
        gen->module->triple = arena_copy(gen->arena, span_of(options->triple));
    buffer_free(&text);
}

Module *gen_case(Arena *arena, const GenOptions *options, FeatureSet *used, Diagnostic *diagnostic) {
    if (!gen_options_check(options, diagnostic))
        return NULL;
    Choice choice = choice_from_seed(options->seed);
    for (uint32_t tries = 0; tries < MOST_TRIES; tries++) {
        Gen gen = start(arena, choice, options);
        bool fits = build_functions(&gen, options, tries);
        if (fits)
            finish_main(&gen);
        else
            diagnostic_fail(diagnostic, "--blocks %u is too few for these features", options->blocks);
        if (fits && keeps_to_subset(&gen, diagnostic) && compute_answer(&gen, diagnostic)) {
            write_header(&gen, options);
            if (used)
                *used = gen.requested;
            return gen.module;
        }
        choice = gen.choice;
    }
    return NULL;
}

bool gen_write_case(const GenOptions *options, Buffer *out, Diagnostic *diagnostic) {
    Arena arena = {0};
    const Module *module = gen_case(&arena, options, NULL, diagnostic);
    if (module)
        text_write(module, out);
    arena_free(&arena);
    return module != NULL;
}
