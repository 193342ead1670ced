#include "core/interpreter/portable/decoder.h"
#include "core/text/text.h"

enum { FLAGS_FLOAT_RANGE = FLAG_NNAN | FLAG_NINF, REMAINDER_COST = 256 };

static uint32_t result_register(const Decoder *decoder) { return decoder->register_of[decoder->instruction->value.id]; }
static uint32_t result_leaves(Decoder *decoder) { return decoder_leaves(decoder, decoder->instruction->value.type); }
static Type *operand_type(const Decoder *decoder, uint32_t index) {
    return instruction_operand(decoder->instruction, index)->type;
}

/* 1 if the operand has a register for each lane, 0 if one serves them all. */
static uint32_t lane_stride(const Decoder *decoder, uint32_t index) {
    return operand_type(decoder, index)->kind == TYPE_VECTOR;
}

static void add_moves(Decoder *decoder, uint32_t to, uint32_t from, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        decoder_add(decoder, STEP_MOVE, to + i, from + i, 0);
}

static StepCode shortcut(Operation operation, bool flagged) {
    static const uint8_t plain[OP_COUNT] = {
        [OP_ADD] = STEP_ADD,     [OP_SUB] = STEP_SUB,      [OP_MUL] = STEP_MUL,     [OP_AND] = STEP_AND,
        [OP_OR] = STEP_OR,       [OP_XOR] = STEP_XOR,      [OP_SHL] = STEP_SHL,     [OP_LSHR] = STEP_LSHR,
        [OP_ASHR] = STEP_ASHR,   [OP_UDIV] = STEP_UDIV,    [OP_UREM] = STEP_UREM,   [OP_SDIV] = STEP_SDIV,
        [OP_SREM] = STEP_SREM,   [OP_TRUNC] = STEP_RESIZE, [OP_ZEXT] = STEP_RESIZE, [OP_SEXT] = STEP_SEXT,
        [OP_ICMP] = STEP_COMPARE};
    static const uint8_t with_flags[OP_COUNT] = {[OP_ADD] = STEP_ADD_FLAGGED,
                                                 [OP_SUB] = STEP_SUB_FLAGGED,
                                                 [OP_MUL] = STEP_MUL_FLAGGED,
                                                 [OP_SHL] = STEP_SHL_FLAGGED};
    if (operation.kind != TYPE_INT || operation.bits > 64 || operation.result_bits > 64)
        return STEP_EVALUATE;
    StepCode code = (flagged ? with_flags : plain)[operation.op];
    return code == STEP_COMPARE && predicate_is_signed(operation.predicate) ? STEP_COMPARE_SIGNED : code;
}

static void add_operation(Decoder *decoder, Operation operation, uint32_t to, const uint32_t sources[3]) {
    DecodedStep *step =
        decoder_add(decoder, shortcut(operation, decoder->instruction->flags), to, sources[0], sources[1]);
    step->operation = operation;
    step->c = sources[2];
    if (operation.op == OP_ICMP)
        step->outcomes = (uint8_t)predicate_outcomes(operation.predicate);
    if (operation.op == OP_FREM)
        decoder->extra_cost += REMAINDER_COST;
}

static void decode_lanewise(Decoder *decoder, Operation operation, uint32_t to) {
    uint32_t first = instruction_is_call(decoder->instruction), count = decoder->instruction->operands.count - first;
    uint32_t sources[3] = {0};
    for (uint32_t i = 0; i < count; i++)
        sources[i] = decoder_operand(decoder, first + i);
    add_operation(decoder, operation, to, sources);
    for (uint32_t lane = 1; lane_stride(decoder, first) && lane < operand_type(decoder, first)->count; lane++) {
        for (uint32_t i = 0; i < count; i++)
            sources[i] += lane_stride(decoder, first + i);
        add_operation(decoder, operation, to + lane, sources);
    }
}

static void decode_reduction(Decoder *decoder, Operation operation) {
    RepeatedOp repeated = intrinsic_table[operation.intrinsic].repeats;
    uint32_t to = result_register(decoder), lanes = decoder_operand(decoder, 1);
    operation.op = (uint8_t)repeated.op;
    operation.intrinsic = (uint16_t)repeated.intrinsic;
    add_moves(decoder, to, lanes, 1);
    for (uint32_t lane = 1; lane < operand_type(decoder, 1)->count; lane++) {
        DecodedStep *step = decoder_add(decoder, shortcut(operation, false), to, to, lanes + lane);
        step->operation = operation;
    }
}

