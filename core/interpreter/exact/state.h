/* The state of the exact mode: a prepared module and its latest run. It is shared by the files here and by
 * core/refinement/, which supplies an Environment. Functions that return false or NULL have ended the run. */
#pragma once

#include "core/interpreter/exact/code.h"

enum {
    PAGE_BYTES = 32,
    INPUT_OBJECTS = 63, /* they are objects 1 to 63; symbols follow, and then what the run allocates */
    MOST_CHOICES = 24,  /* that one source run enumerates */
};

typedef struct Page Page;
struct Page {
    uint64_t address;
    uint32_t object;
    bool dirty;           /* it is in Program.dirty */
    const Byte *expected; /* for the environment's use */
    Page *next_in_bucket, *next_of_object;
    Byte bytes[PAGE_BYTES];
    uint32_t history[PAGE_BYTES]; /* see aliasing.c */
};

typedef enum {
    ALLOCATION_NONE,
    ALLOCATION_INPUT,
    ALLOCATION_GLOBAL,
    ALLOCATION_FUNCTION,
    ALLOCATION_STACK,
    ALLOCATION_HEAP
} AllocationKind;

/* An allocated object. No two share a page, and no address is used twice in a run. */
typedef struct {
    uint64_t address, alignment;
    int64_t low, high; /* its bounds, as offsets from `address` */
    uint8_t kind;
    bool live, constant;
    bool movable;     /* the compiler may move, merge or remove it, so it has no counterpart in another module */
    bool replaceable; /* the linker may take another definition */
    bool elastic;     /* its bounds grow to whatever the run needs */
    bool zeroed;      /* as opposed to undef, on the heap */
    uint32_t depth;   /* of the call that owns a stack slot */
    uint32_t watched; /* the latest run in which it was passed as noalias */
    const Value *symbol;
    const char *objection; /* why a symbol's contents are not modelled, or NULL */
    Page *pages, *recent;
} Allocation;

/* A pointer as one call received it. Whatever is computed from it keeps this provenance, and so its promises. */
typedef struct {
    uint32_t object, parent;
    uint32_t depth; /* of that call; 0 once it has returned */
    uint32_t flags;
    uint64_t address, uninitialised; /* as ValuePromises.initializes */
    uint64_t time;
} PointerDerivation;

typedef struct {
    uint64_t read_at, written_at; /* 0 if never */
    const AliasTags *tags;
    const Function *function;
    uint32_t provenance, next;
} PastAccess;

typedef struct {
    const Metadata *scope;
    uint64_t run, time;
} ScopeStart;

typedef struct {
    uint32_t object;
    uint64_t address;
} MemoryPlace;

typedef struct {
    Code *code;
    Cell *registers;
    const Contract *contract;
    const ValuePromises *result;
    const Action *call; /* that is in progress here */
    uint32_t flags;     /* what this call or an outer one promises of all that it does */
    bool restricted;    /* this call or an outer one limits its effects on memory */
    bool in_tail_call;
    uint32_t first_slot, first_derivation, first_stored;
    uint64_t time;
} CallFrame;

/* Where poison arose, and which flag or promise was broken there. */
typedef struct {
    const Instruction *instruction;
    const char *cause;
} PoisonOrigin;

/* How a run ended. Its text is `reason`, `subject` and `name` in turn, of which only the last comes from the module. */
typedef struct {
    EndKind ending;
    const char *reason, *subject;
    Span name;
    const Instruction *at;
    uint32_t origin; /* of the poison to blame */
} RunEnding;

typedef VECTOR(Cell) Scalars;

typedef struct Environment Environment;

/* The world outside the module. */
struct Environment {
    /* Makes the call of an unknown function that is `action`, whose arguments have been checked. */
    bool (*call)(Environment *environment, Program *program, const Action *action, Cell *registers);

    /* `stored` is NULL for a load. */
    bool (*touch_volatile)(Environment *environment, Program *program, const Cell *pointer, const Footprint *type,
                           const Cell *stored);

    /* What memory holds on entry. `leaf` is how it is being read, or NULL if that is one byte of no type. */
    bool (*draw)(Environment *environment, Program *program, MemoryPlace place, const Leaf *leaf, Byte *bytes);
};

struct Program {
    Arena *arena;
    Module *module;
    Outline outline;
    DataLayout layout;
    PromiseReader promises;
    bool is_target;

