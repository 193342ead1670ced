/* Decoding a function: its registers, control flow and calls. What is not modelled stops only a run that reaches it. */
#include "core/interpreter/exact/state.h"

#include "core/interpreter/portable/supported.h"
#include "core/ir/verify.h"

#include <stdlib.h>

typedef struct {
    Program *program;
    Operand *values;      /* by id; the type is NULL if it is not modelled */
    Transfer **transfers; /* by block id, then by the edge's slot */
    bool *starts_dead;    /* by id */
    uint32_t fast_math;   /* that a source's float instructions have without saying so */
    Scalars registers;
    VECTOR(Action) actions;
} Decoding;

static const Footprint *value_footprint(Decoding *decoding, const Type *type) {
    const Footprint *footprint = footprint_of(&decoding->program->layout, type);
    return footprint && footprint->leaf_count <= FOOTPRINT_MOST_LEAVES ? footprint : NULL;
}

static Operand new_registers(Decoding *decoding, const Footprint *type) {
    Scalars *registers = &decoding->registers;
    if (!type || (decoding->program->cells_left -= type->leaf_count) < 0)
        return (Operand){0};
    if (registers->capacity - registers->count <= type->leaf_count) {
        registers->capacity = 2 * registers->capacity + type->leaf_count;
        registers->items = arena_grow(decoding->program->arena, registers->items, registers->count * sizeof(Cell),
                                      registers->capacity * sizeof(Cell));
    }
    registers->count += type->leaf_count;
    return (Operand){registers->count - type->leaf_count, type};
}

static Operand operand_of(Decoding *decoding, const Value *value) {
    if (value_is_local(value))
        return decoding->values[value->id];
    Operand constant = new_registers(decoding, value_footprint(decoding, value->type));
    return constant.type && exact_constant(decoding->program, value, &decoding->registers.items[constant.first])
               ? constant
               : (Operand){0};
}

static Operand *operands_of(Decoding *decoding, const Instruction *instruction, uint32_t first, uint32_t count) {
    Operand *operands = ARENA_ARRAY(decoding->program->arena, Operand, count);
    for (uint32_t i = 0; i < count; i++)
        if (!(operands[i] = operand_of(decoding, instruction_operand(instruction, first + i))).type)
            return NULL;
    return operands;
}

static Transfer *transfer_of(const Decoding *decoding, const Instruction *end, uint32_t successor) {
    const Edge *edge = end->successors.items[successor];
    return &decoding->transfers[edge->to->id][edge->slot];
}

static bool object_to(Action *action, const char *reason, Span name) {
    *action = (Action){.handler = run_unmodelled, .instruction = action->instruction, .reason = reason, .name = name};
    return false;
}

static int compare_cases(const void *first, const void *second) {
    const CaseTransfer *a = first, *b = second;
    return (a->value > b->value) - (a->value < b->value);
}

static void decode_cases(Decoding *decoding, Action *action) {
    const Instruction *end = action->instruction;
    bool is_switch = end->op == OP_SWITCH;
    action->handler = is_switch ? run_switch : run_indirect_branch;
    action->transfers[0] = is_switch ? transfer_of(decoding, end, 0) : NULL;
    for (uint32_t i = is_switch; i < end->successors.count; i++) {
        CaseTransfer each = {.transfer = transfer_of(decoding, end, i)};
        if (!is_switch)
            each.value = exact_block_address(decoding->program, end->successors.items[i]->to).bits;
        else if (!value_as_int(instruction_operand(end, i), &each.value))
            action->handler = NULL;
        VECTOR_PUSH(decoding->program->arena, action->cases, each);
    }
    if (action->cases.count)
        qsort(action->cases.items, action->cases.count, sizeof(CaseTransfer), compare_cases);
}

