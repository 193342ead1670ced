/* A decoded function: actions that work on registers, with one register for each scalar of a value or a constant. */
#pragma once

#include "core/interpreter/exact/cell.h"
#include "core/interpreter/exact/program.h"
#include "core/interpreter/exact/promises.h"

typedef struct Action Action;

/* Does what an action says. False if the run has ended. */
typedef bool Handler(Program *program, const Action *action, Cell *registers);

typedef struct {
    uint32_t first; /* register */
    const Footprint *type;
} Operand;

typedef struct {
    uint32_t to, from;
} Copy;

/* A control-flow edge, with the copies that implement its target's phis. */
typedef struct {
    const Block *block;
    uint32_t action; /* where it leads */
    uint32_t cost;   /* the fuel for the copies and for the block there */
    VECTOR(Copy) copies;
    bool overlapped;   /* a copy reads what another writes */
    uint32_t taken_in; /* the latest Program.search to take it */
} Transfer;

typedef struct {
    Wide value;
    Transfer *transfer;
} CaseTransfer;

/* One index of a getelementptr. */
typedef struct {
    uint64_t size;
    bool is_field; /* `size` is its offset */
} IndexScale;

typedef struct {
    const Function *callee; /* NULL for a function that is part of the input */
    const Contract *contract;
    ValuePromises result;  /* with what the call's metadata promises */
    const char *objection; /* why the call is not modelled, before the callee's name; or NULL */
} BoundCallee;

typedef struct {
    const BoundCallee *bound; /* for an indirect call, to the latest callee */
    VECTOR(BoundCallee *) bindings;
    const Operand *sources; /* the arguments, which are copied to the action's operands and checked there */
    uint32_t target;        /* the register of the callee's address */
    Handler *builtin;       /* of an intrinsic or a library function */
    Transfer *unwinds_to;   /* NULL unless it is an invoke */
} CallSite;

/* Which of its short cuts execute.c tries before an action's handler. */
typedef enum { SHORT_NONE, SHORT_ADD, SHORT_INTEGER, SHORT_COMPARE, SHORT_SELECT, SHORT_JUMP, SHORT_BRANCH } ShortCut;

struct Action {
    uint8_t short_cut;
    Operation operation; /* `kind` and `bits` are those of the first operand's leaves */
    uint32_t flags;
    uint32_t to, a, b;     /* the first registers of the result and of two operands */
    uint32_t count;        /* of operands, which for a call are its arguments */
    const Footprint *type; /* of the result */
    const Operand *operands;
    Handler *handler;
    const Instruction *instruction;
    const Attachments *attachments; /* NULL if it has none */
    union {
        Transfer *transfers[2]; /* of a branch, by its condition; a switch's default */
        const IndexScale *scales;
        CallSite *site;
        const Footprint *slot;
        uint32_t leaf; /* that an extractvalue or insertvalue names */
        struct {
            const char *reason; /* why it is not modelled */
            Span name;
        };
    };
    VECTOR(CaseTransfer) cases; /* in order of value */
};

/* The arguments arrive in the first registers. */
typedef struct {
    const Function *function;
    const char *objection; /* why it cannot be run at all, or NULL */
    const Action *actions;
    Transfer *entry;
    const Operand *values; /* by id */
    uint32_t loop_promises;
    uint64_t cost; /* the fuel for running each block once */
    uint32_t action_count, parameter_registers, register_count;
    uint32_t entered_in;   /* the latest run to call it */
    uint32_t active;       /* calls in progress */
    VECTOR(Cell *) frames; /* the registers of each depth of recursion, with the constants in place */
} Code;

/* One lane of an operand. A scalar serves every lane. */
static inline Cell *action_lane(const Action *action, Cell *registers, uint32_t operand, uint32_t lane) {
    const Operand *source = &action->operands[operand];
    return &registers[source->first + (lane < source->type->leaf_count ? lane : 0)];
}

static inline uint32_t action_lanes(const Action *action, uint32_t operand) {
    return action->operands[operand].type->leaf_count;
}

static inline Leaf action_leaf(const Action *action, uint32_t operand) {
    return action->operands[operand].type->leaves[0];
}

static inline const AliasTags *action_tags(const Action *action) {
    const AliasTags *tags = action->attachments ? &action->attachments->tags : NULL;
    return tags && (tags->tbaa || tags->scopes || tags->noalias || tags->invariant || tags->fields) ? tags : NULL;
}
