/* The generator: self-checking programs (core/ir/answer.h) from a shape, features, sizes and a seed. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/subset.h"

typedef enum {
#define FEATURE(id, name, llvm, percent, summary) FEATURE_##id,
#include "gen/features.def"
#undef FEATURE
    FEATURE_COUNT
} Feature;

typedef uint64_t FeatureSet;
#define FEATURE_BIT(feature) ((FeatureSet)1 << (feature))
#define FEATURE_SET(id) FEATURE_BIT(FEATURE_##id)
#define FEATURES_ALL (FEATURE_BIT(FEATURE_COUNT) - 1)

typedef struct {
    const char *name, *summary;
    uint32_t oldest_llvm, percent;
} FeatureInfo;

extern const FeatureInfo feature_table[FEATURE_COUNT];

/* Adds the features of a comma-separated list to `set`. */
bool features_parse(const char *list, FeatureSet *set, Diagnostic *diagnostic);

/* Appends such a list. */
void features_write(FeatureSet set, Buffer *out);

/* Those that this major version of LLVM cannot read. */
FeatureSet features_newer_than(uint32_t llvm_version);

/* Those that the dialect cannot express, or that some LLVM which reads the dialect would reject. */
FeatureSet features_beyond_dialect(Dialect dialect);

/* Those that need a type or an op that the subset lacks. */
FeatureSet features_beyond_subset(const Subset *subset);

enum { GEN_MOST_REGIONS = 1000 };

typedef struct {
    const char *shape; /* NULL for mixed */
    uint64_t seed;
    uint32_t fan_in, phis, depth, blocks; /* exact; 0 lets the seed choose */
    uint32_t regions;                     /* of a mixed case with none of those sizes; 0 lets the seed choose */
    FeatureSet with, without;
    Subset subset;
    const char *triple;       /* may be NULL */
    const char *more_options; /* the rest of the command in the header, such as "--emit c"; may be NULL */
} GenOptions;

/* False, with what the shape can do, if no case fits the options. Costs nothing. */
bool gen_options_check(const GenOptions *options, Diagnostic *diagnostic);

/* A new module in DIALECT_PTR, or NULL if the options fail that check or no try gave a case that fits them and has a
 * known answer. Its header holds the version and the command that makes it again. If `used` is not NULL it receives
 * the features that were switched on. */
Module *gen_case(Arena *arena, const GenOptions *options, FeatureSet *used, Diagnostic *diagnostic);

/* Appends the text of that module. */
bool gen_write_case(const GenOptions *options, Buffer *out, Diagnostic *diagnostic);

/* Appends the command in its header: "phistress gen --shape ...". */
void gen_command(const GenOptions *options, Buffer *out);

/* The options of such a command, which may have no `more_options`. False for any other text. */
bool gen_parse_command(Arena *arena, const char *command, GenOptions *options, Diagnostic *diagnostic);

/* The name and summary of each shape in turn; false past the last. */
bool gen_shape_at(size_t index, const char **name, const char **summary);

/* Appends the sizes that a shape can make exact: "--fan-in 2 to 1000". */
void gen_shape_sizes(const char *name, Buffer *out);
