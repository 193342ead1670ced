/* The shape of blocks, the phi rules and dominance. */
#include "core/ir/constant.h"
#include "core/ir/edge.h"
#include "core/ir/verify/verifier.h"

#include <stdio.h>

enum { LONGEST_QUOTED_NAME = 200 };

bool verifier_fail(Verifier *verifier, const Instruction *at, const char *format, ...) {
    char cause[sizeof verifier->fault->diagnostic.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    verifier->fault->function = verifier->function;
    verifier->fault->at = at;
    return diagnostic_fail(&verifier->fault->diagnostic, "%s", cause);
}

static const char *quote(Verifier *verifier, Span name) {
    name.length = name.length < LONGEST_QUOTED_NAME ? name.length : LONGEST_QUOTED_NAME;
    return arena_printf(&verifier->arena, "%%%.*s", SPAN_ARGS(name));
}

static const char *value_name(Verifier *verifier, const Value *value) {
    const Instruction *instruction = as_instruction(value);
    if (value->name.length)
        return quote(verifier, value->name);
    if (!instruction)
        return "an unnamed argument";
    return arena_printf(&verifier->arena, "an unnamed %.*s", SPAN_ARGS(op_table[instruction->op].keyword));
}

const char *verifier_block_name(Verifier *verifier, const Block *block) {
    return block->name.length ? quote(verifier, block->name) : "an unnamed block";
}

static bool verify_shape(Verifier *verifier, const Block *block) {
    verifier->linked[block->id] = true;
    if (!block_terminator(block))
        return verifier_fail(verifier, block->last, "%s does not end in a terminator",
                             verifier_block_name(verifier, block));
    FOR_INSTRUCTIONS (instruction, block) {
        verifier->locals[instruction->value.id] = &instruction->value;
        if (instruction->op == OP_LANDINGPAD && !verifier->first_landingpad)
            verifier->first_landingpad = instruction;
        if (instruction->next && op_table[instruction->op].class == CLASS_TERMINATOR)
            return verifier_fail(verifier, instruction, "a terminator is in the middle of %s",
                                 verifier_block_name(verifier, block));
        if (instruction->op == OP_PHI && instruction->previous && instruction->previous->op != OP_PHI)
            return verifier_fail(verifier, instruction, "a phi follows a non-phi in %s",
                                 verifier_block_name(verifier, block));
        for (uint32_t i = 0; i < instruction->operands.count; i++)
            if (!instruction_operand(instruction, i))
                return verifier_fail(verifier, instruction, "operand %u of %s is not set", i,
                                     value_name(verifier, &instruction->value));
    }
    return true;
}

static bool verify_edges(Verifier *verifier, const Block *block) {
    Edges out = block_successors(block), in = block->predecessors;
    for (uint32_t i = 0; i < out.count; i++) {
        const Block *to = out.items[i]->to;
        if (to->function != verifier->function || !verifier->linked[to->id])
            return verifier_fail(verifier, block->last, "a branch leads to %s, which is not in the function",
                                 verifier_block_name(verifier, to));
        if (to == verifier->function->first)
            return verifier_fail(verifier, block->last, "a branch leads to the entry block");
    }
    for (uint32_t i = 0; i < in.count; i++)
        if (!verifier->linked[in.items[i]->from->id])
            return verifier_fail(verifier, block->first, "a predecessor of %s is not in the function",
                                 verifier_block_name(verifier, block));
    return true;
}

/* A PhiOrder may list any entries at all, so they are checked against the block's edges. */
static bool verify_printed_entries(Verifier *verifier, const Instruction *phi, uint32_t *seen) {
    Edges edges = phi->block->predecessors;
    memset(seen, 0, edges.count * sizeof *seen);
    for (uint32_t i = 0; i < phi->order->entries.count; i++) {
        const PhiEntry *entry = &phi->order->entries.items[i];
        const Edge *edge = entry->edge ? entry->edge : edge_find(entry->from, phi->block);
        if (!edge || edge->to != phi->block)
            return verifier_fail(verifier, phi, "a phi has an entry for a block that is not a predecessor");
        if (!entry->edge && (edge->count > 1 ? !value_equal(entry->value, phi_incoming(phi, edge))
                                             : !types_compatible(entry->value->type, phi->value.type)))
            return verifier_fail(verifier, phi, "a phi has a conflicting entry for %s",
                                 verifier_block_name(verifier, edge->from));
        seen[edge->slot]++;
    }
    for (uint32_t i = 0; i < edges.count; i++)
        if (seen[i] != edges.items[i]->count)
            return verifier_fail(verifier, phi, "a phi has %u entries for %s, which branches here %u times", seen[i],
                                 verifier_block_name(verifier, edges.items[i]->from), edges.items[i]->count);
    return true;
}

static bool verify_phis(Verifier *verifier, const Block *block) {
    uint32_t *seen = NULL;
    FOR_PHIS (phi, block) {
        TypeKind kind = phi->value.type->kind;
        if (kind == TYPE_VOID || kind == TYPE_FUNCTION || kind == TYPE_TOKEN)
            return verifier_fail(verifier, phi, "a phi cannot have a void, function or token type");
        if (phi->operands.count != block->predecessors.count)
            return verifier_fail(verifier, phi, "a phi has %u operands for %u predecessors", phi->operands.count,
                                 block->predecessors.count);
        for (uint32_t i = 0; i < phi->operands.count; i++)
            if (!types_compatible(instruction_operand(phi, i)->type, phi->value.type))
                return verifier_fail(verifier, phi, "a phi's entry for %s is not of the phi's type",
                                     verifier_block_name(verifier, block->predecessors.items[i]->from));
        if (!phi_order(phi))
            continue;
        seen = seen ? seen : ARENA_ARRAY(&verifier->arena, uint32_t, block->predecessors.count);
        if (!verify_printed_entries(verifier, phi, seen))
            return false;
    }
    return true;
}

/* LLVM lets metadata name a value where it is not available. */
static bool is_metadata_use(Use use) {
    const Instruction *user = use.user;
    return user->op == OP_DEBUG_RECORD ||
           (user->traits & TRAIT_METADATA && !(user->traits & TRAIT_BUNDLES) && use.index > user->argument_count);
}

static bool verify_use(Verifier *verifier, Use use) {
    const Value *value = instruction_operand(use.user, use.index);
    if ((as_function(value) && as_function(value)->removed) || (as_global(value) && as_global(value)->removed))
        return verifier_fail(verifier, use.user, "@%.*s is used but was removed", SPAN_ARGS(value->name));
    if (!value_is_local(value))
        return true;
    if (value->id >= verifier->function->value_count || verifier->locals[value->id] != value)
        return verifier_fail(verifier, use.user, "%s is used but is not in the function", value_name(verifier, value));
    if (value->type->kind == TYPE_VOID)
        return verifier_fail(verifier, use.user, "an instruction with no result is used");
    if (is_metadata_use(use) || value_dominates_use(&verifier->tree, value, use))
        return true;
    if (use.user->op == OP_PHI)
        return verifier_fail(verifier, use.user, "%s does not dominate its use in a phi, on the edge from %s",
                             value_name(verifier, value), verifier_block_name(verifier, use_block(use)));
    return verifier_fail(verifier, use.user,
                         value == &use.user->value ? "%s uses its own value, which only a phi may do"
                                                   : "%s does not dominate its use",
                         value_name(verifier, value));
}

static bool verify_instructions(Verifier *verifier, const Block *block) {
    FOR_INSTRUCTIONS (instruction, block) {
        if (!verify_types(verifier, instruction))
            return false;
        for (uint32_t i = 0; i < instruction->operands.count; i++)
            if (!verify_use(verifier, (Use){instruction, i}))
                return false;
    }
    return true;
}

static bool every_block(Verifier *verifier, bool (*check)(Verifier *, const Block *)) {
    FOR_BLOCKS (block, verifier->function)
        if (!check(verifier, block))
            return false;
    return true;
}

static bool verify_body(Verifier *verifier) {
    const Function *function = verifier->function;
    verifier->locals = ARENA_ARRAY(&verifier->arena, const Value *, function->value_count);
    verifier->linked = ARENA_ARRAY(&verifier->arena, bool, function->block_count);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        verifier->locals[function->arguments.items[i]->id] = function->arguments.items[i];
    if (!every_block(verifier, verify_shape) || !every_block(verifier, verify_edges) ||
        !every_block(verifier, verify_phis) || !every_block(verifier, verify_pads))
        return false;
    verifier->tree = dominators_build(&verifier->arena, function);
    return every_block(verifier, verify_instructions);
}

bool verify_function(const Function *function, Fault *fault) {
    if (function->frozen && function->invalid) {
        *fault = (Fault){.function = function, .diagnostic = *function->frozen};
        return false;
    }
    if (!function->first)
        return true;
    Verifier verifier = {.function = function, .fault = fault};
    bool valid = verify_body(&verifier);
    arena_free(&verifier.arena);
    return valid;
}

bool verify_module(const Module *module, Fault *fault) {
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->removed && !verify_function(module->functions.items[i], fault))
            return false;
    return true;
}
