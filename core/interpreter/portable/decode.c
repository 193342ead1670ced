#include "core/interpreter/portable/decoder.h"

#include <stdlib.h>

enum { MOST_ROUTE_COST = INT32_MAX };

static uint32_t new_registers(Decoder *decoder, uint32_t count) {
    Cells *registers = &decoder->registers;
    if (registers->capacity - registers->count < count) {
        registers->capacity = 2 * registers->capacity + count;
        registers->items = arena_grow(decoder->interpreter->arena, registers->items, registers->count * sizeof(Cell),
                                      registers->capacity * sizeof(Cell));
    }
    registers->count += count;
    return registers->count - count;
}

/* Charges `count` registers or steps to the run's budget; false once that is spent. A single one is free, since scalars
 * are bounded by the size of the text and only vectors and aggregates can blow up. */
static bool afford(Decoder *decoder, uint32_t count) {
    Interpreter *interpreter = decoder->interpreter;
    interpreter->cells_left -= count > 1 ? count : 0;
    if (interpreter->cells_left < 0)
        decoder->objection = "the program is too large";
    return interpreter->cells_left >= 0;
}

uint32_t decoder_constant(Decoder *decoder, Cell cell) {
    uint32_t index = new_registers(decoder, 1);
    decoder->registers.items[index] = cell;
    return index;
}

uint32_t decoder_register(Decoder *decoder, const Value *value) {
    if (value_is_local(value))
        return decoder->register_of[value->id];
    if (value->kind == CONSTANT_INT && type_is_int(value->type))
        return decoder_constant(decoder, cell_of(((const Constant *)value)->bits));
    uint32_t count = decoder_leaves(decoder, value->type);
    if (!afford(decoder, count))
        return 0;
    uint32_t first = new_registers(decoder, count);
    if (!evaluate_constant(decoder->interpreter, value, &decoder->registers.items[first]))
        decoder->objection = MODEL_UNKNOWN_CONSTANT;
    return first;
}

static void assign_registers(Decoder *decoder, const Value *value) {
    uint32_t count = value->type->kind == TYPE_VOID ? 0 : decoder_leaves(decoder, value->type);
    if (count <= LAYOUT_MOST_LEAVES && afford(decoder, count))
        decoder->register_of[value->id] = new_registers(decoder, count);
}

static uint32_t route_of(const Decoder *decoder, uint32_t successor) {
    const Edge *edge = decoder->instruction->successors.items[successor];
    return decoder->first_route[edge->to->id] + edge->slot;
}

static int compare_cases(const void *first, const void *second) {
    const DecodedCase *a = first, *b = second;
    return a->high != b->high ? (a->high > b->high) - (a->high < b->high) : (a->low > b->low) - (a->low < b->low);
}

/* An indirectbr is a switch on block addresses, with no default. */
static void decode_switch(Decoder *decoder) {
    const Instruction *dispatch = decoder->instruction;
    uint32_t first = dispatch->op == OP_SWITCH;
    CaseTable *table = ARENA_NEW(decoder->interpreter->arena, CaseTable);
    bool sorted = true;
    table->count = dispatch->successors.count - first;
    table->cases = ARENA_ARRAY(decoder->interpreter->arena, DecodedCase, table->count);
    table->otherwise = first ? route_of(decoder, 0) : 0;
    for (uint32_t i = 0; i < table->count; i++) {
        Cell key = first ? cell_of(as_constant(instruction_operand(dispatch, i + 1))->bits)
                         : pointer_to_block(dispatch->successors.items[i]->to);
        table->cases[i] = (DecodedCase){key.low, key.high, route_of(decoder, first + i)};
        sorted &= !i || compare_cases(&table->cases[i - 1], &table->cases[i]) < 0;
    }
    if (!sorted)
        qsort(table->cases, table->count, sizeof(DecodedCase), compare_cases);
    DecodedStep *step = decoder_add(decoder, STEP_SWITCH, 0, decoder_operand(decoder, 0), 0);
    step->operation.bits = (uint8_t)(first ? instruction_operand(dispatch, 0)->type->bits : WIDE_BITS);
    step->table = table;
}