static void decode_lifetime(Decoder *decoder, Intrinsic intrinsic) {
    const Instruction *call = decoder->instruction;
    uint32_t pointer = decoder_operand(decoder, call->argument_count);
    decoder_add(decoder, STEP_LIFETIME, 0, pointer, 0)->operation.intrinsic = (uint16_t)intrinsic;
}

static void decode_transfer(Decoder *decoder, Intrinsic intrinsic) {
    uint32_t to = decoder_operand(decoder, 1), from = decoder_operand(decoder, 2), length = decoder_operand(decoder, 3);
    DecodedStep *step = decoder_add(decoder, STEP_TRANSFER, 0, to, from);
    step->operation = (Operation){.intrinsic = (uint16_t)intrinsic, .bits = (uint8_t)operand_type(decoder, 3)->bits};
    step->c = length;
}

static void decode_effect(Decoder *decoder, Intrinsic intrinsic) {
    switch (intrinsic) {
    case INTRINSIC_DONOTHING: return;
    case INTRINSIC_ASSUME: decoder_add(decoder, STEP_ASSUME, 0, decoder_operand(decoder, 1), 0); return;
    case INTRINSIC_LIFETIME_START:
    case INTRINSIC_LIFETIME_END: decode_lifetime(decoder, intrinsic); return;
    case INTRINSIC_MEMSET:
    case INTRINSIC_MEMCPY:
    case INTRINSIC_MEMMOVE: decode_transfer(decoder, intrinsic); return;
#define EFFECT(...)
#define INTRINSIC(id, ...) case INTRINSIC_##id:
#include "core/ir/intrinsics.def"
    case INTRINSIC_NONE:
    case INTRINSIC_UNKNOWN: break;
    }
    decoder->objection = MODEL_UNKNOWN_OPERATION;
}

/* The registers of a pair of results hold all the lanes of the first, and then those of the second. */
static void decode_lanewise_call(Decoder *decoder) {
    Operation operation = operation_of(decoder->instruction);
    decode_lanewise(decoder, operation, result_register(decoder));
    operation.second = true;
    if (decoder->instruction->value.type->kind == TYPE_STRUCT)
        decode_lanewise(decoder, operation, result_register(decoder) + result_leaves(decoder) / 2);
}

static void decode_intrinsic(Decoder *decoder, Intrinsic intrinsic) {
    switch (intrinsic_table[intrinsic].kind) {
    case CALL_INTEGER:
    case CALL_FLOAT: decode_lanewise_call(decoder); break;
    case CALL_REDUCTION: decode_reduction(decoder, operation_of(decoder->instruction)); break;
    case CALL_EFFECT: decode_effect(decoder, intrinsic); break;
    case CALL_UNMODELLED: decoder->objection = MODEL_UNKNOWN_OPERATION; break;
    }
}

/* Intrinsics and inline assembly have no definition to agree with, and noundef on them is left as a promise. */
static bool read_call_attributes(Decoder *decoder, Attributes *attributes) {
    const Instruction *call = decoder->instruction;
    const Interpreter *interpreter = decoder->interpreter;
    *attributes = attributes_of_call(interpreter->arena, &interpreter->outline, call);
    if (instruction_intrinsic(call) || instruction_operand(call, 0)->kind == CONSTANT_ASM) {
        const Function *callee = instruction_callee(call);
        Span declared = callee ? text_calling_convention(callee->linkage) : (Span){0};
        if (attributes->noundef)
            attributes->promise = SPAN("noundef");
        if (attributes->convention.length || declared.length)
            attributes->unmodelled = declared.length ? declared : attributes->convention;
    }
    decoder->objection = attributes_objection(interpreter, attributes);
    return !decoder->objection;
}

