#include "core/interpreter/portable/supported.h"

#include "core/ir/constant.h"

#include <stdio.h>

#define ILL_TYPED "its operands are not of the types that it takes"
#define ONLY_MOVED "half and bfloat are not computed with"

static Type *operand_type(const Instruction *instruction, uint32_t index) {
    return instruction_operand(instruction, index)->type;
}

static uint64_t lanes(const Type *type) { return type->kind == TYPE_VECTOR ? type->count : 0; }
static bool is_ints(Type *type) { return type_is_int(type_scalar(type)); }
static bool is_floats(Type *type) { return type_is_float(type_scalar(type)); }
static bool is_pointers(Type *type) { return type_scalar(type)->kind == TYPE_POINTER; }
static bool is_short_floats(Type *type) { return is_floats(type) && type_scalar(type)->bits == 16; }
static bool is_bools_like(Type *type, const Type *model) {
    return type_is_bool(type_scalar(type)) && lanes(type) == lanes(model);
}
static const char *typed(bool well) { return well ? NULL : ILL_TYPED; }

bool model_types_alike(const Type *a, const Type *b) {
    return a == b || (a && b && a->kind == TYPE_POINTER && b->kind == TYPE_POINTER);
}

static bool has_operands(const Instruction *instruction, uint32_t first, uint32_t count, const Type *type) {
    if (instruction->operands.count != first + count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!model_types_alike(operand_type(instruction, first + i), type))
            return false;
    return true;
}

static const char *cast_objection(const Instruction *cast) {
    if (cast->operands.count != 1)
        return ILL_TYPED;
    Type *from = operand_type(cast, 0), *to = cast->value.type;
    uint64_t from_bits = type_scalar(from)->bits, to_bits = type_scalar(to)->bits;
    bool same_lanes = lanes(from) == lanes(to);
    if (cast->op == OP_BITCAST && is_pointers(from))
        return typed(is_pointers(to) && same_lanes);
    if (cast->op == OP_BITCAST)
        return typed(to_bits && from_bits * (lanes(from) ? from->count : 1) == to_bits * (lanes(to) ? to->count : 1));
    if (!same_lanes)
        return ILL_TYPED;
    if (is_short_floats(to))
        return ONLY_MOVED;
    switch (cast->op) {
    case OP_TRUNC: return typed(is_ints(from) && is_ints(to) && to_bits < from_bits);
    case OP_ZEXT:
    case OP_SEXT: return typed(is_ints(from) && is_ints(to) && to_bits > from_bits);
    case OP_FPTRUNC: return typed(is_floats(from) && is_floats(to) && to_bits < from_bits);
    case OP_FPEXT: return typed(is_floats(from) && is_floats(to) && to_bits > from_bits);
    case OP_FPTOUI:
    case OP_FPTOSI: return typed(is_floats(from) && is_ints(to));
    case OP_UITOFP:
    case OP_SITOFP: return typed(is_ints(from) && is_floats(to));
    case OP_PTRTOINT: return typed(is_pointers(from) && is_ints(to));
    case OP_INTTOPTR: return typed(is_ints(from) && is_pointers(to));
    default: return "this cast is not modelled";
    }
}

static const char *compare_objection(const Instruction *compare) {
    if (compare->operands.count != 2)
        return ILL_TYPED;
    Type *type = operand_type(compare, 0);
    bool fits = compare->op == OP_FCMP ? is_floats(type) && compare->predicate < ICMP_EQ
                                       : (is_ints(type) || is_pointers(type)) && compare->predicate >= ICMP_EQ;
    return typed(fits && has_operands(compare, 0, 2, type) && is_bools_like(compare->value.type, type));
}

static const char *storage_objection(Layouts *layouts, const Type *type) {
    const TypeLayout *layout = type ? layout_of(layouts, type) : NULL;
    if (!layout)
        return "the type in memory is not modelled";
    return layout->storable ? NULL : "a vector in memory must have lanes of whole bytes";
}