static void decode_terminator(Decoder *decoder) {
    const Instruction *end = decoder->instruction;
    if (instruction_is_call(end))
        decode_value(decoder);
    if (end->op == OP_SWITCH || end->op == OP_INDIRECTBR) {
        decode_switch(decoder);
    } else if (end->op == OP_UNREACHABLE) {
        decoder_add(decoder, STEP_UNREACHABLE, 0, 0, 0);
    } else if (end->op == OP_RET) {
        uint32_t count = end->operands.count ? decoder_leaves(decoder, instruction_operand(end, 0)->type) : 0;
        decoder_add(decoder, STEP_RETURN, 0, count ? decoder_operand(decoder, 0) : 0, 0)->c = count;
        decoder->extra_cost += count > 1 ? count : 0;
    } else if (end->op == OP_BR && end->operands.count) {
        DecodedStep *step = decoder_add(decoder, STEP_BRANCH, 0, decoder_operand(decoder, 0), 0);
        step->routes[true] = route_of(decoder, 0);
        step->routes[false] = route_of(decoder, 1);
    } else if (end->op == OP_BR || instruction_is_call(end)) {
        decoder_add(decoder, STEP_JUMP, 0, 0, 0)->c = route_of(decoder, 0);
    } else {
        decoder->objection = MODEL_UNKNOWN_OPERATION;
    }
}

static void add_objection(Decoder *decoder) {
    decoder_add(decoder, STEP_UNSUPPORTED, 0, 0, 0)->objection = decoder->objection;
}

static void add_observation(Decoder *decoder, bool has_run) {
    const Value *value = &decoder->instruction->value;
    bool is_number = has_run && (type_is_int(value->type) || type_is_float(value->type));
    if (decoder->interpreter->options.observe)
        decoder_add(decoder, STEP_OBSERVE, 0, is_number ? decoder->register_of[value->id] : 0, 0)->c = is_number;
}

/* False if the instruction is unsupported, so that the rest of its block cannot run. */
static bool decode_instruction(Decoder *decoder, Instruction *instruction) {
    uint32_t start = decoder->steps.count;
    decoder->instruction = instruction;
    decoder->objection = model_objection(&decoder->interpreter->layouts, instruction);
    if (!decoder->objection)
        decoder->objection = promise_of_instruction(decoder->interpreter, instruction);
    if (!decoder->objection && op_table[instruction->op].class == CLASS_TERMINATOR) {
        add_observation(decoder, false);
        decode_terminator(decoder);
    } else if (!decoder->objection) {
        decode_value(decoder);
        add_observation(decoder, true);
    }
    if (afford(decoder, decoder->steps.count - start) && !decoder->objection)
        return true;
    decoder->steps.count = start;
    add_objection(decoder);
    return false;
}

static void add_phi_moves(Decoder *decoder, Route *route, const Instruction *phi, const Value *entry) {
    uint32_t count = decoder_leaves(decoder, phi->value.type), to = decoder->register_of[phi->value.id];
    if (count > LAYOUT_MOST_LEAVES || entry == &phi->value || !afford(decoder, count))
        return;
    if (!entry || !model_types_alike(entry->type, phi->value.type)) {
        decoder->objection = "an entry is missing or of another type";
        return;
    }
    uint32_t from = decoder_register(decoder, entry);
    const Instruction *source = as_instruction(entry);
    if (source && source->op == OP_PHI && source->block == phi->block && from < to)
        route->overlapped = true;
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(decoder->interpreter->arena, decoder->moves, (Move){to + i, from + i});
}

