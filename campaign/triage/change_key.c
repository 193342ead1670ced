#include "campaign/triage/change_key.h"

#include "campaign/triage/operations.h"
#include "core/base/hash.h"
#include "core/base/map.h"
#include "core/ir/constant.h"
#include "core/text/text.h"
#include "harness/oracle/counterexample.h"
#include "harness/oracle/log.h"

/* Past this many opcodes, the change is the pass's ordinary work and says nothing of the bug. */
enum { MOST_OPCODES = 3 };

/* How closely instructions are compared. The first that shows a difference describes the change: an instruction that
 * is replaced gives each of its users another operand too. */
typedef enum { BY_OPERATION, BY_BLOCK, BY_OPERANDS, CLOSENESS_COUNT } Closeness;

static uint64_t describe(const Instruction *instruction, Closeness closeness) {
    uint64_t hash = hash_pair(hash_pair(instruction->op, instruction->flags), instruction->predicate);
    if (closeness >= BY_BLOCK)
        hash = hash_pair(hash, hash_bytes(instruction->block->name));
    for (uint32_t i = 0; closeness == BY_OPERANDS && i < instruction->operands.count; i++) {
        const Value *operand = instruction_operand(instruction, i);
        Wide bits;
        uint64_t place =
            instruction->op == OP_PHI ? hash_bytes(instruction->block->predecessors.items[i]->from->name) : i;
        uint64_t what = value_as_int(operand, &bits) ? (uint64_t)bits
                        : as_constant(operand)       ? 0
                                                     : hash_bytes(operand->name);
        hash += hash_pair(place, what);
    }
    for (uint32_t i = 0; closeness == BY_OPERANDS && i < instruction->successors.count; i++)
        hash = hash_pair(hash, hash_bytes(instruction->successors.items[i]->to->name));
    return hash;
}

static Instructions instructions_of(Arena *arena, const Module *module) {
    Instructions all = {0};
    for (uint32_t i = 0; i < module->functions.count; i++)
        FOR_BLOCKS (block, module->functions.items[i])
            FOR_INSTRUCTIONS (instruction, block)
                VECTOR_PUSH(arena, all, instruction);
    return all;
}

static int *count_of(Arena *arena, Map *counts, uint64_t hash) {
    void **slot = map_slot(arena, counts, arena_copy(arena, (Span){(const char *)&hash, sizeof hash}));
    return *slot = *slot ? *slot : ARENA_NEW(arena, int);
}

/* Those of `these` that `others` has no match for. */
static Instructions unmatched(Arena *arena, Instructions these, Instructions others, Closeness closeness) {
    Map counts = {0};
    Instructions left = {0};
    for (uint32_t i = 0; i < others.count; i++)
        ++*count_of(arena, &counts, describe(others.items[i], closeness));
    for (uint32_t i = 0; i < these.count; i++)
        if (--*count_of(arena, &counts, describe(these.items[i], closeness)) < 0)
            VECTOR_PUSH(arena, left, these.items[i]);
    return left;
}

/* What the pass did: all the instructions, and those that have no match on the other side. */
typedef struct {
    Instructions before, after, removed[CLOSENESS_COUNT], added[CLOSENESS_COUNT];
} ModuleChange;

static ModuleChange change_between(Arena *arena, const Module *source, const Module *result) {
    ModuleChange change = {.before = instructions_of(arena, source), .after = instructions_of(arena, result)};
    for (Closeness closeness = 0; closeness < CLOSENESS_COUNT; closeness++) {
        change.removed[closeness] = unmatched(arena, change.before, change.after, closeness);
        change.added[closeness] = unmatched(arena, change.after, change.before, closeness);
    }
    return change;
}

/* CLOSENESS_COUNT if none shows a difference. */
static Closeness first_difference(const ModuleChange *change) {
    Closeness closeness = 0;
    while (closeness < CLOSENESS_COUNT && !change->removed[closeness].count && !change->added[closeness].count)
        closeness++;
    return closeness;
}

static bool have_one_operation(const Instruction *one, const Instruction *other) {
    return other && one->op == other->op && instruction_callee(one) == instruction_callee(other);
}

/* Compilers treat the four kinds of integer division alike. The operation of `wildcard`, which may be NULL, has the
 * same hash whichever it is. */
static uint64_t hash_opcodes(Instructions instructions, const Instruction *wildcard, uint32_t *count) {
    bool seen[OP_COUNT + 1] = {0};
    uint64_t sum = 0;
    for (uint32_t i = 0; i < instructions.count; i++) {
        Op op = instructions.items[i]->op;
        const Function *callee = instruction_callee(instructions.items[i]);
        op = op == OP_SDIV || op == OP_UREM || op == OP_SREM ? OP_UDIV : op;
        op = have_one_operation(instructions.items[i], wildcard) ? OP_COUNT : op;
        sum += seen[op] ? 0 : hash_pair(op, callee && op != OP_COUNT ? callee->intrinsic : 0);
        *count += !seen[op];
        seen[op] = true;
    }
    return sum;
}

