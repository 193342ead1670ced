/* The SSA IR that the generator, mutator, interpreter, reducer and writers share.
 *
 * Everything in a module lives in its arena. Locals and blocks have ids that are dense within their function and never
 * reused, for side tables. There are no use lists: core/ir/uses.h builds them on demand. Never iterate in address
 * order.
 *
 * Names of locals and blocks are hints, unescaped and without a sigil. The writer makes them unique and numbers the
 * empty ones, so code that makes values need not care.
 *
 * What was read from a file keeps its text. The editing functions here and in core/ir/edge.h mark the function as
 * edited and the spellings that they outdate. Code that sets an instruction's fields itself calls instruction_changed.
 */
#pragma once

#include "core/base/diagnostic.h"
#include "core/base/vector.h"
#include "core/ir/intrinsics.h"

typedef struct Value Value;
typedef struct Instruction Instruction;
typedef struct Block Block;
typedef struct Edge Edge;
typedef struct Function Function;
typedef struct Module Module;

/* The text that something was read from, with holes for its operands and labels. Private to core/text/. */
typedef struct Spelling Spelling;
typedef struct Layout Layout; /* likewise: where things lie in a module's source */

typedef VECTOR(Value *) Values;
typedef VECTOR(Instruction *) Instructions;
typedef VECTOR(Block *) Blocks;
typedef VECTOR(Edge *) Edges;

/* The widest integer that a constant or the interpreter holds. */
__extension__ typedef unsigned __int128 Wide;
enum { WIDE_BITS = 128 };

typedef enum {
    VALUE_INSTRUCTION,
    VALUE_ARGUMENT,
    VALUE_GLOBAL,
    VALUE_FUNCTION,
    CONSTANT_INT,
    CONSTANT_FLOAT,
    CONSTANT_ZERO, /* null, zeroinitializer or none; a zero integer or float is one of the two kinds above */
    CONSTANT_UNDEF,
    CONSTANT_POISON,
    CONSTANT_AGGREGATE, /* a vector, array or struct */
    CONSTANT_EXPRESSION,
    CONSTANT_BLOCK_ADDRESS,
    CONSTANT_ASM,  /* inline assembly as a callee; `name` is its text, from the word `asm` on */
    CONSTANT_TEXT, /* anything else; `name` is its text */
} ValueKind;

/* The first member of an Instruction, a Constant, a Global and a Function; an argument is a bare Value. */
struct Value {
    ValueKind kind;
    uint32_t id; /* a local's id; a global's or function's place in its module's list */
    Type *type;  /* never NULL: void if there is no result, the TYPE_OTHER named "?" if the text does not tell */
    Span name;   /* for a constant, the text that it was read from, if any */
};

/* Constants are immutable and not interned: compare them with value_equal. */
typedef struct {
    Value value;
    union {
        Wide bits;               /* an integer, zero-extended; a float, in its own format */
        Value **elements;        /* an aggregate; there are type->count of them */
        Instruction *expression; /* in no block */
        Block *block;
    };
} Constant;

/* One entry of a phi as it is printed. If `edge` is NULL, `value` and `from` are printed as they are, which is how
 * invalid phis are written. */
typedef struct {
    Edge *edge;
    Value *value;
    Block *from;
} PhiEntry;

/* The order in which a phi's entries are printed. It no longer applies once its block's edge_epoch has changed. */
typedef struct {
    uint32_t edge_epoch;
    VECTOR(PhiEntry) entries;
} PhiOrder;

/* Properties that an opaque instruction has only in its text, not in its fields. A call has its callee's traits too. */
enum {
    TRAIT_ATOMIC = 1 << 0,
    TRAIT_CONVERGENT = 1 << 1,
    TRAIT_NO_DUPLICATE = 1 << 2,
    TRAIT_RETURNS_TWICE = 1 << 3,
    TRAIT_SWIFTERROR = 1 << 4,
    TRAIT_INALLOCA = 1 << 5, /* or preallocated */
    TRAIT_BYVAL = 1 << 6,
    TRAIT_BUNDLES = 1 << 7,
    TRAIT_METADATA = 1 << 8, /* it has metadata arguments; the locals inside them follow the arguments as operands */
    TRAIT_NAKED = 1 << 9,
};

struct Instruction {
    Value value;
    Op op;
    Predicate predicate;
    uint32_t flags;
    uint32_t alignment; /* 0 if none is stated */
    uint32_t argument_count;
    bool opaque;   /* its text says more than these fields do, so only operands and successors may change */
    bool outdated; /* it was changed, so only the comments of its spelling are still printed */
    uint16_t traits;
    Values operands;
    Edges successors; /* one for each label written, so an edge may repeat */
    Type *access_type;
    Block *block;
    Instruction *previous, *next;
    PhiOrder *order;
    Spelling *spelling;
    Span trailer; /* attachments, printed as they are: ", !prof !3" */
};