static const char *memory_objection(Layouts *layouts, const Instruction *access) {
    uint32_t count = access->operands.count;
    if (access->alignment > LAYOUT_MOST_BYTES)
        return "its alignment is too large";
    switch (access->op) {
    case OP_ALLOCA:
        if (access->value.type->kind != TYPE_POINTER || count > 1 || (count && !type_is_int(operand_type(access, 0))))
            return ILL_TYPED;
        return storage_objection(layouts, access->access_type);
    case OP_LOAD:
    case OP_STORE:
        if (count != (access->op == OP_LOAD ? 1 : 2) || operand_type(access, count - 1)->kind != TYPE_POINTER)
            return ILL_TYPED;
        return storage_objection(layouts, count == 1 ? access->value.type : operand_type(access, 0));
    default: return MODEL_UNKNOWN_OPERATION;
    }
}

static const char *element_pointer_objection(Layouts *layouts, const Instruction *address) {
    const Type *indexed = address->access_type;
    if (!address->operands.count || !is_pointers(address->value.type) || !is_pointers(operand_type(address, 0)))
        return ILL_TYPED;
    const char *objection = storage_objection(layouts, indexed);
    for (uint32_t i = 0; !objection && i < address->operands.count; i++) {
        Type *type = operand_type(address, i);
        Wide field = 0;
        if ((lanes(type) && lanes(type) != lanes(address->value.type)) || (i && !is_ints(type)))
            return ILL_TYPED;
        if (i < 2)
            continue;
        if (indexed->kind == TYPE_STRUCT && !value_as_int(instruction_operand(address, i), &field))
            return "a field is not named by a plain number";
        if (indexed->kind == TYPE_VECTOR && (indexed->element->bits & (indexed->element->bits - 1)))
            return "it indexes a vector whose lanes are of an odd width";
        indexed = type_member(indexed, (uint64_t)field);
        objection = typed(indexed);
    }
    return objection;
}

/* The type that the indices of an extractvalue or insertvalue reach, or NULL. */
static const Type *indexed_type(const Instruction *instruction, uint32_t first_index) {
    const Type *type = instruction->operands.count > first_index ? operand_type(instruction, 0) : NULL;
    for (uint32_t i = first_index; type && i < instruction->operands.count; i++) {
        Wide index;
        bool fits = type_is_aggregate(type) && value_as_int(instruction_operand(instruction, i), &index);
        type = fits && index < type->count ? type_member(type, (uint64_t)index) : NULL;
    }
    return type;
}

static bool is_shuffle(const Instruction *shuffle) {
    const Type *result = shuffle->value.type, *input = operand_type(shuffle, 0);
    const Value *mask = instruction_operand(shuffle, 2);
    return lanes(input) && lanes(result) && result->element == input->element && operand_type(shuffle, 1) == input &&
           lanes(mask->type) == result->count && mask->kind >= CONSTANT_ZERO && mask->kind <= CONSTANT_AGGREGATE;
}

static const char *lane_objection(const Instruction *instruction) {
    const Type *result = instruction->value.type;
    uint32_t count = instruction->operands.count;
    if (count != (instruction->op == OP_EXTRACTELEMENT ? 2 : 3))
        return ILL_TYPED;
    if (instruction->op == OP_SHUFFLEVECTOR)
        return typed(is_shuffle(instruction));
    const Type *vector = operand_type(instruction, 0);
    if (!lanes(vector) || !type_is_int(operand_type(instruction, count - 1)))
        return ILL_TYPED;
    return typed(count == 2 ? model_types_alike(result, vector->element)
                            : result == vector && model_types_alike(operand_type(instruction, 1), vector->element));
}

static bool fits_intrinsic(const Instruction *call, const Function *callee) {
    if (!intrinsic_has_type(&callee->module->types, callee->intrinsic, call->access_type))
        return false;
    Span letters = signature_parameters(intrinsic_table[callee->intrinsic].signature);
    const char *flag = span_find(letters, "f");
    return !flag || instruction_operand(call, (uint32_t)(flag - letters.data) + 1)->kind == CONSTANT_INT;
}

/* Field 1 of its text is the code, and field 3 the constraints. */
static Span assembly_field(const Value *assembly, uint32_t index) {
    Span rest = assembly->name, field = {0};
    for (uint32_t i = 0; i <= index; i++)
        if (!span_next_field(&rest, '"', &field))
            return assembly->name;
    return field;
}

bool model_assembly_is_empty(const Value *assembly) { return !assembly_field(assembly, 1).length; }

