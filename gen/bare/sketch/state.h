/* The state of a sketch while it is built. Private to this folder. */
#pragma once

#include "mutate/valid/probe/probes.h"

typedef enum {
#define STATEMENT(word)
#define KEYWORD(id, word) KEY_##id,
#include "gen/bare/sketch/keywords.def"
#undef STATEMENT
#undef KEYWORD
} Keyword;

/* What each kind's `number` holds. */
typedef enum {
    WORD_NONE,      /* the end of the text */
    WORD_MARK,      /* the character */
    WORD_NUMBER,    /* its value */
    WORD_STRING,    /* nothing; the text is without its quotes */
    WORD_VARIABLE,  /* nothing */
    WORD_LABEL,     /* what follows the L */
    WORD_GLOBAL,    /* its letter */
    WORD_TYPE,      /* nothing */
    WORD_KEYWORD,   /* a Keyword */
    WORD_STATEMENT, /* its place among the statements of keywords.def */
    WORD_OP,        /* an Op */
    WORD_PREDICATE, /* a Predicate */
    WORD_FLAGS,     /* the flags */
    WORD_UNKNOWN,   /* an index for unknown_function_at */
    WORD_INTRINSIC, /* an Intrinsic */
} WordKind;

typedef struct {
    WordKind kind;
    int64_t number;
    Span text;
} Word;

enum { MOST_VARIABLES = 48, MOST_LABELS = 16 };

typedef struct {
    Span name, promise;
    Type *type;
    Value *parameter;
} Variable;

typedef struct {
    Value *values[MOST_VARIABLES]; /* at the end of what the block has so far; NULL if it was not yet asked for */
    Block *source;                 /* its predecessor, if it can never have another */
} BlockValues;

typedef struct {
    Instruction *phi;
    uint32_t variable;
} OpenPhi;

typedef struct OpenLoop OpenLoop;

typedef struct {
    Type *narrow, *plain, *wide, *real, *vector, *pair;
    Keyword form;
    Op index_cast; /* OP_UNKNOWN for none */
    uint32_t address_flags, phi_flags, tidy_percent, ragged_percent;
    bool shuffled, closed;
} Settings;

typedef struct {
    const Word *word; /* the next one */
    Mutator mutator;  /* for the module, the function, the choices and the version */
    Builder builder;
    Settings settings;
    Type *literal; /* the type of a constant that has not met a value yet */
    Type *result;  /* NULL until a return or a call of self fixes it */

    Variable variables[MOST_VARIABLES];
    uint32_t variable_count;
    uint32_t fixed_parameters;    /* how many `params` has named */
    VECTOR(BlockValues *) blocks; /* by id */
    VECTOR(OpenPhi) open_phis;
    Instructions self_calls;
    Function *helper;

    Block *labels[MOST_LABELS];
    OpenLoop *loop;
    Strings hints;
    const Mutation *edit; /* may be NULL */
    bool has_scopes;      /* an access has been given alias scopes */
} Sketch;

static inline Module *sketch_module(const Sketch *sketch) { return sketch->mutator.module; }
static inline Arena *sketch_arena(const Sketch *sketch) { return sketch->mutator.module->arena; }
static inline TypeTable *sketch_types(const Sketch *sketch) { return &sketch->mutator.module->types; }

/* words.c */

/* Ends with a WORD_NONE. */
const Word *split_words(Arena *arena, const Map *words, Span text);

static inline bool at_word(const Sketch *sketch, WordKind kind, int64_t number) {
    return sketch->word->kind == kind && sketch->word->number == number;
}
static inline bool accept_word(Sketch *sketch, WordKind kind, int64_t number) {
    bool found = at_word(sketch, kind, number);
    sketch->word += found;
    return found;
}
static inline bool accept_mark(Sketch *sketch, char mark) { return accept_word(sketch, WORD_MARK, mark); }
static inline bool accept_key(Sketch *sketch, Keyword keyword) { return accept_word(sketch, WORD_KEYWORD, keyword); }

Word expect_kind(Sketch *sketch, WordKind kind);
void expect_mark(Sketch *sketch, char mark);
void expect_key(Sketch *sketch, Keyword keyword);
uint32_t sketch_flags(Sketch *sketch);
uint32_t sketch_field_index(Sketch *sketch); /* with its closing bracket */
Type *sketch_type_name(Sketch *sketch);

/* variables.c */

uint32_t sketch_variable_name(Sketch *sketch);
Value *variable_value(Sketch *sketch, uint32_t variable);
void variable_assign(Sketch *sketch, uint32_t variable, Value *value);
Value *variable_parameter(Sketch *sketch, uint32_t variable);

/* `source` is the only predecessor that it will have, or NULL. */
Block *sketch_block(Sketch *sketch, const char *name, Block *source);

/* Drops unreachable blocks, completes the phis and removes the trivial ones. */
void finish_variables(Sketch *sketch);

/* values.c */

Value *literal_number(Sketch *sketch, int64_t number);
Value *literal_named(Sketch *sketch, Keyword keyword);
int64_t literal_value(const Sketch *sketch, const Value *literal);

/* The type that the value has, or would have by itself if it is a literal; and the one in which two values meet. */
Type *own_type(const Sketch *sketch, const Value *value);
Type *common_type(Sketch *sketch, const Value *a, const Value *b);

/* `extension` is OP_SEXT or OP_ZEXT, and also says whether an integer that meets a float is signed. */
Value *convert_with(Sketch *sketch, Value *value, Type *type, Op extension);
static inline Value *convert(Sketch *sketch, Value *value, Type *type) {
    return convert_with(sketch, value, type, OP_SEXT);
}

/* Gives a new instruction those of the flags that are legal. */
Value *with_flags(Sketch *sketch, Value *value, uint32_t flags);

Value *sketch_binary(Sketch *sketch, Op op, Value *left, Value *right, uint32_t flags);
Value *sketch_compare(Sketch *sketch, Predicate predicate, Value *left, Value *right, uint32_t flags);
Value *sketch_select(Sketch *sketch, Value *condition, Value *when_true, Value *when_false, uint32_t flags);

/* expression.c */

Value *sketch_expression(Sketch *sketch);
Value *sketch_condition(Sketch *sketch);

/* memory.c */

typedef struct {
    Value *address;
    Type *type;
    uint32_t alignment, flags;
    bool has_type_tag, has_scopes;
} Access;

Value *global_named(Sketch *sketch, char letter);
Value *build_offset(Sketch *sketch, Value *pointer, Type *element, Value *index);

/* Reads what follows the opening bracket. */
Access sketch_access(Sketch *sketch, Value *pointer);
Value *access_load(Sketch *sketch, Access access);
void access_store(Sketch *sketch, Access access, Value *value);
Value *build_slot(Sketch *sketch, uint32_t count);

/* calls.c. NULL, with nothing read, if no call starts here. */

Value *sketch_call(Sketch *sketch);

/* statements.c, flow.c and settings.c */

void sketch_statements(Sketch *sketch);
void place_label(Sketch *sketch);
void finish_flow(Sketch *sketch);

#define STATEMENT(word) void statement_##word(Sketch *sketch);
#define KEYWORD(id, word)
#include "gen/bare/sketch/keywords.def"
#undef STATEMENT
#undef KEYWORD