static void decode_route(Decoder *decoder, const Edge *edge, uint32_t step, uint64_t cost) {
    Interpreter *interpreter = decoder->interpreter;
    Route route = {.step = step, .first_move = decoder->moves.count};
    decoder->objection = NULL;
    FOR_PHIS (phi, edge->to) {
        decoder->instruction = phi;
        add_phi_moves(decoder, &route, phi, edge->slot < phi->operands.count ? phi_incoming(phi, edge) : NULL);
        if (decoder->objection) {
            route.step = decoder->steps.count;
            add_objection(decoder);
            break;
        }
    }
    route.move_count = decoder->moves.count - route.first_move;
    cost += route.move_count;
    route.cost = (cost < MOST_ROUTE_COST ? cost : MOST_ROUTE_COST) & MOST_ROUTE_COST;
    decoder->routes[decoder->first_route[edge->to->id] + edge->slot] = route;
    if (route.overlapped && route.move_count > interpreter->spare.capacity) {
        interpreter->spare.capacity = 2 * route.move_count;
        interpreter->spare.items = ARENA_ARRAY(interpreter->arena, Cell, interpreter->spare.capacity);
    }
}

static void decode_block(Decoder *decoder, const Block *block) {
    uint32_t start = decoder->steps.count;
    bool passable = true;
    decoder->extra_cost = 0;
    for (Instruction *instruction = block->first; instruction && passable; instruction = instruction->next)
        passable = instruction_is_debug(instruction) || decode_instruction(decoder, instruction);
    if (passable && !block_terminator(block)) {
        decoder->objection = "a block has no terminator";
        add_objection(decoder);
    }
    uint64_t cost = (uint64_t)decoder->steps.count - start + decoder->extra_cost;
    if (!block->previous)
        decoder->routes[0].cost = cost & MOST_ROUTE_COST;
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        decode_route(decoder, block->predecessors.items[i], start, cost);
}

/* Assigns the registers and routes, and reserves enough room that few functions make the vectors grow. */
static void plan(Decoder *decoder, const Function *function) {
    Arena *arena = decoder->interpreter->arena;
    uint32_t route_count = 1;
    decoder->register_of = ARENA_ARRAY(arena, uint32_t, function->value_count);
    decoder->starts_dead = ARENA_ARRAY(arena, bool, function->value_count);
    decoder->first_route = ARENA_ARRAY(arena, uint32_t, function->block_count);
    decoder->registers.capacity = 2 * function->value_count + 8;
    decoder->registers.items = ARENA_ARRAY(arena, Cell, decoder->registers.capacity);
    decoder->steps.capacity = function->value_count + 8;
    decoder->steps.items = ARENA_ARRAY(arena, DecodedStep, decoder->steps.capacity);
    new_registers(decoder, 1);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        assign_registers(decoder, function->arguments.items[i]);
    FOR_BLOCKS (block, function) {
        decoder->first_route[block->id] = route_count;
        route_count += block->predecessors.count;
        FOR_INSTRUCTIONS (instruction, block)
            assign_registers(decoder, &instruction->value);
    }
    decoder->routes = ARENA_ARRAY(arena, Route, route_count);
}

/* A slot is dead until its lifetime starts, even if that marker stands in code that never runs. */
static void find_marked_slots(Decoder *decoder, const Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            if (instruction_intrinsic(instruction) == INTRINSIC_LIFETIME_START && model_marked_slot(instruction))
                decoder->starts_dead[model_marked_slot(instruction)->value.id] = true;
}

Code *decode_function(Interpreter *interpreter, const Function *function) {
    Decoder decoder = {.interpreter = interpreter};
    plan(&decoder, function);
    if (interpreter->marks_lifetimes)
        find_marked_slots(&decoder, function);
    for (const Block *block = function->first; block && interpreter->cells_left >= 0; block = block->next)
        decode_block(&decoder, block);
    if (interpreter->cells_left < 0) {
        interpreter_stop(interpreter, RUN_UNSUPPORTED, "the vectors and aggregates of @%.*s are too many or too large",
                         SPAN_ARGS(function->value.name));
        return NULL;
    }
    Code *code = ARENA_NEW(interpreter->arena, Code);
    *code = (Code){decoder.steps.items, decoder.routes, decoder.moves.items, .register_count = decoder.registers.count};
    code->attributes = &interpreter->attributes[function->value.id];
    VECTOR_PUSH(interpreter->arena, code->frames, decoder.registers.items);
    return code;
}
