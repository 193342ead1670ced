/* wide-join: a switch through empty blocks to one block of sibling phis. Each phi mixes its own product with one shared
 * value, in one of a few patterns. That makes the SLP vectorizer sort the phis. */
#include "gen/code/code.h"
#include "gen/inputs.h"
#include "gen/shapes/fan.h"
#include "gen/shapes/shapes.h"

enum { MOST_PATTERNS = 6, MOST_SOURCES = 4, MOST_STORED = 256 };

static Type *draw_lane_type(Gen *gen) {
    if (gen->requested && gen_percent(gen, 60))
        return code_type(gen);
    if (!gen_has(gen, FEATURE_FLOATS))
        return gen->i32;
    return gen_percent(gen, 75) ? gen->f32 : gen->f64;
}

static Value *build_source(Gen *gen, Value *narrow, Type *type) {
    if (!type_is_computable_float(type))
        return code_convert(gen, narrow, type);
    return build_unary(&gen->at, OP_SITOFP, narrow, type);
}

static Value *build_lane(Gen *gen, Value *source, Value *shared, uint32_t lane) {
    bool is_float = type_is_computable_float(source->type);
    if (!is_float && !type_is_int(source->type))
        return code_derive(gen, source, 0);
    Value *product = build_binary(&gen->at, is_float ? OP_FMUL : OP_MUL, source, shared);
    return build_binary(&gen->at, is_float ? OP_FADD : OP_ADD, gen_int(gen, source->type, lane % 4096), product);
}

/* Stores to adjacent elements are seeds for the SLP vectorizer. */
static void use_phis(Gen *gen, Value *const *phis, uint32_t count) {
    Type *type = phis[0]->type;
    bool fits = type_is_computable_float(type) || type == gen->i32 || type == gen->i64;
    if (!fits || count > MOST_STORED || gen->weight > 1 || !gen_has(gen, FEATURE_MEMORY) || gen_percent(gen, 20)) {
        code_observe_all(gen, phis, count);
        return;
    }
    Array *results = array_new(gen, "results", type, count, true);
    results->overwritten = true;
    Value *base = array_base(gen, results, "out");
    for (uint32_t i = 0; i < count; i++)
        array_store(gen, results, phis[i], i ? array_address(gen, results, base, gen_int(gen, gen->i64, i)) : base);
}

static void build_wide_join(Gen *gen, Sizes sizes) {
    Type *type = draw_lane_type(gen);
    Value *narrow = input_between(gen, "hval", gen->i16, 1, 999);
    Value *shared =
        gen->is_subject && type_is_computable_float(type) ? input_any(gen, "fval", type, false) : code_pick(gen, type);
    gen_step_to(gen, "bb");
    Value *sources[MOST_SOURCES] = {0}, **lanes = ARENA_ARRAY(gen->arena, Value *, sizes.phis);
    uint32_t pattern_count = gen_between(gen, 2, MOST_PATTERNS);
    for (uint32_t i = 0; i < sizes.phis; i++) {
        Value **source = &sources[i % MOST_SOURCES];
        if (!*source)
            *source = i && gen_percent(gen, 30) ? sources[0] : build_source(gen, narrow, type);
        lanes[i] = build_lane(gen, *source, shared, i);
    }
    uint64_t patterns[MOST_PATTERNS];
    for (uint32_t i = 0; i < pattern_count; i++)
        patterns[i] = choice_bits(&gen->choice);
    choice_shuffle(&gen->choice, lanes, sizes.phis < 8 ? sizes.phis : 8, sizeof *lanes);
    uint32_t entries = fan_build(gen, sizes.fan_in)->predecessors.count;
    for (uint32_t i = 0; i < sizes.phis; i++) {
        Instruction *phi = build(&gen->at, OP_PHI, type, NULL, entries);
        uint64_t pattern = patterns[gen_below(gen, pattern_count)];
        Value *other = gen_wants(gen, FEATURE_CONSTANT_ENTRIES, 25) ? code_constant(gen, type) : shared;
        uint32_t own = (uint32_t)(pattern >> 32) % entries;
        for (uint32_t slot = 0; slot < entries; slot++) {
            bool is_own = slot == own || (slot != (own + 1) % entries && pattern >> slot % 61 & 1);
            instruction_set_operand(phi, slot, is_own ? lanes[i] : other);
        }
        lanes[i] = named(&phi->value, "phi");
    }
    use_phis(gen, lanes, sizes.phis);
    code_keep(gen, lanes[0]);
}

const Shape shape_wide_join = {
    .name = "wide-join",
    .summary = "a switch through empty blocks into many sibling phis, for the SLP vectorizer",
    .sizes = {[SIZE_FAN_IN] = {1, 2000000, 4, 9}, [SIZE_PHIS] = {1, 1000000, 12, 40}},
    .native = FEATURE_SET(FLOATS) | FEATURE_SET(MEMORY) | FEATURE_SET(CRITICAL_EDGES),
    .rows = 6,
    .weight = 3,
    .function_name = "phi_float",
    .value_name = "i",
    .build = build_wide_join,
};
