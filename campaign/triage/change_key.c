#include "campaign/triage/change_key.h"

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

/* Compilers treat the four kinds of integer division alike. */
static uint64_t hash_opcodes(Instructions instructions, uint32_t *count) {
    bool seen[OP_COUNT] = {0};
    uint64_t sum = 0;
    for (uint32_t i = 0; i < instructions.count; i++) {
        Op op = instructions.items[i]->op;
        op = op == OP_SDIV || op == OP_UREM || op == OP_SREM ? OP_UDIV : op;
        const Function *callee = instruction_callee(instructions.items[i]);
        sum += seen[op] ? 0 : hash_pair(op, callee ? callee->intrinsic : 0);
        *count += !seen[op];
        seen[op] = true;
    }
    return sum;
}

/* Whether the poison or the undefined behaviour arises in one of these, by the counterexample's words. */
static bool holds_the_fault(Arena *arena, Instructions instructions, Span counterexample) {
    Span line = log_after(counterexample, "\n  poison:");
    line = line.length ? line : log_after(counterexample, "\n  at:");
    for (uint32_t i = 0; i < instructions.count; i++) {
        const Instruction *each = instructions.items[i];
        if (span_find(line, arena_printf(arena, " %.*s ", SPAN_ARGS(op_table[each->op].keyword))) &&
            span_ends_with(line, arena_printf(arena, "%%%.*s", SPAN_ARGS(each->block->name))))
            return true;
    }
    return false;
}

/* Its second line is "MISMATCH: CAUSE". The signature has no cause for poison that is used. */
static Span cause_in(Span counterexample) { return log_after(log_after(counterexample, "\n"), ": "); }

static uint64_t key_of(Arena *arena, Instructions before, Instructions after, Span log) {
    bool is_root = holds_the_fault(arena, unmatched(arena, after, before, BY_BLOCK), counterexample_in_log(log));
    Span cause = is_root ? cause_in(counterexample_in_log(log)) : SPAN("");
    for (Closeness closeness = 0; closeness < CLOSENESS_COUNT; closeness++) {
        uint32_t count = 0;
        uint64_t removed = hash_opcodes(unmatched(arena, before, after, closeness), &count);
        uint64_t added = hash_opcodes(unmatched(arena, after, before, closeness), &count);
        if (count)
            return count > MOST_OPCODES ? 0
                                        : hash_pair(hash_pair(removed, added), hash_pair(closeness, hash_bytes(cause)));
    }
    return 0;
}

uint64_t change_key_of(Span text, Span log) {
    Arena arena = {0};
    Span target = counterexample_target_in_log(log);
    const Module *before = target.length ? text_read(&arena, text, &(Diagnostic){0}) : NULL;
    const Module *after = before ? text_read(&arena, target, &(Diagnostic){0}) : NULL;
    uint64_t key = after ? key_of(&arena, instructions_of(&arena, before), instructions_of(&arena, after), log) : 0;
    arena_free(&arena);
    return key;
}
