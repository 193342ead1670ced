/* The state of one case under construction, which all parts of the generator share.
 *
 * @main calls the subjects, the functions under test, once for each row of a table of inputs. To observe a value is to
 * make the checksum depend on it. A plain case is a named shape with no features added.
 *
 * Code is made in program order at `at`. Two lists say what it may use: the pool holds values that dominate that point,
 * and the frame holds variables, whose values gen/flow/flow.h carries over joins and around loops in phis.
 *
 * Building an instruction is a side effect, like drawing a choice: never do either twice in one argument list. */
#pragma once

#include "core/base/choice.h"
#include "core/ir/builder.h"
#include "gen/gen.h"

typedef enum {
    INPUT_SELECTOR, /* made for one switch, and so never shared */
    INPUT_BITS,     /* random bits */
    INPUT_PLAIN,    /* small and edge values */
    INPUT_RANGE,    /* from `low` to `high` */
} InputKind;

/* One column of the table that @main reads: row r passes numbers[r % count]. */
typedef struct {
    uint32_t *numbers;
    uint32_t count;
    InputKind kind;
    uint32_t low, high; /* 0 unless it is a range */
    Value *loaded;      /* in @main */
} InputColumn;

typedef struct {
    Global *global;
    Type *element;
    uint32_t length;
    bool written;     /* so @main hashes it at the end */
    bool overwritten; /* by each call, so @main hashes it after each row instead */
} Array;

/* What @main passes for a parameter: an input, converted to its type, or else a constant. */
typedef struct {
    InputColumn *input;
    Value *constant;
} Binding;

/* A function that @main calls on each row. */
typedef struct {
    Function *function;
    VECTOR(Binding) bindings;
} Subject;

typedef struct {
    Value *value;
    const char *name; /* of its phis */
    bool reserved;    /* the shape alone assigns it */
} Variable;

/* The variables of one region. Variable 0 is the running checksum; where its value is NULL, what is observed goes
 * through memory instead, and costs no phi. */
typedef struct Frame Frame;
struct Frame {
    VECTOR(Variable) variables;
    Frame *outer;
};

enum { DECK_SIZE = 32 };
typedef enum { FAMILY_INT, FAMILY_BOOL, FAMILY_FLOAT, FAMILY_OTHER, FAMILY_COUNT } Family;

/* How one function is written. Drawn anew for each, so that each favours a few kinds of code. */
typedef struct {
    uint32_t watch_percent;   /* of phis that go straight into the checksum */
    uint32_t natural_percent; /* of conditions that compare whatever is at hand, and may never vary */
    uint32_t constant_percent;
    uint32_t busyness; /* the most statements in a stretch of filler code */
    uint32_t expression_depth;
    uint8_t decks[FAMILY_COUNT][DECK_SIZE]; /* indices into operations.c's table, repeated by weight */
} Style;

typedef struct {
    Arena *arena;
    Module *module;
    Choice choice;
    Type *i1, *i8, *i16, *i32, *i64, *f32, *f64, *pointer; /* one that the subset lacks is another of them */

    FeatureSet allowed;   /* what may appear */
    FeatureSet excluded;  /* named by --without, or beyond the subset */
    FeatureSet requested; /* what is put in on purpose: `allowed`, less what the shape has anyway */
    FeatureSet seen;      /* what has been put in so far */
    FeatureSet required;  /* named by --with, so it must be put in somewhere */
    Subset subset;
    bool lacks_memory;                            /* by the subset, so not even the checksum may go through it */
    uint32_t most_phis, most_fan_in, most_blocks; /* UINT32_MAX, unless the size was asked for */

    VECTOR(Type *) palette;
    VECTOR(InputColumn *) inputs;
    VECTOR(Array *) arrays;
    VECTOR(Subject) subjects;
    VECTOR(Function *) callees;
    uint32_t rows, array_length;
    Global *trace;
    uint32_t debug_unit; /* its metadata number; 0 until there is debug information */

    /* The function under construction */
    Function *function;
    bool is_subject;
    Builder at;
    Style style;
    Values pool, slots;
    Frame *frame;
    Value *entropy; /* an i32 whose bits differ from row to row, for branches that must go both ways */
    uint32_t entropy_bit, label_count;
    uint32_t weight; /* about how often the current block runs in one call */
    uint32_t budget; /* regions that may still be nested in others */
    uint32_t nesting;
} Gen;

/* With an empty module, and no features. */
Gen gen_start(Arena *arena, Choice choice);

static inline uint32_t gen_below(Gen *gen, uint32_t bound) { return choice_below(&gen->choice, bound); }
static inline uint32_t gen_between(Gen *gen, uint32_t low, uint32_t high) {
    return choice_between(&gen->choice, low, high);
}
static inline uint32_t gen_skewed(Gen *gen, uint32_t low, uint32_t high) {
    return choice_skewed(&gen->choice, low, high);
}
static inline bool gen_percent(Gen *gen, uint32_t percent) { return choice_percent(&gen->choice, percent); }
#define GEN_OF(gen, array) CHOICE_OF(&(gen)->choice, array)

static inline bool gen_has(const Gen *gen, Feature feature) { return gen->allowed & FEATURE_BIT(feature); }
static inline bool gen_requested(const Gen *gen, Feature feature) { return gen->requested & FEATURE_BIT(feature); }

/* Whether to put a requested feature in here: always at its first chance, and then this often. */
bool gen_wants(Gen *gen, Feature feature, uint32_t percent);

static inline Value *gen_int(Gen *gen, Type *type, int64_t number) { return constant_int(gen->module, type, number); }

/* A new last block; the writer tells equal names apart. */
static inline Block *gen_block(Gen *gen, const char *name) { return block_new(gen->function, span_of(name), NULL); }

/* Continues building at the end of `block`, which moves behind the others unless it is the entry. */
void gen_move_to(Gen *gen, Block *block);

/* Branches to a new block and continues building there. */
void gen_step_to(Gen *gen, const char *name);

/* The prefix, the number and the suffix as one name. */
const char *gen_name(Gen *gen, const char *prefix, uint32_t number, const char *suffix);
const char *gen_suffixed(Gen *gen, const char *name, const char *suffix);

/* Whether an exact size leaves room for this many more. */
bool gen_room_for_phis(const Gen *gen, const Block *block, uint32_t count);
bool gen_room_for_entries(const Gen *gen, const Block *block, uint32_t count);
bool gen_room_for_blocks(const Gen *gen, uint32_t count);