/* Two blocks share at most one Edge, however many labels take it, and every phi in `to` keeps its operand for that
 * edge at operands.items[slot]. So no edit can break LLVM's rule that duplicate entries are equal. */
struct Edge {
    Block *from, *to;
    uint32_t slot;  /* its place in to->predecessors */
    uint32_t count; /* how many of from's successors it is */
};

struct Block {
    uint32_t id;
    uint32_t edge_epoch; /* incremented whenever the edges into the block change */
    bool address_taken;  /* named by a blockaddress, so it must stay, under its name */
    Span name;
    Function *function;
    Block *previous, *next;
    Instruction *first, *last;
    Edges predecessors;
    Spelling *spelling;
};

struct Function {
    Value value;     /* a pointer */
    Type *signature; /* a TYPE_FUNCTION */
    Module *module;
    Intrinsic intrinsic;
    Values arguments;
    Block *first, *last;               /* the first is the entry; NULL in a declaration and in a frozen function */
    uint32_t value_count, block_count; /* bounds of the ids */

    Span linkage;       /* printed before the result type: "internal fastcc" */
    Span attributes;    /* printed after the parameters: "noinline nounwind" */
    Span *parameters;   /* the attributes of each, by id; NULL while they are as they were read */
    Value *personality; /* NULL if it has none */
    uint16_t traits;    /* by its attributes and its parameters' */
    bool removed;       /* left out of the output */

    Span source;   /* its bytes within the module's source; empty if it was not read */
    uint32_t line; /* where they start */
    Spelling *spelling;
    bool edited;        /* if not, it is written back as `source` */
    Diagnostic *frozen; /* why the reader could not model its body; NULL if it could */
    bool invalid;       /* it is frozen for a fault that LLVM rejects too */
};

typedef struct {
    Value value; /* a pointer */
    Type *content_type;
    Value *initializer; /* NULL if it is external */
    Span linkage;
    uint32_t alignment;
    bool is_constant, removed;
    Span source; /* as for a function */
} Global;

typedef enum { DIALECT_PTR, DIALECT_TYPED, DIALECT_LEGACY } Dialect;

struct Module {
    Arena *arena;
    TypeTable types;
    Dialect dialect; /* of its types and its text; new instructions are written to match */
    VECTOR(Function *) functions;
    VECTOR(Global *) globals;
    Map symbols; /* functions and globals by name */
    Span triple, data_layout;
    Span header; /* comment lines, printed first */
    Span source; /* the text that it was read from; what is outside edited functions is written back as it is */
    Layout *layout;
    Spans footer;            /* lines printed last, such as metadata */
    uint32_t metadata_count; /* the first unused metadata number */
};

static inline bool value_is_local(const Value *value) { return value->kind <= VALUE_ARGUMENT; }
static inline Instruction *as_instruction(const Value *value) {
    return value && value->kind == VALUE_INSTRUCTION ? (Instruction *)value : NULL;
}
static inline Constant *as_constant(const Value *value) {
    return value && value->kind >= CONSTANT_INT ? (Constant *)value : NULL;
}
static inline Function *as_function(const Value *value) {
    return value && value->kind == VALUE_FUNCTION ? (Function *)value : NULL;
}
static inline Global *as_global(const Value *value) {
    return value && value->kind == VALUE_GLOBAL ? (Global *)value : NULL;
}

/* The body of these loops must not remove the current item. */
#define FOR_BLOCKS(block, function) for (Block * (block) = (function)->first; (block); (block) = (block)->next)
#define FOR_INSTRUCTIONS(each, block) for (Instruction * (each) = (block)->first; (each); (each) = (each)->next)
#define FOR_PHIS(phi, block)                                                                                           \
    for (Instruction * (phi) = (block)->first; (phi) && (phi)->op == OP_PHI; (phi) = (phi)->next)

/* Modules */

Module *module_new(Arena *arena);
static inline Value *module_find(const Module *module, Span name) { return map_get(&module->symbols, name); }

/* `stem`, or `stem.N` if a function or global has that name already. */
Span module_unused_name(Module *module, Span stem);

/* The name must be unused. The function is a declaration until it gets a block. */
Function *module_add_function(Module *module, Span name, Type *signature);
Global *module_add_global(Module *module, Span name, Type *content_type, Value *initializer);

/* The symbol of this name, whatever it is. If there is none, a function is declared under a copy of the name. */
Value *module_declare(Module *module, Span name, Type *signature);

/* How many of its functions are frozen. O(functions). */
uint32_t module_count_frozen(const Module *module);

/* Adds the line "!N = text" and returns N. */
uint32_t module_add_metadata(Module *module, const char *text);

