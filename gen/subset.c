#include "gen/subset.h"

/* Words between spaces, all of which are needed. Of those that bars join, any one will do. Most other ops are rewritten
 * by gen/finish/subset.c where the subset lacks them. */
typedef struct {
    FeatureSet features;
    const char *types, *ops;
} Need;

#define MEMORY_FEATURES                                                                                                \
    (FEATURE_SET(MEMORY) | FEATURE_SET(POINTERS) | FEATURE_SET(ARRAY_LOOPS) | FEATURE_SET(CONSTANT_EXPRESSIONS))
#define SMALL_FLOATS (FEATURE_SET(HALF) | FEATURE_SET(BFLOAT))

static const Need of_every_case = {0, "i1 i32", "phi br ret call icmp add and xor lshr"};

static const Need needs[] = {
    {FEATURE_SET(ODD_INTS) | FEATURE_SET(WIDE_INTS) | SMALL_FLOATS, "", "trunc zext|sext"},
    {FEATURE_SET(FLOATS), "float|double", "fadd fcmp bitcast sitofp|uitofp"},
    {FEATURE_SET(HALF), "half", ""},
    {FEATURE_SET(BFLOAT), "bfloat float", ""},
    {SMALL_FLOATS, "i16", "bitcast"},
    {FEATURE_SET(VECTORS), "vector", "select extractelement insertelement shufflevector"},
    {FEATURE_SET(AGGREGATES), "struct|array", "extractvalue insertvalue"},
    {MEMORY_FEATURES, "ptr", "alloca load store getelementptr"},
    {FEATURE_SET(INVOKE), "ptr struct", "invoke landingpad extractvalue"},
    {FEATURE_SET(CALLBR), "ptr", "callbr"},
    {FEATURE_SET(INDIRECTBR), "ptr", "indirectbr"},
    {FEATURE_SET(FUNCLETS), "ptr", "invoke catchswitch catchpad catchret"},
    {FEATURE_SET(DIVISION), "", "udiv|sdiv|urem|srem"},
    {FEATURE_SET(INTRINSICS), "", "intrinsic"},
    {FEATURE_SET(FREEZE), "", "freeze"},
    {FEATURE_SET(DEBUG_RECORDS), "", "#dbg_value"},
};

static bool has_any(const Subset *subset, Span alternatives) {
    for (Span word; span_next_field(&alternatives, '|', &word);)
        if (subset_has_word(subset, word))
            return true;
    return false;
}

static void list_missing(const Subset *subset, const char *words, Buffer *out) {
    for (Span rest = span_of(words), choice, word; span_next_field(&rest, ' ', &choice);)
        for (const char *joint = out->length ? ", " : "";
             (*joint == ' ' || !has_any(subset, choice)) && span_next_field(&choice, '|', &word); joint = " or ")
            buffer_printf(out, "%s%.*s", joint, SPAN_ARGS(word));
}

bool subset_takes_width(const Subset *subset, uint32_t bits) {
    bool has_casts =
        subset_has_op(subset, OP_TRUNC) && (subset_has_op(subset, OP_ZEXT) || subset_has_op(subset, OP_SEXT));
    return subset_has_width(subset, bits) && (has_casts || bits == 1 || bits == 32);
}

static bool has_width_between(const Subset *subset, uint32_t least, uint32_t most) {
    for (uint32_t bits = least; bits <= most; bits++)
        if (subset_has_width(subset, bits) && bits != 8 && bits != 16 && bits != 32)
            return true;
    return false;
}

/* Appends what the features need and the subset lacks, as "ptr in --types, and load, store in --ops". With no features,
 * what every case needs. False if it lacks nothing. */
static bool write_missing(const Subset *subset, FeatureSet features, Buffer *out) {
    Buffer types = {0}, ops = {0};
    for (size_t i = 0; i <= COUNT_OF(needs); i++) {
        const Need *need = i < COUNT_OF(needs) ? &needs[i] : &of_every_case;
        if (need->features ? need->features & features : !features) {
            list_missing(subset, need->types, &types);
            list_missing(subset, need->ops, &ops);
        }
    }
    if (features & FEATURE_SET(ODD_INTS) && !has_width_between(subset, 2, 63))
        buffer_printf(&types, "%san integer of an odd width", types.length ? ", " : "");
    if (features & FEATURE_SET(WIDE_INTS) && !has_width_between(subset, 65, WIDE_BITS))
        buffer_printf(&types, "%san integer of over 64 bits", types.length ? ", " : "");
    /* A double's bits go into the checksum through an i64. */
    if (features & FEATURE_SET(FLOATS) && !types.length && !subset_has_kind(subset, TYPE_FLOAT) &&
        !subset_takes_width(subset, 64))
        buffer_puts(&types, "i64 with its casts");
    bool lacks = types.length || ops.length;
    if (types.length)
        buffer_printf(out, "%s in --types%s", buffer_string(&types), ops.length ? ", and " : "");
    if (ops.length)
        buffer_printf(out, "%s in --ops", buffer_string(&ops));
    buffer_free(&types);
    buffer_free(&ops);
    return lacks;
}

FeatureSet features_beyond_subset(const Subset *subset) {
    /* No list can name a token or metadata. */
    FeatureSet beyond = subset_limits_types(subset) ? FEATURE_SET(FUNCLETS) | FEATURE_SET(DEBUG_RECORDS) : 0;
    Buffer missing = {0};
    for (Feature feature = 0; subset_is_limited(subset) && feature < FEATURE_COUNT; feature++)
        beyond |= write_missing(subset, FEATURE_BIT(feature), &missing) ? FEATURE_BIT(feature) : 0;
    buffer_free(&missing);
    return beyond;
}

bool subset_suffices(const GenOptions *options, FeatureSet needed, const char *for_what, Diagnostic *diagnostic) {
    Buffer missing = {0};
    bool lacks = subset_is_limited(&options->subset) && write_missing(&options->subset, needed, &missing);
    if (lacks)
        diagnostic_fail(diagnostic, "%s needs %s", for_what, buffer_string(&missing));
    else if (needed & features_beyond_subset(&options->subset))
        lacks = !diagnostic_fail(diagnostic, "%s needs tokens or metadata, which --types leaves out", for_what);
    buffer_free(&missing);
    return !lacks;
}