    uint32_t scale; /* addresses are shifted left by this, to use more of a wide pointer */
    Code **code;    /* by function id */
    const Contract **contracts;
    int64_t cells_left;
    Map alias_tags;
    uint32_t *function_objects, *global_objects; /* by id */
    uint32_t first_allocated;
    uint64_t next_symbol_address;

    /* Set before a run. */
    Environment *environment; /* may be NULL */
    bool initialises_globals; /* even those that another module could have written */
    bool speculates_reads;    /* a read cannot break noalias: LLVM adds reads under one that the source has */
    bool runs_ahead;          /* nor !noalias: the source was cut short, so it might have made that read later */
    bool reads_freely;        /* nor the promises of the outermost function, which are the source's own */
    uint32_t most_depth;
    uint32_t search;      /* see Transfer.taken_in */
    uint32_t hint;        /* picks the case of a switch that goes into `compared` */
    uint64_t choice_seed; /* of a target: 0 chooses zeros, 1 ones, and others at random */
    uint32_t choices;     /* of a source: a bit for each choice that decides a branch */

    /* Of the run. */
    uint32_t run;
    int64_t fuel;
    uint64_t time;    /* advances with whatever aliasing rules must put in order */
    uint64_t changes; /* of anything but registers */
    uint32_t freezes, choice_count, new_transfers;
    uint32_t relaxed;         /* the fast-math flags that have allowed a rewrite */
    bool assumed_initializer; /* initialises_globals has made a difference */
    bool may_spread_poison;   /* it has put poison where LLVM widens accesses: a slot, a memcpy, an atomic */
    bool has_noalias;         /* some pointer has been received as noalias */
    bool inexact;             /* float arithmetic has given a result that a rewrite could change */
    const Action *action, *next;
    const Block *block;
    Cell *registers;
    VECTOR(CallFrame) frames; /* from 1 on */
    Scalars result, spare;
    Cell exception[2];
    VECTOR(const Function *) entered;
    VECTOR(char) output;
    VECTOR(PoisonOrigin) origins;
    RunEnding end;
    uint64_t compared[16][2]; /* the operands of some recent comparisons */
    uint32_t compared_count;
    uint32_t equal_in[256]; /* as Transfer.taken_in, by the register of a comparison */

    VECTOR(Allocation) objects;
    Numbers slots, released;
    uint64_t next_address;
    uint64_t freed_inputs, stretched; /* a bit for each input object; the second outlasts a run, as bounds do */
    VECTOR(Page *) pages, dirty;      /* the second: pages of unmovable objects that were written */
    uint32_t pages_used, bucket_mask;
    Page **buckets, *free_pages;
    VECTOR(PointerDerivation) derivations;
    Numbers live_derivations;
    VECTOR(MemoryPlace) stored_pointers;
    VECTOR(PastAccess) history;
    Map scope_starts; /* by scope; those of earlier runs stay in it */
};

/* program.c. A target shares the addresses and indices of its source's symbols; a source passes NULL. */
Program *exact_prepare(Arena *arena, Module *module, Span data_layout, const Program *source);
void exact_reset(Program *program, uint64_t fuel);

bool exact_stop(Program *program, EndKind ending, const char *reason, Span name) __attribute__((cold));
static inline bool exact_undefined(Program *program, const char *reason) {
    return exact_stop(program, END_UNDEFINED, reason, (Span){0});
}
static inline bool exact_unknown(Program *program, const char *reason) {
    return exact_stop(program, END_UNKNOWN, reason, (Span){0});
}

/* For what may or may not be undefined: a source stops as not known, and a target goes on. */
static inline bool exact_suspect(Program *program, const char *reason) {
    return program->is_target || exact_unknown(program, reason);
}

/* The cell must be free of poison and undef. `use` goes before those words: "a branch on". */
bool exact_require_defined(Program *program, const Cell *cell, const char *use);

/* And it must not depend on a choice. */
bool exact_require_known(Program *program, const Cell *cell, const char *use);

Cell exact_poison(Program *program, const char *cause);
const char *exact_explain(Arena *arena, RunEnding end);

static inline CallFrame *exact_frame(const Program *program) { return &VECTOR_LAST(program->frames); }

/* Makes the vector `count` long, without keeping what it holds. */
static inline Cell *exact_resize(const Program *program, Scalars *cells, uint32_t count) {
    if (count >= cells->capacity)
        cells->items = ARENA_ARRAY(program->arena, Cell, cells->capacity = 2 * count + 1);
    cells->count = count;
    return cells->items;
}

