/* The state of one run, shared by the files of the interpreter.
 *
 * On its first call, a function is decoded into steps, a bytecode on scalar registers with one step for each lane of a
 * vector. Constants have registers too. A function keeps a set of registers for each depth of recursion that it has
 * reached, so a call neither clears nor copies them. */
#pragma once

#include "core/interpreter/portable/attributes.h"
#include "core/interpreter/portable/cell.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/interpreter/portable/supported.h"

enum {
    MOST_CALL_DEPTH = 1000,
    SPARE_CELLS = 1 << 22, /* registers and steps, beyond those in proportion to the module's size */
};

/* Object 0 is what null points at, and object 1 holds every block's address. The functions follow, then the globals,
 * then the stack. */
enum { OBJECT_NULL, OBJECT_LABELS, FIRST_FUNCTION_OBJECT };

typedef struct {
    uint8_t *little, *big;    /* its bytes on a target of each byte order */
    uint8_t *marks;           /* for each byte, what kind of scalar it belongs to; see bytes.c */
    const TypeLayout *layout; /* it is an array of these; NULL if its contents are not modelled */
    const Value *origin;      /* the global or the alloca */
    Extent size, alignment;
    int32_t capacity;
    uint32_t generation; /* incremented when a stack slot is released, to catch dangling pointers */
    uint32_t owner;      /* the depth of the call that made it; 0 outside the stack */
    bool live, writable;
    bool mergeable; /* it may share its address with another object */
} Object;

typedef enum {
    STEP_EVALUATE, /* to = operation(a, b, c) */

    /* Fast paths for operands of at most 64 bits. If an operand has doubts, they act as STEP_EVALUATE. */
    STEP_ADD,
    STEP_SUB,
    STEP_MUL,
    STEP_ADD_FLAGGED,
    STEP_SUB_FLAGGED,
    STEP_MUL_FLAGGED,
    STEP_SHL_FLAGGED,
    STEP_AND,
    STEP_OR,
    STEP_XOR,
    STEP_SHL,
    STEP_LSHR,
    STEP_ASHR,
    STEP_UDIV,
    STEP_UREM,
    STEP_SDIV,
    STEP_SREM,
    STEP_RESIZE,
    STEP_SEXT,
    STEP_COMPARE,
    STEP_COMPARE_SIGNED,

    STEP_MOVE,         /* to = a */
    STEP_SELECT,       /* to = a ? b : c */
    STEP_JUMP,         /* along route c */
    STEP_BRANCH,       /* along routes[a] */
    STEP_SWITCH,       /* by a, through `table`; an indirectbr too */
    STEP_CALL,         /* to = the function at a, as `call` says */
    STEP_RETURN,       /* c registers from a */
    STEP_LOAD,         /* to = the `layout` at a */
    STEP_STORE,        /* the `layout` at a = b */
    STEP_ADVANCE,      /* to = a + b * `stride` */
    STEP_FREEZE,       /* to = a */
    STEP_CHECK_FLOATS, /* applies nnan and ninf to `to`, given that a and b are its operands */
    STEP_EXTRACT,      /* to = lane b of a */
    STEP_INSERT,       /* lane b of `to` = a */
    STEP_REGROUP,      /* to = a bitcast of a */
    STEP_ALLOCATE,     /* to = a new array of a `layout`s */
    STEP_TRANSFER,     /* c bytes at a = the byte b, or those at b */
    STEP_LIFETIME,     /* of the slot at a */
    STEP_ASSUME,       /* a */
    STEP_ANSWER,       /* a is the checksum */
    STEP_OBSERVE,      /* a is the result, if c is set */
    STEP_UNREACHABLE,
    STEP_UNSUPPORTED, /* for this `objection` */
} StepCode;

typedef struct {
    uint32_t to, from;
} Move;

/* A decoded control-flow edge, with the register moves that implement its target's phis. */
typedef struct {
    uint32_t step; /* where it leads */
    uint32_t first_move, move_count;
    uint32_t cost : 31;      /* the fuel for the moves and for the block there */
    uint32_t overlapped : 1; /* a move reads what an earlier one writes */
} Route;

typedef struct {
    uint64_t low, high;
    uint32_t route;
} DecodedCase;

typedef struct {
    DecodedCase *cases; /* in order of value */
    uint32_t count, otherwise;
} CaseTable;

typedef struct {
    Numbers arguments;   /* a register for each scalar */
    uint64_t passing;    /* as in Attributes */
    const bool *noundef; /* likewise */
} DecodedCall;

/* `a` and `b` are always registers; register 0 holds zero. */
typedef struct {
    uint8_t code;
    union {
        uint8_t outcomes; /* that satisfy a compare */
        bool starts_dead; /* an allocation whose lifetime is marked */
    };
    Operation operation;
    uint32_t to, a, b;
    union {
        uint32_t c, routes[2];
        Extent stride;
        const TypeLayout *layout;
        const CaseTable *table;
        const DecodedCall *call;
        const char *objection;
    };
    Instruction *origin;
} DecodedStep;

typedef VECTOR(Cell) Cells;

