/* Rewriting a module's floating-point code as clang does for -ffp-model=strict: with the constrained intrinsics. */
#include "core/ir/library.h"
#include "mutate/engine/site.h"

enum { MOST_ARGUMENTS = 5 };

typedef struct {
    Mutator *mutator;
    const char *rounding, *exceptions;
} Model;

/* `fcmp true` and `fcmp false` have no constrained form. */
static StrictForm form_of(const Instruction *instruction) {
    if (instruction->op == OP_FCMP && (instruction->predicate == FCMP_FALSE || instruction->predicate == FCMP_TRUE))
        return STRICT_NONE;
    return instruction->op == OP_CALL ? intrinsic_table[instruction_intrinsic(instruction)].strict
                                      : op_strict_form(instruction->op);
}

static Value *metadata(Module *module, Span text) {
    Value *string = &constant_new(module, CONSTANT_TEXT, type_plain(&module->types, TYPE_METADATA))->value;
    return named(string, arena_printf(module->arena, "!\"%.*s\"", SPAN_ARGS(text)));
}

static Span constrained_name(const Model *model, const Instruction *instruction, Value *const *arguments) {
    Intrinsic intrinsic = instruction_intrinsic(instruction);
    Span stem = intrinsic ? intrinsic_table[intrinsic].name : op_table[instruction->op].keyword;
    Buffer name = {0};
    bool signals = instruction->op == OP_FCMP && choice_percent(model->mutator->choice, 50);
    buffer_printf(&name, "llvm.experimental.constrained.%.*s%s", SPAN_ARGS(stem), signals ? "s" : "");
    if (instruction->op != OP_FCMP)
        intrinsic_write_suffix(&name, instruction->value.type);
    if (instruction->value.type != arguments[0]->type)
        intrinsic_write_suffix(&name, arguments[0]->type);
    if (intrinsic == INTRINSIC_LDEXP)
        intrinsic_write_suffix(&name, arguments[1]->type);
    return buffer_take(model->mutator->module->arena, &name);
}

/* Turns the instruction itself into the call, so that its uses need not be found. */
static void constrain(const Model *model, Instruction *instruction, StrictForm form) {
    Module *module = model->mutator->module;
    Values operands = {0};
    VECTOR_PUSH(module->arena, operands, NULL);
    for (uint32_t i = instruction->op == OP_CALL; i < instruction->operands.count; i++)
        VECTOR_PUSH(module->arena, operands, instruction_operand(instruction, i));
    if (instruction->op == OP_FCMP)
        VECTOR_PUSH(module->arena, operands, metadata(module, predicate_keywords[instruction->predicate]));
    if (form & STRICT_ROUNDS)
        VECTOR_PUSH(module->arena, operands, metadata(module, span_of(model->rounding)));
    VECTOR_PUSH(module->arena, operands, metadata(module, span_of(model->exceptions)));
    Type *parameters[MOST_ARGUMENTS];
    for (uint32_t i = 1; i < operands.count; i++)
        parameters[i - 1] = operands.items[i]->type;
    instruction->argument_count = operands.count - 1;
    instruction->access_type = type_function(&module->types, instruction->value.type, parameters, operands.count - 1);
    Span name = constrained_name(model, instruction, operands.items + 1);
    operands.items[0] = module_declare(module, name, instruction->access_type);
    instruction->operands = operands;
    instruction->op = OP_CALL;
    instruction->flags = 0;
}

static bool is_convertible(const Instruction *instruction, StrictForm form) {
    uint32_t first = instruction->op == OP_CALL, count = instruction->operands.count;
    if (instruction->opaque || count <= first || count >= MOST_ARGUMENTS)
        return false;
    Type *type = instruction->value.type;
    return intrinsic_has_suffix(instruction_operand(instruction, first)->type) && intrinsic_has_suffix(type) &&
           (type->kind != TYPE_VECTOR || !(form & STRICT_SCALARS));
}

static bool has_floats(const Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            if (form_of(instruction))
                return true;
    return false;
}

/* Plain operations may not stand beside constrained ones, so it is all of the module or nothing. */
static bool can_convert(const Module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (function->first && library_claims(function))
            continue;
        if (function->frozen || !can_add_attributes(function) || span_find(function->attributes, "strictfp") ||
            span_starts_with(function->value.name, "llvm.experimental.constrained."))
            return false;
        FOR_BLOCKS (block, function)
            FOR_INSTRUCTIONS (instruction, block)
                if (form_of(instruction) && !is_convertible(instruction, form_of(instruction)))
                    return false;
    }
    return true;
}

/* Constrains the instruction if it can be. In a strictfp function every call must be strictfp too. An ordinary callee
 * gets that attribute itself, but an intrinsic's attributes are fixed, so its calls get it. */
static void convert(const Model *model, Instruction *instruction) {
    StrictForm form = form_of(instruction);
    const Function *callee = instruction_callee(instruction);
    if (form)
        constrain(model, instruction, form);
    if (instruction->op == OP_CALL && !(instruction->traits & TRAIT_BUNDLES) && (!callee || callee->intrinsic)) {
        instruction->trailer = arena_concat(model->mutator->module->arena, SPAN(" strictfp"), instruction->trailer);
        instruction->block->function->edited = true;
    }
    if (form)
        instruction_changed(instruction);
}

bool mutate_strict_floats(Mutator *mutator) {
    static const char *const roundings[] = {"round.dynamic", "round.tonearest"};
    static const char *const exceptions[] = {"fpexcept.strict", "fpexcept.maytrap", "fpexcept.ignore"};
    Module *module = mutator->module;
    if (!mutator_is_modern(mutator) || mutator->cannot_be_strict || !has_floats(mutator->function) ||
        library_claims(mutator->function))
        return false;
    mutator->cannot_be_strict = !can_convert(module);
    if (mutator->cannot_be_strict)
        return false;
    Model model = {mutator, CHOICE_OF(mutator->choice, roundings), NULL};
    model.exceptions = CHOICE_OF(mutator->choice, exceptions);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        Function *function = module->functions.items[i];
        if (function->first && library_claims(function))
            continue;
        if (!function->intrinsic)
            add_attributes(function, SPAN("strictfp"));
        FOR_BLOCKS (block, function)
            FOR_INSTRUCTIONS (instruction, block)
                convert(&model, instruction);
    }
    return true;
}
