/* The upgrades that add blocks or instructions: landing pads, and constant expressions that LLVM no longer has. */
#include "core/ir/builder.h"
#include "core/text/text.h"
#include "core/text/upgrade/upgrader.h"

static bool is_still_an_expression(Op op) {
    static const bool kept[OP_COUNT] = {
        [OP_ADD] = true,
        [OP_SUB] = true,
        [OP_XOR] = true,
        [OP_TRUNC] = true,
        [OP_PTRTOINT] = true,
        [OP_PTRTOADDR] = true,
        [OP_INTTOPTR] = true,
        [OP_BITCAST] = true,
        [OP_ADDRSPACECAST] = true,
        [OP_GETELEMENTPTR] = true,
        [OP_EXTRACTELEMENT] = true,
        [OP_INSERTELEMENT] = true,
        [OP_SHUFFLEVECTOR] = true,
    };
    return kept[op];
}

static Values parts_of(const Value *value) {
    const Constant *constant = as_constant(value);
    if (constant && value->kind == CONSTANT_AGGREGATE)
        return (Values){constant->elements, (uint32_t)value->type->count, 0};
    return constant && value->kind == CONSTANT_EXPRESSION ? constant->expression->operands : (Values){0};
}

static bool holds_removed_expression(const Value *value) {
    if (value->kind == CONSTANT_EXPRESSION && !is_still_an_expression(as_constant(value)->expression->op))
        return true;
    Values parts = parts_of(value);
    for (uint32_t i = 0; i < parts.count; i++)
        if (holds_removed_expression(parts.items[i]))
            return true;
    return false;
}

static Value *compute(Builder *builder, Value *value) {
    if (!holds_removed_expression(value))
        return value;
    Values parts = parts_of(value);
    if (value->kind == CONSTANT_AGGREGATE) {
        Value *whole = constant_poison(builder_module(builder), value->type);
        for (uint32_t i = 0; i < parts.count; i++)
            whole = build_insert(builder, whole, compute(builder, parts.items[i]), i);
        return whole;
    }
    Instruction *copy = instruction_clone(builder->block->function, as_constant(value)->expression);
    for (uint32_t i = 0; i < parts.count; i++)
        copy->operands.items[i] = compute(builder, parts.items[i]);
    instruction_insert(copy, builder->block, builder->before);
    return &copy->value;
}

/* A phi's entry is computed on its edge, since a division that was never reached must stay unreached. */
static void compute_operands(Instruction *user) {
    for (uint32_t i = 0; i < user->operands.count; i++) {
        if (!holds_removed_expression(instruction_operand(user, i)))
            continue;
        Edge *edge = user->op == OP_PHI ? user->block->predecessors.items[i] : NULL;
        Block *from = edge ? edge->from : NULL;
        if (edge && block_successors(from).count > edge->count && edge_can_split(edge))
            from = edge_split(edge, SPAN("upgraded"));
        Builder builder = builder_before(from ? from->last : user);
        instruction_set_operand(user, i, compute(&builder, instruction_operand(user, i)));
    }
}

static Value *personality_of(Module *module) {
    Type signature = {.kind = TYPE_FUNCTION, .element = type_int(&module->types, 32), .variadic = true};
    return module_declare(module, SPAN("__gxx_personality_v0"), type_intern(&module->types, signature));
}

static void add_landing_pad(Instruction *invoke) {
    Function *function = invoke->block->function;
    TypeTable *types = &function->module->types;
    Edge *old = invoke->successors.items[1];
    Block *pad = block_new(function, SPAN("lpad"), invoke->block);
    Builder builder = builder_at_end(pad);
    build(&builder, OP_LANDINGPAD,
          type_struct(types, (Type *[]){type_plain(types, TYPE_POINTER), type_int(types, 32)}, 2), NULL, 0);
    Edge *onward = block_branch_to(pad, old->to);
    FOR_PHIS (phi, old->to)
        phi_set(phi, onward, phi_incoming(phi, old));
    edge_retarget(invoke, 1, pad);
    function->personality = personality_of(function->module);
}

static uint32_t upgrade_body(Function *function) {
    uint32_t losses = 0;
    bool predates_pads = !function->personality;
    FOR_BLOCKS (block, function) {
        FOR_INSTRUCTIONS (instruction, block)
            compute_operands(instruction);
        if (predates_pads && block->last->op == OP_INVOKE && !block_is_pad(block->last->successors.items[1]->to)) {
            add_landing_pad(block->last);
            losses = 1 << LOSS_LANDING_PADS;
        }
    }
    return losses;
}

uint32_t upgrade_model(Arena *arena, Span text, Buffer *out) {
    Module *module = text_read(arena, text, &(Diagnostic){0});
    if (!module) {
        buffer_append(out, text);
        return 0;
    }
    uint32_t losses = 0;
    for (uint32_t i = 0; i < module->functions.count; i++)
        losses |= upgrade_body(module->functions.items[i]);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        Global *global = module->globals.items[i];
        if (global->initializer && holds_removed_expression(global->initializer)) {
            global->initializer = constant_zero(module, global->content_type);
            losses |= 1 << LOSS_INITIALIZER;
        }
    }
    text_write(module, out);
    return losses;
}