/* The arguments arrive in the registers from 1 on. */
typedef struct {
    const DecodedStep *steps;
    const Route *routes; /* the first is the function's entry */
    const Move *moves;
    uint32_t register_count;
    const Attributes *attributes;
    uint32_t active;       /* calls in progress */
    VECTOR(Cell *) frames; /* the registers of each depth of recursion */
} Code;

typedef struct {
    Code *code;
    Cell *registers;
    const DecodedStep *call;            /* that is in progress here */
    uint32_t object_count, stack_bytes; /* as they were on entry */
    bool in_tail_call;                  /* which may not touch this call's stack slots */
} Activation;

typedef struct {
    Arena *arena;
    Module *module;
    RunOptions options;
    RunResult result;
    Layouts layouts;
    const Instruction *check;
    bool forces_vectors, marks_lifetimes;
    Outline outline;
    Attributes *attributes; /* by function id */
    Machine own_machine;
    uint64_t fuel;      /* what is left */
    int64_t cells_left; /* for registers and steps */

    Code **code;              /* by function id */
    Cells spare;              /* enough for the moves of any route */
    VECTOR(Activation) calls; /* from 1 on */

    VECTOR(Object) objects; /* those from object_count on are released stack slots */
    uint32_t object_count, stack_bytes;
    int64_t memory_bytes;
} Interpreter;

/* interpreter.c. These end the run and return false. The second is for a value that had to be known: "`what` is
 * poison". */
bool interpreter_stop(Interpreter *interpreter, RunEnd end, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));
bool interpreter_stop_in_doubt(Interpreter *interpreter, const char *what, const Cell *cell) __attribute__((cold));

static inline bool interpreter_spend(Interpreter *interpreter, uint64_t fuel) {
    if (fuel > interpreter->fuel)
        return interpreter_stop(interpreter, RUN_OUT_OF_FUEL, "the program has not ended");
    interpreter->fuel -= fuel;
    return true;
}

/* admit.c. These two fill in what the state says about the module as a whole. False if the run has ended. */
bool admit_layout(Interpreter *interpreter);
bool admit_module(Interpreter *interpreter);

/* Comes after the run, so that an unsupported instruction, which has a place, is named first. */
bool admit_globals(Interpreter *interpreter);

/* execute.c. Runs from `step` to a call or a return, which it gives; NULL if the run has ended. */
const DecodedStep *execute_steps(Interpreter *interpreter, const Code *code, Cell *registers, const DecodedStep *step);

/* decode.c. NULL if the run has ended. */
Code *decode_function(Interpreter *interpreter, const Function *function);

/* promise.c. A promise is an attribute, metadata or flag that a compiler may rely on and that the interpreter does not
 * check. This returns a message about one, or NULL if there is none. */
const char *promise_of_instruction(const Interpreter *interpreter, const Instruction *instruction);

/* The same for attributes, which may also be unknown or not modelled. */
const char *attributes_objection(const Interpreter *interpreter, const Attributes *attributes);

/* Whether the module has a loop hint that lets the vectorizer reorder floating-point arithmetic. */
bool module_forces_vectors(const Module *module);

/* evaluate.c. Any scalar operation. */
Evaluation evaluate(const Interpreter *interpreter, Operation operation, const Cell *a, const Cell *b, const Cell *c);

/* Applies the instruction's flags: the result is poison if one is violated. With RunOptions.clear_broken_flags, that
 * flag is removed instead. */
Cell evaluation_settle(const Interpreter *interpreter, Evaluation evaluation, Instruction *instruction);

/* Fills in one cell for each scalar of the constant. False if the constant is not modelled. */
bool evaluate_constant(Interpreter *interpreter, const Value *constant, Cell *cells);

/* pointer.c */
Cell pointer_to_symbol(const Interpreter *interpreter, const Value *symbol);
Cell pointer_to_block(const Block *block);
Evaluation pointer_advance(const Interpreter *interpreter, const Cell *pointer, const Cell *index, uint32_t bits,
                           Extent stride);

/* A compare or cast of pointers, or the difference of two addresses. */
Evaluation evaluate_pointer(const Interpreter *interpreter, Operation operation, const Cell *a, const Cell *b);

/* memory.c. Those that return false have ended the run. */
void memory_start(Interpreter *interpreter);
bool memory_load(Interpreter *interpreter, const DecodedStep *step, Cell *registers);
bool memory_store(Interpreter *interpreter, const DecodedStep *step, const Cell *registers);
bool memory_allocate(Interpreter *interpreter, const DecodedStep *step, Cell *registers);
bool memory_set_lifetime(Interpreter *interpreter, const DecodedStep *step, const Cell *registers);
bool memory_transfer(Interpreter *interpreter, const DecodedStep *step, const Cell *registers);

/* Releases the stack slots of a call that returns. */
void memory_release(Interpreter *interpreter, const Activation *call);

/* bytes.c. The caller has checked the bounds. */
Cell bytes_read(const Object *object, int32_t offset, const TypeLayout *leaf);
void bytes_write(Object *object, int32_t offset, const TypeLayout *leaf, const Cell *cell);
void bytes_fill(Object *object, int32_t offset, int32_t length, const Cell *byte);
void bytes_copy(Object *to, int32_t to_offset, const Object *from, int32_t from_offset, int32_t length);