static void decode_call(Decoder *decoder) {
    const Instruction *call = decoder->instruction;
    Arena *arena = decoder->interpreter->arena;
    Attributes attributes;
    if (!read_call_attributes(decoder, &attributes))
        return;
    if (instruction_operand(call, 0)->kind == CONSTANT_ASM) {
        if (call->value.type->kind != TYPE_VOID)
            add_moves(decoder, result_register(decoder), decoder_operand(decoder, 1), 1);
        return;
    }
    if (instruction_intrinsic(call)) {
        decode_intrinsic(decoder, instruction_intrinsic(call));
        return;
    }
    DecodedCall *decoded = ARENA_NEW(arena, DecodedCall);
    *decoded = (DecodedCall){.passing = attributes.passing, .noundef = attributes.noundef};
    Numbers *arguments = &decoded->arguments;
    for (uint32_t i = 1; i <= call->argument_count && !decoder->objection; i++) {
        uint32_t first = decoder_operand(decoder, i), count = decoder_leaves(decoder, operand_type(decoder, i));
        for (uint32_t leaf = 0; leaf < count; leaf++)
            VECTOR_PUSH(arena, *arguments, first + leaf);
        decoder->interpreter->cells_left -= count;
    }
    decoder->extra_cost += arguments->count;
    uint32_t callee = type_is_leaf(operand_type(decoder, 0)) ? decoder_operand(decoder, 0) : 0;
    decoder_add(decoder, STEP_CALL, result_register(decoder), callee, 0)->call = decoded;
}

static void decode_address(Decoder *decoder) {
    const Instruction *address = decoder->instruction;
    const TypeLayout *indexed = layout_of(&decoder->interpreter->layouts, address->access_type);
    uint32_t to = result_register(decoder), count = result_leaves(decoder);
    layout_rely_on(&decoder->interpreter->layouts, indexed, false);
    uint32_t base = decoder_operand(decoder, 0), base_stride = lane_stride(decoder, 0);
    for (uint32_t lane = 0; address->operands.count == 1 && lane < count; lane++)
        add_moves(decoder, to + lane, base + lane * base_stride, 1);
    for (uint32_t i = 1; i < address->operands.count; i++, base = to, base_stride = 1) {
        Stride stride = layout_stride(&indexed, address, i);
        uint32_t index = stride.index ? decoder_operand(decoder, i) : decoder_constant(decoder, cell_of(1));
        for (uint32_t lane = 0; lane < count; lane++) {
            DecodedStep *step = decoder_add(decoder, STEP_ADVANCE, to + lane, base + lane * base_stride,
                                            index + lane * lane_stride(decoder, i));
            step->operation.bits = (uint8_t)(stride.index ? type_scalar(stride.index->type)->bits : 32);
            step->stride = stride.size;
        }
    }
}

static void decode_access(Decoder *decoder) {
    const Instruction *access = decoder->instruction;
    Layouts *layouts = &decoder->interpreter->layouts;
    bool stores = access->op == OP_STORE;
    const TypeLayout *layout = layout_of(layouts, stores ? operand_type(decoder, 0) : access->value.type);
    uint32_t value = stores ? decoder_operand(decoder, 0) : 0, pointer = decoder_operand(decoder, stores);
    layout_leaves(layouts, layout);
    layout_rely_on(layouts, layout, !access->alignment);
    decoder->extra_cost += layout->leaf_count > 1 ? layout->leaf_count : 0;
    decoder_add(decoder, stores ? STEP_STORE : STEP_LOAD, result_register(decoder), pointer, value)->layout = layout;
}

static void decode_allocation(Decoder *decoder) {
    const Instruction *slot = decoder->instruction;
    uint32_t count = slot->operands.count ? decoder_operand(decoder, 0) : decoder_constant(decoder, cell_of(1));
    DecodedStep *step = decoder_add(decoder, STEP_ALLOCATE, result_register(decoder), count, 0);
    step->operation.bits = (uint8_t)(slot->operands.count ? operand_type(decoder, 0)->bits : 32);
    step->starts_dead = decoder->starts_dead[slot->value.id];
    step->layout = layout_of(&decoder->interpreter->layouts, slot->access_type);
    layout_rely_on(&decoder->interpreter->layouts, step->layout, !slot->alignment);
}

static void check_floats(Decoder *decoder, uint32_t a, uint32_t b) {
    const Type *type = type_scalar(decoder->instruction->value.type);
    if (!(decoder->instruction->flags & FLAGS_FLOAT_RANGE))
        return;
    if (!type_is_float(type))
        decoder->objection = "fast-math flags are modelled only on floats and vectors of them";
    for (uint32_t i = 0; type_is_float(type) && i < result_leaves(decoder); i++)
        decoder_add(decoder, STEP_CHECK_FLOATS, result_register(decoder) + i, a + i, b + i)->operation.kind =
            (uint8_t)type->kind;
}