static void decode_terminator(Decoding *decoding, Action *action) {
    const Instruction *end = action->instruction;
    exact_describe_operands(action);
    bool has_scalar = action->count && action_lanes(action, 0) == 1;
    if (end->op == OP_BR && (has_scalar || !action->count)) {
        action->short_cut = action->count ? SHORT_BRANCH : SHORT_JUMP;
        action->handler = run_branch;
        action->transfers[1] = transfer_of(decoding, end, 0);
        action->transfers[0] = transfer_of(decoding, end, action->count);
    } else if ((end->op == OP_SWITCH || end->op == OP_INDIRECTBR) && has_scalar) {
        decode_cases(decoding, action);
    } else if (!end->opaque) {
        action->handler = end->op == OP_RET           ? run_return
                          : end->op == OP_RESUME      ? run_resume
                          : end->op == OP_UNREACHABLE ? run_unreachable
                                                      : NULL;
    }
}

static bool decode_call(Decoding *decoding, Action *action) {
    Program *program = decoding->program;
    const Instruction *call = action->instruction;
    const Function *callee = instruction_callee(call);
    action->operation = (Operation){.op = OP_CALL};
    exact_describe_operands(action);
    Handler *builtin = callee && !callee->first ? exact_find_builtin(callee, action) : NULL;
    if (callee && callee->intrinsic && !builtin)
        return object_to(action, "an intrinsic is not modelled: @", callee->value.name);
    if (instruction_operand(call, 0)->kind == CONSTANT_ASM) {
        action->handler = action->type->leaf_count ? run_identity : run_nothing;
        return !model_assembly_objection(call) || object_to(action, model_assembly_objection(call), (Span){0});
    }
    if (call->op == OP_CALLBR)
        return object_to(action, "this callbr is not modelled", (Span){0});
    if (call->traits & TRAIT_BUNDLES && builtin != run_assume && instruction_intrinsic(call) != INTRINSIC_GUARD)
        return object_to(action, "operand bundles are not modelled", (Span){0});
    action->handler = builtin;
    bool is_tail_call = call->flags & (FLAG_TAIL | FLAG_MUSTTAIL) && builtin == run_memory_intrinsic;
    if (builtin == run_assume || (callee && callee->intrinsic && !is_tail_call && !action->attachments &&
                                  (!call->opaque || call->traits & TRAIT_METADATA)))
        return true;
    Operand target = operand_of(decoding, instruction_operand(call, 0));
    Operand *copies = ARENA_ARRAY(program->arena, Operand, action->count);
    for (uint32_t i = 0; i < action->count; i++)
        if (!(copies[i] = new_registers(decoding, action->operands[i].type)).type)
            target.type = NULL;
    action->site = ARENA_NEW(program->arena, CallSite);
    *action->site = (CallSite){.sources = action->operands,
                               target.first,
                               builtin,
                               call->op == OP_INVOKE ? transfer_of(decoding, call, 1) : NULL};
    action->operands = copies;
    action->handler = run_call;
    if (!callee && (!target.type || target.type->leaf_count != 1))
        return object_to(action, "a callee is not modelled", (Span){0});
    exact_describe_operands(action);
    return program->cells_left >= 0;
}

static bool read_attachments(Decoding *decoding, Action *action) {
    if (!action->instruction->trailer.length)
        return true;
    Attachments found = attachments_read(&decoding->program->promises, action->instruction, (ValuePromises){0});
    const ValuePromises *value = &found.result;
    action->flags |= found.is_approximate ? FLAG_AFN : 0;
    if (found.unmodelled.length)
        return object_to(action, "metadata is not modelled: ", found.unmodelled);
    action->attachments = &found;
    bool matters = promises_check_value(value) || action_tags(action);
    action->attachments = matters ? arena_grow(decoding->program->arena, &found, sizeof found, sizeof found) : NULL;
    return true;
}

static bool computes_floats(const Action *action) {
    return op_table[action->instruction->op].flags & FLAG_NNAN &&
           (type_is_float(type_scalar(action->instruction->value.type)) || action->instruction->op == OP_FCMP);
}

