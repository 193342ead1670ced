/* What the rules of the upgrade share. Private to core/text/, whose downgrade borrows the rule for metadata.
 *
 * The upgrade has three stages. Rules triggered by a keyword modernise the syntax while pointers still have their
 * pointees; then every pointer type becomes ptr; then what needs new blocks or instructions is done on the model. */
#pragma once

#include "core/ir/ir.h"
#include "core/text/upgrade/rewrite.h"

typedef enum {
    LOSS_DEBUG_INFO,
    LOSS_UNWIND,
    LOSS_LANDING_PADS,
    LOSS_INITIALIZER,
    LOSS_INRANGE,
    LOSS_LIBRARIES,
    LOSS_COUNT
} Loss;

typedef struct {
    Rewrite rewrite;
    Map type_bodies, results; /* a Range for each named type, and for each function's result type */
    bool has_new_syntax, has_old_debug_info;
    bool needs_malloc, needs_free;
    uint32_t temporaries, unnamed_types, unnamed_globals;
    uint32_t named_global_end; /* the index of the type in the last global that had a name */
    uint32_t losses;           /* a bit for each Loss */

    /* The function being upgraded. */
    Range result, body;
    bool has_personality;
} Upgrader;

/* A rule gets the index of its keyword and returns that of the last token that it dealt with. Scanning resumes after
 * it. */
typedef uint32_t Rule(Upgrader *upgrader, uint32_t at);

Rule upgrade_load, upgrade_element_pointer, upgrade_volatile, upgrade_arithmetic, upgrade_bitcast, upgrade_cmpxchg,
    upgrade_landingpad, upgrade_malloc, upgrade_free, upgrade_return, upgrade_unwind, upgrade_vector_compare;
Rule upgrade_function, upgrade_call;
Rule upgrade_alias, upgrade_global, upgrade_metadata;

/* The type, with an alias replaced by what it stands for. */
Range resolve_type(const Upgrader *upgrader, Range type);

/* What a typed pointer, or a vector of them, points to; empty for any other type. */
Range pointee_of(const Upgrader *upgrader, Range type);

/* Where the instruction starts whose opcode is at `at`: at the name of its result, if it has one. */
uint32_t instruction_start(const Rewrite *rewrite, uint32_t at);

/* The index of a function's name, given that of `define` or `declare`; stores the range of its result type. */
uint32_t find_function_name(const Rewrite *rewrite, uint32_t at, Range *result);

/* The last stage, on text in the ptr dialect. Returns the losses. */
uint32_t upgrade_model(Arena *arena, Span text, Buffer *out);

static inline Range type_range(const Rewrite *rewrite, uint32_t at) { return (Range){at, after_type(rewrite, at)}; }
#define RANGE_ARGS(rewrite, range) SPAN_ARGS(range_text(rewrite, range))