/* Of a movable object. If none is stated the compiler chooses it, so a source gets the least and a target plenty. */
static inline uint64_t exact_alignment(const Program *program, uint64_t stated, const Footprint *type) {
    enum { PLENTY = 64 };
    return stated ? stated : program->is_target && type->alignment < PLENTY ? PLENTY : type->alignment;
}

/* symbols.c */
void exact_place_symbols(Program *program, const Program *source);
Cell exact_symbol_address(const Program *program, const Value *symbol);
Cell exact_block_address(const Program *program, const Block *block);
bool symbol_is_local(const Value *symbol);
static inline uint64_t exact_input_address(const Program *program, uint32_t object) {
    return (uint64_t)object << (22 + program->scale);
}

/* decode.c. Never NULL; see Code.objection. */
Code *exact_decode(Program *program, const Function *function);

/* actions.c. Fills in an action for an instruction or a constant expression whose operands and result are in place.
 * False if it is not modelled, which for a call or a terminator is left to decode.c. */
bool exact_decode_value(Program *program, Action *action);
void exact_describe_operands(Action *action);

/* constants.c. False, without ending the run, if the constant is not modelled. */
bool exact_constant(Program *program, const Value *constant, Cell *cells);
bool exact_fill_page(Program *program, const Allocation *global, Page *page);

/* execute.c. Runs from program->next until the run ends. After END_OUT_OF_FUEL it can go on with more fuel. */
void exact_execute(Program *program);
bool exact_transfer(Program *program, Transfer *transfer);
Handler run_branch, run_switch, run_indirect_branch, run_unreachable, run_unmodelled, run_nothing;

/* endless.c. Goes on after END_OUT_OF_FUEL for up to `blocks` more, in the hope of ending as END_ENDLESS. */
void exact_seek_cycle(Program *program, uint32_t blocks);

/* calls.c. The first starts a run: it gives the registers for the arguments, after which exact_start goes on. */
Cell *exact_open(Program *program, const Function *function);
bool exact_start(Program *program, const Function *function);
const BoundCallee *exact_bind(Program *program, const Action *action, const Function *callee);
const Contract *exact_contract(Program *program, const Function *function);
Handler run_call;

/* returns.c */
bool exact_unwind(Program *program);
Handler run_return, run_resume, run_landing_pad;

/* checks.c. Makes poison of what breaks a promise, or ends the run. */
bool exact_check(Program *program, const ValuePromises *promises, const Footprint *type, Cell *cells);
Handler run_assume;

/* scalar.c. One lane of an operation. It takes as many operands as it needs; the others are zero. */
bool exact_compute(Program *program, Operation operation, uint32_t flags, const Cell *const operands[3], Cell *to);
uint64_t exact_choose(Program *program);

/* In a target, replaces undef by one of its values. */
Cell exact_use(Program *program, const Cell *cell);

/* known_bits.c. What is known of an integer result whose operands have unknown bits. */
Cell exact_bound(Operation operation, const Cell *a, const Cell *b, Wide nominal, uint32_t doubts);

/* float.c. The operands are known. */
bool exact_compute_float(Program *program, Operation operation, uint32_t flags, const Cell *const operands[3],
                         Cell *to);

/* Applies nnan, ninf and nsz to a float that an instruction only passes on. */
void exact_apply_fast_math(Program *program, uint32_t flags, Leaf leaf, Cell *cell);
uint32_t float_classes(const Cell *cell, Leaf leaf); /* that it may be in */
double float_value(Wide bits, uint8_t kind);
Wide float_bits(double value, uint8_t kind);

/* values.c */
Handler run_lanewise, run_select, run_freeze, run_bitcast, run_extract_lane, run_insert_lane, run_shuffle,
    run_extract_member, run_insert_member, run_float_check, run_identity;
Cell exact_select(Program *program, const Cell *condition, const Cell *first, const Cell *second);
void exact_regroup(const Program *program, const Cell *from, uint32_t from_count, uint32_t from_bits, Cell *to,
                   uint32_t to_count, uint32_t to_bits);

/* pointer.c */
Handler run_element_pointer, run_pointer_mask;
bool exact_compute_pointer(Program *program, Operation operation, uint32_t flags, const Cell *const operands[3],
                           Cell *to);

/* The same for integers that hold addresses. False, with the run going on, if that tells nothing. */
bool exact_compute_address(Program *program, Operation operation, uint32_t flags, const Cell *a, const Cell *b,
                           Cell *to);
Cell exact_to_integer(const Program *program, const Cell *pointer, uint32_t bits);
Cell exact_to_pointer(const Program *program, const Cell *integer, uint32_t bits);