/* The one of these in which the poison or the undefined behaviour arises, by the counterexample's words; or NULL. */
static const Instruction *fault_among(Arena *arena, Instructions instructions, Span counterexample) {
    Span line = log_after(counterexample, "\n  poison:");
    line = line.length ? line : log_after(counterexample, "\n  at:");
    for (uint32_t i = 0; i < instructions.count; i++) {
        const Instruction *each = instructions.items[i];
        const Function *callee = instruction_callee(each);
        if (span_find(line, arena_printf(arena, " %.*s ", SPAN_ARGS(op_table[each->op].keyword))) &&
            span_ends_with(line, arena_printf(arena, "%%%.*s", SPAN_ARGS(each->block->name))) &&
            (!callee || span_search(line, callee->value.name)) &&
            (!span_find(line, " = ") || span_find(line, arena_printf(arena, "%%%.*s = ", SPAN_ARGS(each->value.name)))))
            return each;
    }
    return NULL;
}

/* Its second line is "MISMATCH: CAUSE". The signature has no cause for poison that is used. */
static Span cause_in(Span counterexample) { return log_after(log_after(counterexample, "\n"), ": "); }

static uint64_t small_change(Arena *arena, const ModuleChange *change, Span counterexample) {
    Closeness closeness = first_difference(change);
    if (closeness == CLOSENESS_COUNT)
        return 0;
    Span cause = fault_among(arena, change->added[BY_BLOCK], counterexample) ? cause_in(counterexample) : SPAN("");
    uint32_t count = 0;
    uint64_t removed = hash_opcodes(change->removed[closeness], NULL, &count);
    uint64_t added = hash_opcodes(change->added[closeness], NULL, &count);
    return count > MOST_OPCODES ? 0 : hash_pair(hash_pair(removed, added), hash_pair(closeness, hash_bytes(cause)));
}

/* LLVM drops each kind by a call of its own, so a pass can forget one alone. */
typedef enum { BROKE_NOTHING, BROKE_NOUNDEF, BROKE_FLAG, BROKE_ATTRIBUTE } BrokenPromise;

static BrokenPromise broken_promise(Span counterexample) {
    Span word = span_before(cause_in(counterexample), " ");
    if (span_find(counterexample, "noundef is broken by poison"))
        return BROKE_NOUNDEF;
    if (span_is_listed(word, poison_flags) || span_is(word, "inbounds"))
        return BROKE_FLAG;
    return span_is_listed(word, " range nonnull align nofpclass ") ? BROKE_ATTRIBUTE : BROKE_NOTHING;
}

/* The last of these that has the same operation, flags and callee; or NULL. */
static const Instruction *find_alike(Instructions instructions, const Instruction *sought) {
    const Function *wanted = instruction_callee(sought);
    for (uint32_t i = instructions.count; i--;) {
        const Function *callee = instruction_callee(instructions.items[i]);
        if (describe(instructions.items[i], BY_OPERATION) == describe(sought, BY_OPERATION) &&
            (!callee || (wanted && span_equal(callee->value.name, wanted->value.name))))
            return instructions.items[i];
    }
    return NULL;
}

static uint64_t kept_promise(Arena *arena, const ModuleChange *change, Span counterexample) {
    BrokenPromise kind = broken_promise(counterexample);
    const Instruction *now = kind ? fault_among(arena, change->after, counterexample) : NULL;
    const Instruction *once = now ? find_alike(change->before, now) : NULL;
    Closeness closeness = first_difference(change);
    if (!once || closeness > BY_BLOCK)
        return 0;
    uint32_t count = 0;
    uint64_t removed = hash_opcodes(change->removed[closeness], once, &count);
    uint64_t added = hash_opcodes(change->added[closeness], now, &count);
    return hash_pair(hash_pair(removed, added), hash_pair(closeness, kind));
}

ChangeKeys change_keys_of(Span text, Span log) {
    Arena arena = {0};
    Span target = counterexample_target_in_log(log), counterexample = counterexample_in_log(log);
    const Module *source = target.length ? text_read(&arena, text, &(Diagnostic){0}) : NULL;
    const Module *result = source ? text_read(&arena, target, &(Diagnostic){0}) : NULL;
    ChangeKeys keys = {0};
    if (result) {
        ModuleChange change = change_between(&arena, source, result);
        keys =
            (ChangeKeys){small_change(&arena, &change, counterexample), kept_promise(&arena, &change, counterexample)};
    }
    arena_free(&arena);
    return keys;
}