static bool decode_action(Decoding *decoding, Action *action) {
    const Instruction *instruction = action->instruction;
    bool is_call = instruction_is_call(instruction), is_end = op_table[instruction->op].class == CLASS_TERMINATOR;
    Operand result = decoding->values[instruction->value.id];
    action->count = instruction->op == OP_PHI || instruction->op == OP_LANDINGPAD ? 0
                    : instruction->op == OP_SWITCH                                ? 1
                    : is_call && instruction_intrinsic(instruction) != INTRINSIC_ASSUME
                        ? instruction->argument_count
                        : instruction->operands.count - is_call;
    action->operands = operands_of(decoding, instruction, is_call, action->count);
    action->to = result.first;
    action->type = result.type;
    action->flags = (instruction->flags & ~(uint32_t)(FLAG_TAIL | FLAG_MUSTTAIL)) |
                    (computes_floats(action) ? decoding->fast_math : 0);
    if (!action->operands || !action->type)
        return object_to(action, "a type or a constant is not modelled", (Span){0});
    if (!read_attachments(decoding, action))
        return false;
    if (is_call)
        return decode_call(decoding, action) ||
               (action->handler != run_unmodelled && object_to(action, "it is too large", (Span){0}));
    if (instruction->op == OP_PHI && phi_is_in_entry(instruction))
        return object_to(action, MODEL_PHI_IN_ENTRY, (Span){0});
    if (instruction->op == OP_PHI)
        action->handler = run_float_check;
    else if (is_end)
        decode_terminator(decoding, action);
    else if (!exact_decode_value(decoding->program, action))
        action->handler = NULL;
    if (instruction->op == OP_ALLOCA)
        action->operation.second = decoding->starts_dead[instruction->value.id];
    return action->handler || object_to(action, "an instruction is not modelled: ", op_table[instruction->op].keyword);
}

static void add_copies(Decoding *decoding, Transfer *transfer, const Edge *edge) {
    FOR_PHIS (phi, edge->to) {
        const Value *entry = phi_incoming(phi, edge);
        Operand to = decoding->values[phi->value.id], from = operand_of(decoding, entry);
        if (!to.type || !from.type || to.type->leaf_count != from.type->leaf_count) {
            transfer->action = decoding->actions.count;
            VECTOR_PUSH(decoding->program->arena, decoding->actions, (Action){.instruction = phi});
            object_to(&VECTOR_LAST(decoding->actions), "a type or a constant is not modelled", (Span){0});
            return;
        }
        transfer->overlapped |= as_instruction(entry) && as_instruction(entry)->block == edge->to &&
                                as_instruction(entry)->op == OP_PHI && from.first < to.first;
        decoding->program->cells_left -= to.type->leaf_count / 4;
        for (uint32_t i = 0; entry != &phi->value && decoding->program->cells_left > 0 && i < to.type->leaf_count; i++)
            VECTOR_PUSH(decoding->program->arena, transfer->copies, (Copy){to.first + i, from.first + i});
    }
    transfer->cost += transfer->copies.count;
}

/* Returns its cost. */
static uint32_t decode_block(Decoding *decoding, const Block *block) {
    Arena *arena = decoding->program->arena;
    uint32_t start = decoding->actions.count, cost = 0;
    FOR_INSTRUCTIONS (instruction, block) {
        if (instruction_is_debug(instruction) ||
            (instruction->op == OP_PHI && !instruction->flags && !decoding->fast_math && !phi_is_in_entry(instruction)))
            continue;
        Action action = {.instruction = instruction};
        bool passable = decode_action(decoding, &action);
        VECTOR_PUSH(arena, decoding->actions, action);
        if (!passable)
            break;
        cost += 1 + action.type->leaf_count / 2;
        if (instruction->op == OP_INVOKE || instruction->op == OP_CALLBR)
            VECTOR_PUSH(
                arena, decoding->actions,
                (Action){SHORT_JUMP, .instruction = instruction, .transfers = {transfer_of(decoding, instruction, 0)}});
    }
    for (uint32_t i = 0; i < block->predecessors.count + !block->previous; i++) {
        Transfer *transfer = &decoding->transfers[block->id][i];
        *transfer = (Transfer){block, start, .cost = cost + 1};
        if (i < block->predecessors.count)
            add_copies(decoding, transfer, block->predecessors.items[i]);
    }
    return cost;
}