const char *model_assembly_objection(const Instruction *call) {
    if (!model_assembly_is_empty(instruction_operand(call, 0)))
        return MODEL_ASSEMBLY_NOT_EMPTY;
    Span constraints = assembly_field(instruction_operand(call, 0), 3);
    const Type *result = call->value.type;
    bool gives_nothing = result->kind == TYPE_VOID && !span_find(constraints, "=") && !span_find(constraints, "*");
    bool gives_input = (span_is(constraints, "=r,0") || span_starts_with(constraints, "=r,0,")) &&
                       !span_find(constraints, "*") && call->argument_count && operand_type(call, 1) == result &&
                       type_is_leaf(result);
    return gives_nothing || gives_input ? NULL : "the output of inline assembly is not its input";
}

static const char *call_objection(const Instruction *call) {
    const Type *signature = call->access_type;
    if (call->operands.count != call->argument_count + 1)
        return "operand bundles are not modelled";
    if (!signature || signature->kind != TYPE_FUNCTION || signature->variadic)
        return "variadic calls are not modelled";
    if (signature->count != call->argument_count || !model_types_alike(signature->element, call->value.type))
        return ILL_TYPED;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (!model_types_alike(signature->fields[i], operand_type(call, i + 1)))
            return ILL_TYPED;
    if (instruction_operand(call, 0)->kind == CONSTANT_ASM)
        return model_assembly_objection(call);
    Intrinsic intrinsic = instruction_intrinsic(call);
    if (intrinsic_is_unmodelled(intrinsic))
        return "this intrinsic is not modelled";
    if (intrinsic != INTRINSIC_NONE)
        return typed(fits_intrinsic(call, instruction_callee(call)));
    return typed(call->op != OP_CALLBR && operand_type(call, 0)->kind == TYPE_POINTER);
}

static bool is_switch(const Instruction *dispatch) {
    uint32_t count = dispatch->operands.count;
    if (!count || count != dispatch->successors.count || !type_is_int(operand_type(dispatch, 0)))
        return false;
    for (uint32_t i = 1; i < count; i++)
        if (instruction_operand(dispatch, i)->kind != CONSTANT_INT)
            return false;
    return has_operands(dispatch, 0, count, operand_type(dispatch, 0));
}

static const char *terminator_objection(const Instruction *end) {
    uint32_t count = end->operands.count;
    const Type *result = end->block->function->signature->element;
    switch (end->op) {
    case OP_RET: return typed(has_operands(end, 0, result->kind != TYPE_VOID, result));
    case OP_BR:
        return typed(count <= 1 && end->successors.count == count + 1 &&
                     (!count || type_is_bool(operand_type(end, 0))));
    case OP_SWITCH: return typed(is_switch(end));
    case OP_INDIRECTBR: return typed(count == 1 && operand_type(end, 0)->kind == TYPE_POINTER);
    case OP_INVOKE:
    case OP_CALLBR: return end->successors.count ? call_objection(end) : ILL_TYPED;
    case OP_UNREACHABLE: return NULL;
    default: return "exceptions are not modelled";
    }
}

static const char *float_objection(const Instruction *instruction, uint32_t count) {
    Type *type = instruction->value.type;
    return is_short_floats(type) ? ONLY_MOVED : typed(is_floats(type) && has_operands(instruction, 0, count, type));
}

static const char *other_objection(Layouts *layouts, const Instruction *instruction) {
    const Type *result = instruction->value.type;
    switch (instruction->op) {
    case OP_PHI: return phi_is_in_entry(instruction) ? MODEL_PHI_IN_ENTRY : typed(result->kind != TYPE_VOID);
    case OP_FNEG: return float_objection(instruction, 1);
    case OP_FREEZE: return typed(has_operands(instruction, 0, 1, result));
    case OP_SELECT:
        return typed(has_operands(instruction, 1, 2, result) && (type_is_bool(operand_type(instruction, 0)) ||
                                                                 is_bools_like(operand_type(instruction, 0), result)));
    case OP_GETELEMENTPTR: return element_pointer_objection(layouts, instruction);
    case OP_EXTRACTELEMENT:
    case OP_INSERTELEMENT:
    case OP_SHUFFLEVECTOR: return lane_objection(instruction);
    case OP_EXTRACTVALUE: return typed(model_types_alike(indexed_type(instruction, 1), result));
    case OP_INSERTVALUE:
        return typed(instruction->operands.count > 2 && operand_type(instruction, 0) == result &&
                     model_types_alike(indexed_type(instruction, 2), operand_type(instruction, 1)));
    case OP_CALL: return call_objection(instruction);
    default: return MODEL_UNKNOWN_OPERATION;
    }
}