static void decode_select(Decoder *decoder) {
    uint32_t condition = decoder_operand(decoder, 0), first = decoder_operand(decoder, 1);
    uint32_t second = decoder_operand(decoder, 2), to = result_register(decoder), count = result_leaves(decoder);
    for (uint32_t i = 0; i < count; i++)
        decoder_add(decoder, STEP_SELECT, to + i, condition + i * lane_stride(decoder, 0), first + i)->c = second + i;
    check_floats(decoder, first, second);
}

static void decode_lane_access(Decoder *decoder) {
    bool inserts = decoder->instruction->op == OP_INSERTELEMENT;
    uint32_t to = result_register(decoder), vector = decoder_operand(decoder, 0);
    uint32_t source = inserts ? decoder_operand(decoder, 1) : vector, index = decoder_operand(decoder, 1 + inserts);
    uint32_t count = decoder_leaves(decoder, operand_type(decoder, 0));
    if (inserts)
        add_moves(decoder, to, vector, count);
    DecodedStep *step = decoder_add(decoder, inserts ? STEP_INSERT : STEP_EXTRACT, to, source, index);
    step->operation.bits = (uint8_t)operand_type(decoder, 1 + inserts)->bits;
    step->c = count;
}

static void decode_shuffle(Decoder *decoder) {
    uint32_t first = decoder_operand(decoder, 0), second = decoder_operand(decoder, 1);
    uint32_t poison = decoder_constant(decoder, cell_in_doubt(DOUBT_POISON));
    uint32_t count = decoder_leaves(decoder, operand_type(decoder, 0));
    for (uint32_t i = 0; i < decoder->instruction->value.type->count; i++) {
        uint32_t lane = model_shuffled_lane(decoder->instruction, i);
        add_moves(decoder, result_register(decoder) + i,
                  lane == UINT32_MAX ? poison
                  : lane < count     ? first + lane
                                     : second + lane - count,
                  1);
    }
}

static void decode_member_access(Decoder *decoder) {
    uint32_t to = result_register(decoder), whole = decoder_operand(decoder, 0);
    uint32_t leaf = layout_indexed_leaf(&decoder->interpreter->layouts, decoder->instruction);
    bool inserts = decoder->instruction->op == OP_INSERTVALUE;
    add_moves(decoder, to, inserts ? whole : whole + leaf, result_leaves(decoder));
    if (inserts)
        add_moves(decoder, to + leaf, decoder_operand(decoder, 1), decoder_leaves(decoder, operand_type(decoder, 1)));
}

static void decode_bitcast(Decoder *decoder) {
    uint32_t from_count = decoder_leaves(decoder, operand_type(decoder, 0)), to_count = result_leaves(decoder);
    if (from_count == to_count) {
        decode_lanewise(decoder, operation_of(decoder->instruction), result_register(decoder));
        return;
    }
    decoder->extra_cost += from_count + to_count;
    decoder_add(decoder, STEP_REGROUP, result_register(decoder), decoder_operand(decoder, 0), 0);
}

static void decode_freeze(Decoder *decoder) {
    uint32_t from = decoder_operand(decoder, 0);
    for (uint32_t i = result_leaves(decoder); i--;)
        decoder_add(decoder, STEP_FREEZE, result_register(decoder) + i, from + i, 0);
}

void decode_value(Decoder *decoder) {
    const Instruction *instruction = decoder->instruction;
    if (instruction == decoder->interpreter->check) {
        DecodedStep *step = decoder_add(decoder, STEP_ANSWER, 0, decoder_operand(decoder, 0), 0);
        step->operation = operation_of(instruction);
    }
    switch (instruction->op) {
    case OP_PHI: check_floats(decoder, result_register(decoder), result_register(decoder)); break;
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR: decode_call(decoder); break;
    case OP_GETELEMENTPTR: decode_address(decoder); break;
    case OP_LOAD:
    case OP_STORE: decode_access(decoder); break;
    case OP_ALLOCA: decode_allocation(decoder); break;
    case OP_SELECT: decode_select(decoder); break;
    case OP_EXTRACTELEMENT:
    case OP_INSERTELEMENT: decode_lane_access(decoder); break;
    case OP_SHUFFLEVECTOR: decode_shuffle(decoder); break;
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE: decode_member_access(decoder); break;
    case OP_BITCAST: decode_bitcast(decoder); break;
    case OP_FREEZE: decode_freeze(decoder); break;
    default: /* `evaluate` refuses an opcode that it has no case for */
        decode_lanewise(decoder, operation_of(instruction), result_register(decoder));
    }
}