static inline uint32_t exact_object_index(const Program *program, uint32_t provenance) {
    uint32_t index = provenance & PROVENANCE_INDEX;
    return provenance & PROVENANCE_DERIVED ? program->derivations.items[index].object : index;
}

/* Valid until the next allocation. The cell is not poison. */
static inline Allocation *exact_object(const Program *program, const Cell *pointer) {
    return &program->objects.items[exact_object_index(program, pointer->provenance)];
}

/* A limit on a run's tables. A search makes many runs in a worker's memory, so it gets less than one program does. */
static inline uint32_t exact_limit(const Program *program, uint32_t most) {
    return program->environment ? most / 8 : most;
}

/* objects.c */
void exact_reset_memory(Program *program);
bool exact_allocate(Program *program, AllocationKind kind, Wide size, uint64_t alignment, Cell *pointer);
void exact_clear(Program *program, Allocation *object); /* forgets what it holds */
void exact_release(Program *program, uint32_t object);
Page *exact_page(Program *program, uint32_t object, uint64_t address);
void exact_mark_dirty(Program *program, Page *page);

/* Whether `size` bytes at this address lie within the object, which grows to hold them if it can. */
bool exact_holds(Program *program, Allocation *object, uint64_t address, uint64_t size);

/* bytes.c. These check nothing. */
void exact_encode(const Program *program, const Cell *cell, Leaf leaf, Byte *bytes);
Cell exact_decode_bytes(const Program *program, const Byte *bytes, Leaf leaf);
bool exact_read(Program *program, MemoryPlace place, uint32_t count, const Leaf *leaf, Byte *bytes);
bool exact_write(Program *program, MemoryPlace place, uint32_t count, const Byte *bytes);

/* memory.c */
typedef struct {
    Cell pointer;
    uint64_t size, alignment;
    uint8_t kind; /* MAY_READ or MAY_WRITE */
    const AliasTags *tags;
    const char *unreadable; /* set by exact_reach: why the read gives poison, or NULL */
} MemoryAccess;

bool exact_reach(Program *program, MemoryAccess *access, MemoryPlace *place);
bool exact_load(Program *program, MemoryAccess access, const Footprint *type, Cell *cells);
bool exact_store(Program *program, MemoryAccess access, const Footprint *type, const Cell *cells);
bool exact_copy(Program *program, MemoryAccess to, MemoryAccess from, bool may_overlap);
bool exact_fill(Program *program, MemoryAccess to, const Cell *byte);
Handler run_alloca, run_load, run_store, run_lifetime, run_memory_intrinsic;

/* atomics.c */
Handler run_compare_exchange, run_read_modify_write;

/* aliasing.c */
bool exact_derive(Program *program, Cell *pointer, const ValuePromises *promises);
bool exact_is_based_on(const Program *program, uint32_t provenance, uint32_t derivation);

/* Whether a call in progress has its object as noalias, through another pointer. */
bool exact_bypasses_noalias(const Program *program, const Cell *pointer);

/* What the calls in progress allow through this pointer: a set of MAY_. */
uint32_t exact_permission(const Program *program, const Cell *pointer);
bool exact_note_access(Program *program, const MemoryAccess *access, MemoryPlace place);
bool exact_reads_initialised(Program *program, MemoryAccess *access, MemoryPlace place);
void exact_note_initialised(Program *program, uint32_t provenance, uint64_t address, uint64_t size);
Handler run_scope_declaration;

/* tbaa.c */
bool tbaa_is_modelled(const Metadata *tag);
bool tbaa_may_alias(const Metadata *first, const Metadata *second);

/* builtins.c. The meaning of an intrinsic or a library function that `action` calls; NULL if it has none. */
Handler *exact_find_builtin(const Function *callee, Action *action);

/* x86.c */
Handler *exact_find_x86(const Function *callee, Action *action);

/* vectors.c */
Handler run_reduction, run_rearrange, run_lane_numbers, run_lane_mask, run_masked_access, run_predicated_merge,
    run_vector_length, run_count_lanes, run_last_active, run_partial_reduction;

/* libc.c and print.c */
Handler run_malloc, run_free, run_memory_routine, run_compare_memory, run_strlen, run_exit, run_abort, run_abs,
    run_math, run_ffs, run_printf, run_puts, run_putchar;
bool exact_read_character(Program *program, const Cell *pointer, uint64_t offset, uint8_t *character);
bool exact_may_have_effects(Program *program);