/* Blocks */

/* A new empty block after `after`, or last if that is NULL. */
Block *block_new(Function *function, Span name, Block *after);

/* Moves a block in the printed order; to the front, making it the entry, if `after` is NULL. */
void block_move_after(Block *block, Block *after);

/* Releases the block's outgoing edges and unlinks it. Edges into it, and uses of its values, are the caller's job. */
void block_remove(Block *block);

/* Moves `first` and what follows it into a new block placed after its own, and joins the two with a branch.
 * O(instructions moved + successors). */
Block *block_split(Instruction *first, Span name);

/* NULL while the block is unfinished. */
static inline Instruction *block_terminator(const Block *block) {
    return block->last && op_table[block->last->op].class == CLASS_TERMINATOR ? block->last : NULL;
}

static inline Edges block_successors(const Block *block) { return block->last ? block->last->successors : (Edges){0}; }

/* O(phis). NULL if there is none. */
Instruction *block_first_non_phi(const Block *block);

/* Whether exception handling enters here: the phis are followed by a pad or a catchswitch. */
bool block_is_pad(const Block *block);

/* The number of entries that a phi here has, duplicates included. O(predecessors). */
uint32_t block_fan_in(const Block *block);

/* Instructions */

/* In no block yet. `function` is NULL for a constant expression. */
Instruction *instruction_new(Module *module, Function *function, Op op, Type *type, Value *const *operands,
                             uint32_t count);

/* A copy in no block, with the same operands and text and no successors. `function` is in the same module. */
Instruction *instruction_clone(Function *function, const Instruction *original);

/* Links an instruction in before `before`, or last if that is NULL. */
void instruction_insert(Instruction *instruction, Block *block, Instruction *before);

/* Unlinks it; a terminator releases its edges. Its uses are the caller's job. It may be inserted again. */
void instruction_remove(Instruction *instruction);

/* The new operand has the type of the old one. */
void instruction_set_operand(Instruction *instruction, uint32_t index, Value *value);

/* To be called after changing any field but an operand's value, which an opaque instruction does not allow. */
void instruction_changed(Instruction *instruction);

static inline Value *instruction_operand(const Instruction *instruction, uint32_t index) {
    return instruction->operands.items[index];
}

static inline bool instruction_is_call(const Instruction *instruction) {
    return instruction->op == OP_CALL || instruction->op == OP_INVOKE || instruction->op == OP_CALLBR;
}

/* A catchswitch is a terminator, but stands where a pad does. */
static inline bool instruction_is_pad(const Instruction *instruction) {
    return op_table[instruction->op].class == CLASS_PAD || instruction->op == OP_CATCHSWITCH;
}

/* The function that a direct call names, or NULL. */
static inline Function *instruction_callee(const Instruction *instruction) {
    return instruction_is_call(instruction) ? as_function(instruction_operand(instruction, 0)) : NULL;
}

/* The intrinsic that it calls, or INTRINSIC_NONE. */
static inline Intrinsic instruction_intrinsic(const Instruction *instruction) {
    const Function *callee = instruction_callee(instruction);
    return callee ? callee->intrinsic : INTRINSIC_NONE;
}

/* LLVM lets a call of a made-up llvm.dbg.* have a result or be musttail, and then it is part of the program. */
static inline bool call_only_describes(const Instruction *call) {
    return call->value.type->kind == TYPE_VOID && !(call->flags & FLAG_MUSTTAIL);
}

/* Whether it only describes the program to a debugger: a debug record, or a call of llvm.dbg.*. */
static inline bool instruction_is_debug(const Instruction *instruction) {
    return instruction->op == OP_DEBUG_RECORD ||
           (instruction->op == OP_CALL && instruction_intrinsic(instruction) == INTRINSIC_DEBUG &&
            call_only_describes(instruction));
}

/* A new phi before `before`, which is a phi of the block or its first non-phi; NULL means after the last phi, at a
 * cost of O(phis). Its operands are NULL and must all be set. */
Instruction *phi_new(Block *block, Instruction *before, Type *type, Span name);

static inline Value *phi_incoming(const Instruction *phi, const Edge *edge) { return phi->operands.items[edge->slot]; }
static inline void phi_set(Instruction *phi, const Edge *edge, Value *value) {
    instruction_set_operand(phi, edge->slot, value);
}

/* LLVM's verifier accepts such a phi, which has no entries, but LangRef gives it no value. */
static inline bool phi_is_in_entry(const Instruction *phi) { return phi->block && !phi->block->previous; }

/* The printed order of a phi's entries; NULL if it has none, or if the block's edges have changed since. */
static inline const PhiOrder *phi_order(const Instruction *phi) {
    return phi->order && phi->order->edge_epoch == phi->block->edge_epoch ? phi->order : NULL;
}
