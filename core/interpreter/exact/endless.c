/* Proving that a run never ends.
 *
 * It must come back to a block of one call with memory unchanged, having run only blocks that it had run before, and
 * with the same values in all the registers that decide what those blocks do. Others, such as a counter that nothing
 * tests, may differ. The snapshots are taken at doubling intervals, as in Brent's search for a cycle. */
#include "core/interpreter/exact/state.h"

typedef struct {
    Arena arena;
    uint32_t depth;
    uint64_t call, changes; /* the call is known by the time at which it began */
    const Block *block;
    Cell *registers;
    bool *covered, *seen; /* by block id: before the snapshot, and since */
    Values deciding;
} Snapshot;

static bool has_effect(const Instruction *instruction) {
    OpClass class = op_table[instruction->op].class;
    return class == CLASS_TERMINATOR || class == CLASS_MEMORY ||
           (instruction->op >= OP_UDIV && instruction->op <= OP_SREM) ||
           (instruction->op == OP_CALL && !intrinsic_is_pure(instruction_intrinsic(instruction)) &&
            !instruction_is_debug(instruction));
}

static void add_operands(Snapshot *snapshot, const Instruction *instruction, bool *listed) {
    for (uint32_t i = 0; i < instruction->operands.count; i++) {
        Value *operand = instruction_operand(instruction, i);
        if (value_is_local(operand) && !listed[operand->id]) {
            listed[operand->id] = true;
            VECTOR_PUSH(&snapshot->arena, snapshot->deciding, operand);
        }
    }
}

static void take(Snapshot *snapshot, const Program *program) {
    const CallFrame *frame = exact_frame(program);
    const Function *function = frame->code->function;
    Snapshot old = *snapshot;
    *snapshot = (Snapshot){.depth = program->frames.count, frame->time, program->changes, .block = program->block};
    size_t size = frame->code->register_count * sizeof(Cell);
    snapshot->registers = arena_grow(&snapshot->arena, frame->registers, size, size);
    snapshot->seen = ARENA_ARRAY(&snapshot->arena, bool, function->block_count);
    snapshot->covered = arena_grow(&snapshot->arena, old.seen, old.call == frame->time ? function->block_count : 0,
                                   function->block_count);
    arena_free(&old.arena);
    bool *listed = ARENA_ARRAY(&snapshot->arena, bool, function->value_count);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            if (snapshot->covered[block->id] && has_effect(instruction))
                add_operands(snapshot, instruction, listed);
    for (uint32_t i = 0; i < snapshot->deciding.count; i++) {
        const Instruction *instruction = as_instruction(snapshot->deciding.items[i]);
        if (instruction && snapshot->covered[instruction->block->id])
            add_operands(snapshot, instruction, listed);
    }
}

static bool repeats(const Snapshot *snapshot, const Program *program) {
    const CallFrame *frame = exact_frame(program);
    for (uint32_t i = 0; i < snapshot->deciding.count; i++) {
        Operand value = frame->code->values[snapshot->deciding.items[i]->id];
        for (uint32_t at = value.first; value.type && at < value.first + value.type->leaf_count; at++) {
            const Cell *then = &snapshot->registers[at], *now = &frame->registers[at];
            if (then->doubts != now->doubts ||
                (!(now->doubts & DOUBT_POISON) && (then->bits != now->bits || then->unknown != now->unknown)))
                return false;
        }
    }
    return true;
}

void exact_seek_cycle(Program *program, uint32_t blocks) {
    Snapshot snapshot = {0};
    bool is_sound = false;
    for (uint32_t done = 1; done <= blocks && program->end.ending == END_OUT_OF_FUEL; done++) {
        if (!(done & (done - 1)) || program->frames.count < snapshot.depth) {
            take(&snapshot, program);
            is_sound = true;
        }
        program->fuel = 0;
        exact_execute(program);
        if (program->end.ending != END_OUT_OF_FUEL || exact_frame(program)->time != snapshot.call)
            continue;
        snapshot.seen[program->block->id] = true;
        is_sound &= snapshot.covered[program->block->id] && program->changes == snapshot.changes;
        if (is_sound && program->block == snapshot.block && repeats(&snapshot, program))
            exact_stop(program, END_ENDLESS, "it loops for ever", (Span){0});
    }
    arena_free(&snapshot.arena);
}
