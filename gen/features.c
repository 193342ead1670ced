/* The table of features, and sets of them. */
#include "gen/gen.h"

enum { OLDEST_TYPED_READER = 13 };

const FeatureInfo feature_table[FEATURE_COUNT] = {
#define FEATURE(id, name, llvm, percent, summary) {name, summary, llvm, percent},
#include "gen/features.def"
#undef FEATURE
};

bool features_parse(const char *list, FeatureSet *set, Diagnostic *diagnostic) {
    Span rest = span_of(list), word;
    while (span_next_field(&rest, ',', &word)) {
        word = span_trim(word);
        size_t feature = 0;
        while (feature < FEATURE_COUNT && !span_is(word, feature_table[feature].name))
            feature++;
        if (feature == FEATURE_COUNT)
            return diagnostic_fail(diagnostic, "unknown feature '%.*s' ('phistress list features' names them)",
                                   SPAN_ARGS(word));
        *set |= FEATURE_BIT(feature);
    }
    return true;
}

void features_write(FeatureSet set, Buffer *out) {
    for (size_t feature = 0; set; feature++, set >>= 1)
        if (set & 1) {
            buffer_puts(out, feature_table[feature].name);
            buffer_puts(out, set > 1 ? "," : "");
        }
}

FeatureSet features_newer_than(uint32_t llvm_version) {
    FeatureSet set = 0;
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
        if (feature_table[feature].oldest_llvm > llvm_version)
            set |= FEATURE_BIT(feature);
    return set;
}

FeatureSet features_beyond_dialect(Dialect dialect) {
    if (dialect == DIALECT_PTR)
        return 0;
    FeatureSet set = features_newer_than(OLDEST_TYPED_READER);
    if (dialect == DIALECT_LEGACY)
        set |= FEATURE_SET(POISON) | FEATURE_SET(FREEZE) | FEATURE_SET(BFLOAT) | FEATURE_SET(FUNCLETS) |
               FEATURE_SET(INTRINSICS) | FEATURE_SET(ATTRIBUTES) | FEATURE_SET(BRANCH_WEIGHTS);
    return set;
}