/* A slot is dead until its lifetime starts, even if that marker stands in code that never runs. */
static void assign_registers(Decoding *decoding, const Function *function) {
    FOR_BLOCKS (block, function) {
        decoding->transfers[block->id] =
            ARENA_ARRAY(decoding->program->arena, Transfer, block->predecessors.count + !block->previous);
        FOR_INSTRUCTIONS (each, block) {
            decoding->values[each->value.id] = new_registers(decoding, value_footprint(decoding, each->value.type));
            const Instruction *slot = instruction_intrinsic(each) == INTRINSIC_LIFETIME_START
                                          ? as_instruction(instruction_operand(each, each->argument_count))
                                          : NULL;
            while (slot && (slot->op == OP_BITCAST || slot->op == OP_GETELEMENTPTR) && slot->operands.count &&
                   as_instruction(instruction_operand(slot, 0)) && instruction_operand(slot, 0)->id < slot->value.id)
                slot = as_instruction(instruction_operand(slot, 0));
            if (slot)
                decoding->starts_dead[slot->value.id] = true;
        }
    }
}

static uint32_t loop_promises(Program *program, const Instruction *branch) {
    MetadataReader *reader = &program->promises.metadata;
    if (program->is_target || !branch->trailer.length)
        return 0;
    return (metadata_has_loop_hint(reader, branch, "llvm.loop.mustprogress") ? PROMISE_LOOP_PROGRESSES : 0) |
           (metadata_has_loop_hint(reader, branch, "llvm.loop.vectorize.") ? PROMISE_LOOP_REORDERS : 0);
}

static const char *decode_body(Program *program, const Function *function, Code *code) {
    Arena *arena = program->arena;
    Decoding decoding = {program, ARENA_ARRAY(arena, Operand, function->value_count),
                         ARENA_ARRAY(arena, Transfer *, function->block_count),
                         .starts_dead = ARENA_ARRAY(arena, bool, function->value_count)};
    if (!program->is_target)
        decoding.fast_math = exact_contract(program, function)->fast_math;
    decoding.registers.items = ARENA_ARRAY(arena, Cell, decoding.registers.capacity = 2 * function->value_count + 4);
    decoding.actions.items = ARENA_ARRAY(arena, Action, decoding.actions.capacity = function->value_count + 2);
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        const Value *argument = function->arguments.items[i];
        if (!(decoding.values[argument->id] = new_registers(&decoding, value_footprint(&decoding, argument->type)))
                 .type)
            return "the type of a parameter is not modelled";
    }
    code->parameter_registers = decoding.registers.count;
    assign_registers(&decoding, function);
    FOR_BLOCKS (block, function) {
        code->cost += decode_block(&decoding, block);
        code->loop_promises |= loop_promises(program, block->last);
    }
    code->actions = decoding.actions.items;
    code->action_count = decoding.actions.count;
    code->entry = &decoding.transfers[function->first->id][function->first->predecessors.count];
    code->values = decoding.values;
    code->register_count = decoding.registers.count + 1;
    VECTOR_PUSH(arena, code->frames, decoding.registers.items);
    return program->cells_left < 0 ? "its vectors and aggregates are too many or too large" : NULL;
}

Code *exact_decode(Program *program, const Function *function) {
    Code **code = &program->code[function->value.id];
    Fault fault;
    if (*code)
        return *code;
    *code = ARENA_NEW(program->arena, Code);
    (*code)->function = function;
    int64_t before = program->cells_left;
    if (function->frozen)
        (*code)->objection = arena_printf(program->arena, "it cannot be read: %s", function->frozen->message);
    else if (!function->first)
        (*code)->objection = "it has no body";
    else if (!verify_function(function, &fault))
        (*code)->objection = arena_printf(program->arena, "it is invalid: %s", fault.diagnostic.message);
    else if (((*code)->objection = decode_body(program, function, *code)) && program->cells_left < 0)
        program->cells_left = before / 2; /* for the other functions */
    return *code;
}