static bool has_modelled_types(Layouts *layouts, const Instruction *instruction) {
    const Type *result = instruction->value.type;
    if (result->kind != TYPE_VOID && layout_leaf_count(layouts, result) > LAYOUT_MOST_LEAVES)
        return false;
    for (uint32_t i = instruction_is_call(instruction); instruction->op != OP_PHI && i < instruction->operands.count;
         i++)
        if (layout_leaf_count(layouts, operand_type(instruction, i)) > LAYOUT_MOST_LEAVES)
            return false;
    return true;
}

static const char *trait_objection(uint16_t traits) {
    static const struct {
        uint16_t trait;
        const char *objection;
    } table[] = {
        {TRAIT_ATOMIC, "atomic accesses are not modelled"},
        {TRAIT_BYVAL, "byval parameters are not modelled"},
        {TRAIT_BUNDLES, "operand bundles are not modelled"},
        {TRAIT_RETURNS_TWICE, "calls that return twice are not modelled"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (traits & table[i].trait)
            return table[i].objection;
    return "its text says more than is modelled";
}

const char *model_objection(Layouts *layouts, const Instruction *instruction) {
    Type *result = instruction->value.type;
    if (instruction->opaque && (!instruction_is_call(instruction) || instruction->traits & MODEL_UNKNOWN_TRAITS))
        return trait_objection(instruction->traits);
    if (!has_modelled_types(layouts, instruction))
        return "one of its types is not modelled";
    switch (op_table[instruction->op].class) {
    case CLASS_INT_BINARY: return typed(is_ints(result) && has_operands(instruction, 0, 2, result));
    case CLASS_FLOAT_BINARY: return float_objection(instruction, 2);
    case CLASS_CAST: return cast_objection(instruction);
    case CLASS_COMPARE: return compare_objection(instruction);
    case CLASS_MEMORY: return memory_objection(layouts, instruction);
    case CLASS_TERMINATOR: return terminator_objection(instruction);
    case CLASS_PAD: return "exceptions are not modelled";
    case CLASS_OTHER: break;
    }
    return other_objection(layouts, instruction);
}

bool model_folds(Layouts *layouts, const Instruction *expression) {
    OpClass class = op_table[expression->op].class;
    return (expression->op == OP_GETELEMENTPTR || class == CLASS_INT_BINARY || class == CLASS_CAST ||
            class == CLASS_COMPARE) &&
           type_is_leaf(expression->value.type) && !model_objection(layouts, expression);
}

const Instruction *model_marked_slot(const Instruction *marker) {
    const Instruction *slot = as_instruction(instruction_operand(marker, marker->argument_count));
    if (slot && slot->op == OP_BITCAST && slot->operands.count)
        slot = as_instruction(instruction_operand(slot, 0));
    return slot && slot->op == OP_ALLOCA ? slot : NULL;
}

uint32_t model_shuffled_lane(const Instruction *shuffle, uint32_t lane) {
    const Value *mask = instruction_operand(shuffle, 2);
    Wide index = 0;
    if (mask->kind == CONSTANT_AGGREGATE)
        mask = as_constant(mask)->elements[lane];
    bool chosen = mask->kind == CONSTANT_ZERO || value_as_int(mask, &index);
    return chosen && index < (Wide)2 * operand_type(shuffle, 0)->count ? (uint32_t)index : UINT32_MAX;
}

void model_describe(const Instruction *instruction, char *text, size_t size) {
    const Block *block = instruction->block;
    const Function *callee = instruction_callee(instruction);
    Span name = instruction->value.name, nothing = {0};
    snprintf(text, size, "@%.*s%s%.*s: %s%.*s%s%.*s%s%.*s", SPAN_ARGS(block->function->value.name),
             block->name.length ? ", block %" : "", SPAN_ARGS(block->name), name.length ? "%" : "", SPAN_ARGS(name),
             name.length ? " = " : "", SPAN_ARGS(op_table[instruction->op].keyword), callee ? " @" : "",
             SPAN_ARGS(callee ? callee->value.name : nothing));
}
